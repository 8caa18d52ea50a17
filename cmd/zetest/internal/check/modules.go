package check

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/kernels"
	"zetest/ze"
)

// modules builds each module at most once on a context's device.
type modules struct {
	context *ze.Context
	mu      sync.Mutex
	builds  map[moduleKey]moduleBuild
	// kept is the memory of [Borrow], which lasts as long as the modules do.
	kept map[string]keptMemory
}

// moduleKey is an embedded module's name, or what another is made from.
type moduleKey struct {
	embedded kernels.Module
	digest   [sha256.Size]byte
	flags    string
}

// A moduleBuild makes a module.
type moduleBuild = func() (*ze.Module, error)

func newModules(context *ze.Context) *modules {
	return &modules{
		context: context,
		builds:  map[moduleKey]moduleBuild{},
		kept:    map[string]keptMemory{},
	}
}

// builder gives the function that builds an embedded module, or waits for the build that has begun.
func (m *modules) builder(name kernels.Module) (build moduleBuild, begun bool) {
	return m.once(moduleKey{embedded: name}, func() (*ze.Module, error) { return buildEmbedded(m.context, name, nil) })
}

// once is builder for any module. It uses first only if the key is new.
func (m *modules) once(key moduleKey, first moduleBuild) (build moduleBuild, begun bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	build, begun = m.builds[key]
	if !begun {
		build = sync.OnceValues(first)
		m.builds[key] = build
	}
	return build, begun
}

// Close destroys the modules, and frees the memory that is kept.
func (m *modules) Close() error {
	errs := []error{m.releaseAll()}
	for _, build := range m.builds {
		module, _ := build()
		errs = append(errs, module.Close())
	}
	return errors.Join(errs...)
}

func buildEmbedded(context *ze.Context, name kernels.Module, options *ze.ModuleOptions) (*ze.Module, error) {
	code, err := name.SPIRV()
	if err != nil {
		return nil, err
	}
	return buildCode(context, name, code, options)
}

func buildCode(context *ze.Context, name kernels.Module, code []byte, options *ze.ModuleOptions) (*ze.Module, error) {
	module, err := context.NewModule(code, options)
	if err != nil {
		return nil, fmt.Errorf("module %s: %w", name, err)
	}
	return module, nil
}

// announce gives a build a deadline of its own, and pins a crash or a hang in it on the compiler.
func announce(task *stack.Task, name kernels.Module, build moduleBuild) (*ze.Module, error) {
	task.Reach(stack.Building, "module "+string(name))
	defer task.Reach(worker.Working, "")
	return build()
}

// Module returns an embedded module, built with no options.
func (t *T) Module(name kernels.Module) *ze.Module { return Must(t.TryModule(name)) }

// TryModule is Module for a check that has its own view of a refusal.
func (t *T) TryModule(name kernels.Module) (*ze.Module, error) {
	build, begun := t.modules.builder(name)
	if begun {
		return build()
	}
	return announce(t.task, name, build)
}

// Foreign returns a module that is the user's. Checks that have the same code and flags share one build.
func (t *T) Foreign(name string, code []byte, flags string) *ze.Module {
	key := moduleKey{digest: sha256.Sum256(code), flags: flags}
	build, _ := t.modules.once(key, func() (*ze.Module, error) {
		return buildCode(t.Context, kernels.Module(name), code, &ze.ModuleOptions{Flags: flags})
	})
	return Must(announce(t.task, kernels.Module(name), build))
}

// Rebuild builds an embedded module afresh, for this check alone.
func (t *T) Rebuild(name kernels.Module, options *ze.ModuleOptions) *ze.Module {
	build := func() (*ze.Module, error) { return buildEmbedded(t.Context, name, options) }
	return Own(t, Must(announce(t.task, name, build)))
}

// Kernel returns the kernel that launches of this name use: by default, the one in the check's module.
func (t *T) Kernel(name string) *ze.Kernel {
	t.mu.Lock()
	k := t.kernels[name]
	t.mu.Unlock()
	if k == nil {
		k = t.Use(t.Module(t.module), name)
	}
	return k
}

// Use makes later launches of this name take the kernel from the given module.
func (t *T) Use(module *ze.Module, name string) *ze.Kernel {
	t.Uses(report.Kernels)
	k := Own(t, Must(module.NewKernel(name)))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kernels[name] = k
	return k
}
