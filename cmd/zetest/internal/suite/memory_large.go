package suite

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

const mebibyte = 1 << 20

func largeMemoryChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "memory/pattern",
		Summary: "256 MiB of device memory holds a pattern, and then its inverse",
		Module:  core,
		Run:     func(t *check.T) { patternTest(t, min(256*mebibyte, t.Device.Memory/4-mebibyte)) },
	}, check.Check{
		Name:    "memory/pattern-most",
		Summary: "most of the device's memory holds a pattern, and then its inverse",
		Level:   check.Full,
		Module:  core,
		Run:     func(t *check.T) { patternTest(t, t.Spare()) },
	}, check.Check{
		Name:    "memory/past-4gib",
		Summary: "kernels and copies reach both sides of the 4 GiB mark in one buffer",
		Level:   check.Full,
		Run:     pastFourGiB,
	}}
}

func patternTest(t *check.T, bytes int) {
	// Pieces keep each launch short, and within the limit on one allocation.
	const pieceBytes = 64 * mebibyte
	if t.Target.Dry() {
		bytes = min(bytes, pieceBytes) // the memory would be the host's, and nothing would test it
	}
	if t.Target.Sim() {
		bytes = min(bytes, 8*pieceBytes) // the memory is the host's, and gigabytes would take minutes
	}
	if bytes &^= mebibyte - 1; bytes <= 0 {
		t.Skip("the device advertises too little memory")
	}
	var pieces []*check.Buffer[uint32]
	var salts []uint32
	for left := bytes; left > 0; left -= pieceBytes {
		piece := check.Output[uint32](t, min(left, pieceBytes)/4).Named(fmt.Sprintf("piece %d", len(pieces)))
		pieces, salts = append(pieces, piece), append(salts, t.Rand.Uint32())
	}
	// All pieces are written before any is read, in case two share their cells.
	verify := func(mask uint32) {
		for p, piece := range pieces {
			salt := salts[p] ^ mask
			check.Holds(t, piece, func(at int, want []uint32) {
				for i := range want {
					want[i] = uint32(at+i)*2654435761 ^ salt
				}
			})
		}
	}
	for p, piece := range pieces {
		t.Launch("write_pattern", check.Items(piece.Len()/4), piece, ze.Value(salts[p]))
	}
	verify(0)
	for _, piece := range pieces {
		t.Launch("invert", check.Items(piece.Len()/4), piece)
	}
	verify(^uint32(0))
	t.Notef("%s", humanize.IBytes(uint64(bytes)))
}

func pastFourGiB(t *check.T) {
	const mark, window = 1 << 30, 256 // in words
	const words = mark + mebibyte
	if t.Target.Dry() {
		t.Skip("with no hardware, the buffer would only take 4 GiB of the host's memory")
	}
	if t.Spare() < 4*words {
		t.Skip("the device has too little memory to spare")
	}
	options := &ze.AllocOptions{PastLimit: t.Device.MaxAllocation < 4*words}
	if options.PastLimit && !t.HasExtension("ZE_experimental_relaxed_allocation_limits") {
		t.Skip("the device does not advertise allocations past " + humanize.IBytes(uint64(t.Device.MaxAllocation)))
	}
	huge := check.Own(t, check.Must(ze.AllocDevice[uint32](t.Context, words, options)))
	t.Use(rebuild(t, &ze.ModuleOptions{Flags: "-ze-opt-greater-than-4GB-buffer-required"}), "far_access")

	// A 32-bit offset would take the windows past the mark onto those at the start.
	starts := []int{0, mebibyte - window, mark/2 - window/2, mark - window/2, words - window}
	in := check.Random[uint32](t, len(starts)*window)
	indexes := check.Generate(len(in), func(i int) uint64 { return uint64(starts[i/window] + i%window) })
	src, read, left := check.Upload(t, in), check.Output[uint32](t, len(in)), check.Output[uint32](t, len(in))
	at := check.Upload(t, indexes)
	t.Do(func(l check.List) {
		for w, start := range starts {
			l.Copy(huge.Slice(start, start+window), src.Part("", w*window, (w+1)*window))
		}
		l.Barrier()
		l.Launch("far_access", check.Items(len(in)), huge, at, read)
		l.Barrier()
		for w, start := range starts {
			l.Copy(left.Part("", w*window, (w+1)*window), huge.Slice(start, start+window))
		}
	})
	check.Equal(t, read.Named("read by the kernel"), check.At(in))
	check.Equal(t, left.Named("written by the kernel"), func(i int) uint32 { return ^in[i] })
}
