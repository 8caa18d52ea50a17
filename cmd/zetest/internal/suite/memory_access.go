package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func memoryAccessChecks() []check.Check {
	return []check.Check{
		{
			Name:    "memory/host-access",
			Summary: "a kernel reads and writes host memory in place",
			Needs:   []check.Need{check.HostAccess},
			Module:  core,
			Run:     hostAccess,
		},
		{
			Name:    "memory/shared-ping-pong",
			Summary: "the host and a kernel take turns to change shared memory",
			Level:   report.Quick,
			Needs:   []check.Need{check.SharedMemory},
			Module:  core,
			Run:     sharedPingPong,
		},
		{
			Name:    "memory/indirect",
			Summary: "a kernel follows pointers stored in a buffer, into each kind of memory",
			Module:  core,
			Run:     indirectAccess,
		},
		{
			Name:    "memory/interior-pointer",
			Summary: "kernel arguments point at unaligned places inside one allocation",
			Module:  core,
			Run:     interiorPointer,
		},
		{
			Name:    "memory/narrow-stores",
			Summary: "8- and 16-bit stores from different groups leave their neighbours alone",
			Module:  core,
			Run:     narrowStores,
		},
		{
			Name:    "memory/many-allocations",
			Summary: "many small allocations, live at once, do not overlap",
			Module:  core,
			Run:     manyAllocations,
		},
	}
}

// memoryKinds returns the kinds of Level Zero memory that the device has.
func memoryKinds(t *check.T) []check.Kind {
	if t.Device.SharedAccess.ReadWrite {
		return []check.Kind{check.Host, check.Device, check.Shared}
	}
	return []check.Kind{check.Host, check.Device}
}

func hostAccess(t *check.T) {
	const items = 1 << 16
	in := check.Random[uint32](t, items)
	out := check.Blank[uint32](t, check.Host, items)
	t.Launch("add_index", check.Items(items), check.Place(t, check.Host, in), out)
	check.Equal(t, out, func(i int) uint32 { return in[i] + uint32(i) })
}

func sharedPingPong(t *check.T) {
	const (
		items        = 1 << 16
		turns        = 8
		changedItems = 3000
	)
	want := check.Random[uint32](t, items)
	data := check.Place(t, check.Shared, want)
	for turn := range uint32(turns) {
		t.Do(func(l check.List) { advance(l, data, turn) })
		want = advanced(want, turn)
		check.Equal(t, data.Named(fmt.Sprintf("turn %d", turn)), check.At(want))

		// The host changes only a part, so the rest must survive the move.
		at := t.Rand.IntN(items - changedItems)
		change := check.Random[uint32](t, changedItems)
		data.Part("", at, at+changedItems).Set(change)
		copy(want[at:], change)
	}
}

func indirectAccess(t *check.T) {
	check.Try(t.Kernel("follow_pointers").SetIndirectAccess(true))
	followPointers(t, append(memoryKinds(t), check.Device), func(*check.Buffer[uint32]) {})
}

// followPointers has a kernel read a buffer of each kind through a stored pointer. prepare sees each buffer first.
func followPointers(t *check.T, kinds []check.Kind, prepare func(*check.Buffer[uint32])) {
	const items = 4096
	var values [][]uint32
	var pointers []uint64
	for _, kind := range kinds {
		if kind == check.Host && !t.Device.HostAccess.ReadWrite {
			continue
		}
		in := check.Random[uint32](t, items)
		buffer := check.Place(t, kind, in)
		prepare(buffer)
		values = append(values, in)
		pointers = append(pointers, buffer.Span().Address())
	}

	out := check.Output[uint32](t, items)
	count := ze.Value(uint32(len(pointers)))
	t.Launch("follow_pointers", check.Items(items), check.Upload(t, pointers), count, out)
	check.Equal(t, out, func(i int) uint32 { return values[i%len(values)][i] })
}

func interiorPointer(t *check.T) {
	const (
		words = 4096
		items = 1024
		from  = 1
		to    = 2051
	)
	want := check.Random[uint32](t, words)
	data := check.Upload(t, want)
	src := data.Part("", from, from+items)
	dst := data.Part("", to, to+items)
	t.Launch("add_index", check.Items(items), src, dst)

	for i := range items {
		want[to+i] = want[from+i] + uint32(i)
	}
	check.Equal(t, data, check.At(want))
}

func narrowStores(t *check.T) {
	const items = 1 << 16
	// These are as in kernels/basics.clh.
	const (
		byteMask    = 0x55
		shortFactor = 259
	)
	in := check.Random[uint8](t, items)
	bytes := check.Output[uint8](t, items)
	shorts := check.Output[uint16](t, items)
	t.Launch("narrow_stores", check.Items(items), check.Upload(t, in), bytes, shorts)
	check.Equal(t, bytes.Named("8-bit"), func(i int) uint8 { return in[i] ^ byteMask })
	check.Equal(t, shorts.Named("16-bit"), func(i int) uint16 { return uint16(in[i]) * shortFactor })
}

func manyAllocations(t *check.T) {
	const (
		allocations = 48
		groupSize   = 64
		mostGroups  = 40
	)
	var buffers []*tracked
	for range allocations {
		groups := 1 + t.Rand.IntN(mostGroups)
		buffers = append(buffers, newTracked(t, groups*groupSize))
	}

	t.Do(func(l check.List) {
		for i, buffer := range buffers {
			buffer.advance(l, uint32(i))
		}
	})
	for i, buffer := range buffers {
		check.Equal(t, buffer.data.Named(fmt.Sprintf("allocation %d", i)), check.At(buffer.want))
	}
}
