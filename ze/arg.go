package ze

import (
	"slices"
	"unsafe"
)

// Arg is a kernel argument: a [Memory], or what [Value], [Struct], [Local] or [Null] returns.
type Arg interface {
	// pack adds the argument to the list's launch, and notes what must stay alive.
	pack(l *List) error
}

// A launch is packed into 64-bit words. Each argument is its size in bytes, the number of words that
// hold its value, and then those words: see goze_launch_t in loader.h.
const (
	wordSize    = 8
	pointerSize = 8
)

// Constant is an argument passed by value, or the value of a specialization constant.
type Constant struct {
	size  int // in bytes
	words []uint64
}

// Value is a scalar or, given several, a vector. It adds no padding, so for a vector of 3,
// which has the size of one of 4, give a fourth element. For a struct, use [Struct].
func Value[T Element](elements ...T) *Constant { return constantOf(elements) }

// Struct is a value of a plain type, such as a struct: see [Buffer].
func Struct[T comparable](value T) (*Constant, error) {
	if err := checkPlain[T](); err != nil {
		return nil, err
	}
	return constantOf([]T{value}), nil
}

func constantOf[T comparable](elements []T) *Constant {
	c := &Constant{size: len(elements) * sizeOf[T]()}
	c.words = make([]uint64, (c.size+wordSize-1)/wordSize)
	copy(asBytes(c.words), asBytes(elements))
	return c
}

func (c *Constant) pack(l *List) error {
	switch len(c.words) {
	case 0:
		return misuse("the value is empty")
	case 1: // spares a scalar the call of memmove
		l.packed = append(l.packed, uint64(c.size), 1, c.words[0])
	default:
		l.packed = append(l.packed, uint64(c.size), uint64(len(c.words)))
		l.packed = append(l.packed, c.words...)
	}
	return nil
}

// padded returns a copy of the value that a driver may read as 64 bits, whatever its size.
func (c *Constant) padded() unsafe.Pointer {
	words := append(slices.Clone(c.words), 0)
	return unsafe.Pointer(&words[0])
}

// localBytes is an argument that has only a size.
type localBytes int

// Local is n elements of local memory for each group.
func Local[T Element](n int) Arg { return localBytes(n * sizeOf[T]()) }

func (size localBytes) pack(l *List) error {
	if size <= 0 {
		return misuse("local memory needs a positive size")
	}
	l.packed = append(l.packed, uint64(size), 0)
	return nil
}

// null is an argument that has neither a value nor a size.
type null struct{}

// Null is a null pointer to global memory.
func Null() Arg { return null{} }

func (null) pack(l *List) error {
	l.packed = append(l.packed, 0, 0)
	return nil
}

func (s Span) pack(l *List) error { return l.packPointer(&s) }

func (b *buffer[T]) pack(l *List) error { return l.packPointer(&b.span) }

func (l *List) packPointer(s *Span) error {
	if s.kind == PageableMemory {
		return misuse("a kernel cannot reach pageable memory")
	}
	l.packed = append(l.packed, pointerSize, 1, uint64(uintptr(s.start)))
	if l.holds(s.life) {
		return nil
	}
	return l.use(s.life)
}
