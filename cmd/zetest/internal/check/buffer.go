package check

import (
	"bytes"
	"encoding/binary"
	"io"

	"golang.org/x/sys/unix"

	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// Kind is a kind of memory.
type Kind string

// The kinds of memory.
const (
	Host     Kind = "host"
	Device   Kind = "device"
	Shared   Kind = "shared"
	Pageable Kind = "pageable"
)

const (
	// guardBytes, at least, lie on each side of a buffer. It is also the alignment that block I/O relies on.
	guardBytes = 64
	// stagingBytes bounds the host memory that moving a large buffer takes.
	stagingBytes = 1 << 20
)

// Buffer is a range of elements in an allocation that has guard bytes at both ends.
// It is a kernel argument, and an operand of copies.
type Buffer[E ze.Element] struct {
	ze.Memory
	name     string
	whole    allocation[E]
	from, to int
}

// allocation moves elements between the host and any kind of memory.
type allocation[E ze.Element] struct {
	t     *T
	slice func(from, to int) ze.Span
	// direct is nil for device memory.
	direct interface {
		Read(offset int, dst []E) error
		Write(offset int, src []E) error
	}
}

// Upload puts values in device memory.
func Upload[E ze.Element](t *T, values []E) *Buffer[E] { return Place(t, Device, values) }

// Output is n poisoned elements of device memory.
func Output[E ze.Element](t *T, n int) *Buffer[E] { return Blank[E](t, Device, n) }

// Place puts values in the given kind of memory.
func Place[E ze.Element](t *T, kind Kind, values []E) *Buffer[E] {
	return New(t, kind, guardBytes, len(values), From(values))
}

// Blank is n poisoned elements of the given kind of memory.
func Blank[E ze.Element](t *T, kind Kind, n int) *Buffer[E] {
	return New[E](t, kind, guardBytes, n, nil)
}

// Source gives data a piece at a time: it fills piece with the elements from index at on.
type Source[E ze.Element] func(at int, piece []E)

// From is the source that gives these values.
func From[E ze.Element](values []E) Source[E] {
	return func(at int, piece []E) { copy(piece, values[at:]) }
}

// Poison is what an output holds until something writes it.
func Poison[E ze.Element]() E { return decode[E](bytes.Repeat([]byte{0xa5}, 8))[0] }

// poison fills values by doubling, which is quick for a large buffer.
func poison[E ze.Element](values []E) {
	values[0] = Poison[E]()
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

func sizeOf[E ze.Element]() int { return binary.Size(E(0)) }

func decode[E ze.Element](raw []byte) []E {
	values := make([]E, len(raw)/sizeOf[E]())
	Must(binary.Decode(raw, binary.LittleEndian, values))
	return values
}

// New is n elements from source, or poison if that is nil, in an allocation of the given alignment.
func New[E ze.Element](t *T, kind Kind, align, n int, source Source[E]) *Buffer[E] {
	return newBuffer(t, t.nextBufferName(kind), kind, align, n, source)
}

// UploadNamed is [Upload] with an alignment, for a buffer that a report of its guard bytes should call by name.
func UploadNamed[E ze.Element](t *T, name string, align int, values []E) *Buffer[E] {
	return newBuffer(t, name, Device, align, len(values), From(values))
}

func newBuffer[E ze.Element](t *T, name string, kind Kind, align, n int, source Source[E]) *Buffer[E] {
	edge := edgeOf[E](align)
	buffer := guarded(allocate[E](t, kind, align, n+2*edge), name, edge, n)
	buffer.whole.write(buffer.from, buffer.to, source)
	return buffer
}

// edgeOf is the number of elements that guard each side of a buffer.
func edgeOf[E ze.Element](align int) int { return max(guardBytes, align) / sizeOf[E]() }

// guarded is the n elements between the edges of an allocation, which it fills with guard bytes.
func guarded[E ze.Element](whole allocation[E], name string, edge, n int) *Buffer[E] {
	guard(whole.t, name, whole.part("", 0, edge), whole.part("", edge+n, n+2*edge))
	return whole.part("", edge, edge+n)
}

// charge counts memory against the share of the device that a check may take.
func (t *T) charge(bytes int) {
	t.deviceBytes += bytes
	pastShare := t.Device.Memory > 0 && t.deviceBytes > t.Device.Memory/4
	if pastShare && t.Level < report.Full {
		t.Skip("it would take more than a quarter of the device's memory; use --level full")
	}
}

func allocate[E ze.Element](t *T, kind Kind, align, n int) allocation[E] {
	whole, closer := allocateUnowned[E](t, kind, align, n)
	Own(t, closer)
	return whole
}

func allocateUnowned[E ze.Element](t *T, kind Kind, align, n int) (allocation[E], io.Closer) {
	options := &ze.AllocOptions{Align: align}
	switch kind {
	case Host:
		b := Must(ze.AllocHost[E](t.Context, n, options))
		return allocation[E]{t: t, slice: b.Slice, direct: b}, b
	case Pageable:
		b := Must(ze.AllocPageable[E](t.Context, n))
		// One call is quicker than a fault for each page, which is all that an old kernel's refusal costs.
		Try(b.View(func(values []E) { _ = unix.Madvise(bytesOf(values), unix.MADV_POPULATE_WRITE) }))
		return allocation[E]{t: t, slice: b.Slice, direct: b}, b
	case Shared:
		t.Uses(report.SharedMemory)
		t.charge(n * sizeOf[E]())
		b := Must(ze.AllocShared[E](t.Context, n, options))
		return allocation[E]{t: t, slice: b.Slice, direct: b}, b
	}
	t.charge(n * sizeOf[E]())
	b := Must(ze.AllocDevice[E](t.Context, n, options))
	return allocation[E]{t: t, slice: b.Slice}, b
}

func (a allocation[E]) part(name string, from, to int) *Buffer[E] {
	return &Buffer[E]{Memory: a.slice(from, to), name: name, whole: a, from: from, to: to}
}

// stage calls move for each piece of from..to, with host memory to pass it through.
func (a allocation[E]) stage(from, to int, move func(at int, values []E, staging ze.Span)) {
	step := min(to-from, stagingBytes/sizeOf[E]())
	staging := Own(a.t, Must(ze.AllocHost[E](a.t.Context, step, nil)))
	for at := from; at < to; at += step {
		n := min(step, to-at)
		Try(staging.View(func(values []E) { move(at, values[:n], staging.Slice(0, n)) }))
	}
	Try(staging.Close())
}

// write fills from..to from the source, or with poison if that is nil.
func (a allocation[E]) write(from, to int, source Source[E]) {
	a.stage(from, to, func(at int, values []E, staging ze.Span) {
		switch {
		case source != nil:
			source(at-from, values)
		case at == from: // later pieces find the poison still there
			poison(values)
		}
		if a.direct != nil {
			Try(a.direct.Write(at, values))
			return
		}
		a.t.Do(func(l List) { l.Copy(a.slice(at, at+len(values)), staging) })
	})
}

// read shows the buffer's elements to see, a piece at a time.
func (b *Buffer[E]) read(see func(at int, values []E)) {
	a := b.whole
	a.stage(b.from, b.to, func(at int, values []E, staging ze.Span) {
		if a.direct != nil {
			Try(a.direct.Read(at, values))
		} else {
			poison(values) // or a dropped copy could leave the right answer behind
			a.t.Do(func(l List) { l.Copy(staging, a.slice(at, at+len(values))) })
		}
		see(at-b.from, values)
	})
}

// Len is the number of elements.
func (b *Buffer[E]) Len() int { return b.to - b.from }

// Part is elements from up to to, with a name for mismatch reports.
func (b *Buffer[E]) Part(name string, from, to int) *Buffer[E] {
	return b.whole.part(name, b.from+from, b.from+to)
}

// Named is the buffer with a name for mismatch reports.
func (b *Buffer[E]) Named(name string) *Buffer[E] { return b.Part(name, 0, b.Len()) }

// Set overwrites the buffer from the host.
func (b *Buffer[E]) Set(values []E) { b.whole.write(b.from, b.to, From(values)) }

// Wipe poisons the buffer again.
func (b *Buffer[E]) Wipe() { b.whole.write(b.from, b.to, nil) }

// Touch brings shared memory to the host, by reading a little of each 2 MiB: the unit in which the kernel moves it.
func (b *Buffer[E]) Touch() {
	const hugePage = 2 << 20
	one := make([]E, 1)
	for at := b.from; at < b.to; at += hugePage / sizeOf[E]() {
		Try(b.whole.direct.Read(at, one))
	}
}

// Allocation is the memory from the allocation's base to the buffer's end,
// and the element at which the buffer starts in it.
func (b *Buffer[E]) Allocation() (ze.Span, int) { return b.whole.slice(0, b.to), b.from }

// Get returns the buffer's elements. On a dry target they mean nothing.
func (b *Buffer[E]) Get() []E {
	all := make([]E, b.Len())
	b.read(func(at int, values []E) { copy(all[at:], values) })
	return all
}
