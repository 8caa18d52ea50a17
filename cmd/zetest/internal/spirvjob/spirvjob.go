// Package spirvjob runs SPIRV-Tools in a worker, since other people's modules can crash it or keep it busy for ever.
package spirvjob

import (
	"errors"
	"io"

	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// ErrRejected marks what SPIRV-Tools says of a module, as against its own crash or a missed deadline.
var ErrRejected = errors.New("rejected by SPIRV-Tools")

var toolErrors = []worker.ErrorKind{
	worker.Sentinel(ErrRejected),
	worker.Sentinel(spirv.ErrToolsTooOld),
	worker.Sentinel(io.ErrUnexpectedEOF),
}

// Each use of SPIRV-Tools is a job of its own, so that a crash in one loses nothing of the others.
var (
	Assemble    = worker.Job[[]byte, []byte]{Name: "spirv-assemble", Errors: toolErrors}
	Describe    = worker.Job[[]byte, *spirv.Module]{Name: "spirv-describe", Errors: toolErrors}
	Validate    = worker.Job[[]byte, struct{}]{Name: "spirv-validate", Errors: toolErrors}
	Disassemble = worker.Job[[]byte, string]{Name: "spirv-disassemble", Errors: toolErrors}
)

// Handlers do those jobs in the worker.
func Handlers() []worker.Handler {
	assemble := func(text []byte) ([]byte, error) { return spirv.Assemble(string(text)) }
	validate := func(module []byte) (struct{}, error) { return struct{}{}, spirv.Validate(module) }
	return []worker.Handler{
		handleTool(Assemble, assemble),
		handleTool(Describe, spirv.Describe),
		handleTool(Validate, validate),
		handleTool(Disassemble, spirv.Disassemble),
	}
}

// rejection is a tool's error, with its own text, that is also ErrRejected.
type rejection struct{ error }

func (r rejection) Unwrap() []error { return []error{r.error, ErrRejected} }

func handleTool[Out any](job worker.Job[[]byte, Out], tool func([]byte) (Out, error)) worker.Handler {
	return job.Handle(func(_ *worker.Task, content []byte) (Out, error) {
		out, err := tool(content)
		if err != nil {
			return out, rejection{err}
		}
		return out, nil
	})
}
