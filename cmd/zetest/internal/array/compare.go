package array

import (
	"bytes"
	"iter"
	"math"
)

// Differences gives the index of each number in got that does not match the one in want. The two
// have one type and one length.
//
// Any NaN matches any other, since devices differ in the bits of theirs. An infinity matches only itself.
// Other floats match if they are at most ulp steps apart. With no ulp allowed, the sign of a zero counts.
func Differences(got, want Array, ulp uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		if bytes.Equal(got.Bytes, want.Bytes) {
			return
		}
		for i := range want.Len() {
			if !matches(got.At(i), want.At(i), ulp) && !yield(i) {
				return
			}
		}
	}
}

// Differ reports whether there are any [Differences].
func Differ(got, want Array, ulp uint64) bool {
	for range Differences(got, want, ulp) {
		return true
	}
	return false
}

func matches(got, want Number, ulp uint64) bool {
	if got.Bits == want.Bits {
		return true
	}
	if want.Type.IsFloat() && math.IsNaN(got.float()) && math.IsNaN(want.float()) {
		return true
	}
	distance, finite := ULPs(got, want)
	return finite && ulp > 0 && distance <= ulp
}

// ULPs counts the steps from one float to another, each to the next number that their type has.
// There is no such count for integers, or unless both are finite.
func ULPs(a, b Number) (distance uint64, finite bool) {
	if !a.Type.IsFloat() || !a.IsFinite() || !b.IsFinite() {
		return 0, false
	}
	// Without its sign, a float's bits count the steps from zero.
	sign := a.Type.signBit()
	fromZeroA := a.Bits &^ sign
	fromZeroB := b.Bits &^ sign
	if a.Bits&sign != b.Bits&sign {
		return fromZeroA + fromZeroB, true
	}
	return max(fromZeroA, fromZeroB) - min(fromZeroA, fromZeroB), true
}
