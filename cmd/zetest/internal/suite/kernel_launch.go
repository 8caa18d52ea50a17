package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func indexing(grid check.Grid) func(*check.T) {
	size := [3]int{grid.Size.X, max(grid.Size.Y, 1), max(grid.Size.Z, 1)}
	groups := [3]int{grid.Groups.X, max(grid.Groups.Y, 1), max(grid.Groups.Z, 1)}
	width, height, depth := size[0]*groups[0], size[1]*groups[1], size[2]*groups[2]
	return func(t *check.T) {
		out := check.Output[uint32](t, width*height*depth*12)
		t.Launch("report_ids", grid, out)
		check.Equal(t, out, func(i int) uint32 {
			item, d := i/12, i%12/4
			id := [3]int{item % width, item / width % height, item / width / height}[d]
			return uint32([4]int{id, id % size[d], id / size[d], groups[d]}[i%4])
		})
	}
}

// reverses launches a kernel that reverses each group's values through local memory.
func reverses(t *check.T, kernel string, size int, more ...ze.Arg) {
	const groups = 9
	in, out := check.Random[uint32](t, groups*size), check.Output[uint32](t, groups*size)
	t.Launch(kernel, check.Groups(groups, size), append([]ze.Arg{check.Upload(t, in), out}, more...)...)
	check.Equal(t, out, func(i int) uint32 { return in[i/size*size+size-1-i%size] })
}

func launchChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "kernel/index-1d",
		Summary: "items see their global, local and group IDs in one dimension",
		Module:  core,
		Run:     indexing(check.Groups(1001, 24)),
	}, check.Check{
		Name:    "kernel/index-2d",
		Summary: "items see their IDs in two dimensions",
		Module:  core,
		Run:     indexing(check.Grid{Groups: ze.Dim{X: 11, Y: 7}, Size: ze.Dim{X: 16, Y: 3}}),
	}, check.Check{
		Name:    "kernel/index-3d",
		Summary: "items see their IDs in three dimensions",
		Level:   check.Quick,
		Module:  core,
		Run:     indexing(check.Grid{Groups: ze.Dim{X: 3, Y: 5, Z: 4}, Size: ze.Dim{X: 5, Y: 2, Z: 3}}),
	}, check.Check{
		Name:    "kernel/largest-group",
		Summary: "a group of the largest advertised size runs, and meets at a barrier",
		Module:  core,
		Run: func(t *check.T) {
			const kernel = "reverse_local_argument"
			size, advertised := t.LargestGroup(kernel), min(t.Device.MaxGroupItems, t.Device.MaxGroupSize.X)
			t.Prefer(size == advertised, "the device advertises groups of %d, but even a trivial kernel is limited to %d", advertised, size)
			size = min(size, t.Device.LocalMemory/4)
			reverses(t, kernel, size, ze.Local[uint32](size))
			t.Notef("%d items", size)
		},
	}, check.Check{
		Name:    "kernel/required-group-size",
		Summary: "a kernel that requires a group size reports it, and runs with it",
		Module:  core,
		Run: func(t *check.T) {
			got := t.Kernel("reverse_128").RequiredGroupSize
			t.Require(got == ze.Dim{X: 128, Y: 1, Z: 1}, "the kernel requires groups of {128 1 1}, and the driver says %v", got)
			reverses(t, "reverse_128", 128)
		},
	}, check.Check{
		Name:    "kernel/local-argument",
		Summary: "local memory is given as an argument",
		Module:  core,
		Run:     func(t *check.T) { reverses(t, "reverse_local_argument", 96, ze.Local[uint32](96)) },
	}, check.Check{
		Name:    "kernel/local-barrier",
		Summary: "a group passes values round through local memory, with 100 barriers",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			const size, groups, rounds = 128, 64, 50
			want := check.Random[uint32](t, size*groups)
			data := check.Upload(t, want)
			t.Launch("relay", check.Groups(groups, size), data, ze.Value[uint32](rounds))
			for range rounds {
				ring := want
				want = check.Generate(len(ring), func(i int) uint32 { return ring[i]*3 + ring[i/size*size+(i+37)%size] })
			}
			check.Equal(t, data, check.At(want))
		},
	}, check.Check{
		Name:    "kernel/private-array",
		Summary: "each item sorts a private array",
		Module:  core,
		Run: func(t *check.T) {
			const items, each = 2048, 24
			want, out := check.Random[uint32](t, items*each), check.Output[uint32](t, items*each)
			t.Launch("sort_private", check.Items(items), check.Upload(t, want), out)
			for part := range slices.Chunk(want, each) {
				slices.Sort(part)
			}
			check.Equal(t, out, check.At(want))
		},
	}, check.Check{
		Name:    "kernel/divergence",
		Summary: "items take different paths through a loop, its branches and an early return",
		Module:  core,
		Run: func(t *check.T) {
			in, out := check.Random[uint32](t, 8192), check.Output[uint32](t, 8192)
			t.Launch("diverge", check.Items(len(in)), check.Upload(t, in), out)
			check.Equal(t, out, func(i int) uint32 { return diverge(in[i]) })
		},
	}, check.Check{
		Name:    "kernel/constant-memory",
		Summary: "a kernel reads a constant argument, and a constant table of its module",
		Module:  "constant",
		Run: func(t *check.T) {
			in, table, out := check.Random[uint32](t, 4096), check.Random[uint32](t, 64), check.Output[uint32](t, 4096)
			t.Launch("look_up", check.Items(len(in)), check.Upload(t, in), check.Upload(t, table), out)
			primes := []uint32{2, 3, 5, 7, 11, 13, 17, 19}
			check.Equal(t, out, func(i int) uint32 { return table[in[i]%64] * primes[in[i]/64%8] })
		},
	}, check.Check{
		Name:    "kernel/spill",
		Summary: "a kernel that spills registers gets the right answer",
		Module:  spill,
		Run: func(t *check.T) {
			const items, live, rounds = 1024, 256, 5
			want, out := check.Random[uint32](t, items*live), check.Output[uint32](t, items*live)
			t.Launch("spill", check.Items(items), check.Upload(t, want), out, ze.Value[int32](rounds))
			for v := range slices.Chunk(want, live) {
				for k := range rounds * live {
					v[k%live] = v[k%live]*3 + v[(k+4)%live]
				}
			}
			check.Equal(t, out, check.At(want))
		},
	}}
}

func diverge(x uint32) uint32 {
	for n := range x % 37 {
		switch {
		case x&16 != 0:
			x = x/3 + n
		case x%31 == 0:
			return n
		case x&2 != 0:
			x ^= x << 7
		default:
			x = x*7 + 1
		}
	}
	return x
}
