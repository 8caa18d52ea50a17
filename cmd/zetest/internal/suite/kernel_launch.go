package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
	"zetest/ze"
)

// constantModule is among the quickest to build.
const constantModule kernels.Module = "constant"

const constantKernel = "look_up"

func launchChecks() []check.Check {
	return []check.Check{
		{
			Name:    "kernel/index-1d",
			Summary: "items see their global, local and group IDs in one dimension",
			Module:  core,
			Run:     reportIDs(check.Groups(1001, 24)),
		},
		{
			Name:    "kernel/index-2d",
			Summary: "items see their IDs in two dimensions",
			Module:  core,
			Run:     reportIDs(check.Grid{Groups: ze.Dim{X: 11, Y: 7}, Size: ze.Dim{X: 16, Y: 3}}),
		},
		{
			Name:    "kernel/index-3d",
			Summary: "items see their IDs in three dimensions",
			Level:   report.Quick,
			Module:  core,
			Run:     reportIDs(check.Grid{Groups: ze.Dim{X: 3, Y: 5, Z: 4}, Size: ze.Dim{X: 5, Y: 2, Z: 3}}),
		},
		{
			Name:    "kernel/largest-group",
			Summary: "a group of the largest advertised size runs, and meets at a barrier",
			Module:  core,
			Run:     largestGroup,
		},
		{
			Name:    "kernel/required-group-size",
			Summary: "a kernel that requires a group size reports it, and runs with it",
			Module:  core,
			Run:     requiredGroupSize,
		},
		{
			Name:    "kernel/suggested-group-size",
			Summary: "the group size that the driver suggests divides the work, and runs",
			Module:  core,
			Run:     suggestedGroupSize,
		},
		{
			Name:    "kernel/local-argument",
			Summary: "local memory is given as an argument",
			Module:  core,
			Run:     localArgument,
		},
		{
			Name:    "kernel/local-barrier",
			Summary: "a group passes values round through local memory, with 100 barriers",
			Level:   report.Quick,
			Module:  core,
			Run:     localBarrier,
		},
		{
			Name:    "kernel/private-array",
			Summary: "each item sorts a private array",
			Module:  core,
			Run:     privateArray,
		},
		{
			Name:    "kernel/divergence",
			Summary: "items take different paths through a loop, its branches and an early return",
			Module:  core,
			Run:     divergence,
		},
		{
			Name:    "kernel/constant-memory",
			Summary: "a kernel reads a constant argument, and a constant table of its module",
			Module:  constantModule,
			Run:     constantMemory,
		},
		{
			Name:    "kernel/spill",
			Summary: "a kernel that spills registers gets the right answer",
			Module:  spill,
			Run:     spilledRegisters,
		},
	}
}

// reportIDs returns the check that each item of the grid knows its place.
func reportIDs(grid check.Grid) func(*check.T) {
	return func(t *check.T) {
		want := idsOf(grid)
		out := check.Output[uint32](t, len(want))
		t.Launch("report_ids", grid, out)
		check.Equal(t, out, check.At(want))
	}
}

// idsOf is what the kernel "report_ids" writes: for each item and dimension, three IDs and the number of groups.
func idsOf(grid check.Grid) []uint32 {
	size := extents(grid.Size)
	groups := extents(grid.Groups)
	var ids []uint32
	for z := range size[2] * groups[2] {
		for y := range size[1] * groups[1] {
			for x := range size[0] * groups[0] {
				for dimension, globalID := range []uint32{x, y, z} {
					localID := globalID % size[dimension]
					groupID := globalID / size[dimension]
					ids = append(ids, globalID, localID, groupID, groups[dimension])
				}
			}
		}
	}
	return ids
}

// extents lists X, Y and Z, with 1 for a dimension that is left out.
func extents(d ze.Dim) [3]uint32 {
	return [3]uint32{uint32(d.X), uint32(max(d.Y, 1)), uint32(max(d.Z, 1))}
}

func largestGroup(t *check.T) {
	const kernel = "reverse_local_argument"
	size := t.LargestGroup(kernel)
	advertised := min(t.Device.MaxGroupItems, t.Device.MaxGroupSize.X)
	t.Prefer(size == advertised,
		"the device advertises groups of %d, but even a trivial kernel is limited to %d", advertised, size)

	size = min(size, t.Device.LocalMemory/wordBytes) // each item takes a word of local memory
	reverseGroups(t, t.Launch, kernel, size, ze.Local[uint32](size))
	t.Notef("%d items", size)
}

func requiredGroupSize(t *check.T) {
	const kernel = "reverse_128"
	want := ze.Dim{X: 128, Y: 1, Z: 1}
	got := t.Kernel(kernel).RequiredGroupSize
	t.Require(got == want, "the kernel requires groups of {128 1 1}, and the driver says %v", got)
	reverseGroups(t, t.Launch, kernel, want.X)
}

// suggestedGroupSize is SYCL's way with a range that has no group size. It gives up on one that does not divide.
func suggestedGroupSize(t *check.T) {
	const prime = 1031 // above any GPU's largest group
	for _, items := range []ze.Dim{{X: prime, Y: 1, Z: 1}, {X: 48, Y: 10, Z: 6}} {
		size := check.Must(t.Kernel("report_ids").SuggestGroupSize(items))
		divides := min(size.X, size.Y, size.Z) > 0 && items.X%size.X == 0 && items.Y%size.Y == 0 && items.Z%size.Z == 0
		if !divides {
			t.Fatalf("for %v items, the driver suggests groups of %v", items, size)
		}
		groups := ze.Dim{X: items.X / size.X, Y: items.Y / size.Y, Z: items.Z / size.Z}
		reportIDs(check.Grid{Groups: groups, Size: size})(t)
	}
}

func localArgument(t *check.T) {
	const size = 96
	reverseGroups(t, t.Launch, "reverse_local_argument", size, ze.Local[uint32](size))
}

// reverseGroups checks a kernel that reverses each group's values through local memory.
func reverseGroups(t *check.T, launch launcher, kernel string, size int, moreArgs ...ze.Arg) {
	const groups = 9
	in := check.Random[uint32](t, groups*size)
	out := check.Output[uint32](t, groups*size)
	args := append([]ze.Arg{check.Upload(t, in), out}, moreArgs...)
	launch(kernel, check.Groups(groups, size), args...)

	want := slices.Clone(in)
	for group := range slices.Chunk(want, size) {
		slices.Reverse(group)
	}
	check.Equal(t, out, check.At(want))
}

func localBarrier(t *check.T) {
	const (
		groups = 64
		rounds = 50 // each has two barriers
	)
	// These are as in the kernel.
	const (
		size  = 128
		reach = 37 // how far round the group an item looks
	)
	want := check.Random[uint32](t, size*groups)
	data := check.Upload(t, want)
	t.Launch("relay", check.Groups(groups, size), data, ze.Value[uint32](rounds))

	for group := range slices.Chunk(want, size) {
		for range rounds {
			ring := slices.Clone(group)
			for i := range group {
				group[i] = ring[i]*3 + ring[(i+reach)%size]
			}
		}
	}
	check.Equal(t, data, check.At(want))
}

func privateArray(t *check.T) {
	const (
		items       = 2048
		arrayLength = 24 // as in the kernel
	)
	want := check.Random[uint32](t, items*arrayLength)
	out := check.Output[uint32](t, items*arrayLength)
	t.Launch("sort_private", check.Items(items), check.Upload(t, want), out)

	for array := range slices.Chunk(want, arrayLength) {
		slices.Sort(array)
	}
	check.Equal(t, out, check.At(want))
}

func divergence(t *check.T) {
	const items = 8192
	in := check.Random[uint32](t, items)
	out := check.Output[uint32](t, items)
	t.Launch("diverge", check.Items(items), check.Upload(t, in), out)
	check.Equal(t, out, func(i int) uint32 { return diverged(in[i]) })
}

// diverged is the host's copy of the kernel "diverge". Its numbers are arbitrary.
func diverged(x uint32) uint32 {
	steps := x % 37
	for step := range steps {
		switch {
		case x&16 != 0:
			x = x/3 + step
		case x%31 == 0:
			return step
		case x&2 != 0:
			x ^= x << 7
		default:
			x = x*7 + 1
		}
	}
	return x
}

func constantMemory(t *check.T) {
	const (
		items       = 4096
		tableLength = 64 // as in kernels/constant.cl
	)
	in := check.Random[uint32](t, items)
	table := check.Random[uint32](t, tableLength)
	out := check.Output[uint32](t, items)
	t.Launch(constantKernel, check.Items(items), check.Upload(t, in), check.Upload(t, table), out)

	primes := []uint32{2, 3, 5, 7, 11, 13, 17, 19}
	check.Equal(t, out, func(i int) uint32 {
		fromArgument := table[in[i]%tableLength]
		fromModule := primes[in[i]/tableLength%uint32(len(primes))]
		return fromArgument * fromModule
	})
}

func spilledRegisters(t *check.T) {
	const (
		items  = 1024
		rounds = 5
	)
	// Each item of kernels/spill.cl keeps 64 uint4 values live, and adds each one's successor to it.
	const (
		vectorWords = 4
		liveWords   = 64 * vectorWords
	)
	want := check.Random[uint32](t, items*liveWords)
	out := check.Output[uint32](t, items*liveWords)
	t.Launch("spill", check.Items(items), check.Upload(t, want), out, ze.Value[int32](rounds))

	for live := range slices.Chunk(want, liveWords) {
		for range rounds {
			for i := range live {
				live[i] = live[i]*3 + live[(i+vectorWords)%liveWords]
			}
		}
	}
	check.Equal(t, out, check.At(want))
}
