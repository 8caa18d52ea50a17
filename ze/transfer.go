package ze

import (
	"fmt"
	"sync"
	"unsafe"
)

// Buffer is elements of a plain type in any kind of memory. A plain type is a number of fixed size,
// or an array or a struct of plain types. Go lays out a struct as OpenCL C does, except that a vector
// field such as float4 is aligned to its whole size there: pad before it.
type Buffer[T comparable] struct {
	buffer[T]
	context *Context
}

// Alloc allocates n elements of a plain type.
func Alloc[T comparable](c *Context, kind MemoryKind, n int, options *AllocOptions) (*Buffer[T], error) {
	if err := checkPlain[T](); err != nil {
		return nil, err
	}
	b, err := alloc[T](c, kind, n, orZero(options))
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{buffer: b, context: c}, nil
}

// Upload returns a copy of values in device memory.
func Upload[T comparable](c *Context, values []T) (*Buffer[T], error) {
	b, err := Alloc[T](c, DeviceMemory, len(values), nil)
	if err != nil {
		return nil, err
	}
	if err := CopyIn(c, b, values); err != nil {
		_ = b.Close() // the copy is the error to report
		return nil, err
	}
	return b, nil
}

// Download returns a copy of the elements. Like [CopyOut], it does not wait for other work.
func (b *Buffer[T]) Download() ([]T, error) {
	values := make([]T, b.Len())
	if err := CopyOut(b.context, values, b); err != nil {
		return nil, err
	}
	return values, nil
}

// Close frees the memory.
func (b *Buffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.span.life.close()
}

// CopyIn copies a slice to memory of any kind and of the same size, and returns when that is done.
// It does not wait for other work, so the memory must not be in use.
func CopyIn[T comparable](c *Context, dst Memory, src []T) error {
	return transfer(c, dst, src, toMemory)
}

// CopyOut is [CopyIn] in the other direction. Wait first for the work that writes src.
func CopyOut[T comparable](c *Context, dst []T, src Memory) error {
	return transfer(c, src, dst, toSlice)
}

// direction is the way that a transfer goes.
type direction bool

const (
	toMemory direction = true
	toSlice  direction = false
)

func transfer[T comparable](c *Context, memory Memory, values []T, way direction) error {
	if err := checkPlain[T](); err != nil {
		return err
	}
	span, err := c.liveSpan(memory)
	if err != nil {
		return err
	}
	bytes := asBytes(values)
	switch {
	case len(bytes) != span.size:
		return misuse(fmt.Sprintf("the slice has %d bytes and the memory %d", len(bytes), span.size))
	case len(bytes) == 0:
		return nil
	case span.kind == DeviceMemory:
		return c.stager.transfer(c, span, bytes, way)
	}
	span.transfer(bytes, way)
	return nil
}

// transfer copies between memory that the host can reach and as many bytes.
func (s Span) transfer(bytes []byte, way direction) {
	if way == toMemory {
		s.move(s.start, unsafe.Pointer(&bytes[0]), len(bytes))
	} else {
		s.move(unsafe.Pointer(&bytes[0]), s.start, len(bytes))
	}
}

// stagingBytes is enough to hide the cost of a submission, and little enough to keep for the context's life.
const stagingBytes = 4 << 20

// stager passes Go's memory, whose address a driver must not keep, through a buffer of the driver's.
type stager struct {
	mu      sync.Mutex
	list    *List
	staging Span
}

func (s *stager) transfer(c *Context, device Span, bytes []byte, way direction) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.prepare(c); err != nil {
		return err
	}
	for from := 0; from < len(bytes); from += stagingBytes {
		to := min(from+stagingBytes, len(bytes))
		if err := s.transferPiece(device.Slice(from, to), bytes[from:to], way); err != nil {
			return err
		}
	}
	return nil
}

func (s *stager) transferPiece(device Span, bytes []byte, way direction) error {
	staging := s.staging.Slice(0, len(bytes))
	if way == toMemory {
		staging.transfer(bytes, toMemory)
		return s.list.Copy(device, staging)
	}
	if err := s.list.Copy(staging, device); err != nil {
		return err
	}
	staging.transfer(bytes, toSlice)
	return nil
}

// prepare makes, at the first transfer, what the context then owns.
func (s *stager) prepare(c *Context) error {
	var err error
	if s.list == nil {
		s.list, err = c.NewImmediateList(&QueueOptions{Synchronous: true})
	}
	if err == nil && s.staging.life == nil {
		s.staging, err = c.allocSpan(HostMemory, stagingBytes, AllocOptions{})
	}
	return err
}
