package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func regionChecks() []check.Check {
	return slices.Concat(
		onEachEngine(check.Check{
			Name:    "memory/region-2d",
			Summary: "a rectangle is copied between buffers of different pitches",
		}, rectangle.copyFromStart),
		onEachEngine(check.Check{
			Name:    "memory/region-3d",
			Summary: "a box is copied between buffers of different pitches",
		}, box.copyFromStart),
		onEachEngine(check.Check{
			Name:    "memory/region-interior",
			Summary: "a rectangle is copied between pointers into the middle of allocations",
		}, regionInterior),
		onEachEngine(check.Check{
			Name:    "memory/region-one-slice",
			Summary: "one slice is copied from the middle of a volume to the middle of another",
		}, regionOneSlice),
	)
}

const regionBytes = 32 * kibibyte

// regionCopy is a copy between two buffers of regionBytes.
type regionCopy struct {
	to, from ze.Region
	size     ze.Dim
}

var (
	rectangle = regionCopy{
		to:   ze.Region{X: 5, Y: 3, RowPitch: 160},
		from: ze.Region{X: 2, Y: 7, RowPitch: 192},
		size: ze.Dim{X: 61, Y: 13, Z: 1},
	}
	box = regionCopy{
		to:   ze.Region{X: 5, Y: 3, Z: 1, RowPitch: 160, SlicePitch: 160 * 20},
		from: ze.Region{X: 2, Y: 7, Z: 2, RowPitch: 192, SlicePitch: 192 * 22},
		size: ze.Dim{X: 61, Y: 13, Z: 5},
	}
)

// copyFromStart names each buffer by the start of its allocation. Any other pointer meets a known defect.
func (c regionCopy) copyFromStart(t *check.T, engine *ze.Engine) {
	c.run(t, engine, placeByAllocation, func(dst *check.Buffer[byte], in []byte) {
		check.Holds(t, dst, check.From(c.result(in)))
	})
}

// placement is a way to tell the driver that a region lies in a buffer.
type placement func(ze.Region, *check.Buffer[byte]) ze.Region

// placeByAllocation points at the start of the allocation, and moves the region past the guard bytes.
func placeByAllocation(region ze.Region, buffer *check.Buffer[byte]) ze.Region {
	whole, start := buffer.Allocation()
	region.Memory = whole
	region.X += start
	return region
}

// placeByPointer points at the buffer itself, which lies in the middle of its allocation.
func placeByPointer(region ze.Region, buffer *check.Buffer[byte]) ze.Region {
	region.Memory = buffer
	return region
}

// run copies between each two kinds of memory. It gives verify the destination, and what the source held.
func (c regionCopy) run(t *check.T, engine *ze.Engine, place placement, verify func(*check.Buffer[byte], []byte)) {
	q := queueOn(t, engine)
	for _, fromKind := range memoryKinds(t) {
		for _, toKind := range memoryKinds(t) {
			in := check.Random[byte](t, regionBytes)
			src := check.Place(t, fromKind, in)
			dst := check.Blank[byte](t, toKind, regionBytes)
			to := place(c.to, dst)
			from := place(c.from, src)
			q.Do(func(l check.List) { check.Try(l.Raw.CopyRegion(to, from, c.size)) })

			name := fmt.Sprintf("%s to %s, engine %d", fromKind, toKind, engine.Ordinal)
			verify(dst.Named(name), in)
		}
	}
}

// result is what a poisoned buffer holds after the copy from one that holds in.
func (c regionCopy) result(in []byte) []byte {
	want := poisoned(regionBytes)
	for z := range c.size.Z {
		for y := range c.size.Y {
			from := rowOffset(c.from, y, z)
			to := rowOffset(c.to, y, z)
			copy(want[to:], in[from:from+c.size.X])
		}
	}
	return want
}

// rowOffset is where row y of slice z of the region starts in its buffer.
func rowOffset(r ze.Region, y, z int) int {
	return (r.Z+z)*r.SlicePitch + (r.Y+y)*r.RowPitch + r.X
}
