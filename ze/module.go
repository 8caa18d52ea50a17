package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// ModuleOptions are the optional parts of a build.
type ModuleOptions struct {
	// Native says that the code came from [Module.NativeBinary], and is not SPIR-V.
	Native bool
	// Flags go to the compiler, such as "-ze-opt-large-register-file".
	Flags string
	// Constants are specialization constants by ID. Each must have its constant's size.
	Constants map[uint32]*Constant
	// Export keeps the module's functions and variables for [Context.Link] and [Module.Global].
	// Without it, Intel's compiler may drop them or leave them nameless.
	Export bool
}

// exportFlags are what Intel's driver needs for [ModuleOptions.Export]. The specification has no such flags.
const exportFlags = "-library-compilation -ze-take-global-address"

func (o ModuleOptions) flags() string {
	if o.Export {
		return strings.TrimSpace(o.Flags + " " + exportFlags)
	}
	return o.Flags
}

// Module is code built for one device.
type Module struct {
	// Log is what the compiler said. It can hold warnings, such as for an unknown flag.
	Log string

	life   *object
	handle C.ze_module_handle_t
	device C.ze_device_handle_t
	linked *linkage
}

// NewModule builds code. When the driver refuses, the error is a [*BuildError]. Code that uses a function
// or a variable of another module may build, and then needs [Context.Link] before it gives a kernel.
func (c *Context) NewModule(code []byte, options *ModuleOptions) (*Module, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	if len(code) == 0 {
		return nil, misuse("the module is empty")
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	return c.build(describeModule(code, orZero(options), &pins))
}

// describeModule lays out a build for the driver, which may read it until pins is unpinned.
func describeModule(code []byte, options ModuleOptions, pins *runtime.Pinner) C.ze_module_desc_t {
	flags := []byte(options.flags() + "\x00")
	pins.Pin(&flags[0])
	pins.Pin(&code[0])
	desc := C.ze_module_desc_t{
		stype:        C.ZE_STRUCTURE_TYPE_MODULE_DESC,
		format:       C.ZE_MODULE_FORMAT_IL_SPIRV,
		inputSize:    C.size_t(len(code)),
		pInputModule: (*C.uint8_t)(&code[0]),
		pBuildFlags:  (*C.char)(unsafe.Pointer(&flags[0])),
		pConstants:   pinConstants(options.Constants, pins),
	}
	if options.Native {
		desc.format = C.ZE_MODULE_FORMAT_NATIVE
	}
	return desc
}

func (c *Context) build(desc C.ze_module_desc_t) (*Module, error) {
	var handle C.ze_module_handle_t
	var log C.ze_module_build_log_handle_t
	err := status("zeModuleCreate", C.dl_zeModuleCreate(c.handle, c.device.handle, &desc, &handle, &log))
	C.goze_repair_signals() // compilers built on LLVM install handlers
	if err != nil {
		return nil, &BuildError{Log: takeLog(log), Err: err}
	}
	m := &Module{Log: takeLog(log), handle: handle, device: c.device.handle}
	m.linked = &linkage{modules: []*Module{m}, open: 1}
	m.life = c.life.adopt("module", m.release)
	return m, nil
}

// pinConstants lays out specialization constants for the driver, which may read them until pins is unpinned.
func pinConstants(constants map[uint32]*Constant, pins *runtime.Pinner) *C.ze_module_constants_t {
	if len(constants) == 0 {
		return nil
	}
	var ids []C.uint32_t
	var values []unsafe.Pointer
	for id, constant := range constants {
		value := constant.padded()
		pins.Pin(value)
		ids = append(ids, C.uint32_t(id))
		values = append(values, value)
	}
	pins.Pin(&ids[0])
	pins.Pin(&values[0])
	all := &C.ze_module_constants_t{
		numConstants:    C.uint32_t(len(ids)),
		pConstantIds:    &ids[0],
		pConstantValues: &values[0],
	}
	pins.Pin(all)
	return all
}

// takeLog returns a build log's text, and destroys the log.
func takeLog(log C.ze_module_build_log_handle_t) string {
	if log == nil {
		return ""
	}
	defer C.dl_zeModuleBuildLogDestroy(log)
	var size C.size_t
	if C.dl_zeModuleBuildLogGetString(log, &size, nil) != C.ZE_RESULT_SUCCESS {
		return ""
	}
	chars := make([]C.char, size+1)
	C.dl_zeModuleBuildLogGetString(log, &size, &chars[0])
	return strings.TrimSpace(text(chars))
}

// NativeBinary returns the built code, which the same device and driver load without compiling.
func (m *Module) NativeBinary() ([]byte, error) {
	if err := m.life.alive(); err != nil {
		return nil, err
	}
	var size C.size_t
	result := C.dl_zeModuleGetNativeBinary(m.handle, &size, nil)
	if err := status("zeModuleGetNativeBinary", result); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, nil
	}
	code := make([]byte, size)
	result = C.dl_zeModuleGetNativeBinary(m.handle, &size, (*C.uint8_t)(&code[0]))
	if err := status("zeModuleGetNativeBinary", result); err != nil {
		return nil, err
	}
	return code, nil
}

// symbolTable is the kernel that Intel's compiler adds to hold what a module exports.
const symbolTable = "Intel_Symbol_Table_Void_Program"

// KernelNames lists the module's kernels.
func (m *Module) KernelNames() ([]string, error) {
	if err := m.life.alive(); err != nil {
		return nil, err
	}
	pointers, err := enumerate("zeModuleGetKernelNames", nil, func(n *C.uint32_t, out **C.char) C.ze_result_t {
		return C.dl_zeModuleGetKernelNames(m.handle, n, out)
	})
	var names []string
	for _, pointer := range pointers {
		if name := C.GoString(pointer); name != symbolTable {
			names = append(names, name)
		}
	}
	return names, err
}

// Global returns a variable at program scope, which lasts as long as the module. Treat it as device memory:
// reach it with [Recorder.Copy]. The module that defines it should be built with [ModuleOptions.Export].
func (m *Module) Global(name string) (Span, error) {
	if err := m.life.alive(); err != nil {
		return Span{}, err
	}
	symbol := C.CString(name)
	defer C.free(unsafe.Pointer(symbol))
	var size C.size_t
	var start unsafe.Pointer
	result := C.dl_zeModuleGetGlobalPointer(m.handle, symbol, &size, &start)
	if err := status("zeModuleGetGlobalPointer", result); err != nil {
		return Span{}, fmt.Errorf("variable %q: %w", name, err)
	}
	return Span{life: m.life, start: start, size: int(size), kind: DeviceMemory}, nil
}

// Close destroys the module and its kernels. Modules that were linked with it go on working.
func (m *Module) Close() error {
	if m == nil {
		return nil
	}
	return m.life.close()
}
