package stack

import (
	"errors"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/worker"
	"zetest/kernels"
	"zetest/ze"
)

// The functions of this file run in the worker.

// pulseJob is the least work that needs one part of a device. It only has to finish: values are for checks to judge.
var pulseJob = Job[report.Part, struct{}]{Name: "pulse"}

// submitted is the stage in which a pulse depends on the device alone.
const submitted worker.Stage = "running trivial work"

// pulseWords describe each pulse.
var pulseWords = map[report.Part]string{
	report.WholeDevice:  "a trivial copy on the compute engine",
	report.Kernels:      "a trivial kernel",
	report.CopyEngine:   "a trivial copy on the copy engine",
	report.SharedMemory: "moving one page of shared memory",
}

const (
	pulseModule   = kernels.Module("latency")
	pulseKernel   = "count"
	pulseElements = 1024
)

// takePulse leaves what it makes to the context, which the worker closes at its end.
func takePulse(task *Task, part report.Part) (struct{}, error) {
	var err error
	switch part {
	case report.WholeDevice:
		err = pulseEngine(task, nil)
	case report.Kernels:
		err = pulseKernels(task)
	case report.CopyEngine:
		err = pulseCopyEngines(task)
	case report.SharedMemory:
		err = pulseSharedMemory(task)
	}
	if err != nil {
		task.Spoil()
	}
	return struct{}{}, err
}

// inconclusive hides a failure to prepare, such as a lack of memory, unless it was the loss of the device.
func inconclusive(err error) error {
	if errors.Is(err, ze.ErrDeviceLost) {
		return err
	}
	return nil
}

// runOnce runs what record appends. With a nil engine, it does so on the first that computes.
func runOnce(task *Task, engine *ze.Engine, record func(*ze.List) error) error {
	task.Reach(submitted, "")
	queue, err := task.Context.NewQueue(&ze.QueueOptions{Engine: engine})
	if err != nil {
		return err
	}
	list, err := task.Context.NewList(engine)
	if err != nil {
		return err
	}
	if err := record(list); err != nil {
		return err
	}
	return queue.Run(list)
}

func pulseEngine(task *Task, engine *ze.Engine) error {
	host, hostErr := ze.AllocHost[uint32](task.Context, pulseElements, nil)
	device, deviceErr := ze.AllocDevice[uint32](task.Context, pulseElements, nil)
	if err := errors.Join(hostErr, deviceErr); err != nil {
		return inconclusive(err)
	}
	return runOnce(task, engine, func(list *ze.List) error { return list.Copy(device, host) })
}

func pulseCopyEngines(task *Task) error {
	for _, engine := range task.Context.Device().Engines {
		if engine.Compute || !engine.Copy {
			continue
		}
		if err := pulseEngine(task, &engine); err != nil {
			return err
		}
	}
	return nil
}

func pulseKernels(task *Task) error {
	task.Reach(Building, "module "+string(pulseModule))
	kernel, kernelErr := buildPulseKernel(task.Context)
	counter, allocErr := ze.AllocDevice[uint32](task.Context, 1, nil)
	if err := errors.Join(kernelErr, allocErr); err != nil {
		return inconclusive(err)
	}
	return runOnce(task, nil, func(list *ze.List) error { return list.Launch(kernel, ze.Dim{X: 1}, counter) })
}

func buildPulseKernel(context *ze.Context) (*ze.Kernel, error) {
	code, err := pulseModule.SPIRV()
	if err != nil {
		return nil, err
	}
	module, err := context.NewModule(code, nil)
	if err != nil {
		return nil, err
	}
	kernel, err := module.NewKernel(pulseKernel)
	if err != nil {
		return nil, err
	}
	return kernel, kernel.SetGroupSize(ze.Dim{X: 1})
}

// pulseSharedMemory moves a page to the device and back. A card does that on a copy engine that no queue shows.
func pulseSharedMemory(task *Task) error {
	if !task.Context.Device().SharedAccess.ReadWrite {
		return nil
	}
	shared, sharedErr := ze.AllocShared[uint32](task.Context, pulseElements, nil)
	device, deviceErr := ze.AllocDevice[uint32](task.Context, pulseElements, nil)
	if err := errors.Join(sharedErr, deviceErr); err != nil {
		return inconclusive(err)
	}
	page := make([]uint32, pulseElements)
	if err := shared.Write(0, page); err != nil {
		return err
	}
	if err := runOnce(task, nil, func(list *ze.List) error { return list.Copy(device, shared) }); err != nil {
		return err
	}
	return shared.Read(0, page)
}
