package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// ImageLimits are a device's limits on images. All are zero where it has none, as on Intel's Data Center GPU Max.
type ImageLimits struct {
	// The most pixels along any side of an image of so many dimensions.
	Side1D, Side2D, Side3D int
	// The most arguments of each kind that one kernel may have.
	Samplers, ReadImages, WriteImages int
}

// ImageLimits asks the driver.
func (d *Device) ImageLimits() (ImageLimits, error) {
	raw := C.ze_device_image_properties_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES}
	if err := status("zeDeviceGetImageProperties", C.dl_zeDeviceGetImageProperties(d.handle, &raw)); err != nil {
		return ImageLimits{}, err
	}
	return ImageLimits{
		Side1D:      int(raw.maxImageDims1D),
		Side2D:      int(raw.maxImageDims2D),
		Side3D:      int(raw.maxImageDims3D),
		Samplers:    int(raw.maxSamplers),
		ReadImages:  int(raw.maxReadImageArgs),
		WriteImages: int(raw.maxWriteImageArgs),
	}, nil
}

// ImageOptions are the optional parts of an image.
type ImageOptions struct {
	// Writable lets kernels write the image. Copies always can.
	Writable bool
}

// Image is pixels in a layout of the device's own. Reach it from the host with [Recorder.CopyToImage] and
// [Recorder.CopyFromImage]. It is an [Arg] for a kernel's image parameter of the same dimensions.
// Drivers take that on trust, and may crash if such a parameter gets anything else.
type Image struct {
	life     *object
	handle   C.ze_image_handle_t
	argument uint64 // the handle, as a kernel takes it
	format   ImageFormat
	size     Dim
}

// NewImage makes an image whose contents are undefined. It has as many dimensions as size has parts that
// are not zero: Dim{X: 8, Y: 1} is two-dimensional, and Dim{X: 8} is not.
func (c *Context) NewImage(format ImageFormat, size Dim, options *ImageOptions) (*Image, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	desc, err := describeImage(format, size, orZero(options))
	if err != nil {
		return nil, err
	}
	// Intel's driver does not compare an image with its limits, and an old one does not ask if the GPU has any.
	limits, err := c.device.ImageLimits()
	if err != nil {
		return nil, err
	}
	if err := limits.admit(&desc); err != nil {
		return nil, err
	}

	var handle C.ze_image_handle_t
	if err := status("zeImageCreate", C.dl_zeImageCreate(c.handle, c.device.handle, &desc, &handle)); err != nil {
		return nil, err
	}
	life := c.life.adopt("image", func() error { return status("zeImageDestroy", C.dl_zeImageDestroy(handle)) })
	argument, err := argumentOf(C.ZEL_HANDLE_IMAGE, unsafe.Pointer(handle))
	if err != nil {
		_ = life.close() // the translation is the error to report
		return nil, err
	}
	return &Image{life: life, handle: handle, argument: argument, format: format, size: size}, nil
}

func describeImage(format ImageFormat, size Dim, options ImageOptions) (C.ze_image_desc_t, error) {
	layout, err := format.toC()
	if err != nil {
		return C.ze_image_desc_t{}, err
	}
	width, height, depth, err := size.toC()
	if err != nil {
		return C.ze_image_desc_t{}, err
	}
	desc := C.ze_image_desc_t{
		stype:  C.ZE_STRUCTURE_TYPE_IMAGE_DESC,
		format: layout,
		width:  C.uint64_t(width),
		height: height,
		depth:  depth,
	}
	if options.Writable {
		desc.flags = C.ZE_IMAGE_FLAG_KERNEL_WRITE
	}
	switch {
	case size.Y == 0 && size.Z != 0:
		return C.ze_image_desc_t{}, misuse("an image with a Z needs a Y")
	case size.Y == 0:
		desc._type = C.ZE_IMAGE_TYPE_1D
	case size.Z == 0:
		desc._type = C.ZE_IMAGE_TYPE_2D
	default:
		desc._type = C.ZE_IMAGE_TYPE_3D
	}
	return desc, nil
}

// admit returns why the device cannot have the image, or nil if it can.
func (l ImageLimits) admit(desc *C.ze_image_desc_t) error {
	limit := l.Side2D
	switch desc._type {
	case C.ZE_IMAGE_TYPE_1D:
		limit = l.Side1D
	case C.ZE_IMAGE_TYPE_3D:
		limit = l.Side3D
	}
	side := max(int(desc.width), int(desc.height), int(desc.depth))
	switch {
	case limit == 0:
		return unsupported("the device has no such images")
	case side > limit:
		return fmt.Errorf("a side of %d pixels is past the device's limit of %d: %w", side, limit, ErrUnsupportedSize)
	}
	return nil
}

// argumentOf returns the driver's own handle. A loader with several drivers wraps handles,
// and an old one does not unwrap those that are a kernel's arguments.
func argumentOf(kind C.zel_handle_type_t, handle unsafe.Pointer) (uint64, error) {
	var unwrapped unsafe.Pointer
	err := status("zelLoaderTranslateHandle", C.dl_zelLoaderTranslateHandle(kind, handle, &unwrapped))
	return uint64(uintptr(unwrapped)), err
}

// packHandle adds an image or a sampler to the list's launch.
func (l *List) packHandle(life *object, argument uint64) error {
	l.packed = append(l.packed, pointerSize, 1, argument)
	return l.use(life)
}

func (i *Image) pack(l *List) error { return l.packHandle(i.life, i.argument) }

// Format is the one that the image was made with.
func (i *Image) Format() ImageFormat { return i.format }

// Size is the one that the image was made with, in pixels.
func (i *Image) Size() Dim { return i.size }

// Close destroys the image.
func (i *Image) Close() error {
	if i == nil {
		return nil
	}
	return i.life.close()
}
