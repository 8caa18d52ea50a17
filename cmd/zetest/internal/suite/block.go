package suite

import (
	"errors"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const blockModule kernels.Module = "block"

const (
	vaddFloats    = 131072
	vaddPerThread = 16 // the floats that one hardware thread, which runs one subgroup, adds
)

func blockChecks() []check.Check {
	vectorAdd := check.Check{
		Name:    "block/vadd",
		Summary: "a vector add by subgroup block reads and writes",
		Run:     blockVectorAdd,
	}
	return slices.Concat(
		[]check.Check{vectorAdd},
		blockWidthChecks[uint32]("int32", "blocks_uint", 1),
		blockWidthChecks[uint16]("int16", "blocks_ushort", 2),
	)
}

func blockVectorAdd(t *check.T) {
	size := vaddSize(t)
	module := t.Module(blockModule.Variant(check.SIMD(size)))
	t.Use(module, "vadd")
	blockAdd(t, size)
}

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
	const threads = vaddFloats / vaddPerThread
	random := func(int) float32 { return 1 + t.Rand.Float32() }
	a := check.Generate(vaddFloats, random)
	b := check.Generate(vaddFloats, random)
	sums := check.Output[float32](t, vaddFloats)
	t.Launch("vadd", check.Items(threads*size), check.Upload(t, a), check.Upload(t, b), sums)
	check.Equal(t, sums, func(i int) float32 { return a[i] + b[i] })
}

// blockWidthChecks covers block I/O on values of type E, of which perWord fill a word.
func blockWidthChecks[E uint16 | uint32](typeName, kernel string, perWord int) []check.Check {
	return atEachSize(check.Check{
		Name:    "block/widths/" + typeName,
		Summary: "block reads and writes of 1, 2, 4 and 8 values a lane",
		Module:  blockModule,
	}, func(t *check.T, size int) { moveBlocks[E](t, kernel, perWord, size) })
}

// moveBlocks checks a kernel that reads from one word into its input, and adds each lane's number to what it moves.
func moveBlocks[E uint16 | uint32](t *check.T, kernel string, perWord, size int) {
	const (
		valuesPerLane = 1 + 2 + 4 + 8
		values        = subgroupItems * valuesPerLane
	)
	if size == 32 && refusesWideBlocks(t) {
		t.Skip("this compiler does not offer block I/O at SIMD32")
	}
	in := check.Random[E](t, values+perWord)
	out := check.Output[E](t, values)
	t.Launch(kernel, check.Groups(subgroupGroups, subgroupGroupSize), check.Upload(t, in), out)
	check.Equal(t, out, func(i int) E { return in[i+perWord] + E(i%size) })
}

// refusesWideBlocks knows a limit of Intel's compiler on GPUs with 32-byte registers, which are those with SIMD8.
func refusesWideBlocks(t *check.T) bool {
	_, err := t.TryModule(blockModule.Variant(check.SIMD(32)))
	refusal, refused := errors.AsType[*ze.BuildError](err)
	if !refused || !errors.Is(err, ze.ErrModuleBuildFailure) {
		return false
	}
	if !slices.Contains(t.Device.SubgroupSizes, 8) {
		return false
	}
	// The loader's lifetime checker withholds the log of a failed build.
	return refusal.Log == "" || strings.Contains(refusal.Log, "not supported in SIMD32")
}
