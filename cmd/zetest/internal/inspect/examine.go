package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/spirvjob"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// An examiner learns what needs no driver.
type examiner struct {
	client  *worker.Client
	timeout time.Duration
}

// answer is how a use of SPIRV-Tools ended.
type answer[T any] struct {
	value T
	// complaint is what the tools have against the module, if they finished.
	complaint error
	finished  bool
}

// ask runs a job, and records in the file why it did not finish. doing says what the job does.
func ask[T any](
	ctx context.Context, e examiner, file *report.File, doing string, job worker.Job[[]byte, T], content []byte,
) answer[T] {
	value, err := job.Call(ctx, e.client, content, worker.Within(e.timeout))
	if err != nil && !errors.Is(err, spirvjob.ErrRejected) {
		file.Errors = append(file.Errors, fmt.Sprintf("SPIRV-Tools failed while %s it: %s", doing, explain(err)))
		return answer[T]{}
	}
	return answer[T]{value: value, complaint: err, finished: true}
}

// explain adds the way out of a missed deadline, which for a large module need not be a hang.
func explain(err error) string {
	if crash, crashed := errors.AsType[*worker.Crash](err); crashed && crash.Late() {
		return err.Error() + "\n--timeout allows it longer"
	}
	return err.Error()
}

func refuse(file *report.File, why string) {
	file.Valid = new(false)
	file.BadInput = why
}

// asModule returns the content as a binary module, or nil with the reason in the file.
func (e examiner) asModule(ctx context.Context, content []byte, file *report.File) []byte {
	form, err := identify(content)
	if err != nil {
		refuse(file, err.Error())
		return nil
	}
	switch form {
	case swappedModule:
		file.Notes = append(file.Notes, "byte-swapped (big-endian), which drivers need not accept: "+
			"convert it with objcopy -I binary -O binary --reverse-bytes=4 FILE.spv")
	case assemblyText:
		return e.assemble(ctx, content, file)
	}
	return content
}

func (e examiner) assemble(ctx context.Context, text []byte, file *report.File) []byte {
	assembled := ask(ctx, e, file, "assembling", spirvjob.Assemble, text)
	if assembled.complaint != nil {
		refuse(file, "SPIR-V assembly text that does not assemble: "+assembled.complaint.Error())
		return nil
	}
	file.Notes = append(file.Notes, "assembly text, which spirv-as turns into the binary that drivers take; "+
		`a line such as "; Version: 1.2" sets its version`)
	return assembled.value
}

// describe fills in what a module declares. The description is nil if there is none to be had.
func (e examiner) describe(ctx context.Context, module []byte, file *report.File) *spirv.Module {
	described := ask(ctx, e, file, "reading", spirvjob.Describe, module)
	if why := damage(described); why != "" {
		refuse(file, "a damaged SPIR-V module, to be built or copied again: "+why)
		return nil
	}
	if described.value != nil {
		addDescription(file, described.value)
		if described.complaint == nil {
			file.Notes = append(file.Notes, remarks(described.value)...)
		}
	}
	return described.value
}

func (e examiner) validate(ctx context.Context, module []byte, file *report.File) {
	verdict := ask(ctx, e, file, "validating", spirvjob.Validate, module)
	if verdict.finished {
		judge(file, verdict.complaint)
	}
}

// damage says why a module is past describing, or gives "".
func damage(described answer[*spirv.Module]) string {
	module, complaint := described.value, described.complaint
	switch {
	case errors.Is(complaint, spirv.ErrToolsTooOld):
		return ""
	case errors.Is(complaint, io.ErrUnexpectedEOF), complaint != nil && module == nil:
		return complaint.Error()
	case complaint == nil && module != nil && module.Addressing == "" && module.ExecutionModels == nil:
		return "truncated before its memory model" // a driver would build it without a word
	}
	return ""
}

func judge(file *report.File, complaint error) {
	if complaint == nil {
		file.Valid = new(true)
		return
	}
	file.Reason = complaint.Error()
	if !errors.Is(complaint, spirv.ErrToolsTooOld) {
		file.Valid = new(false)
	}
}

func (e examiner) disassemble(ctx context.Context, module []byte, file *report.File) {
	text := ask(ctx, e, file, "disassembling", spirvjob.Disassemble, module)
	file.Disassembly = text.value
	if text.complaint != nil {
		file.Errors = append(file.Errors, "cannot be disassembled: "+text.complaint.Error())
	}
}

func addDescription(file *report.File, module *spirv.Module) {
	file.Version = module.Version.String()
	file.Addressing = module.Addressing
	file.Capabilities = append(file.Capabilities, module.Capabilities...)
	file.Extensions = append(file.Extensions, module.Extensions...)
	for _, kernel := range module.Kernels {
		file.Kernels = append(file.Kernels, report.Kernel{
			Name:                 kernel.Name,
			Demangled:            kernelname.Demangle(kernel.Name),
			Signature:            kernel.String(),
			RequiredSubgroupSize: kernel.RequiredSubgroupSize,
			RequiredGroupSize:    kernel.RequiredGroupSize,
			Builds:               []report.KernelBuild{},
		})
	}
}

const onlyKernels = "Level Zero runs only kernels, such as those of OpenCL C or SYCL"

func isShader(m *spirv.Module) bool {
	if m == nil || len(m.Kernels) > 0 {
		return false
	}
	return len(m.ExecutionModels) > 0 || slices.Contains(m.Capabilities, "Shader")
}

// remarks are the reasons why even a valid module may be of no use to Level Zero.
func remarks(m *spirv.Module) (notes []string) {
	if isShader(m) {
		models := strings.Join(m.ExecutionModels, ", ")
		return []string{"a Vulkan or OpenGL shader (" + models + "): " + onlyKernels}
	}
	switch m.Addressing {
	case "Physical32":
		notes = append(notes, "32-bit addressing, and Level Zero requires 64-bit: compile it for spir64, not spir")
	case "Logical":
		notes = append(notes, "logical addressing, and Level Zero requires Physical64: compile it for spir64")
	}
	if len(m.Kernels) == 0 {
		notes = append(notes, "no kernels: it can only be linked into another module; "+
			`in OpenCL C, mark entry points with "kernel"`)
	}
	return notes
}
