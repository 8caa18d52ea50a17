// Package suite holds the checks. docs/adding-a-check.md shows how to write one.
package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

// The modules with no variants, and those whose variants a check picks. Each is kernels/NAME.cl.
const (
	core     kernels.Module = "core"
	spill    kernels.Module = "spill"
	subgroup kernels.Module = "subgroup"
)

// All returns every check, in the order of a run. The simplest things come first, so that the first
// failure is nearest the cause.
func All() []check.Check {
	return slices.Concat(
		usmChecks(),
		engineChecks(),
		memoryAccessChecks(),
		memoryCommandChecks(),
		largeMemoryChecks(),
		syncChecks(),
		listChecks(),
		timestampChecks(),
		argumentChecks(),
		buildChecks(),
		launchChecks(),
		callChecks(),
		collectiveChecks(),
		subgroupPropertyChecks(),
		blockChecks(),
		rawSendChecks(),
		contentionChecks(),
		genericAtomicChecks(),
		knownDefectChecks(),
		floatChecks(),
		integerChecks(),
		workloadChecks(),
		multiDeviceChecks(),
	)
}

// atEachSize makes a variant of c for each subgroup size, on that size's variant of its module.
func atEachSize(c check.Check, run func(t *check.T, size int)) (variants []check.Check) {
	for _, size := range check.SubgroupSizes {
		v := c
		v.Name, v.Module = c.Name+"/"+check.SIMD(size), c.Module.Variant(check.SIMD(size))
		v.Needs = append(slices.Clone(c.Needs), check.SubgroupSize(size))
		v.Run = func(t *check.T) { run(t, size) }
		variants = append(variants, v)
	}
	return variants
}

// needing adds a need to each check.
func needing(need check.Need, checks []check.Check) []check.Check {
	for i := range checks {
		checks[i].Needs = append(slices.Clone(checks[i].Needs), need)
	}
	return checks
}
