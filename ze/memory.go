package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"
)

// AllocOptions are the optional parts of an allocation.
type AllocOptions struct {
	// Align is a power of two in bytes, or 0 for the driver's choice. A driver that ignores it gives an error.
	Align int
	// PastLimit allows more than [Properties.MaxAllocation]. Kernels that use
	// such a buffer need the build flag -ze-opt-greater-than-4GB-buffer-required.
	PastLimit bool
	// BlockingFree makes Close wait for submitted work that uses the buffer, as SYCL's free does.
	// It needs [BlockingFree].
	BlockingFree bool
}

// MemoryKind is where an allocation lives, which decides who may touch it.
type MemoryKind int

// The kinds of memory: see [AllocHost], [AllocDevice], [AllocShared] and [AllocPageable].
const (
	HostMemory MemoryKind = iota
	DeviceMemory
	SharedMemory
	PageableMemory
)

var memoryKindNames = []string{"host", "device", "shared", "pageable"}

func (k MemoryKind) valid() bool { return k >= HostMemory && k <= PageableMemory }

func (k MemoryKind) String() string {
	if !k.valid() {
		return fmt.Sprintf("kind %d", int(k))
	}
	return memoryKindNames[k]
}

// pageSize is the alignment of pageable memory.
const pageSize = 4096

// AllocHost allocates n elements of pinned host memory, which the device can reach too.
func AllocHost[T Element](c *Context, n int, options *AllocOptions) (*HostBuffer[T], error) {
	b, err := alloc[T](c, HostMemory, n, orZero(options))
	if err != nil {
		return nil, err
	}
	return &HostBuffer[T]{mapped[T]{b}}, nil
}

// AllocPageable allocates n elements of ordinary memory outside Go's heap, as
// malloc would. Copies accept it; kernels and fills do not.
func AllocPageable[T Element](c *Context, n int) (*HostBuffer[T], error) {
	b, err := alloc[T](c, PageableMemory, n, AllocOptions{})
	if err != nil {
		return nil, err
	}
	return &HostBuffer[T]{mapped[T]{b}}, nil
}

// AllocDevice allocates n elements in the device's own memory.
func AllocDevice[T Element](c *Context, n int, options *AllocOptions) (*DeviceBuffer[T], error) {
	b, err := alloc[T](c, DeviceMemory, n, orZero(options))
	if err != nil {
		return nil, err
	}
	return &DeviceBuffer[T]{b}, nil
}

// AllocShared allocates n elements that migrate between the host and the device.
func AllocShared[T Element](c *Context, n int, options *AllocOptions) (*SharedBuffer[T], error) {
	b, err := alloc[T](c, SharedMemory, n, orZero(options))
	if err != nil {
		return nil, err
	}
	return &SharedBuffer[T]{mapped[T]{b}}, nil
}

// alloc allocates n elements, unless their size in bytes would overflow.
func alloc[T comparable](c *Context, kind MemoryKind, n int, options AllocOptions) (buffer[T], error) {
	if n <= 0 || n > math.MaxInt/sizeOf[T]() {
		return buffer[T]{}, misuse(fmt.Sprintf("cannot allocate %d elements", n))
	}
	span, err := c.allocSpan(kind, n*sizeOf[T](), options)
	return buffer[T]{span}, err
}

// allocSpan allocates memory that the context owns.
func (c *Context) allocSpan(kind MemoryKind, bytes int, options AllocOptions) (Span, error) {
	if err := c.life.alive(); err != nil {
		return Span{}, err
	}
	if err := c.checkAllocation(kind, options); err != nil {
		return Span{}, err
	}
	start, err := c.allocRaw(kind, C.size_t(bytes), options)
	if err != nil {
		return Span{}, err
	}
	life := c.life.adopt("buffer", func() error { return c.freeRaw(kind, start, options) })
	// Intel's driver ignored the alignment before 23.22.
	if options.Align != 0 && uintptr(start)%uintptr(options.Align) != 0 {
		_ = life.close() // the alignment is the error to report
		cause := Result(C.ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT)
		return Span{}, fmt.Errorf("the driver returned %p for alignment %d: %w", start, options.Align, cause)
	}
	return Span{life: life, start: start, size: bytes, kind: kind}, nil
}

func (c *Context) checkAllocation(kind MemoryKind, options AllocOptions) error {
	switch {
	case !kind.valid():
		return misuse(fmt.Sprintf("there is no memory of %v", kind))
	case options.Align != 0 && !isPowerOfTwo(options.Align):
		return misuse(fmt.Sprintf("alignment %d is not a power of two", options.Align))
	case options.BlockingFree && kind == PageableMemory:
		return misuse("the driver does not free pageable memory, and so cannot wait to")
	case options.BlockingFree:
		return c.supports(BlockingFree)
	}
	return nil
}

// allocRaw makes the one call that allocates memory of the given kind.
func (c *Context) allocRaw(kind MemoryKind, size C.size_t, options AllocOptions) (unsafe.Pointer, error) {
	hostDesc := C.ze_host_mem_alloc_desc_t{stype: C.ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}
	deviceDesc := C.ze_device_mem_alloc_desc_t{stype: C.ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC}
	if options.PastLimit {
		relaxed := &C.ze_relaxed_allocation_limits_exp_desc_t{
			stype: C.ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
			flags: C.ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE,
		}
		var pins runtime.Pinner
		defer pins.Unpin()
		pins.Pin(relaxed)
		hostDesc.pNext = unsafe.Pointer(relaxed)
		deviceDesc.pNext = unsafe.Pointer(relaxed)
	}

	var start unsafe.Pointer
	var err error
	align := C.size_t(options.Align)
	switch kind {
	case HostMemory:
		result := C.dl_zeMemAllocHost(c.handle, &hostDesc, size, align, &start)
		err = status("zeMemAllocHost", result)
	case DeviceMemory:
		result := C.dl_zeMemAllocDevice(c.handle, &deviceDesc, size, align, c.device.handle, &start)
		err = status("zeMemAllocDevice", result)
	case SharedMemory:
		result := C.dl_zeMemAllocShared(c.handle, &deviceDesc, &hostDesc, size, align, c.device.handle, &start)
		err = status("zeMemAllocShared", result)
		C.goze_repair_signals() // a driver migrates shared memory from a handler for SIGSEGV
	case PageableMemory:
		if C.posix_memalign(&start, max(align, pageSize), size) != 0 {
			err = &CallError{Call: "posix_memalign", Result: ErrOutOfHostMemory}
		}
	}
	return start, err
}

func (c *Context) freeRaw(kind MemoryKind, start unsafe.Pointer, options AllocOptions) error {
	if kind == PageableMemory {
		C.free(start)
		return nil
	}
	if options.BlockingFree {
		desc := C.ze_memory_free_ext_desc_t{
			stype:      C.ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC,
			freePolicy: C.ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE,
		}
		return status("zeMemFreeExt", C.dl_zeMemFreeExt(c.handle, &desc, start))
	}
	return status("zeMemFree", C.dl_zeMemFree(c.handle, start))
}

func isPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }

// move copies to or from the span. It does so in C, since Go's runtime would not expect a page fault
// on migrated memory.
func (s Span) move(dst, src unsafe.Pointer, bytes int) {
	C.goze_move(dst, src, C.size_t(bytes), s.kind == SharedMemory)
}
