package ze_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"zetest/ze"
)

// must keeps the examples short. A real program would handle the error.
func must[T any](value T, err error) T {
	try(err)
	return value
}

func try(err error) {
	if err != nil {
		panic(err)
	}
}

// Add two vectors in shared memory.
func Example() {
	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	defer ctx.Close() // closes all that follows

	code := must(os.ReadFile("../kernels/spv/example.spv"))
	module := must(ctx.NewModule(code, nil))
	vadd := must(module.NewKernel("vadd"))
	try(vadd.SetGroupSize(ze.Dim{X: 2}))

	a := must(ze.AllocShared[float32](ctx, 4, nil))
	b := must(ze.AllocShared[float32](ctx, 4, nil))
	sum := must(ze.AllocShared[float32](ctx, 4, nil))
	try(a.Write(0, []float32{1, 2, 3, 4}))
	try(b.Write(0, []float32{10, 20, 30, 40}))

	list := must(ctx.NewList(nil))
	try(list.Launch(vadd, ze.Dim{X: 2}, a, b, sum))
	queue := must(ctx.NewQueue(nil))
	try(queue.Run(list))

	result := make([]float32, sum.Len())
	try(sum.Read(0, result))
	fmt.Println(result)
	// Output: [11 22 33 44]
}

// Send a slice to the device, scale it there within a deadline, and fetch it.
func ExampleUpload() {
	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	defer ctx.Close()

	code := must(os.ReadFile("../kernels/spv/example.spv"))
	module := must(ctx.NewModule(code, nil))
	scale := must(module.NewKernel("scale"))

	type point struct{ X, Y float32 }
	points := must(ze.Upload(ctx, []point{{1, 2}, {3, 4}}))

	list := must(ctx.NewImmediateList(nil))
	groups := ze.Dim{X: points.Len()}
	size := ze.Dim{X: 2}
	try(list.LaunchSized(scale, groups, size, points, ze.Value[float32](10)))

	deadline, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	try(list.WaitContext(deadline))
	fmt.Println(must(points.Download()))
	// Output: [{10 20} {30 40}]
}

// Use an in-order list where the stack has them, and barriers where it is too old.
func ExampleDriver_Supports() {
	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	defer ctx.Close()

	inOrder := device.Driver.Supports(ze.InOrderImmediateLists) == nil
	list := must(ctx.NewImmediateList(&ze.QueueOptions{InOrder: inOrder}))

	first := must(ze.Alloc[byte](ctx, ze.DeviceMemory, 4, nil))
	second := must(ze.Alloc[byte](ctx, ze.DeviceMemory, 4, nil))
	try(list.Fill(first, []byte{7}))
	if !inOrder {
		try(list.Barrier())
	}
	try(list.Copy(second, first))
	try(list.Wait())
	fmt.Printf("% x\n", must(second.Download()))
	// Output: 07 07 07 07
}

// Move data through device memory on an immediate list, ordered by events, and time the kernel.
func ExampleRecorder() {
	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	defer ctx.Close()

	code := must(os.ReadFile("../kernels/spv/example.spv"))
	module := must(ctx.NewModule(code, nil))
	scale := must(module.NewKernel("scale"))
	try(scale.SetGroupSize(ze.Dim{X: 4}))

	host := must(ze.AllocHost[float32](ctx, 4, nil))
	data := must(ze.AllocDevice[float32](ctx, 4, nil))
	try(host.Write(0, []float32{1, 2, 3, 4}))

	events := must(ctx.NewEventPool(3, &ze.EventOptions{Timestamps: true})).Events
	uploaded := events[0]
	scaled := events[1]
	done := events[2]
	list := must(ctx.NewImmediateList(nil))
	try(list.Signaling(uploaded).Copy(data, host))
	try(list.After(uploaded).Signaling(scaled).Launch(scale, ze.Dim{X: 1}, data, ze.Value[float32](2.5)))
	try(list.After(scaled).Signaling(done).Copy(host, data))
	try(done.Wait(ze.Forever))

	try(host.View(func(result []float32) { fmt.Println(result) }))
	stamp := must(scaled.Timestamp())
	fmt.Println("took some time:", device.Timer.Kernel(stamp.Start, stamp.End) > 0)
	// Output:
	// [2.5 5 7.5 10]
	// took some time: true
}

// Errors name the call and the result, and work with errors.Is.
func ExampleCallError() {
	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	defer ctx.Close()

	_, err := ze.AllocDevice[byte](ctx, device.MaxAllocation+1, nil)
	fmt.Println(err)
	fmt.Println(errors.Is(err, ze.ErrUnsupportedSize))
	// Output:
	// zeMemAllocDevice: UNSUPPORTED_SIZE (0x78000009)
	// true
}
