package check

import (
	"fmt"
	"time"
)

// Reading is a stretch of a device's clock, in ticks, and two moments on the host that enclose it.
type Reading struct {
	Start, End    uint64
	Before, After time.Time
}

// Width is how much of the host's time the reading took.
func (r Reading) Width() time.Duration { return r.After.Sub(r.Before) }

// VerifyRate returns an error if the device's clock ran fast or slow from one reading to a later one.
// A busy host only widens the bounds, so it can hide a wrong rate and cannot feign one.
func VerifyRate(first, last Reading, between func(start, end uint64) time.Duration) error {
	span := between(first.Start, last.End)
	if most := last.After.Sub(first.Before); Exceeds(span, most) {
		return fmt.Errorf("the device counted %v while the host counted at most %v", span, most)
	}
	gap := between(first.End, last.Start)
	if least := last.Before.Sub(first.After); Exceeds(least, gap) {
		return fmt.Errorf("the device counted %v while the host counted at least %v", gap, least)
	}
	return nil
}
