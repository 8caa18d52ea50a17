package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// copiedFormats has each size of pixel, since a driver has a kernel for each. The kinds of memory take turns.
var copiedFormats = []struct {
	format   ze.ImageFormat
	from, to check.Kind
}{
	{ze.ImageFormat{Channels: 1, Type: ze.ChannelUnorm8}, check.Host, check.Device},
	{ze.ImageFormat{Channels: 1, Type: ze.ChannelFloat16}, check.Device, check.Pageable},
	{ze.ImageFormat{Channels: 4, Type: ze.ChannelUnorm8}, check.Pageable, check.Pageable},
	{ze.ImageFormat{Channels: 4, Type: ze.ChannelUint16}, check.Device, check.Device},
	{ze.ImageFormat{Channels: 4, Type: ze.ChannelFloat32}, check.Host, check.Host},
}

// trackedImage is an image, and the bytes that it should hold.
type trackedImage struct {
	*ze.Image
	t     *check.T
	bytes []byte
}

func newTrackedImage(t *check.T, format ze.ImageFormat, size ze.Dim) (tracked *trackedImage, ok bool) {
	image, ok := t.Image(format, size, nil)
	return &trackedImage{Image: image, t: t, bytes: make([]byte, pixelCount(size)*format.PixelSize())}, ok
}

func (m *trackedImage) whole() ze.ImageRegion { return ze.ImageRegion{Image: m.Image, Size: m.Size()} }

// inner is a region of the size at a random place, which touches no edge of the image.
func (m *trackedImage) inner(size ze.Dim) ze.ImageRegion {
	start := func(side, length int) int {
		if side == 0 {
			return 0
		}
		return 1 + m.t.Rand.IntN(side-length-1)
	}
	room := m.Size()
	return ze.ImageRegion{
		Image: m.Image,
		X:     start(room.X, size.X),
		Y:     start(room.Y, size.Y),
		Z:     start(room.Z, size.Z),
		Size:  size,
	}
}

// rows are the parts of bytes that make up a region.
func (m *trackedImage) rows(r ze.ImageRegion) [][]byte {
	pixelSize := m.Format().PixelSize()
	var rows [][]byte
	for z := range max(r.Size.Z, 1) {
		for y := range r.Size.Y {
			first := pixelIndex(m.Size(), point{r.X, r.Y + y, r.Z + z})
			rows = append(rows, m.bytes[first*pixelSize:(first+r.Size.X)*pixelSize])
		}
	}
	return rows
}

// upload copies random bytes to a region, through that kind of memory.
func (m *trackedImage) upload(r ze.ImageRegion, kind check.Kind) {
	bytes := check.Random[byte](m.t, pixelCount(r.Size)*m.Format().PixelSize())
	source := check.Place(m.t, kind, bytes)
	m.t.Do(func(l check.List) { l.CopyToImage(r, source) })
	for _, row := range m.rows(r) {
		copied := copy(row, bytes)
		bytes = bytes[copied:]
	}
}

// copyFrom copies a region of another image to a region of this one.
func (m *trackedImage) copyFrom(to ze.ImageRegion, source *trackedImage, from ze.ImageRegion) {
	m.t.Do(func(l check.List) { l.CopyImage(to, from) })
	sourceRows := source.rows(from)
	for i, row := range m.rows(to) {
		copy(row, sourceRows[i])
	}
}

// verify copies a region to that kind of memory, and compares it.
func (m *trackedImage) verify(r ze.ImageRegion, kind check.Kind, what string) {
	want := slices.Concat(m.rows(r)...)
	out := check.Blank[byte](m.t, kind, len(want))
	m.t.Do(func(l check.List) { l.CopyFromImage(out, r) })
	name := fmt.Sprintf("%s, %v pixels of %v", what, sidesOf(r.Size), m.Format())
	check.Holds(m.t, out.Named(name), check.From(want))
}

func copyImages(t *check.T, shape imageShape) {
	size := shape.copied
	half := ze.Dim{X: size.X / 2, Y: size.Y / 2, Z: size.Z / 2}
	for _, c := range copiedFormats {
		first, ok := newTrackedImage(t, c.format, size)
		if !ok {
			continue
		}
		first.upload(first.whole(), c.from)
		first.upload(first.inner(half), c.from)
		first.verify(first.whole(), c.to, "after copies from memory")
		first.verify(first.inner(half), c.to, "a region copied to memory")

		second, ok := newTrackedImage(t, c.format, size)
		if !ok {
			continue
		}
		second.copyFrom(second.whole(), first, first.whole())
		second.copyFrom(second.inner(half), first, first.inner(half))
		second.verify(second.whole(), c.to, "after copies from an image")
	}
}

func largestImages(t *check.T, shape imageShape) {
	const (
		thin = 2
		// A driver pads a thin image to whole tiles, so this bounds the memory. Intel's GPUs stop well short of it.
		longestTried = 1 << 16
	)
	limits := check.Must(t.Device.ImageLimits())
	long := min(limits.Side2D, longestTried)
	sizes := []ze.Dim{{X: long, Y: thin}, {X: thin, Y: long}}
	if shape.dimensions == 3 {
		long = min(limits.Side3D, longestTried)
		sizes = []ze.Dim{{X: long, Y: thin, Z: thin}, {X: thin, Y: long, Z: thin}, {X: thin, Y: thin, Z: long}}
	}
	for _, size := range sizes {
		if image, ok := newTrackedImage(t, ze.ImageFormat{Channels: 4, Type: ze.ChannelUnorm8}, size); ok {
			image.upload(image.whole(), check.Host)
			image.verify(image.whole(), check.Host, "there and back")
		}
	}
	t.Notef("sides of %d pixels", long)
}
