package bench

// The buffers that the memory and transfer benchmarks move: how large they are, and what they hold.

import (
	"math/bits"
	"sync"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

const (
	wordBytes = 4 // the kernels work on uint32 words
	pairBytes = 8 // the host handles them in pairs, which halves its work
	kibibyte  = 1 << 10
	mebibyte  = 1 << 20
	gibibyte  = 1 << 30
	page      = 4 * kibibyte

	// usualBytes is the size of a buffer unless the device calls for another.
	usualBytes = 256 * mebibyte
)

// pastCache sizes each of so many buffers. The size is a power of two, at least the one
// wanted and many times the cache, unless the buffers would then crowd the device.
func pastCache(d ze.Properties, wanted, buffers int) int {
	const (
		cacheMultiple = 8
		largest       = 2 * gibibyte
		guards        = 2 * page // one at each end of a buffer
	)
	wanted = max(wanted, cacheMultiple*d.Cache)

	share := d.Memory / 4 / buffers
	allocation := min(share, d.MaxAllocation, largest+guards)
	room := max(allocation-guards, mebibyte)
	return min(powerOfTwoAtLeast(wanted), powerOfTwoAtMost(room))
}

func powerOfTwoAtLeast(n int) int {
	return 1 << bits.Len(uint(n-1))
}

func powerOfTwoAtMost(n int) int {
	return 1 << (bits.Len(uint(n)) - 1)
}

// newSource makes a page-aligned buffer of noise.
func newSource(b *B, kind check.Kind, bytes int) *check.Buffer[uint64] {
	return check.New(b.T, kind, page, bytes/pairBytes, noise)
}

// newSink makes a page-aligned buffer of poison.
func newSink(b *B, kind check.Kind, bytes int) *check.Buffer[uint64] {
	return check.New[uint64](b.T, kind, page, bytes/pairBytes, nil)
}

// scrambled is word i of data that does not compress, as the write kernels of kernels/stream.cl compute it.
func scrambled(i int) uint32 {
	const (
		hashFactor = 2654435761
		hashShift  = 15
	)
	word := uint32(i) * hashFactor
	return word ^ word>>hashShift
}

// scrambledPairs is the [check.Source] of those words.
func scrambledPairs(at int, piece []uint64) {
	for i := range piece {
		first := 2 * (at + i)
		low := uint64(scrambled(first))
		high := uint64(scrambled(first + 1))
		piece[i] = high<<32 | low
	}
}

// noise is a [check.Source] that is cheaper than scrambledPairs, for data that no kernel must reproduce.
func noise(at int, piece []uint64) {
	period := noisePeriod()
	done := 0
	for done < len(piece) {
		phase := (at + done) % len(period)
		done += copy(piece[done:], period[phase:])
	}
}

// noisePeriod is what noise repeats.
var noisePeriod = sync.OnceValue(func() []uint64 {
	// This is far longer than any block that a GPU compresses. It is prime, so that a misplaced page shows.
	const pairs = 16381
	period := make([]uint64, pairs)
	scrambledPairs(0, period)
	return period
})
