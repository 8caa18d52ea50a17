// Package inspect finds out what SPIR-V files hold, and what Intel's compiler makes of them.
package inspect

import (
	"context"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// Options say what to do with each file.
type Options struct {
	Targets     []Choice
	Stack       stack.Options // for every target; its own Target is ignored
	BuildFlags  string
	MaxSpill    *int // bytes per hardware thread
	Disassemble bool
}

// Run inspects files and folders. What goes wrong with a file is in the
// report; an error is about the targets. If ctx ends, the report has the files done so far.
func Run(ctx context.Context, paths []string, options Options) (*report.Inspection, error) {
	r := &report.Inspection{
		Preamble:   report.NewPreamble(report.KindInspect),
		Tools:      spirv.ToolsVersion(),
		BuildFlags: options.BuildFlags,
		MaxSpill:   options.MaxSpill,
		GPUs:       []report.GPU{},
		Files:      []report.File{},
	}
	gpus, err := openFarm(ctx, options, r)
	defer gpus.close()
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	tools := examiner{client: worker.NewClient(worker.Setup{}), timeout: options.Stack.Timeout}
	defer func() { _ = tools.client.Shutdown() }() // all its answers are in by then

	progress := output.NewProgress()
	defer progress.Clear()
	run := inspection{Options: options, report: r, tools: tools, gpus: gpus}
	inputs := expand(paths)
	for done, in := range inputs {
		progress.Show(done, len(inputs), in.path)
		file := run.inspect(ctx, in)
		if ctx.Err() != nil {
			r.Interrupted = true
			break
		}
		r.Files = append(r.Files, file)
	}
	return r, nil
}

// inspection is a run under way.
type inspection struct {
	Options
	report *report.Inspection
	tools  examiner
	gpus   *farm
}

func (run inspection) inspect(ctx context.Context, in input) report.File {
	file := report.File{
		Path:         in.path,
		Capabilities: []string{},
		Extensions:   []string{},
		Kernels:      []report.Kernel{},
		Builds:       []report.ModuleBuild{},
	}
	module := run.tools.load(ctx, in, &file)
	if module == nil {
		return file
	}
	description := run.tools.examine(ctx, module, &file)
	if run.Disassemble && file.BadInput == "" {
		run.tools.disassemble(ctx, module, &file)
	}
	if len(run.report.GPUs) > 0 && isShader(description) {
		file.BadInput = "a shader, which Level Zero cannot build: leave it out, or inspect it without --target"
	}
	if file.BadInput == "" {
		results := run.gpus.build(ctx, buildRequest{Module: module, Flags: run.BuildFlags})
		addBuilds(run.report, &file, results)
	}
	return file
}
