package casecheck

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/output"
)

// describeDifferences counts them and shows the first few. It is "" if there are none.
func describeDifferences(got, want, initial array.Array, ulp uint64) string {
	const mostShown = 4
	total := 0
	var shown strings.Builder
	for i := range array.Differences(got, want, ulp) {
		total++
		if total <= mostShown {
			fmt.Fprintf(&shown, "\n  [%d] %s", i, describeDifference(got.At(i), want.At(i), initial.At(i)))
		}
	}
	if total == 0 {
		return ""
	}
	verb := "differ"
	if total == 1 {
		verb = "differs"
	}
	if ulp > 0 {
		verb += fmt.Sprintf(" by more than %d ULP", ulp)
	}
	return fmt.Sprintf("%s of %s %s%s", humanize.Comma(int64(total)), output.Count(want.Len(), "value"), verb, &shown)
}

func describeDifference(got, want, initial array.Number) string {
	// Further apart than this, two floats are simply different, and a count would not help to choose a tolerance.
	const mostTellingULPs = 1 << 16
	difference := fmt.Sprintf("expected %s, got %s", want, got)
	if got == initial {
		return difference + " (as before the launch)"
	}
	if distance, finite := array.ULPs(got, want); finite && distance > 0 && distance <= mostTellingULPs {
		return fmt.Sprintf("%s (%d ULP off)", difference, distance)
	}
	return difference
}
