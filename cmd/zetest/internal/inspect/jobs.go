package inspect

import (
	"errors"

	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// The functions of this file run in the worker.

var buildJob = stack.Job[buildRequest, built]{Name: "inspect-build"}

type buildRequest struct {
	Module []byte
	Flags  string
}

// Handlers are inspect's jobs.
func Handlers(driver *stack.Driver) []worker.Handler {
	return []worker.Handler{buildJob.Handle(driver, build)}
}

func build(task *stack.Task, request buildRequest) (built, error) {
	task.Reach(stack.Building, "it")
	module, err := task.Context.NewModule(request.Module, &ze.ModuleOptions{Flags: request.Flags})
	if err != nil {
		return built{}, err
	}
	defer module.Close()
	result := built{Log: module.Log}
	names, err := module.KernelNames()
	for _, name := range names {
		result.Kernels = append(result.Kernels, kernelOf(module, name))
	}
	return result, err
}

func kernelOf(module *ze.Module, name string) builtKernel {
	kernel, err := module.NewKernel(name)
	if err != nil {
		return builtKernel{
			KernelProperties: ze.KernelProperties{Name: name},
			Error:            err.Error(),
			Unlinked:         errors.Is(err, ze.ErrModuleUnlinked),
		}
	}
	return builtKernel{KernelProperties: kernel.KernelProperties}
}
