package ze_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"zetest/ze"
)

// Blend between the four pixels of an image.
func ExampleImage() {
	ctx := must(must(ze.Devices())[0].NewContext())
	defer ctx.Close()

	grey := ze.ImageFormat{Channels: 1, Type: ze.ChannelFloat32}
	image := must(ctx.NewImage(grey, ze.Dim{X: 2, Y: 2}, nil))
	sampler := must(ctx.NewSampler(&ze.SamplerOptions{Linear: true}))
	pixels := must(ze.Upload(ctx, []float32{10, 20, 30, 40}))
	points := must(ze.Upload(ctx, [][4]float32{{0.5, 0.5}, {1, 0.5}, {1, 1}}))
	samples := must(ze.Alloc[[4]float32](ctx, ze.DeviceMemory, 3, nil))

	sample := must(must(ctx.NewModule(spirvOf("image"), nil)).NewKernel("sample_2d"))
	list := must(ctx.NewList(nil))
	try(list.CopyToImage(image, pixels))
	try(list.Barrier())
	try(list.LaunchSized(sample, ze.Dim{X: 3}, ze.Dim{X: 1}, image, sampler, points, samples))
	try(must(ctx.NewQueue(nil)).Run(list))

	for _, rgba := range must(samples.Download()) {
		fmt.Println(rgba[0])
	}
	// Output:
	// 10
	// 15
	// 25
}

var (
	bytePixels  = ze.ImageFormat{Channels: 1, Type: ze.ChannelUint8}
	floatPixels = ze.ImageFormat{Channels: 1, Type: ze.ChannelFloat32}
	fourByFour  = ze.Dim{X: 4, Y: 4}
)

// imageRig adds what it takes to sample an image at one point.
type imageRig struct {
	*rig
	image   *ze.Image
	sampler *ze.Sampler
	kernel  *ze.Kernel
}

func newImageRig(t testing.TB) *imageRig {
	r := &imageRig{rig: newRig(t)}
	r.image = must(r.ctx.NewImage(floatPixels, fourByFour, nil))
	r.sampler = must(r.ctx.NewSampler(nil))
	r.kernel = must(must(r.ctx.NewModule(spirvOf("image"), nil)).NewKernel("sample_2d"))
	try(r.kernel.SetGroupSize(one))
	return r
}

// sample appends a launch that reads a point from the host buffer, and writes to the device's.
func (r *imageRig) sample() error {
	return r.list.Launch(r.kernel, one, r.image, r.sampler, r.host, r.data)
}

func TestRegionsAreCopiedInEachDimension(t *testing.T) {
	for _, c := range []struct {
		size     ze.Dim
		from, to ze.ImageRegion
		want     string
	}{
		{ze.Dim{X: 12}, ze.ImageRegion{X: 1}, ze.ImageRegion{X: 9}, "abcdefghibcl"},
		{ze.Dim{X: 4, Y: 3}, ze.ImageRegion{X: 1}, ze.ImageRegion{X: 2, Y: 2}, "abcdefghijbc"},
		{ze.Dim{X: 3, Y: 2, Z: 2}, ze.ImageRegion{Y: 1}, ze.ImageRegion{X: 1, Z: 1}, "abcdefgdejkl"},
	} {
		r := newRig(t)
		first := must(r.ctx.NewImage(bytePixels, c.size, nil))
		second := must(r.ctx.NewImage(bytePixels, c.size, nil))
		c.from.Image, c.from.Size = second, ze.Dim{X: 2}
		c.to.Image, c.to.Size = second, ze.Dim{X: 2}
		letters := must(ze.Upload(r.ctx, []byte("abcdefghijkl")))

		try(r.list.CopyToImage(first, letters))
		try(r.list.Barrier())
		try(r.list.CopyImage(second, first))
		try(r.list.Barrier())
		try(r.list.CopyImage(c.to, c.from))
		try(r.list.Barrier())
		try(r.list.CopyFromImage(letters, second))
		try(r.queue.Run(r.list))
		if got := string(must(letters.Download())); got != c.want {
			t.Errorf("in an image of %v: got %q, want %q", c.size, got, c.want)
		}
	}
}

// A loader with two drivers wraps handles, and only a new one unwraps those that are arguments.
func TestImagesReachAKernelBesideASecondDriver(t *testing.T) {
	secondLibrary := filepath.Join(t.TempDir(), "libze_second.so")
	if !isChild() {
		try(os.WriteFile(secondLibrary, must(os.ReadFile(openCLLibrary)), 0o755))
	}
	for loader, folder := range map[string]string{"system": "", "newer": filepath.Join(setupFolder, "loader/lib")} {
		t.Run(loader, func(t *testing.T) {
			if !inChild(t, "ZE_ENABLE_ALT_DRIVERS="+openCLLibrary+","+secondLibrary, "LD_LIBRARY_PATH="+folder) {
				return
			}
			r := newImageRig(t)
			pixels := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
			try(r.host.Write(0, []float32{1.5, 2.5}))
			try(r.list.CopyToImage(r.image, must(ze.Upload(r.ctx, pixels))))
			try(r.list.Barrier())
			try(r.sample())
			try(r.queue.Run(r.list))
			got := make([]float32, 4)
			try(ze.CopyOut(r.ctx, got, r.data.Slice(0, 4)))
			if !slices.Equal(got, []float32{9, 0, 0, 1}) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestLaunchWithImagesAllocatesNothing(t *testing.T) {
	r := newImageRig(t)
	args := []ze.Arg{r.image, r.sampler, r.host, r.data}
	allocations := testing.AllocsPerRun(100, func() { try(r.list.Launch(r.kernel, one, args...)) })
	if allocations != 0 {
		t.Errorf("%v allocations a launch", allocations)
	}
}

func TestClosedImagesAndSamplersAreErrors(t *testing.T) {
	r := newImageRig(t)
	try(r.sample())
	if r.image.Handle() == nil || r.sampler.Handle() == nil {
		t.Error("an open object has no handle")
	}
	try(r.sampler.Close())
	expectClosed := func(kind string, errs ...error) {
		t.Helper()
		for i, err := range errs {
			if !errors.Is(err, ze.ErrClosed) || !says(err, kind) {
				t.Errorf("use %d of a closed %s: got %v", i, kind, err)
			}
		}
	}
	expectClosed("sampler", r.sample(), r.queue.Run(r.list))

	try(r.list.Reset())
	try(r.list.CopyToImage(r.image, r.host))
	try(r.image.Close())
	expectClosed("image", r.sample(), r.list.CopyFromImage(r.host, r.image), r.queue.Run(r.list))
	if r.image.Handle() != nil || r.sampler.Handle() != nil {
		t.Error("a closed object has a handle")
	}
	try(errors.Join(r.image.Close(), r.sampler.Close(), (*ze.Image)(nil).Close(), (*ze.Sampler)(nil).Close()))

	try(r.ctx.Close())
	expectClosed("context", errOf(r.ctx.NewImage(bytePixels, one, nil)), errOf(r.ctx.NewSampler(nil)))
}

func TestMisuseOfImagesIsRefused(t *testing.T) {
	r := newRig(t)
	image := must(r.ctx.NewImage(floatPixels, fourByFour, nil))
	newImage := func(format ze.ImageFormat, size ze.Dim) error { return errOf(r.ctx.NewImage(format, size, nil)) }
	newSampler := func(mode ze.AddressMode) error { return errOf(r.ctx.NewSampler(&ze.SamplerOptions{Address: mode})) }
	square := func(x, y, z int) ze.ImageRegion {
		return ze.ImageRegion{Image: image, X: x, Y: y, Z: z, Size: ze.Dim{X: 2, Y: 2}}
	}
	for want, err := range map[string]error{
		"no image format 3×float32":    newImage(ze.ImageFormat{Channels: 3, Type: ze.ChannelFloat32}, one),
		"format 1×channel type 0":      newImage(ze.ImageFormat{Channels: 1}, one),
		"0×0×0 are out of range":       newImage(bytePixels, ze.Dim{}),
		"a Z needs a Y":                newImage(bytePixels, ze.Dim{X: 1, Z: 1}),
		"repeat needs normalized":      newSampler(ze.AddressRepeat),
		"no address mode 9":            newSampler(9),
		"16 bytes of pixels and 64":    r.list.CopyToImage(square(0, 0, 0), r.host),
		"64 bytes of pixels and 4 ":    r.list.CopyFromImage(r.host.Slice(0, 1), image),
		"at 3,0,0 do not fit":          r.list.CopyImage(square(3, 0, 0), square(0, 0, 0)),
		"at 0,-1,0 do not fit":         r.list.CopyImage(square(2, 2, 0), square(0, -1, 0)),
		"at 0,0,1 do not fit":          r.list.CopyImage(square(0, 0, 1), square(0, 0, 0)),
		"overlap":                      r.list.CopyImage(square(1, 1, 0), square(0, 0, 0)),
		"2×2×1 pixels to 4×4×1":        r.list.CopyImage(image, square(0, 0, 0)),
		"pixels of 1×uint8 to 1×float": r.list.CopyImage(image, must(r.ctx.NewImage(bytePixels, fourByFour, nil))),
		"the image is nil":             r.list.CopyToImage((*ze.Image)(nil), r.host),
		"zero value":                   r.list.CopyToImage(&ze.Image{}, r.host),
	} {
		if !errors.Is(err, ze.ErrInvalidArgument) || !says(err, want) {
			t.Errorf("got %v, want an invalid argument with %q", err, want)
		}
	}
}

func TestImagesKeepToTheDevicesLimits(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, ctx *ze.Context) {
		limits := must(ctx.Device().ImageLimits())
		for _, size := range []ze.Dim{
			{X: limits.Side1D + 1},
			{X: 1, Y: limits.Side2D + 1},
			{X: 1, Y: 1, Z: limits.Side3D + 1},
		} {
			if err := errOf(ctx.NewImage(bytePixels, size, nil)); !errors.Is(err, ze.ErrUnsupportedSize) {
				t.Errorf("%v: got %v", size, err)
			}
		}
		if err := errOf(ctx.NewImage(bytePixels, ze.Dim{X: limits.Side2D, Y: 1}, nil)); err != nil {
			t.Errorf("at the limit: got %v", err)
		}
	})
}

func TestAGPUWithNoImagesSaysSo(t *testing.T) {
	if !inChild(t, dryDriver("pvc", "8x8x8")...) {
		return
	}
	ctx := newRig(t).ctx
	if limits := must(ctx.Device().ImageLimits()); limits != (ze.ImageLimits{}) {
		t.Errorf("got %+v", limits)
	}
	for _, err := range []error{errOf(ctx.NewImage(bytePixels, fourByFour, nil)), errOf(ctx.NewSampler(nil))} {
		if !errors.Is(err, ze.ErrUnsupportedFeature) {
			t.Errorf("got %v", err)
		}
	}
}
