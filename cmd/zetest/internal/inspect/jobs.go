package inspect

import (
	"errors"
	"io"

	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
	"zetest/ze"
)

// The functions of this file run in the worker.

// errRejected marks what SPIRV-Tools says of a module, as against its own crash or a missed deadline.
var errRejected = errors.New("rejected by SPIRV-Tools")

var toolErrors = []worker.ErrorKind{
	worker.Sentinel(errRejected),
	worker.Sentinel(spirv.ErrToolsTooOld),
	worker.Sentinel(io.ErrUnexpectedEOF),
}

// Each use of SPIRV-Tools is a job of its own, so that a crash in one loses nothing of the others.
var (
	assembleJob    = worker.Job[[]byte, []byte]{Name: "spirv-assemble", Errors: toolErrors}
	describeJob    = worker.Job[[]byte, *spirv.Module]{Name: "spirv-describe", Errors: toolErrors}
	validateJob    = worker.Job[[]byte, struct{}]{Name: "spirv-validate", Errors: toolErrors}
	disassembleJob = worker.Job[[]byte, string]{Name: "spirv-disassemble", Errors: toolErrors}
)

var buildJob = stack.Job[buildRequest, built]{Name: "inspect-build"}

type buildRequest struct {
	Module []byte
	Flags  string
}

// Handlers are inspect's jobs.
func Handlers(driver *stack.Driver) []worker.Handler {
	assemble := func(text []byte) ([]byte, error) { return spirv.Assemble(string(text)) }
	validate := func(module []byte) (struct{}, error) { return struct{}{}, spirv.Validate(module) }
	return []worker.Handler{
		handleTool(assembleJob, assemble),
		handleTool(describeJob, spirv.Describe),
		handleTool(validateJob, validate),
		handleTool(disassembleJob, spirv.Disassemble),
		buildJob.Handle(driver, build),
	}
}

// rejection is a tool's error, with its own text, that is also errRejected.
type rejection struct{ error }

func (r rejection) Unwrap() []error { return []error{r.error, errRejected} }

func handleTool[Out any](job worker.Job[[]byte, Out], tool func([]byte) (Out, error)) worker.Handler {
	return job.Handle(func(_ *worker.Task, content []byte) (Out, error) {
		out, err := tool(content)
		if err != nil {
			return out, rejection{err}
		}
		return out, nil
	})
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
		return builtKernel{KernelProperties: ze.KernelProperties{Name: name}, Error: err.Error()}
	}
	return builtKernel{KernelProperties: kernel.KernelProperties}
}
