package suite

import (
	"errors"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func timestampChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "sync/timestamp/kernel",
		Summary: "kernel timestamps are in order, and agree with the host's clock",
		Module:  core,
		Run:     kernelTimestamps,
	}, check.Check{
		Name:    "sync/timestamp/global",
		Summary: "the device's timer runs at the rate that it advertises",
		Run: func(t *check.T) {
			if t.Target.Dry() {
				t.Skip("with no hardware there is no timer")
			}
			// Each reading is bracketed, so a busy host widens the bounds and cannot break them.
			before := time.Now()
			start, err := t.Device.Ticks()
			if errors.Is(err, ze.ErrDeviceLost) && t.Device.Status() == nil { // Intel's word for a refused register read
				t.Prefer(false, "the device works, but its timer cannot be read: %v", err)
				return
			}
			check.Try(err)
			after := time.Now()
			time.Sleep(50 * time.Millisecond)
			least := time.Since(after)
			end := check.Must(t.Device.Ticks())
			most := time.Since(before)
			device := t.Device.Timer.Global(start, end)
			t.Require(!check.Exceeds(device, most) && !check.Exceeds(least, device), "the device counted %v while the host counted between %v and %v", device, least, most)
		},
	}}
}

func kernelTimestamps(t *check.T) {
	const (
		longEnough = 20 * time.Millisecond // to dwarf the cost of a submission
		mostRounds = 1 << 22
		tries      = 8
	)
	want := check.Random[uint32](t, 64)
	data, q := check.Upload(t, want), t.Queue(nil)
	events, timer := t.Events(2, &ze.EventOptions{Timestamps: true}), t.Device.Timer
	var rounds uint32
	timePair := func() (device, host time.Duration) {
		data.Set(want)
		l := q.List()
		for _, e := range events {
			check.Try(e.Reset())
			l.Signal(e).Launch("churn", check.Items(len(want)), data, ze.Value(rounds))
			l.Barrier()
		}
		start := time.Now()
		q.Run(l)
		host = time.Since(start)
		if t.Target.Dry() {
			return host, host
		}
		a, b := check.Must(events[0].Timestamp()), check.Must(events[1].Timestamp())
		// The timer wraps, so a negative difference shows as a huge one.
		first, second, whole := timer.Kernel(a.Start, a.End), timer.Kernel(b.Start, b.End), timer.Kernel(a.Start, b.End)
		t.Expect(!check.Exceeds(whole, host), "two kernels took %v by their timestamps, within %v on the host", whole, host)
		t.Expect(!check.Exceeds(first+second, whole), "kernels of %v and %v, with a barrier between them, span only %v", first, second, whole)
		return whole, host
	}

	// Grow the work until it is long by the device's clock or, twice running, by the host's.
	var device, host time.Duration
	for rounds = 1 << 8; rounds < mostRounds && !t.Target.Dry(); rounds *= 2 {
		if device, host = timePair(); host > longEnough {
			_, host = timePair()
		}
		if device > longEnough || host > 4*longEnough {
			break
		}
	}
	for range tries {
		if device, host = timePair(); device > host/2 {
			break
		}
	}
	t.Expect(device > 0, "the timestamps do not advance")
	t.Prefer(device > host/2, "two kernels took %v by their timestamps and %v on the host: the timer is slow, or the machine is very busy", device, host)

	for range events {
		for round := range rounds {
			for i, x := range want {
				want[i] = (x^x>>15)*2654435761 + round
			}
		}
	}
	check.Equal(t, data, check.At(want))
}
