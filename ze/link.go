package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// ModulePart is one of the modules that [Context.NewLinkedModule] joins.
type ModulePart struct {
	Code    []byte
	Options ModuleOptions
}

// NewLinkedModule builds several SPIR-V modules into one, as SYCL does with its device libraries. Each may
// use the functions and variables that another exports. When the driver refuses, the error is a [*BuildError].
//
// Intel's driver applies each part's flags and constants to the whole.
func (c *Context) NewLinkedModule(parts ...ModulePart) (*Module, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		return nil, misuse("there is nothing to link")
	}
	if !slices.Contains(c.device.Driver.Extensions, C.ZE_MODULE_PROGRAM_EXP_NAME) {
		return nil, unsupported("the driver lacks static linking: upgrade to Intel's driver 20.49")
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	descs := make([]C.ze_module_desc_t, len(parts))
	for i, part := range parts {
		if len(part.Code) == 0 || part.Options.Native {
			return nil, misuse(fmt.Sprintf("part %d is not SPIR-V", i))
		}
		part.Options.Flags += " " // Intel's driver joins the parts' flags with nothing between them
		descs[i] = describeModule(part.Code, part.Options, &pins)
	}
	// The driver ignores the first part here, but the validation layer insists on one.
	whole := describeModule(parts[0].Code, ModuleOptions{}, &pins)
	whole.pNext = unsafe.Pointer(describeProgram(descs, &pins))
	return c.build(whole)
}

// describeProgram lays out the parts of a static link, which the driver may read until pins is unpinned.
func describeProgram(parts []C.ze_module_desc_t, pins *runtime.Pinner) *C.ze_module_program_exp_desc_t {
	var (
		sizes     []C.size_t
		codes     []*C.uint8_t
		flags     []*C.char
		constants []*C.ze_module_constants_t
	)
	for _, part := range parts {
		sizes = append(sizes, part.inputSize)
		codes = append(codes, part.pInputModule)
		flags = append(flags, part.pBuildFlags)
		constants = append(constants, part.pConstants)
	}
	program := &C.ze_module_program_exp_desc_t{
		stype:         C.ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
		count:         C.uint32_t(len(parts)),
		inputSizes:    &sizes[0],
		pInputModules: &codes[0],
		pBuildFlags:   &flags[0],
		pConstants:    &constants[0],
	}
	pins.Pin(program.inputSizes)
	pins.Pin(program.pInputModules)
	pins.Pin(program.pBuildFlags)
	pins.Pin(program.pConstants)
	pins.Pin(program)
	return program
}

// Link gives each of the modules the functions and variables that it needs from the others, which should be
// built with [ModuleOptions.Export]. A module keeps what it got from its first link. When the driver refuses,
// the error is a [*BuildError].
//
// Before 26.01, Intel's driver does not make another module's variables resident, and the GPU can fault on them.
// Give a kernel that uses any [Kernel.SetIndirectAccess].
func (c *Context) Link(modules ...*Module) error {
	if err := c.life.alive(); err != nil {
		return err
	}
	if len(modules) == 0 {
		return misuse("there is nothing to link")
	}
	var handles []C.ze_module_handle_t
	for _, m := range modules {
		if err := m.life.alive(); err != nil {
			return err
		}
		switch {
		case m.life.parent != c.life || m.device != modules[0].device:
			return misuse("modules can only be linked on one context and device")
		case slices.Contains(handles, m.handle):
			return misuse("a module cannot be linked with itself")
		}
		handles = append(handles, m.handle)
	}
	// Even a link that fails leaves Intel's driver with pointers from each module to the others.
	join(modules)

	var log C.ze_module_build_log_handle_t
	err := status("zeModuleDynamicLink", C.dl_zeModuleDynamicLink(C.uint32_t(len(handles)), &handles[0], &log))
	C.goze_repair_signals() // a driver may compile here
	text := takeLog(log)
	if err != nil {
		return &BuildError{Log: text, Err: err}
	}
	return nil
}

// HasImports reports whether the module was built without some function or variable that it uses,
// and so needs [Context.Link]. Intel's driver goes on saying so after the link.
func (m *Module) HasImports() (bool, error) {
	if err := m.life.alive(); err != nil {
		return false, err
	}
	raw := C.ze_module_properties_t{stype: C.ZE_STRUCTURE_TYPE_MODULE_PROPERTIES}
	err := status("zeModuleGetProperties", C.dl_zeModuleGetProperties(m.handle, &raw))
	return raw.flags&C.ZE_MODULE_PROPERTY_FLAG_IMPORTS != 0, err
}

// explain adds the missing symbols to the refusal of a kernel, since a driver names them only at the build.
func (m *Module) explain(err error) error {
	if errors.Is(err, ErrModuleUnlinked) {
		return &BuildError{Log: m.Log, Err: err}
	}
	return err
}

// linkage is modules that refer to each other, so that none is destroyed until all are closed.
type linkage struct {
	modules []*Module
	open    int
}

// linkages guards each linkage, and each module's pointer to its own.
var linkages sync.Mutex

// join merges the linkages of the modules.
func join(modules []*Module) {
	linkages.Lock()
	defer linkages.Unlock()
	all := modules[0].linked
	for _, m := range modules {
		other := m.linked
		if other == all {
			continue
		}
		all.modules = append(all.modules, other.modules...)
		all.open += other.open
		for _, moved := range other.modules {
			moved.linked = all
		}
	}
}

// release takes note that the module is closed. If it was the last of its linkage, it destroys them all.
func (m *Module) release() error {
	linkages.Lock()
	all := m.linked
	all.open--
	wasLast := all.open == 0
	linkages.Unlock()
	if !wasLast {
		return nil
	}
	var errs []error
	for _, closed := range all.modules {
		errs = append(errs, status("zeModuleDestroy", C.dl_zeModuleDestroy(closed.handle)))
	}
	return errors.Join(errs...)
}
