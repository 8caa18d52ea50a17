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
	repeatLast func()
}

func (b *B) stopwatch() *stopwatch {
	return &stopwatch{b: b, queue: b.Queue(nil), event: b.Events(1, &ze.EventOptions{Timestamps: true})[0]}
}

func (s *stopwatch) launch(kernel string, grid check.Grid, args ...ze.Arg) time.Duration {
	s.repeatLast = func() { s.launch(kernel, grid, args...) }
	l := s.queue.List()
	l.Signal(s.event).Launch(kernel, grid, args...)
	host := timed(func() { s.queue.Run(l) })
	check.Try(l.Raw.Close())
	if s.b.rehearses() {
		check.Try(s.event.Reset())
		return s.b.pace()
	}
	stamp := check.Must(s.event.Timestamp())
	check.Try(s.event.Reset())
	device := s.b.Device.Timer.Kernel(stamp.Start, stamp.End)
	if device <= 0 || check.Exceeds(device, host) {
		s.b.Fatalf("the device's timestamps cannot be right: they give %v for a launch that took %v on the host", device, host)
	}
	s.record(device, host)
	return device
}

// verify fails a figure from a timer that runs slow, which would flatter the device.
func (s *stopwatch) verify() {
	if s.staysSlow(time.Second, s.repeatLast) {
		s.b.Failf("the device's timer is slow, or the machine is very busy: timestamps never account for more than %.0f%% of the host's time", 100*s.closest)
	}
}

// clocks is how the timestamps have compared with the host's clock.
type clocks struct {
	// closest is the largest share of the host's time that the timestamps have accounted for.
	closest float64
	longest time.Duration
}

func (c *clocks) record(device, host time.Duration) {
	c.closest, c.longest = max(c.closest, float64(device)/float64(host)), max(c.longest, device)
}

func (c *clocks) looksSlow() bool {
	// Below this, the cost of a submission can be most of the host's time.
	const longEnough = 500 * time.Microsecond
	return c.longest > longEnough && c.closest < 0.25
}

// staysSlow records more launches while in doubt: a slow timer shows in every one, and a busy host only in some.
func (c *clocks) staysSlow(patience time.Duration, launch func()) bool {
	for start := time.Now(); c.looksSlow() && time.Since(start) < patience; {
		launch()
	}
	return c.looksSlow()
}
