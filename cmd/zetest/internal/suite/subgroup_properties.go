package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/stack"
)

func subgroupPropertyChecks() []check.Check {
	return slices.Concat(atEachSize(check.Check{
		Name:    "subgroup/required-size",
		Summary: "a kernel that requires a subgroup size reports it, and sees it when it runs",
		Module:  subgroup,
	}, func(t *check.T, size int) {
		k := t.Kernel("see_size")
		t.Require(k.RequiredSubgroupSize == size, "the kernel requires subgroup size %d, and the driver says it requires %d", size, k.RequiredSubgroupSize)
		t.Require(k.SubgroupSize == size, "the kernel requires subgroup size %d, and the driver says it was compiled at %d", size, k.SubgroupSize)
		seen := check.Output[uint32](t, 256)
		t.Launch("see_size", check.Items(seen.Len()), seen)
		check.Equal(t, seen, func(int) uint32 { return uint32(size) })
	}), []check.Check{check.Check{
		Name:    "subgroup/spill-reported",
		Summary: "a kernel with too many live values reports a spill",
		Module:  spill,
		Run: func(t *check.T) {
			bytes := controlSpill(t)
			if bytes == 0 && !stack.IsIntelGPU(t.Device.Properties) {
				t.Skip(deadSpillQuery)
			}
			t.Prefer(bytes > 0, deadSpillQuery)
			t.Notef("%d bytes per hardware thread at SIMD%d", bytes, t.Kernel("spill").SubgroupSize)
		},
	}}, atEachSize(check.Check{
		Name:    "subgroup/no-spill",
		Summary: "a trivial kernel spills nothing",
		Module:  subgroup,
	}, func(t *check.T, _ int) {
		if controlSpill(t) == 0 {
			t.Skip(deadSpillQuery)
		}
		bytes := t.Kernel("see_size").Spill
		t.Require(bytes == 0, "a kernel with one live value spills %d bytes per hardware thread", bytes)
	}))
}

// controlSpill is the spill of a kernel that cannot fit any Intel GPU's registers.
func controlSpill(t *check.T) int { return t.Use(t.Module(spill), "spill").Spill }

const deadSpillQuery = "the driver reports no spill even for a kernel with 256 live values"
