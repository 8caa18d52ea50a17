package suite

import (
	"fmt"
	"runtime"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func streamEventChecks() []check.Check {
	return []check.Check{
		{
			Name:    "stream/events/ordinary",
			Summary: "events that the host resets pass work between two streams, and can be polled",
			Needs:   []check.Need{needsStream},
			Module:  core,
			Run:     ordinaryStreamEvents,
		},
		{
			Name:    "stream/events/counter-pool",
			Summary: "counter-based events from a pool do the same, and serve again with no reset",
			Needs:   []check.Need{check.Feature(ze.CounterEvents), needsStream},
			Module:  core,
			Run:     pooledCounterEvents,
		},
		{
			Name:    "stream/events/counter-alone",
			Summary: "so do counter-based events that have no pool",
			Needs:   []check.Need{check.Feature(ze.PoollessEvents), needsStream},
			Module:  core,
			Run:     poollessCounterEvents,
		},
		{
			Name:    "stream/event-reset",
			Summary: "an event that a stream signalled is not signalled once the host has reset it",
			Needs:   []check.Need{needsStream},
			Run:     resetStreamEvent,
		},
	}
}

func ordinaryStreamEvents(t *check.T) {
	events := t.Events(2, nil)
	passBetweenStreams(t, events[0], events[1], func(event *ze.Event) { check.Try(event.Reset()) })
}

func pooledCounterEvents(t *check.T) {
	events := t.Events(2, &ze.EventOptions{CounterBased: true})
	passBetweenStreams(t, events[0], events[1], func(*ze.Event) {})
}

func poollessCounterEvents(t *check.T) {
	produced := check.Own(t, check.Must(t.Context.NewCounterEvent(nil)))
	consumed := check.Own(t, check.Must(t.Context.NewCounterEvent(nil)))
	passBetweenStreams(t, produced, consumed, func(*ze.Event) {})
}

// passBetweenStreams uses the same two events in every round, so one that stays signalled shows.
func passBetweenStreams(t *check.T, produced, consumed *ze.Event, recycle func(*ze.Event)) {
	const (
		rounds        = 4
		producerSteps = 3
	)
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	producer := newStream(t)
	consumer := newStream(t)
	for round := range uint32(rounds) {
		for range producerSteps {
			buffer.advance(producer, round)
		}
		buffer.advance(producer.Signal(produced), someAddend)
		buffer.advance(consumer.After(produced), otherAddend)
		consumer.Signal(consumed).Copy(back, buffer.data)

		if round%2 == 0 {
			check.Try(consumed.Wait(ze.Forever))
		} else {
			pollUntilSignalled(t, consumed)
		}
		check.Equal(t, back.Named(fmt.Sprintf("round %d", round)), check.At(buffer.want))
		signalled := check.Must(produced.Signaled())
		t.Expect(signalled, "round %d: an event is not signalled, though what waited for it has run", round)

		producer.Wait()
		consumer.Wait()
		recycle(produced)
		recycle(consumed)
	}
}

// pollUntilSignalled is how SYCL and PyTorch query an event. The deadline is the runner's.
func pollUntilSignalled(t *check.T, event *ze.Event) {
	for !check.Must(event.Signaled()) && !t.Target.Dry() {
		runtime.Gosched()
	}
}
