package check

import (
	"errors"
	"io"

	"zetest/cmd/zetest/internal/report"
)

// keptMemory is a large allocation that stays in a worker from one check to the next.
type keptMemory struct {
	shape
	whole  allocation[uint64]
	closer io.Closer
}

// shape is all that decides whether an allocation can serve again.
type shape struct {
	kind     Kind
	align, n int
}

// Borrow is [New] for buffers that are so large that making them takes longer than using them. The memory
// stays with the worker, and the next to ask for the same name and shape finds it as it was left. Only
// new memory is filled from the source. With a nil source, it holds anything at all.
func Borrow(t *T, name string, kind Kind, align, n int, source Source[uint64]) *Buffer[uint64] {
	if kind == Shared {
		t.Uses(report.SharedMemory)
	}
	wanted := shape{kind: kind, align: align, n: n}
	edge := edgeOf[uint64](align)
	kept, found := t.modules.kept[name]
	fresh := !found || kept.shape != wanted
	if fresh {
		Try(t.modules.release(name))
		kept = keptMemory{shape: wanted}
		kept.whole, kept.closer = allocateUnowned[uint64](t, kind, align, n+2*edge)
	}
	kept.whole.t = t
	t.modules.kept[name] = kept
	buffer := guarded(kept.whole, t.nextBufferName(kind), edge, n)
	if fresh && source != nil {
		kept.whole.write(edge, edge+n, source)
	}
	return buffer
}

// release frees the memory that is kept under a name, if there is any.
func (m *modules) release(name string) error {
	kept, found := m.kept[name]
	if !found {
		return nil
	}
	delete(m.kept, name)
	return kept.closer.Close()
}

// releaseAll is for after a failure, which may have left anything in that memory.
func (m *modules) releaseAll() error {
	var errs []error
	for name := range m.kept {
		errs = append(errs, m.release(name))
	}
	return errors.Join(errs...)
}
