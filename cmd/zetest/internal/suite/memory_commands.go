package suite

import (
	"bytes"
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// kinds returns the kinds of Level Zero memory that the device has.
func kinds(t *check.T) []check.Kind {
	if t.Device.SharedAccess.ReadWrite {
		return []check.Kind{check.Host, check.Device, check.Shared}
	}
	return []check.Kind{check.Host, check.Device}
}

func copyChecks() (checks []check.Check) {
	pairs := [][2]check.Kind{{check.Pageable, check.Device}, {check.Device, check.Pageable}}
	all := []check.Kind{check.Host, check.Device, check.Shared}
	for _, from := range all {
		for _, to := range all {
			pairs = append(pairs, [2]check.Kind{from, to})
		}
	}
	for _, pair := range pairs {
		from, to := pair[0], pair[1]
		c := check.Check{
			Name:    fmt.Sprintf("memory/copy/%s-to-%s", from, to),
			Summary: fmt.Sprintf("copies from %s to %s memory, of odd sizes at odd offsets", from, to),
		}
		if from == check.Shared || to == check.Shared {
			c.Needs = []check.Need{check.SharedMemory}
		}
		checks = append(checks, onEachEngine(c, func(t *check.T, engine *ze.Engine) { copies(t, engine, from, to) })...)
	}
	return checks
}

func memoryCommandChecks() []check.Check {
	return slices.Concat(copyChecks(), slices.Concat(onEachEngine(check.Check{
		Name:    "memory/fill",
		Summary: "fills of every pattern size, at offsets, in each kind of memory",
	}, func(t *check.T, engine *ze.Engine) {
		// A 2-byte pattern in the middle of a word meets a known defect, and has a check of its own.
		forms := []fillForm{{1, 1}, {2, 4}, {4, 4}, {8, 8}, {16, 16}, {32, 32}, {64, 64}, {widestPattern, widestPattern}}
		fills(t, engine, forms, func(dst *check.Buffer[byte], done []fill) {
			check.Holds(t, dst, check.From(afterFills(dst.Len(), done)))
		})
	}), onEachEngine(check.Check{
		Name:    "memory/fill-half-word",
		Summary: "a fill with a 2-byte pattern starts in the middle of a word",
	}, fillHalfWord), onEachEngine(check.Check{
		Name:    "memory/region-2d",
		Summary: "a rectangle is copied between buffers of different pitches",
	}, rectangle.copyFromStart), onEachEngine(check.Check{
		Name:    "memory/region-3d",
		Summary: "a box is copied between buffers of different pitches",
	}, box.copyFromStart), onEachEngine(check.Check{
		Name:    "memory/region-interior",
		Summary: "a rectangle is copied between pointers into the middle of allocations",
	}, regionInterior)))
}

// copies covers the sizes and alignments at which drivers switch between ways of copying.
func copies(t *check.T, engine *ze.Engine, from, to check.Kind) {
	type piece struct{ src, dst, size int }
	var pieces []piece
	end := 0
	for _, size := range []int{1, 2, 3, 7, 16, 63, 64, 65, 4095, 4096, 65537, 256 << 10} {
		for _, offsets := range [][2]int{{0, 0}, {1, 0}, {4, 3}} {
			start := (end + 64) &^ 63 // a gap, which must stay poisoned
			pieces = append(pieces, piece{start + offsets[0], start + offsets[1], size})
			end = start + size + 4
		}
	}
	in, want := check.Random[byte](t, end), poisoned(end)
	src, dst := check.Place(t, from, in), check.Blank[byte](t, to, end)
	queueOn(t, engine).Do(func(l check.List) {
		for _, p := range pieces {
			l.Copy(dst.Part("", p.dst, p.dst+p.size), src.Part("", p.src, p.src+p.size))
			copy(want[p.dst:], in[p.src:p.src+p.size])
		}
	})
	check.Holds(t, dst.Named(fmt.Sprintf("engine %d", engine.Ordinal)), check.From(want))
}

// The widest OpenCL type. Compute engines advertise patterns of any size.
const widestPattern = 128

// fillForm is the size of a pattern, and the largest power of two that divides its fill's address.
type fillForm struct{ width, align int }

// fill is the bytes that one fill command writes, and where.
type fill struct {
	at    int
	bytes []byte
}

// fills tries each form that the engine allows, in each kind of memory.
func fills(t *check.T, engine *ze.Engine, forms []fillForm, verify func(dst *check.Buffer[byte], done []fill)) {
	forms = slices.DeleteFunc(forms, func(form fillForm) bool { return form.width > engine.MaxFillPattern })
	if len(forms) == 0 {
		t.Skip("the engine does not advertise fill patterns of this size")
	}
	const size = 1 << 20
	for _, kind := range kinds(t) {
		dst := check.Blank[byte](t, kind, size)
		var done []fill
		queueOn(t, engine).Do(func(l check.List) {
			base, at := int(dst.Span().Address()%(2*widestPattern)), 0
			for _, form := range forms {
				for _, count := range []int{1, 3, 67, 1025} {
					at = ((base+at)/(2*form.align)+1)*2*form.align + form.align - base // the next odd multiple of the alignment
					pattern := check.Random[byte](t, form.width)
					check.Try(l.Raw.Fill(dst.Part("", at, at+count*form.width), pattern))
					done = append(done, fill{at, bytes.Repeat(pattern, count)})
					at += count * form.width
				}
			}
		})
		verify(dst.Named(fmt.Sprintf("%s memory, engine %d", kind, engine.Ordinal)), done)
	}
}

func poisoned(size int) []byte { return bytes.Repeat([]byte{check.Poison[byte]()}, size) }

// afterFills is what a poisoned buffer holds after the fills.
func afterFills(size int, done []fill) []byte {
	want := poisoned(size)
	for _, f := range done {
		copy(want[f.at:], f.bytes)
	}
	return want
}

// regionCopy is a copy between two buffers of regionBytes.
type regionCopy struct {
	to, from ze.Region
	size     ze.Dim
}

const regionBytes = 32 << 10

var (
	rectangle = regionCopy{
		ze.Region{X: 5, Y: 3, RowPitch: 160},
		ze.Region{X: 2, Y: 7, RowPitch: 192},
		ze.Dim{X: 61, Y: 13, Z: 1},
	}
	box = regionCopy{
		ze.Region{X: 5, Y: 3, Z: 1, RowPitch: 160, SlicePitch: 160 * 20},
		ze.Region{X: 2, Y: 7, Z: 2, RowPitch: 192, SlicePitch: 192 * 22},
		ze.Dim{X: 61, Y: 13, Z: 5},
	}
)

// result is what a poisoned buffer holds after the copy from one that holds in.
func (c regionCopy) result(in []byte) []byte {
	offset := func(r ze.Region, y, z int) int { return (r.Z+z)*r.SlicePitch + (r.Y+y)*r.RowPitch + r.X }
	want := poisoned(regionBytes)
	for z := range c.size.Z {
		for y := range c.size.Y {
			copy(want[offset(c.to, y, z):], in[offset(c.from, y, z):][:c.size.X])
		}
	}
	return want
}

// run copies between each two kinds of memory. place says how a region names its buffer.
func (c regionCopy) run(t *check.T, engine *ze.Engine, place func(ze.Region, *check.Buffer[byte]) ze.Region,
	verify func(dst *check.Buffer[byte], in []byte),
) {
	q := queueOn(t, engine)
	for _, fromKind := range kinds(t) {
		for _, toKind := range kinds(t) {
			in := check.Random[byte](t, regionBytes)
			src, dst := check.Place(t, fromKind, in), check.Blank[byte](t, toKind, regionBytes)
			q.Do(func(l check.List) { check.Try(l.Raw.CopyRegion(place(c.to, dst), place(c.from, src), c.size)) })
			verify(dst.Named(fmt.Sprintf("%s to %s, engine %d", fromKind, toKind, engine.Ordinal)), in)
		}
	}
}

// copyFromStart names each buffer by the start of its allocation. Any other pointer meets a known defect.
func (c regionCopy) copyFromStart(t *check.T, engine *ze.Engine) {
	fromStart := func(r ze.Region, b *check.Buffer[byte]) ze.Region {
		whole, start := b.Allocation()
		r.Memory = whole
		r.X += start
		return r
	}
	c.run(t, engine, fromStart, func(dst *check.Buffer[byte], in []byte) { check.Holds(t, dst, check.From(c.result(in))) })
}
