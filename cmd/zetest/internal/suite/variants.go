package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// atEachSize makes a variant of c for each subgroup size, on that size's variant of its module.
func atEachSize(c check.Check, run func(t *check.T, size int)) []check.Check {
	var variants []check.Check
	for _, size := range check.SubgroupSizes {
		simd := check.SIMD(size)
		variant := c
		variant.Name = c.Name + "/" + simd
		variant.Module = c.Module.Variant(simd)
		variant.Needs = append(slices.Clone(c.Needs), check.SubgroupSize(size))
		variant.Run = func(t *check.T) { run(t, size) }
		variants = append(variants, variant)
	}
	return variants
}

// onEachEngine makes two variants of c: one runs on every compute engine, the other on every copy-only engine.
func onEachEngine(c check.Check, run func(t *check.T, engine *ze.Engine)) []check.Check {
	var variants []check.Check
	for _, kind := range check.EngineKinds {
		variant := c
		variant.Name = c.Name + "/" + kind.Name
		variant.Needs = append(slices.Clone(c.Needs), kind.Need())
		variant.Run = func(t *check.T) {
			for _, engine := range kind.Of(t.Device) {
				run(t, &engine)
			}
		}
		variants = append(variants, variant)
	}
	return variants
}
