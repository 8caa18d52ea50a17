package inspect

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
)

// mostExaminers bounds the memory on a large machine. Each takes about 50 MiB.
const mostExaminers = 12

// inspection is a run under way. It takes any number of modules at once.
type inspection struct {
	Options
	report *report.Inspection
	gpus   *farm
	// examiners are those that are free. There is one for each core, up to mostExaminers.
	examiners chan examiner

	mu   sync.Mutex
	seen map[identity]*memo
}

// identity is all that the findings on a module depend on.
type identity struct {
	content [sha256.Size]byte
	origin
}

// A memo is the findings that identical modules share.
type memo struct {
	once     sync.Once
	findings findings
}

// findings are what was learnt of a module, but for where it came from.
type findings struct {
	file report.File
	// kernels counts also those that no pattern picked.
	kernels int
	// passedOver says that the patterns picked nothing in it.
	passedOver bool
}

func newInspection(options Options, r *report.Inspection, gpus *farm) *inspection {
	run := &inspection{
		Options:   options,
		report:    r,
		gpus:      gpus,
		examiners: make(chan examiner, min(cores(), mostExaminers)),
		seen:      map[identity]*memo{},
	}
	for range cap(run.examiners) {
		run.examiners <- examiner{client: worker.NewClient(worker.Setup{}), timeout: options.Stack.Timeout}
	}
	return run
}

func (run *inspection) close() {
	close(run.examiners)
	for tools := range run.examiners {
		_ = tools.client.Shutdown() // all its answers are in by then
	}
}

func blankFile() report.File {
	return report.File{
		Capabilities: []string{},
		Extensions:   []string{},
		Kernels:      []report.Kernel{},
		Builds:       []report.ModuleBuild{},
	}
}

func (run *inspection) inspect(ctx context.Context, s source) findings {
	content, err := s.load()
	if err != nil {
		file := blankFile()
		refuse(&file, err.Error())
		return findings{file: file}
	}
	shared := run.memoFor(identity{content: sha256.Sum256(content), origin: s.origin()})
	shared.once.Do(func() { shared.findings = run.inspectContent(ctx, content, s.origin()) })
	return shared.findings
}

func (run *inspection) memoFor(id identity) *memo {
	run.mu.Lock()
	defer run.mu.Unlock()
	if run.seen[id] == nil {
		run.seen[id] = &memo{}
	}
	return run.seen[id]
}

func (run *inspection) inspectContent(ctx context.Context, content []byte, from origin) findings {
	found := findings{file: blankFile()}
	module, description := run.examine(ctx, content, &found)
	if module == nil || len(run.report.GPUs) == 0 {
		return found
	}
	file := &found.file
	if isShader(description) {
		file.BadInput = "a shader, which Level Zero cannot build: leave it out, or inspect it without --target"
		return found
	}
	results := run.gpus.build(ctx, order{
		module:      module,
		description: description,
		origin:      from,
		flags:       run.BuildFlags,
	})
	more := undescribed(description, results)
	found.kernels += len(more)
	file.Kernels = append(file.Kernels, run.pick(more)...)
	addBuilds(run.report, file, results)
	return found
}

// examine does all that needs no driver. The module is nil if there is nothing to build.
func (run *inspection) examine(
	ctx context.Context, content []byte, found *findings,
) (module []byte, description *spirv.Module) {
	tools := <-run.examiners
	defer func() { run.examiners <- tools }()
	file := &found.file

	module = tools.asModule(ctx, content, file)
	if module == nil {
		return nil, nil
	}
	description = tools.describe(ctx, module, file)
	if file.BadInput != "" {
		return nil, nil
	}
	found.kernels = len(file.Kernels)
	file.Kernels = run.pick(file.Kernels)
	// With no description, only a driver can tell whether the module has a kernel that matches.
	found.passedOver = len(run.Kernels) > 0 && len(file.Kernels) == 0 && description != nil
	if found.passedOver {
		return nil, nil
	}
	tools.validate(ctx, module, file)
	if run.Disassemble {
		tools.disassemble(ctx, module, file)
	}
	return module, description
}

// pick drops the kernels that no pattern matches, if there are patterns.
func (run *inspection) pick(kernels []report.Kernel) []report.Kernel {
	if len(run.Kernels) == 0 {
		return kernels
	}
	return slices.DeleteFunc(kernels, func(kernel report.Kernel) bool {
		forms := kernelname.Forms(kernel.Name)
		return !slices.ContainsFunc(run.Kernels, func(p kernelname.Pattern) bool { return p.Matches(forms) })
	})
}
