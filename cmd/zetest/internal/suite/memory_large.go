package suite

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// hashFactor is the odd number with which kernels/basics.clh spreads a value over all 32 bits.
const hashFactor = 2654435761

func largeMemoryChecks() []check.Check {
	return []check.Check{
		{
			Name:    "memory/pattern",
			Summary: "256 MiB of device memory holds a pattern, and then its inverse",
			Module:  core,
			Run:     patternInSome,
		},
		{
			Name:    "memory/pattern-most",
			Summary: "most of the device's memory holds a pattern, and then its inverse",
			Level:   report.Full,
			Module:  core,
			Run:     func(t *check.T) { holdPattern(t, t.Spare()) },
		},
		{
			Name:    "memory/past-4gib",
			Summary: "kernels and copies reach both sides of the 4 GiB mark in one buffer",
			Level:   report.Full,
			Run:     pastFourGiB,
		},
	}
}

func patternInSome(t *check.T) {
	// Below the full level a check may take a quarter of the memory, and its guard bytes count.
	allowed := t.Device.Memory/4 - mebibyte
	holdPattern(t, min(256*mebibyte, allowed))
}

// holdPattern writes a pattern to about this much device memory and verifies it, and then does so for its inverse.
func holdPattern(t *check.T, bytes int) {
	const (
		// Pieces keep each launch short, and within the limit on one allocation.
		pieceBytes   = 64 * mebibyte
		wordsPerItem = 4 // the kernels work on a uint4
	)
	if t.Target.Dry() {
		bytes = min(bytes, pieceBytes) // the memory would be the host's, and nothing would test it
	}
	if t.Target.Sim() {
		bytes = min(bytes, 8*pieceBytes) // the memory is the host's, and gigabytes would take minutes
	}
	bytes -= bytes % mebibyte
	if bytes <= 0 {
		t.Skip("the device advertises too little memory")
	}

	var pieces []patternPiece
	for left := bytes; left > 0; left -= pieceBytes {
		words := min(left, pieceBytes) / wordBytes
		name := fmt.Sprintf("piece %d", len(pieces))
		data := check.Output[uint32](t, words).Named(name)
		pieces = append(pieces, patternPiece{data: data, salt: t.Rand.Uint32()})
	}

	// All pieces are written before any is read, in case two share their cells.
	for _, piece := range pieces {
		grid := check.Items(piece.data.Len() / wordsPerItem)
		t.Launch("write_pattern", grid, piece.data, ze.Value(piece.salt))
	}
	verifyPattern(t, pieces, 0)

	for _, piece := range pieces {
		grid := check.Items(piece.data.Len() / wordsPerItem)
		t.Launch("invert", grid, piece.data)
	}
	verifyPattern(t, pieces, math.MaxUint32)

	t.Notef("%s", humanize.IBytes(uint64(bytes)))
}

// patternPiece is one allocation, and the number that sets its pattern apart from the others'.
type patternPiece struct {
	data *check.Buffer[uint32]
	salt uint32
}

// verifyPattern expects each piece to hold its pattern, with the given bits of each word flipped.
func verifyPattern(t *check.T, pieces []patternPiece, flipped uint32) {
	for _, piece := range pieces {
		salt := piece.salt ^ flipped
		check.Holds(t, piece.data, func(at int, want []uint32) {
			for i := range want {
				want[i] = uint32(at+i)*hashFactor ^ salt
			}
		})
	}
}

func pastFourGiB(t *check.T) {
	// These count words.
	const (
		mark   = 4 * gibibyte / wordBytes
		beyond = 1 << 20 // how far the buffer goes on past the mark
		words  = mark + beyond
		window = 256
	)
	huge := allocateHuge(t, words)
	module := t.Rebuild(smallModule, &ze.ModuleOptions{Flags: "-ze-opt-greater-than-4GB-buffer-required"})
	t.Use(module, "far_access")

	// Only these windows are touched. A 32-bit offset would take those past the mark onto those at the start.
	starts := []int{
		0,
		beyond - window,
		mark/2 - window/2,
		mark - window/2,
		words - window,
	}
	items := len(starts) * window
	in := check.Random[uint32](t, items)
	indexes := check.Generate(items, func(i int) uint64 { return uint64(starts[i/window] + i%window) })
	src := check.Upload(t, in)
	read := check.Output[uint32](t, items)
	written := check.Output[uint32](t, items)
	deviceIndexes := check.Upload(t, indexes)
	t.Do(func(l check.List) {
		for w, start := range starts {
			l.Copy(huge.Slice(start, start+window), src.Part("", w*window, (w+1)*window))
		}
		l.Barrier()
		l.Launch("far_access", check.Items(items), huge, deviceIndexes, read)
		l.Barrier()
		for w, start := range starts {
			l.Copy(written.Part("", w*window, (w+1)*window), huge.Slice(start, start+window))
		}
	})
	check.Equal(t, read.Named("read by the kernel"), check.At(in))
	check.Equal(t, written.Named("written by the kernel"), func(i int) uint32 { return ^in[i] })
}

// allocateHuge makes a device buffer of over 4 GiB, which is neither poisoned nor guarded, or skips the check.
func allocateHuge(t *check.T, words int) *ze.DeviceBuffer[uint32] {
	if t.Target.Dry() {
		t.Skip("with no hardware, the buffer would only take 4 GiB of the host's memory")
	}
	bytes := words * wordBytes
	if t.Spare() < bytes {
		t.Skip("the device has too little memory to spare")
	}
	options := &ze.AllocOptions{PastLimit: t.Device.MaxAllocation < bytes}
	if options.PastLimit && !t.HasExtension("ZE_experimental_relaxed_allocation_limits") {
		limit := humanize.IBytes(uint64(t.Device.MaxAllocation))
		t.Skip("the device does not advertise allocations past " + limit)
	}
	huge := check.Must(ze.AllocDevice[uint32](t.Context, words, options))
	return check.Own(t, huge)
}
