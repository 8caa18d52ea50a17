package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/stack"
)

const spillNeverReported = "the driver reports no spill even for a kernel with 256 live values"

func subgroupPropertyChecks() []check.Check {
	return slices.Concat(
		atEachSize(check.Check{
			Name:    "subgroup/required-size",
			Summary: "a kernel that requires a subgroup size reports it, and sees it when it runs",
			Module:  subgroup,
		}, requiredSubgroupSize),
		[]check.Check{{
			Name:    "subgroup/spill-reported",
			Summary: "a kernel with too many live values reports a spill",
			Module:  spill,
			Run:     spillReported,
		}},
		atEachSize(check.Check{
			Name:    "subgroup/no-spill",
			Summary: "a trivial kernel spills nothing",
			Module:  subgroup,
		}, noSpill),
	)
}

func requiredSubgroupSize(t *check.T, size int) {
	const items = 256
	kernel := t.Kernel("see_size")
	t.Require(kernel.RequiredSubgroupSize == size,
		"the kernel requires subgroup size %d, and the driver says it requires %d", size, kernel.RequiredSubgroupSize)
	t.Require(kernel.SubgroupSize == size,
		"the kernel requires subgroup size %d, and the driver says it was compiled at %d", size, kernel.SubgroupSize)

	seen := check.Output[uint32](t, items)
	t.Launch("see_size", check.Items(items), seen)
	check.Equal(t, seen, func(int) uint32 { return uint32(size) })
}

func spillReported(t *check.T) {
	bytes := certainSpill(t)
	if bytes == 0 && !stack.IsIntelGPU(t.Device.Properties) {
		t.Skip(spillNeverReported)
	}
	t.Prefer(bytes > 0, spillNeverReported)
	t.Notef("%d bytes per hardware thread at SIMD%d", bytes, t.Kernel("spill").SubgroupSize)
}

func noSpill(t *check.T, _ int) {
	// A driver that always answers 0 would pass without showing anything.
	if certainSpill(t) == 0 {
		t.Skip(spillNeverReported)
	}
	bytes := t.Kernel("see_size").Spill
	t.Require(bytes == 0, "a kernel with one live value spills %d bytes per hardware thread", bytes)
}

// certainSpill is the spill that the driver reports for a kernel that cannot fit any Intel GPU's registers.
func certainSpill(t *check.T) int {
	return t.Use(t.Module(spill), "spill").Spill
}
