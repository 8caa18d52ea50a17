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
		{
			Name:    "sync/timestamp/rate",
			Summary: "the clock behind kernel timestamps runs at the rate that the device advertises",
			Module:  core,
			Run:     kernelClockRate,
		},
	}
}

func globalTimer(t *check.T) {
	if t.Target.Dry() {
		t.Skip("with no hardware there is no timer")
	}
	_, err := t.Device.Ticks()
	if errors.Is(err, ze.ErrDeviceLost) && t.Device.Status() == nil { // Intel's word for a refused register read
		t.Prefer(false, "the device works, but its timer cannot be read: %v", err)
		return
	}
	check.Try(err)

	expectRate(t, t.Device.Timer.Global, func() check.Reading {
		before := time.Now()
		ticks := check.Must(t.Device.Ticks())
		return check.Reading{Start: ticks, End: ticks, Before: before, After: time.Now()}
	})
}

func kernelClockRate(t *check.T) {
	const items = 8
	buffer := newTracked(t, items)
	event := t.Events(1, &ze.EventOptions{Timestamps: true})[0]
	queue := t.Queue(nil)
	read := func() check.Reading {
		check.Try(event.Reset())
		l := queue.List()
		buffer.advance(l.Signal(event), someAddend)
		before := time.Now()
		queue.Run(l)
		reading := check.Reading{Before: before, After: time.Now()}
		if !t.Target.Dry() {
			stamp := check.Must(event.Timestamp())
			reading.Start = stamp.Start
			reading.End = stamp.End
		}
		return reading
	}
	expectRate(t, t.Device.Timer.Kernel, read)
	buffer.verify(t)
}

// expectRate holds one of the device's clocks against the host's, across a pause.
func expectRate(t *check.T, between func(start, end uint64) time.Duration, read func() check.Reading) {
	const (
		shortestPause = 40 * time.Millisecond
		longestPause  = 400 * time.Millisecond
		widthsAPause  = 40 // so that the readings' own time cannot hide a wrong rate
	)
	first := narrowest(read)
	pause := min(max(widthsAPause*first.Width(), shortestPause), longestPause)
	time.Sleep(pause)
	err := check.VerifyRate(first, narrowest(read), between)
	t.Expect(err == nil, "%v", err)
}

// narrowest is the best of a few readings: a first launch or a busy host can draw one out.
func narrowest(read func() check.Reading) check.Reading {
	const (
		tries        = 8
		narrowEnough = time.Millisecond
	)
	best := read()
	for try := 1; try < tries && best.Width() > narrowEnough; try++ {
		if next := read(); next.Width() < best.Width() {
			best = next
		}
	}
	return best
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
	device = p.lengthOf(firstStamp, host) + p.lengthOf(secondStamp, host)

	const skew = 100 * time.Microsecond // between the clocks of two tiles
	whole := t.Device.Timer.Kernel(firstStamp.Start, secondStamp.End)
	t.Expect(!check.Exceeds(whole, host),
		"two kernels took %v by their timestamps, within %v on the host", whole, host)
	t.Expect(device <= whole+skew,
		"kernels of %v in all, with a barrier between them, span only %v", device, whole)
	return device, host
}

// lengthOf is the time of one launch by its timestamps, which it checks against what the host knows.
// The timer wraps, so a start after the end shows as a huge time.
func (p *churnPair) lengthOf(stamp ze.Timestamp, host time.Duration) time.Duration {
	// Each round needs the one before, and takes several cycles of a clock far slower than this.
	const mostRoundsPerNanosecond = 10
	t := p.t
	timer := t.Device.Timer
	length := timer.Kernel(stamp.Start, stamp.End)
	t.Expect(!check.Exceeds(length, host),
		"a kernel from tick %d to tick %d took %v, within %v on the host", stamp.Start, stamp.End, length, host)
	// A kernel may start and end within one tick.
	atMost := timer.Kernel(stamp.Start, stamp.End+1)
	least := time.Duration(p.rounds / mostRoundsPerNanosecond)
	t.Expect(atMost >= least, "a kernel of %d dependent rounds took only %v by its timestamps", p.rounds, length)

	// On some GPUs the context's clock has a rate of its own, and fewer bits.
	const mostContextRate = 2
	contextTicks := uint32(stamp.ContextEnd - stamp.ContextStart)
	inContext := timer.Kernel(0, uint64(contextTicks)+1)
	t.Expect(inContext >= least && !check.Exceeds(inContext, mostContextRate*host),
		"a kernel of %v ran from tick %d to tick %d of its context's clock",
		length, stamp.ContextStart, stamp.ContextEnd)
	return length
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
