package ze

// #include "loader.h"
import "C"

import (
	"cmp"
	"fmt"
	"sync"
	"unsafe"
)

// KernelProperties is what the compiler made of a kernel. Sizes are in bytes.
type KernelProperties struct {
	Name                 string
	Args                 int
	RequiredGroupSize    Dim // zero if any will do
	RequiredSubgroupSize int // likewise
	SubgroupSize         int // the SIMD width it was compiled at
	MaxSubgroups         int // in a group
	LocalMemory          int // per group
	PrivateMemory        int // per hardware thread
	// Spill is per hardware thread. Before 24.05, Intel's driver rounds it up to
	// a power of two and can count private arrays in it.
	Spill int
}

// Kernel is an entry point of a module.
type Kernel struct {
	KernelProperties

	life   *object
	handle C.ze_kernel_handle_t
	mu     sync.Mutex // the driver keeps arguments in the kernel until the append
	// groupSize is what [Kernel.SetGroupSize] last set, and resized says that a launch has since set another.
	groupSize C.struct__ze_group_size_t
	resized   bool
}

// NewKernel looks up a kernel. Give it a group size before [List.Launch], or use [Recorder.LaunchSized].
func (m *Module) NewKernel(name string) (*Kernel, error) {
	if err := m.life.alive(); err != nil {
		return nil, err
	}
	desc := C.ze_kernel_desc_t{stype: C.ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: C.CString(name)}
	defer C.free(unsafe.Pointer(desc.pKernelName))
	var handle C.ze_kernel_handle_t
	if err := status("zeKernelCreate", C.dl_zeKernelCreate(m.handle, &desc, &handle)); err != nil {
		return nil, fmt.Errorf("kernel %q: %w", name, m.explain(err))
	}
	destroy := func() error { return status("zeKernelDestroy", C.dl_zeKernelDestroy(handle)) }
	life := m.life.adopt("kernel", destroy)

	raw := C.ze_kernel_properties_t{stype: C.ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES}
	if err := status("zeKernelGetProperties", C.dl_zeKernelGetProperties(handle, &raw)); err != nil {
		_ = life.close() // the query is the error to report
		return nil, fmt.Errorf("kernel %q: %w", name, err)
	}
	properties := KernelProperties{
		Name:                 cmp.Or(kernelName(handle), name),
		Args:                 int(raw.numKernelArgs),
		RequiredGroupSize:    dimOf(raw.requiredGroupSizeX, raw.requiredGroupSizeY, raw.requiredGroupSizeZ),
		RequiredSubgroupSize: int(raw.requiredSubgroupSize),
		SubgroupSize:         int(raw.maxSubgroupSize),
		MaxSubgroups:         int(raw.maxNumSubgroups),
		LocalMemory:          int(raw.localMemSize),
		PrivateMemory:        int(raw.privateMemSize),
		Spill:                int(raw.spillMemSize),
	}
	return &Kernel{KernelProperties: properties, life: life, handle: handle}, nil
}

// kernelName is the name that the driver gives the kernel, or empty if it gives none.
func kernelName(handle C.ze_kernel_handle_t) string {
	var size C.size_t
	if C.dl_zeKernelGetName(handle, &size, nil) != C.ZE_RESULT_SUCCESS {
		return ""
	}
	chars := make([]C.char, size+1)
	C.dl_zeKernelGetName(handle, &size, &chars[0])
	return text(chars)
}

// locked makes a call on the kernel while no launch is setting its arguments.
func (k *Kernel) locked(name string, call func() C.ze_result_t) error {
	if err := k.life.alive(); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return status(name, call())
}

// SetGroupSize sets the items in each group, for launches appended from now on.
// Goroutines that share a kernel at different sizes need [Recorder.LaunchSized].
func (k *Kernel) SetGroupSize(size Dim) error {
	x, y, z, err := size.toC()
	if err != nil {
		return err
	}
	return k.locked("zeKernelSetGroupSize", func() C.ze_result_t {
		return k.setGroupSize(C.struct__ze_group_size_t{groupSizeX: x, groupSizeY: y, groupSizeZ: z})
	})
}

// setGroupSize needs the kernel's lock.
func (k *Kernel) setGroupSize(size C.struct__ze_group_size_t) C.ze_result_t {
	result := C.dl_zeKernelSetGroupSize(k.handle, size.groupSizeX, size.groupSizeY, size.groupSizeZ)
	if result == C.ZE_RESULT_SUCCESS {
		k.groupSize = size
		k.resized = false
	}
	return result
}

// SuggestGroupSize returns a group size that divides items. It sets nothing,
// and ignores [KernelProperties.RequiredGroupSize].
func (k *Kernel) SuggestGroupSize(items Dim) (Dim, error) {
	x, y, z, err := items.toC()
	if err != nil {
		return Dim{}, err
	}
	var sizeX, sizeY, sizeZ C.uint32_t
	err = k.locked("zeKernelSuggestGroupSize", func() C.ze_result_t {
		return C.dl_zeKernelSuggestGroupSize(k.handle, x, y, z, &sizeX, &sizeY, &sizeZ)
	})
	return dimOf(sizeX, sizeY, sizeZ), err
}

// SetIndirectAccess declares whether the kernel follows pointers stored in
// memory. Without it, a GPU may fault on any buffer that is not an argument.
func (k *Kernel) SetIndirectAccess(indirect bool) error {
	var flags C.ze_kernel_indirect_access_flags_t
	if indirect {
		flags = C.ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
			C.ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
			C.ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED
	}
	return k.locked("zeKernelSetIndirectAccess", func() C.ze_result_t {
		return C.dl_zeKernelSetIndirectAccess(k.handle, flags)
	})
}

// Close destroys the kernel.
func (k *Kernel) Close() error {
	if k == nil {
		return nil
	}
	return k.life.close()
}
