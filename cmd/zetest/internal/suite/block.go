package suite

import (
	"errors"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const block kernels.Module = "block"

const (
	vaddFloats    = 131072
	vaddPerThread = 16
)

// vaddSize is the subgroup size of a block vector add: 8 where there is one, else 16.
func vaddSize(t *check.T) int {
	for _, size := range []int{8, 16} {
		if slices.Contains(t.Device.SubgroupSizes, size) {
			return size
		}
	}
	t.Skip("the device does not advertise subgroup size 8 or 16")
	return 0
}

// blockAdd runs the kernel "vadd" that the caller chose with t.Use, compiled for the given subgroup size.
func blockAdd(t *check.T, size int) {
	random := func(int) float32 { return 1 + t.Rand.Float32() }
	a, b := check.Generate(vaddFloats, random), check.Generate(vaddFloats, random)
	sum := check.Output[float32](t, vaddFloats)
	t.Launch("vadd", check.Items(vaddFloats/vaddPerThread*size), check.Upload(t, a), check.Upload(t, b), sum)
	check.Equal(t, sum, func(i int) float32 { return a[i] + b[i] })
}

func blockChecks() []check.Check {
	return slices.Concat([]check.Check{check.Check{
		Name:    "block/vadd",
		Summary: "a vector add by subgroup block reads and writes",
		Run: func(t *check.T) {
			size := vaddSize(t)
			t.Use(t.Module(block.Variant(check.SIMD(size))), "vadd")
			blockAdd(t, size)
		},
	}}, slices.Concat(blockIO[uint32]("int32", "blocks_uint", 1), blockIO[uint16]("int16", "blocks_ushort", 2)))
}

func blockIO[E uint16 | uint32](name, kernel string, perWord int) []check.Check {
	return atEachSize(check.Check{
		Name:    "block/widths/" + name,
		Summary: "block reads and writes of 1, 2, 4 and 8 values a lane",
		Module:  block,
	}, func(t *check.T, size int) {
		if size == 32 && refusesWideBlocks(t) {
			t.Skip("this compiler does not offer block I/O at SIMD32")
		}
		const n = subgroupGroups * subgroupGroupSize * 15
		in, out := check.Random[E](t, n+perWord), check.Output[E](t, n)
		t.Launch(kernel, check.Groups(subgroupGroups, subgroupGroupSize), check.Upload(t, in), out)
		check.Equal(t, out, func(i int) E { return in[i+perWord] + E(i%size) })
	})
}

// refusesWideBlocks knows a limit of Intel's compiler on GPUs with 32-byte registers, which are those with SIMD8.
func refusesWideBlocks(t *check.T) bool {
	_, err := t.TryModule(block.Variant(check.SIMD(32)))
	refusal, refused := errors.AsType[*ze.BuildError](err)
	// The loader's lifetime checker withholds the log of a failed build.
	return refused && errors.Is(err, ze.ErrModuleBuildFailure) && slices.Contains(t.Device.SubgroupSizes, 8) &&
		(refusal.Log == "" || strings.Contains(refusal.Log, "not supported in SIMD32"))
}
