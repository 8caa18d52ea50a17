package check

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"zetest/ze"
)

const mismatchesShown = 4

// At turns a slice into the function that Equal takes.
func At[E ze.Element](values []E) func(int) E { return func(i int) E { return values[i] } }

// Equal compares every element of b with want(i).
func Equal[E ze.Element](t *T, b *Buffer[E], want func(i int) E) {
	Holds(t, b, func(at int, piece []E) {
		for i := range piece {
			piece[i] = want(at + i)
		}
	})
}

// Holds is Equal for a large buffer, where a call for each element would show.
func Holds[E ze.Element](t *T, b *Buffer[E], want Source[E]) {
	t.compared = true
	differences(t, b, want)
}

// differences is Holds, except that it does not count as the check's own comparison.
func differences[E ze.Element](t *T, b *Buffer[E], want Source[E]) {
	var m mismatches[E]
	var expected []E
	b.read(func(at int, values []E) {
		if t.Target.Dry() {
			return
		}
		expected = slices.Grow(expected[:0], len(values))[:len(values)]
		if want(at, expected); bytes.Equal(bytesOf(values), bytesOf(expected)) {
			return
		}
		for i, got := range values {
			if got != expected[i] && m.count() {
				m.show(at+i, got, wrongValue(expected[i], got))
			}
		}
	})
	m.report(t, b)
}

func wrongValue[E ze.Element](want, got E) string {
	return fmt.Sprintf("expected %v, got %v", want, got)
}

// bytesOf lets a large buffer be compared with vector instructions.
func bytesOf[E ze.Element](values []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[E]())
}

// Each is Equal where more than one answer is right. For a wrong element,
// judge returns "expected ..., got ..."; for a right one, "".
func Each[E ze.Element](t *T, b *Buffer[E], judge func(i int, got E) string) {
	t.compared = true
	var m mismatches[E]
	for i, got := range b.Get() {
		if t.Target.Dry() {
			return
		}
		if complaint := judge(i, got); complaint != "" && m.count() {
			m.show(i, got, complaint)
		}
	}
	m.report(t, b)
}

type mismatches[E ze.Element] struct {
	total int
	shown strings.Builder
}

// count adds a mismatch, and reports whether it is one to show.
func (m *mismatches[E]) count() bool {
	m.total++
	return m.total <= mismatchesShown
}

func (m *mismatches[E]) show(index int, got E, complaint string) {
	fmt.Fprintf(&m.shown, "\n  [%d] %s", index, complaint)
	if got == Poison[E]() {
		m.shown.WriteString(" (never written)")
	}
}

func (m *mismatches[E]) report(t *T, b *Buffer[E]) {
	if m.total != 0 {
		t.Failf("%s", m.describe(b))
	}
}

func (m *mismatches[E]) describe(b *Buffer[E]) string {
	name := b.name
	if name != "" {
		name += ": "
	}
	right := b.Len() - m.total
	percent := math.Floor(1e4*float64(right)/float64(b.Len())) / 100 // never rounded up to 100
	return fmt.Sprintf("%s%d of %d values are right (%g%%)%s", name, right, b.Len(), percent, &m.shown)
}
