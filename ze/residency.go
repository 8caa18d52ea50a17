package ze

// #include "loader.h"
import "C"

import "unsafe"

// MakeResident keeps memory within reach of the context's device, for kernels that get to it through a stored
// pointer. It is the alternative to [Kernel.SetIndirectAccess], and it reports a lack of device memory at once.
func (c *Context) MakeResident(memory Memory) error {
	span, err := c.driversSpan(memory)
	if err != nil {
		return err
	}
	result := C.dl_zeContextMakeMemoryResident(c.handle, c.device.handle, span.start, C.size_t(span.size))
	return status("zeContextMakeMemoryResident", result)
}

// Evict undoes [Context.MakeResident]. The memory keeps its contents, and must not be in use.
func (c *Context) Evict(memory Memory) error {
	span, err := c.driversSpan(memory)
	if err != nil {
		return err
	}
	result := C.dl_zeContextEvictMemory(c.handle, c.device.handle, span.start, C.size_t(span.size))
	return status("zeContextEvictMemory", result)
}

// driversSpan returns the span of memory that is alive and came from the driver.
func (c *Context) driversSpan(memory Memory) (Span, error) {
	span, err := c.liveSpan(memory)
	if err == nil && span.kind == PageableMemory {
		return Span{}, misuse("pageable memory cannot be resident")
	}
	return span, err
}

// liveSpan returns the memory's span, if both it and the context are open.
func (c *Context) liveSpan(memory Memory) (Span, error) {
	if err := c.life.alive(); err != nil {
		return Span{}, err
	}
	span := memory.Span()
	return span, span.life.alive()
}

// Allocation is what the driver knows of the allocation that an address lies in.
type Allocation struct {
	// Kind is [PageableMemory] for an address that the driver does not know, and the rest is then zero.
	Kind MemoryKind
	// OnDevice says that it was made for the context's device.
	OnDevice bool
	Address  uint64
	Size     int // at least what was asked for
}

// AllocationOf asks the driver about the start of the memory, as SYCL does before each copy.
func (c *Context) AllocationOf(memory Memory) (Allocation, error) {
	span, err := c.liveSpan(memory)
	if err != nil {
		return Allocation{}, err
	}
	properties := C.ze_memory_allocation_properties_t{stype: C.ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES}
	var device C.ze_device_handle_t
	result := C.dl_zeMemGetAllocProperties(c.handle, span.start, &properties, &device)
	if err := status("zeMemGetAllocProperties", result); err != nil {
		return Allocation{}, err
	}
	kind, known := kindsByType[properties._type]
	if !known {
		return Allocation{Kind: PageableMemory}, nil
	}

	var base unsafe.Pointer
	var size C.size_t
	result = C.dl_zeMemGetAddressRange(c.handle, span.start, &base, &size)
	return Allocation{
		Kind:     kind,
		OnDevice: device == c.device.handle,
		Address:  uint64(uintptr(base)),
		Size:     saturate(size),
	}, status("zeMemGetAddressRange", result)
}

var kindsByType = map[C.ze_memory_type_t]MemoryKind{
	C.ZE_MEMORY_TYPE_HOST:   HostMemory,
	C.ZE_MEMORY_TYPE_DEVICE: DeviceMemory,
	C.ZE_MEMORY_TYPE_SHARED: SharedMemory,
}
