package bench

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
	"zetest/ze"
)

const (
	streamModule kernels.Module = "stream"
	streamRuns                  = 4 // as in kernels/stream.cl
	mostPasses                  = 16
	mebibyte                    = 1 << 20
	page                        = 4096
)

func memoryBenchmarks() []Benchmark {
	return []Benchmark{
		{Name: "memory/read", Summary: "a kernel reads device memory", Unit: report.GBPerSecond, run: readMemory},
		{Name: "memory/write", Summary: "a kernel writes device memory", Unit: report.GBPerSecond, run: writeMemory},
		{Name: "memory/copy", Summary: "a kernel copies device memory; bytes read and written both count", Unit: report.GBPerSecond, run: copyMemory},
	}
}

// scrambled is word i of data that does not compress, as the write kernels compute it.
func scrambled(i int) uint32 {
	word := uint32(i) * 2654435761
	return word ^ word>>15
}

// scrambledPairs gives those words two at a time, which halves the host's work.
func scrambledPairs(at int, piece []uint64) {
	for i := range piece {
		piece[i] = uint64(scrambled(2*(at+i))) | uint64(scrambled(2*(at+i)+1))<<32
	}
}

// noisePeriod is far longer than any block that a GPU compresses. Its length is prime, so that a misplaced page shows.
var noisePeriod = sync.OnceValue(func() []uint64 {
	period := make([]uint64, 16381)
	scrambledPairs(0, period)
	return period
})

// noise is cheaper to make, for data that no kernel must reproduce.
func noise(at int, piece []uint64) {
	period := noisePeriod()
	for done := 0; done < len(piece); {
		done += copy(piece[done:], period[(at+done)%len(period):])
	}
}

func source(b *B, kind check.Kind, bytes int) *check.Buffer[uint64] {
	return check.New(b.T, kind, page, bytes/8, noise)
}

func sink(b *B, kind check.Kind, bytes int) *check.Buffer[uint64] {
	return check.New[uint64](b.T, kind, page, bytes/8, nil)
}

// pastCache is a power of two: at least the size wanted and eight times the
// cache, unless that many buffers would crowd the device.
func pastCache(d ze.Properties, wanted, buffers int) int {
	wanted = max(wanted, 8*d.Cache)
	room := min(d.Memory/4/buffers, d.MaxAllocation, 2048*mebibyte+2*page) - 2*page
	return min(1<<bits.Len(uint(wanted-1)), 1<<(bits.Len(uint(max(room, mebibyte)))-1))
}

// streamBytes also grows with a card's memory, and so with its speed, to keep a launch long against its ramp.
func (b *B) streamBytes() int {
	wanted := 256 * mebibyte
	if b.Device.GPU && !b.Device.Integrated {
		wanted = max(wanted, b.Device.Memory/32)
	}
	switch {
	case b.Target.Dry():
		b.Bytes = 16 * mebibyte
	case b.Target.Sim():
		b.Bytes = mebibyte
	default:
		b.Bytes = pastCache(b.Device.Properties, wanted, 2)
	}
	return b.Bytes
}

func streamItems(t tuning, bytes int) int { return bytes / 4 / t.Width / t.Run / streamRuns }

// streamOutput is where a stream kernel leaves its answer.
type streamOutput struct {
	wipe   func()
	verify func(tuning)
}

// stream tunes, times and verifies one kind of kernel.
func (b *B) stream(kind string, moved, mostItems int, out streamOutput, buffers ...ze.Arg) {
	watch := b.stopwatch()
	kernel := func(t tuning) string { return fmt.Sprintf("%s_%d", kind, t.Width) }
	launch := func(t tuning) float64 {
		groups := streamItems(t, b.Bytes) / t.Group
		args := slices.Concat(buffers, []ze.Arg{ze.Value(uint32(t.Run)), ze.Value(uint32(groups - 1))})
		return giga(float64(t.Work*moved), watch.launch(kernel(t), check.Groups(t.Work*groups, t.Group), args...))
	}
	searches := b.Tuning == tuning{}
	// Groups of one suit a CPU, and would leave a GPU's lanes idle for a long launch.
	start, groups, runs := tuning{Width: 16, Run: 1024, Group: 1}, []int{16}, []int{64, 16384}
	if b.Device.GPU {
		start, groups, runs = tuning{Width: 4, Run: 8, Group: 128}, []int{64, 256, 512, 1024}, []int{1, 2, 4, 16, 32, 64}
	}
	widths, run := vary(func(t *tuning) *int { return &t.Width }, 1, 4, 16), func(t *tuning) *int { return &t.Run }
	b.tune(start, func(t *tuning) float64 {
		items := streamItems(*t, b.Bytes)
		if b.Use(b.Module(streamModule), kernel(*t)); items < t.Group || items > mostItems || !b.fits(kernel(*t), t.Group) {
			return 0
		}
		t.Work = 1
		if b.Target.Sim() { // no form is faster than another, so each is verified instead
			out.wipe()
			launch(*t)
			out.verify(*t)
			return 1
		}
		// On a fast card one pass is so short that its ramp shows. A CPU's cores might run two passes at once, through one cache.
		if b.Device.GPU {
			t.Work = min(max(int(launch(*t)*float64(b.pace())/float64(moved)), 1), mostPasses, math.MaxInt32/items)
		}
		return bestOf(func() float64 { return launch(*t) })
	}, widths, vary(run, runs...), vary(group, groups...), vary(run, runs...))
	if searches {
		out.wipe() // the search left right answers there
	}
	b.Use(b.Module(streamModule), kernel(b.Tuning))
	b.sample(func() float64 { return launch(b.Tuning) })
	watch.verify()
	out.verify(b.Tuning)
}

func readMemory(b *B) {
	bytes := b.streamBytes()
	in, sums := check.New(b.T, check.Device, page, bytes/8, scrambledPairs), check.Output[uint32](b.T, bytes/4/128)
	b.stream("read", bytes, sums.Len(), streamOutput{sums.Wipe, func(t tuning) { b.verifySums(sums, t) }}, in, sums)
}

// Each group's share is contiguous, whatever the tuning, so its items must add up to that share.
func (b *B) verifySums(sums *check.Buffer[uint32], t tuning) {
	sums = sums.Part("sums of groups", 0, streamItems(t, b.Bytes))
	share := b.Bytes / 4 / sums.Len() * t.Group
	var got uint32
	check.Each(b.T, sums, func(i int, sum uint32) string {
		if got += sum; (i+1)%t.Group != 0 {
			return ""
		}
		var want uint32
		for k := range share {
			want += scrambled(i/t.Group*share + k)
		}
		total := got
		if got = 0; total != want {
			return fmt.Sprintf("expected the group that ends here to sum to %d, got %d", want, total)
		}
		return ""
	})
}

func writeMemory(b *B) {
	bytes := b.streamBytes()
	out := sink(b, check.Device, bytes)
	b.stream("write", bytes, bytes, streamOutput{out.Wipe, func(tuning) { check.Holds(b.T, out, scrambledPairs) }}, out)
}

func copyMemory(b *B) {
	bytes := b.streamBytes()
	in, out := source(b, check.Device, bytes), sink(b, check.Device, bytes)
	b.stream("copy", 2*bytes, bytes, streamOutput{out.Wipe, func(tuning) { check.Holds(b.T, out, noise) }}, in, out)
}
