package check

import (
	"errors"

	"zetest/cmd/zetest/internal/sim"
	"zetest/ze"
)

// ImagesNotSimulated is why the checks of images skip on a simulated GPU that advertises them.
const ImagesNotSimulated = "the simulator does not model images"

// Images needs a device that has images, and can execute or at least build work on them.
func Images(d *ze.Device) string {
	limits, err := d.ImageLimits()
	switch {
	case errors.Is(err, ze.ErrUnsupportedFeature):
		return "the driver has no images"
	case err != nil:
		return "" // the check meets the same error, and fails of it
	case limits.Side2D == 0:
		return "the device does not advertise images"
	case sim.LoadedTree() != "":
		return ImagesNotSimulated
	}
	return ""
}

// Image makes an image. Level Zero requires no format of a device, so one
// that the driver refuses as unsupported is a warning, and then ok is false.
func (t *T) Image(format ze.ImageFormat, size ze.Dim, options *ze.ImageOptions) (image *ze.Image, ok bool) {
	t.charge(size.X * max(size.Y, 1) * max(size.Z, 1) * format.PixelSize())
	image, err := t.Context.NewImage(format, size, options)
	if errors.Is(err, ze.ErrUnsupportedImageFormat) {
		t.Prefer(false, "the driver has no images of %v", format)
		return nil, false
	}
	return Own(t, Must(image, err)), true
}

// CopyToImage appends a copy from memory to an image.
func (l List) CopyToImage(dst ze.Pixels, src ze.Memory) { Try(l.recorder.CopyToImage(dst, src)) }

// CopyFromImage appends a copy from an image to memory.
func (l List) CopyFromImage(dst ze.Memory, src ze.Pixels) { Try(l.recorder.CopyFromImage(dst, src)) }

// CopyImage appends a copy between images.
func (l List) CopyImage(dst, src ze.Pixels) { Try(l.recorder.CopyImage(dst, src)) }
