package suite

import (
	"errors"
	"slices"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func timestampChecks() []check.Check {
	return []check.Check{
		{
			Name:    "sync/timestamp/kernel",
			Summary: "kernel timestamps are in order, and agree with the host's clock",
			Module:  core,
			Run:     kernelTimestamps,
		},
		{
			Name:    "sync/timestamp/global",
			Summary: "the device's timer runs at the rate that it advertises",
			Run:     globalTimer,
		},
	}
}

func globalTimer(t *check.T) {
	const interval = 50 * time.Millisecond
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

	time.Sleep(interval)

	least := time.Since(after)
	end := check.Must(t.Device.Ticks())
	most := time.Since(before)

	device := t.Device.Timer.Global(start, end)
	tooFast := check.Exceeds(device, most)
	tooSlow := check.Exceeds(least, device)
	t.Require(!tooFast && !tooSlow,
		"the device counted %v while the host counted between %v and %v", device, least, most)
}

func kernelTimestamps(t *check.T) {
	const tries = 8 // a busy host spoils only some of them
	pair := newChurnPair(t)
	if !t.Target.Dry() {
		pair.lengthen()
	}

	var device, host time.Duration
	agree := false
	for try := 0; try < tries && !agree; try++ {
		device, host = pair.run()
		agree = device > host/2
	}
	t.Expect(device > 0, "the timestamps do not advance")
	t.Prefer(agree,
		"two kernels took %v by their timestamps and %v on the host: the timer is slow, or the machine is very busy",
		device, host)
	pair.verify()
}

// churnPair is two timestamped launches, one after the other, of a kernel that takes longer with more rounds.
type churnPair struct {
	t      *check.T
	in     []uint32
	data   *check.Buffer[uint32]
	queue  *check.Queue
	events []*ze.Event // one for each launch
	rounds uint32
}

func newChurnPair(t *check.T) *churnPair {
	const (
		items       = 64
		leastRounds = 1 << 8
	)
	in := check.Random[uint32](t, items)
	return &churnPair{
		t:      t,
		in:     in,
		data:   check.Upload(t, in),
		queue:  t.Queue(nil),
		events: t.Events(2, &ze.EventOptions{Timestamps: true}),
		rounds: leastRounds,
	}
}

// lengthen doubles the rounds until the pair is long by the device's clock or, twice running, by the host's.
func (p *churnPair) lengthen() {
	const (
		longEnough = 20 * time.Millisecond // to dwarf the cost of a submission
		mostRounds = 1 << 22
	)
	for p.rounds < mostRounds {
		device, host := p.run()
		if host > longEnough {
			_, host = p.run()
		}
		if device > longEnough || host > 4*longEnough {
			return
		}
		p.rounds *= 2
	}
}

// run launches the pair on fresh input, checks that its timestamps are possible, and returns its time by each clock.
func (p *churnPair) run() (device, host time.Duration) {
	t := p.t
	p.data.Set(p.in)
	l := p.queue.List()
	for _, event := range p.events {
		check.Try(event.Reset())
		l.Signal(event).Launch("churn", check.Items(len(p.in)), p.data, ze.Value(p.rounds))
		l.Barrier()
	}

	start := time.Now()
	p.queue.Run(l)
	host = time.Since(start)
	if t.Target.Dry() {
		return host, host
	}

	firstStamp := check.Must(p.events[0].Timestamp())
	secondStamp := check.Must(p.events[1].Timestamp())
	// The timer wraps, so a negative difference shows as a huge one.
	timer := t.Device.Timer
	first := timer.Kernel(firstStamp.Start, firstStamp.End)
	second := timer.Kernel(secondStamp.Start, secondStamp.End)
	whole := timer.Kernel(firstStamp.Start, secondStamp.End)
	t.Expect(!check.Exceeds(whole, host),
		"two kernels took %v by their timestamps, within %v on the host", whole, host)
	t.Expect(!check.Exceeds(first+second, whole),
		"kernels of %v and %v, with a barrier between them, span only %v", first, second, whole)
	return whole, host
}

// verify checks that the last run did all the work that it was timed for.
func (p *churnPair) verify() {
	want := slices.Clone(p.in)
	for range p.events {
		for round := range p.rounds {
			for i, x := range want {
				want[i] = (x^x>>15)*hashFactor + round
			}
		}
	}
	check.Equal(p.t, p.data, check.At(want))
}
