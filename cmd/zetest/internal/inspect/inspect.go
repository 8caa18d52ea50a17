// Package inspect finds out what SPIR-V files and SYCL binaries hold, and what Intel's compiler makes of them.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/spirv"
)

// Options say what to do with each module.
type Options struct {
	Targets    []Choice
	Stack      stack.Options // for every target; its own Target is ignored
	BuildFlags string
	MaxSpill   *int // bytes per hardware thread
	// Kernels pick the kernels that match any of them. None means all.
	Kernels     []kernelname.Pattern
	Disassemble bool
}

// Run inspects files and folders. What goes wrong with a file is in the report; an error
// is about the targets or the patterns. If ctx ends, the report has the modules done so far.
func Run(ctx context.Context, paths []string, options Options) (*report.Inspection, error) {
	r := &report.Inspection{
		Preamble:   report.NewPreamble(report.KindInspect),
		Tools:      spirv.ToolsVersion(),
		BuildFlags: options.BuildFlags,
		MaxSpill:   options.MaxSpill,
		GPUs:       []report.GPU{},
		Files:      []report.File{},
	}
	for _, pattern := range options.Kernels {
		r.KernelPatterns = append(r.KernelPatterns, pattern.Text)
	}
	gpus, err := openFarm(ctx, options, r)
	defer gpus.close()
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	run := newInspection(options, r, gpus)
	defer run.close()

	var sources []source
	for _, in := range expand(paths) {
		sources = append(sources, in.sources(ctx)...)
	}
	gather(r, sources, run.inspectAll(ctx, sources))
	if err := checkPatterns(r, options.Kernels); err != nil {
		return nil, err
	}
	return r, nil
}

// inspectAll gives nil for each source that an interrupt came before.
func (run *inspection) inspectAll(ctx context.Context, sources []source) []*findings {
	progress := output.NewProgress()
	defer progress.Clear()
	var counting sync.Mutex
	done := 0

	all := make([]*findings, len(sources))
	// More than the cores, so that none idles while a module is read, or waits for its twin.
	sideBySide(len(sources), 2*cores(), func(i int) {
		if ctx.Err() != nil {
			return
		}
		found := run.inspect(ctx, sources[i])
		if ctx.Err() != nil {
			return
		}
		all[i] = &found
		counting.Lock()
		defer counting.Unlock()
		done++
		progress.Show(done, len(sources), sources[i].path)
	})
	return all
}

// gather puts the findings into the report, in the order of the inputs.
func gather(r *report.Inspection, sources []source, all []*findings) {
	var binaries []*report.Binary
	for i, s := range sources {
		if s.binary != nil && s.index == 0 {
			binaries = append(binaries, s.binary)
		}
		if all[i] == nil {
			r.Interrupted = true
			continue
		}
		file := all[i].file
		file.Path = s.path
		file.SYCL = s.sycl
		file.BuildOptions = s.origin().settings.Options
		if s.binary != nil {
			file.Module = new(s.index)
			s.binary.Kernels += all[i].kernels
		}
		if !all[i].passedOver {
			r.Files = append(r.Files, file)
		}
	}
	for _, binary := range binaries {
		r.Binaries = append(r.Binaries, *binary)
	}
}

// checkPatterns keeps a typing error from passing a gate. A run that missed some kernels has its own exit code.
func checkPatterns(r *report.Inspection, patterns []kernelname.Pattern) error {
	tally := r.Tally()
	if r.Interrupted || tally.BadInputs+tally.Errors > 0 {
		return nil
	}
	for _, pattern := range patterns {
		matches := func(kernel report.Kernel) bool { return pattern.Matches(kernelname.Forms(kernel.Name)) }
		hasMatch := func(file report.File) bool { return slices.ContainsFunc(file.Kernels, matches) }
		if !slices.ContainsFunc(r.Files, hasMatch) {
			return fmt.Errorf("--kernel %q matches no kernel; with --every-kernel in its place, inspect lists them all",
				pattern.Text)
		}
	}
	return nil
}
