package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func memoryAccessChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "memory/host-access",
		Summary: "a kernel reads and writes host memory in place",
		Needs:   []check.Need{check.HostAccess},
		Module:  core,
		Run: func(t *check.T) {
			in := check.Random[uint32](t, 1<<16)
			out := check.Blank[uint32](t, check.Host, len(in))
			t.Launch("add_index", check.Items(len(in)), check.Place(t, check.Host, in), out)
			check.Equal(t, out, func(i int) uint32 { return in[i] + uint32(i) })
		},
	}, check.Check{
		Name:    "memory/shared-ping-pong",
		Summary: "the host and a kernel take turns to change shared memory",
		Level:   check.Quick,
		Needs:   []check.Need{check.SharedMemory},
		Module:  core,
		Run: func(t *check.T) {
			want := check.Random[uint32](t, 1<<16)
			data := check.Place(t, check.Shared, want)
			for turn := range uint32(8) {
				t.Do(func(l check.List) { advance(l, data, turn) })
				want = advanced(want, turn)
				check.Equal(t, data.Named(fmt.Sprintf("turn %d", turn)), check.At(want))
				// The host changes only a part, so the rest must survive the move.
				at, change := t.Rand.IntN(len(want)-3000), check.Random[uint32](t, 3000)
				data.Part("", at, at+len(change)).Set(change)
				copy(want[at:], change)
			}
		},
	}, check.Check{
		Name:    "memory/indirect",
		Summary: "a kernel follows pointers stored in a buffer, into each kind of memory",
		Module:  core,
		Run: func(t *check.T) {
			const n = 4096
			var values [][]uint32
			var pointers []uint64
			for _, kind := range append(kinds(t), check.Device) {
				if kind != check.Host || t.Device.HostAccess.ReadWrite {
					in := check.Random[uint32](t, n)
					values, pointers = append(values, in), append(pointers, check.Place(t, kind, in).Span().Address())
				}
			}
			check.Try(t.Kernel("follow_pointers").SetIndirectAccess(true))
			out := check.Output[uint32](t, n)
			t.Launch("follow_pointers", check.Items(n), check.Upload(t, pointers), ze.Value(uint32(len(pointers))), out)
			check.Equal(t, out, func(i int) uint32 { return values[i%len(values)][i] })
		},
	}, check.Check{
		Name:    "memory/interior-pointer",
		Summary: "kernel arguments point at unaligned places inside one allocation",
		Module:  core,
		Run: func(t *check.T) {
			const n, from, to = 1024, 1, 2051
			want := check.Random[uint32](t, 4096)
			data := check.Upload(t, want)
			t.Launch("add_index", check.Items(n), data.Part("", from, from+n), data.Part("", to, to+n))
			for i := range n {
				want[to+i] = want[from+i] + uint32(i)
			}
			check.Equal(t, data, check.At(want))
		},
	}, check.Check{
		Name:    "memory/narrow-stores",
		Summary: "8- and 16-bit stores from different groups leave their neighbours alone",
		Module:  core,
		Run: func(t *check.T) {
			in := check.Random[uint8](t, 1<<16)
			bytes, shorts := check.Output[uint8](t, len(in)), check.Output[uint16](t, len(in))
			t.Launch("narrow_stores", check.Items(len(in)), check.Upload(t, in), bytes, shorts)
			check.Equal(t, bytes.Named("8-bit"), func(i int) uint8 { return in[i] ^ 0x55 })
			check.Equal(t, shorts.Named("16-bit"), func(i int) uint16 { return uint16(in[i]) * 259 })
		},
	}, check.Check{
		Name:    "memory/many-allocations",
		Summary: "many small allocations, live at once, do not overlap",
		Module:  core,
		Run: func(t *check.T) {
			var buffers []*check.Buffer[uint32]
			var inputs [][]uint32
			for range 48 {
				in := check.Random[uint32](t, 64*(1+t.Rand.IntN(40)))
				inputs, buffers = append(inputs, in), append(buffers, check.Upload(t, in))
			}
			t.Do(func(l check.List) {
				for i, b := range buffers {
					advance(l, b, uint32(i))
				}
			})
			for i, b := range buffers {
				check.Equal(t, b.Named(fmt.Sprintf("allocation %d", i)), check.At(advanced(inputs[i], uint32(i))))
			}
		},
	}}
}
