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
	differences(t, b, want).report(t, b)
}

// differences only finds the mismatches, and judges nothing.
func differences[E ze.Element](t *T, b *Buffer[E], want Source[E]) *mismatches[E] {
	var m mismatches[E]
	var expected []E
	b.read(func(at int, values []E) {
		if t.Target.Dry() {
			return
		}
		expected = slices.Grow(expected[:0], len(values))[:len(values)]
		want(at, expected)
		if bytes.Equal(bytesOf(values), bytesOf(expected)) {
			return
		}
		for i, got := range values {
			if got != expected[i] {
				m.addValue(at+i, expected[i], got)
			}
		}
	})
	return &m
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
		if complaint := judge(i, got); complaint != "" {
			m.add(i, got, complaint)
		}
	}
	m.report(t, b)
}

// mismatches counts the wrong elements of a buffer, and describes the first few.
type mismatches[E ze.Element] struct {
	total int
	shown strings.Builder
}

func (m *mismatches[E]) addValue(index int, want, got E) {
	complaint := ""
	if m.total < mismatchesShown { // formatting millions would take minutes
		complaint = fmt.Sprintf("expected %v, got %v", want, got)
	}
	m.add(index, got, complaint)
}

func (m *mismatches[E]) add(index int, got E, complaint string) {
	m.total++
	if m.total > mismatchesShown {
		return
	}
	fmt.Fprintf(&m.shown, "\n  [%d] %s", index, complaint)
	if got == Poison[E]() {
		m.shown.WriteString(" (never written)")
	}
}

// report fails the check if there are any.
func (m *mismatches[E]) report(t *T, b *Buffer[E]) {
	if m.total == 0 {
		return
	}
	t.Failf("%s", m.describe(b))
	if b.whole.direct == nil {
		t.sawWrongDeviceMemory = true
	}
}

func (m *mismatches[E]) describe(b *Buffer[E]) string {
	name := b.name
	if name != "" {
		name += ": "
	}
	right := b.Len() - m.total
	share := float64(right) / float64(b.Len())
	percent := math.Floor(1e4*share) / 100 // never rounded up to 100
	return fmt.Sprintf("%s%d of %d values are right (%g%%)%s", name, right, b.Len(), percent, &m.shown)
}
