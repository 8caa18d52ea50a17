package ze

import (
	"fmt"
	"unsafe"
)

// Element is a number, and so never a Go pointer. A [Buffer] holds structs too.
type Element interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Memory is a buffer or a [Span] of one. Commands take nothing else, because
// the driver keeps their addresses after the call, which Go's memory does not allow.
type Memory interface {
	Arg
	Span() Span
}

// Span is a range of bytes in a buffer.
type Span struct {
	life  *object
	start unsafe.Pointer
	size  int
	kind  MemoryKind
}

// Span returns s, which makes it a [Memory].
func (s Span) Span() Span { return s }

// Size is the length in bytes.
func (s Span) Size() int { return s.size }

// Address is the pointer that a kernel sees, for storing in another buffer.
// See [Kernel.SetIndirectAccess].
func (s Span) Address() uint64 { return uint64(uintptr(s.start)) }

// Slice returns bytes from up to to. Like slicing in Go, it panics out of range.
func (s Span) Slice(from, to int) Span {
	if from < 0 || to < from || to > s.size {
		panic(fmt.Sprintf("ze: bytes [%d:%d] are out of range in %d", from, to, s.size))
	}
	s.start = unsafe.Add(s.start, from)
	s.size = to - from
	return s
}

// buffer holds the methods that every kind of buffer shares.
type buffer[T comparable] struct{ span Span }

// Len is the number of elements.
func (b *buffer[T]) Len() int { return b.span.size / sizeOf[T]() }

// Span returns the whole buffer.
func (b *buffer[T]) Span() Span { return b.span }

// Slice returns elements from up to to. Like slicing in Go, it panics out of range.
func (b *buffer[T]) Slice(from, to int) Span {
	if from < 0 || to < from || to > b.Len() {
		panic(fmt.Sprintf("ze: elements [%d:%d] are out of range in %d", from, to, b.Len()))
	}
	return b.span.Slice(from*sizeOf[T](), to*sizeOf[T]())
}

// mapped is a buffer that the host can reach.
type mapped[T Element] struct{ buffer[T] }

// Write copies src into the buffer, starting at element offset.
func (m *mapped[T]) Write(offset int, src []T) error {
	dst, err := m.addressOf(offset, len(src))
	if err != nil {
		return err
	}
	if len(src) > 0 {
		m.span.move(dst, unsafe.Pointer(&src[0]), len(src)*sizeOf[T]())
	}
	return nil
}

// Read fills dst from the buffer, starting at element offset.
func (m *mapped[T]) Read(offset int, dst []T) error {
	src, err := m.addressOf(offset, len(dst))
	if err != nil {
		return err
	}
	if len(dst) > 0 {
		m.span.move(unsafe.Pointer(&dst[0]), src, len(dst)*sizeOf[T]())
	}
	return nil
}

// addressOf returns where element offset is, if the buffer is open and holds n elements from there.
func (m *mapped[T]) addressOf(offset, n int) (unsafe.Pointer, error) {
	if err := m.span.life.alive(); err != nil {
		return nil, err
	}
	if offset < 0 || n > m.Len()-offset {
		return nil, misuse(fmt.Sprintf("%d elements at %d do not fit a buffer of %d", n, offset, m.Len()))
	}
	return m.Slice(offset, offset+n).start, nil
}

// HostBuffer is host memory outside Go's heap.
type HostBuffer[T Element] struct{ mapped[T] }

// View calls f with the buffer's own elements, without a copy. f must not keep the slice.
func (b *HostBuffer[T]) View(f func([]T)) error {
	start, err := b.addressOf(0, b.Len())
	if err != nil {
		return err
	}
	f(unsafe.Slice((*T)(start), b.Len()))
	return nil
}

// Close frees the memory.
func (b *HostBuffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.span.life.close()
}

// DeviceBuffer is memory that the host cannot touch: reach it with [Recorder.Copy], [CopyIn] or [CopyOut].
type DeviceBuffer[T Element] struct{ buffer[T] }

// Close frees the memory.
func (b *DeviceBuffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.span.life.close()
}

// SharedBuffer is memory that migrates. Unless [Access.Concurrent] is set, the
// host must leave all of it alone while the device uses any of it.
type SharedBuffer[T Element] struct{ mapped[T] }

// Close frees the memory.
func (b *SharedBuffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.span.life.close()
}
