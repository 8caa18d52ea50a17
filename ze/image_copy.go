package ze

// #include "loader.h"
import "C"

import "fmt"

// Pixels is an [Image] or an [ImageRegion].
type Pixels interface {
	region() ImageRegion
}

// ImageRegion is a box of pixels in an image, which starts at X, Y and Z.
type ImageRegion struct {
	Image   *Image
	X, Y, Z int
	Size    Dim
}

func (r ImageRegion) region() ImageRegion { return r }

func (i *Image) region() ImageRegion {
	if i == nil {
		return ImageRegion{}
	}
	return ImageRegion{Image: i, Size: i.size}
}

// CopyToImage copies src, which holds just dst's pixels, row after row with no gaps.
//
// Prefer a compute engine for all copies of images. On a copy engine, Intel's driver 22.43 waits for no events,
// and takes the start of src's allocation for the start of src.
func (r Recorder) CopyToImage(dst Pixels, src Memory) error {
	to := dst.region()
	from := src.Span()
	events, box, err := r.beginImageCopy(to, from)
	if err != nil {
		return err
	}
	result := C.dl_zeCommandListAppendImageCopyFromMemory(r.list.handle,
		to.Image.handle, from.start, &box,
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendImageCopyFromMemory", result)
}

// CopyFromImage is the reverse of [Recorder.CopyToImage].
func (r Recorder) CopyFromImage(dst Memory, src Pixels) error {
	to := dst.Span()
	from := src.region()
	events, box, err := r.beginImageCopy(from, to)
	if err != nil {
		return err
	}
	result := C.dl_zeCommandListAppendImageCopyToMemory(r.list.handle,
		to.start, from.Image.handle, &box,
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendImageCopyToMemory", result)
}

// beginImageCopy is begin for a copy between an image and memory, in either direction.
func (r Recorder) beginImageCopy(pixels ImageRegion, memory Span) (eventHandles, C.ze_image_region_t, error) {
	events, err := r.begin(memory)
	if err != nil {
		return eventHandles{}, C.ze_image_region_t{}, err
	}
	box, err := r.list.useRegion(pixels)
	if err != nil {
		return eventHandles{}, C.ze_image_region_t{}, err
	}
	size := int(box.width) * int(box.height) * int(box.depth) * pixels.Image.format.PixelSize()
	if size != memory.size {
		why := fmt.Sprintf("cannot copy between %d bytes of pixels and %d of memory", size, memory.size)
		return eventHandles{}, C.ze_image_region_t{}, misuse(why)
	}
	return events, box, nil
}

// CopyImage copies src to dst, which must have the same format and size and not overlap.
func (r Recorder) CopyImage(dst, src Pixels) error {
	to := dst.region()
	from := src.region()
	events, err := r.begin()
	if err != nil {
		return err
	}
	toBox, err := r.list.useRegion(to)
	if err != nil {
		return err
	}
	fromBox, err := r.list.useRegion(from)
	if err != nil {
		return err
	}
	switch {
	case to.Image.format != from.Image.format:
		return misuse(fmt.Sprintf("cannot copy pixels of %v to %v", from.Image.format, to.Image.format))
	case extentOf(toBox) != extentOf(fromBox):
		return misuse(fmt.Sprintf("cannot copy %s pixels to %s", spell(extentOf(fromBox)), spell(extentOf(toBox))))
	case to.Image == from.Image && overlap(toBox, fromBox):
		return misuse("the regions overlap")
	}

	if to == to.Image.region() && from == from.Image.region() {
		result := C.dl_zeCommandListAppendImageCopy(r.list.handle,
			to.Image.handle, from.Image.handle,
			events.signal, events.count, events.waits)
		return status("zeCommandListAppendImageCopy", result)
	}
	result := C.dl_zeCommandListAppendImageCopyRegion(r.list.handle,
		to.Image.handle, from.Image.handle, &toBox, &fromBox,
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendImageCopyRegion", result)
}

// useRegion has the list note the image, and describes the region to the driver if it lies within that.
func (l *List) useRegion(r ImageRegion) (C.ze_image_region_t, error) {
	if r.Image == nil {
		return C.ze_image_region_t{}, misuse("the image is nil")
	}
	if err := l.use(r.Image.life); err != nil {
		return C.ze_image_region_t{}, err
	}
	width, height, depth, err := r.Size.toC()
	if err != nil {
		return C.ze_image_region_t{}, err
	}
	size := dimOf(width, height, depth)
	room := r.Image.size
	fits := r.X+size.X <= room.X && r.Y+size.Y <= max(room.Y, 1) && r.Z+size.Z <= max(room.Z, 1)
	if !fitUint32(r.X, r.Y, r.Z) || !fits {
		why := fmt.Sprintf("%s pixels at %d,%d,%d do not fit the image", spell(size), r.X, r.Y, r.Z)
		return C.ze_image_region_t{}, misuse(why)
	}
	return C.ze_image_region_t{
		originX: C.uint32_t(r.X),
		originY: C.uint32_t(r.Y),
		originZ: C.uint32_t(r.Z),
		width:   width,
		height:  height,
		depth:   depth,
	}, nil
}

func extentOf(box C.ze_image_region_t) Dim { return dimOf(box.width, box.height, box.depth) }

func spell(size Dim) string { return fmt.Sprintf("%d×%d×%d", size.X, size.Y, size.Z) }

// overlap reports whether two boxes of the same size share a pixel.
func overlap(a, b C.ze_image_region_t) bool {
	near := func(p, q, length C.uint32_t) bool { return max(p, q)-min(p, q) < length }
	return near(a.originX, b.originX, a.width) &&
		near(a.originY, b.originY, a.height) &&
		near(a.originZ, b.originZ, a.depth)
}
