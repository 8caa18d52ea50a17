package check

import (
	"fmt"
	"slices"

	"zetest/ze"
)

// guardValues are random, so that a copy from one buffer's guard onto another's shows.
// Their bytes are small, so that no float is a NaN and nothing looks like poison.
func guardValues[E ze.Element](t *T, n int) []E {
	const largestByte = 63
	return decode[E](Generate(n*sizeOf[E](), func(int) byte { return 1 + byte(t.Rand.IntN(largestByte)) }))
}

// nextBufferName is for a buffer that has none of its own.
func (t *T) nextBufferName(kind Kind) string { return fmt.Sprintf("%s buffer %d", kind, len(t.guards)) }

// guard fills the edges of a buffer, and has them verified when the check ends.
func guard[E ze.Element](t *T, buffer string, before, after *Buffer[E]) {
	values := guardValues[E](t, before.Len()+after.Len())
	before = before.Named("guard before " + buffer)
	after = after.Named("guard after " + buffer)
	before.Set(values)
	after.Set(values[before.Len():])
	t.guards = append(t.guards, func() {
		verifyGuard(t, before, values)
		verifyGuard(t, after, values[before.Len():])
	})
}

func verifyGuard[E ze.Element](t *T, edge *Buffer[E], want []E) {
	seenThroughCopies := edge.whole.direct == nil
	if seenThroughCopies && t.copiesUnsound {
		return
	}
	wrong := differences(t, edge, From(want))
	if wrong.total > 0 && seenThroughCopies && !t.verifyCopies() {
		return
	}
	t.overran = t.overran || wrong.total > 0
	wrong.report(t, edge)
}

// verifyGuards ends every check that ran to its end.
func (t *T) verifyGuards() {
	if t.sawWrongDeviceMemory {
		t.verifyCopies()
	}
	for _, verify := range t.guards {
		verify()
	}
}

// verifyCopies fails the check unless a few bytes get to the device and back. Device memory
// is only seen through such copies, so without them nothing can be blamed for what it seems to hold.
func (t *T) verifyCopies() (sound bool) {
	sent := guardValues[byte](t, guardBytes)
	control := allocate[byte](t, Device, guardBytes, len(sent)).part("", 0, len(sent))
	control.Set(sent)
	got := control.Get()
	if slices.Equal(got, sent) {
		return true
	}
	t.copiesUnsound = true
	outcome := "change the data"
	if !slices.ContainsFunc(got, func(b byte) bool { return b != Poison[byte]() }) {
		outcome = "bring nothing back"
	}
	// It goes past the limit on messages, since it explains all the others.
	t.failures = append(t.failures, "plain copies to the device and back "+outcome+", so its memory cannot be judged")
	return false
}
