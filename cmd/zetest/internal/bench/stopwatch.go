package bench

import (
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// stopwatch times launches by the device's timestamps, and checks those against the host's clock.
type stopwatch struct {
	b     *B
	queue *check.Queue
	event *ze.Event
	clocks
	// anchor is the launch from which the timer's rate is judged.
	anchor     check.Reading
	repeatLast func() // launches again what was launched last
}

func (b *B) stopwatch() *stopwatch {
	return &stopwatch{
		b:     b,
		queue: b.Queue(nil),
		event: b.Events(1, &ze.EventOptions{Timestamps: true})[0],
	}
}

// launch runs a kernel, and returns its time on the device. In a rehearsal every launch seems to take the pace.
func (s *stopwatch) launch(kernel string, grid check.Grid, args ...ze.Arg) time.Duration {
	s.repeatLast = func() { s.launch(kernel, grid, args...) }
	l := s.queue.List()
	l.Signal(s.event).Launch(kernel, grid, args...)
	before := time.Now()
	s.queue.Run(l)
	after := time.Now()
	host := after.Sub(before)
	check.Try(l.Raw.Close())
	if s.b.rehearses() {
		check.Try(s.event.Reset())
		return s.b.pace()
	}

	stamp := check.Must(s.event.Timestamp())
	check.Try(s.event.Reset())
	device := s.b.Device.Timer.Kernel(stamp.Start, stamp.End)
	if device <= 0 || check.Exceeds(device, host) {
		s.b.Fatalf("the device's timestamps cannot be right: they give %v for a launch that took %v on the host",
			device, host)
	}
	s.record(device, host)
	s.verifyRate(check.Reading{Start: stamp.Start, End: stamp.End, Before: before, After: after})
	return device
}

// verifyRate holds the timer against the host's clock over many launches. In any one of them
// the cost of a submission can hide a timer that runs fast, and looks like one that runs slow.
func (s *stopwatch) verifyRate(launch check.Reading) {
	const window = time.Second // far less than the timer takes to wrap
	if launch.After.Sub(s.anchor.Before) > window {
		s.anchor = launch
		return
	}
	if err := check.VerifyRate(s.anchor, launch, s.b.Device.Timer.Kernel); err != nil {
		s.b.Fatalf("the device's timestamps cannot be right: %v", err)
	}
	// A first launch may wait for a compiler, which would leave the bounds wide.
	if launch.Width() < s.anchor.Width()/2 {
		s.anchor = launch
	}
}

// verify fails a figure from a timer that runs slow, which would flatter the device.
func (s *stopwatch) verify() {
	const patience = time.Second
	if s.staysSlow(patience, s.repeatLast) {
		percent := 100 * s.closest
		s.b.Failf("the device's timer is slow, or the machine is very busy: "+
			"timestamps never account for more than %.0f%% of the host's time", percent)
	}
}

// clocks is how the timestamps have compared with the host's clock.
type clocks struct {
	// closest is the largest share of the host's time that the timestamps have accounted for.
	closest float64
	// longest is the most that any launch took by its timestamps.
	longest time.Duration
}

// record takes in the time of one launch by each clock.
func (c *clocks) record(device, host time.Duration) {
	share := float64(device) / float64(host)
	c.closest = max(c.closest, share)
	c.longest = max(c.longest, device)
}

func (c *clocks) looksSlow() bool {
	const (
		longEnough = 500 * time.Microsecond // below this, the cost of a submission can be most of the host's time
		leastShare = 0.25
	)
	return c.longest > longEnough && c.closest < leastShare
}

// staysSlow records more launches while in doubt: a slow timer shows in every one, and a busy host only in some.
func (c *clocks) staysSlow(patience time.Duration, launch func()) bool {
	start := time.Now()
	for c.looksSlow() && time.Since(start) < patience {
		launch()
	}
	return c.looksSlow()
}
