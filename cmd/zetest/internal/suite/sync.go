package suite

import (
	"fmt"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// syncItems is enough that a command which starts too early overlaps the one before it.
const syncItems = 1 << 16

// inEveryByte turns the pattern of a one-byte fill into the word that it leaves.
const inEveryByte = 0x01010101

// producerSteps keep a queue busy for long enough that another which does not wait for it overtakes it.
const producerSteps = 4

func syncChecks() []check.Check {
	return []check.Check{
		{
			Name:    "sync/barrier",
			Summary: "barriers order a fill, kernels and a copy",
			Level:   report.Quick,
			Module:  core,
			Run:     barrierOrder,
		},
		{
			Name:    "sync/event/in-list",
			Summary: "events alone order the commands of one list",
			Module:  core,
			Run:     eventsInList,
		},
		{
			Name:    "sync/event/host-to-device",
			Summary: "a list waits for an event that the host signals later",
			Module:  core,
			Run:     eventFromHost,
		},
		{
			Name:    "sync/event/device-to-host",
			Summary: "once an event is signalled, the host sees the results",
			Level:   report.Quick,
			Module:  core,
			Run:     eventToHost,
		},
		{
			Name:    "sync/event/across-queues",
			Summary: "events pass work from one compute queue to another",
			Module:  core,
			Run:     eventAcrossQueues,
		},
		{
			Name:    "sync/event/across-engines",
			Summary: "events pass work from a copy engine to a compute engine and back",
			Needs:   []check.Need{check.CopyEngines.Need()},
			Module:  core,
			Run:     eventsAcrossEngines,
		},
		{
			Name:    "sync/event/pageable-source",
			Summary: "a copy on an immediate list reads pageable memory only after the wait in front of it",
			Needs:   []check.Need{check.Threads},
			Run:     latePageableSource,
		},
		{
			Name:    "sync/event/reset",
			Summary: "an event serves again after a reset by the host or by a list",
			Module:  core,
			Run:     eventReset,
		},
		{
			Name:    "sync/fence",
			Summary: "a fence is signalled only by a submission, and once it is, the host sees the results",
			Module:  core,
			Run:     fenceWait,
		},
		{
			Name:    "sync/queue-wait",
			Summary: "once a wait on the queue returns, the host sees the results",
			Module:  core,
			Run:     queueWait,
		},
	}
}

func newEvent(t *check.T) *ze.Event {
	return t.Events(1, nil)[0]
}

// signalled asks without waiting.
func signalled(event *ze.Event) bool {
	return !check.Pending(event.Wait(0))
}

func barrierOrder(t *check.T) {
	addends := []uint32{0, 1, 2, 3}
	data := check.Output[uint32](t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	pattern := byte(t.Rand.IntN(256))
	t.Do(func(l check.List) {
		l.Fill(data, []byte{pattern})
		for _, addend := range addends {
			l.Barrier()
			advance(l, data, addend)
		}
		l.Barrier()
		l.Copy(back, data)
	})

	filled := uint32(pattern) * inEveryByte
	want := advanced([]uint32{filled}, addends...)[0]
	check.Equal(t, back, func(int) uint32 { return want })
}

func eventsInList(t *check.T) {
	const steps = 8
	buffer := newTracked(t, syncItems)
	events := t.Events(steps, nil)
	t.Do(func(l check.List) {
		var previous []*ze.Event // the first step waits for nothing
		for i, done := range events {
			buffer.advance(l.After(previous...).Signal(done), uint32(i))
			previous = []*ze.Event{done}
		}
	})
	buffer.verify(t)
}

func eventFromHost(t *check.T) {
	// A list that ignores the event has this long to give itself away.
	const patience = 20 * time.Millisecond
	in := check.Random[uint32](t, syncItems)
	src := check.Blank[uint32](t, check.Host, syncItems)
	data := check.Output[uint32](t, syncItems)
	gate := newEvent(t)
	q := t.Queue(nil)

	l := q.List() // regular, since an append to an immediate list may block on the event
	check.Try(l.Raw.WaitEvents(gate))
	l.Copy(data, src)
	l.Barrier()
	advance(l, data, someAddend)
	q.Submit(l)
	waiting := check.Pending(q.Fence.Wait(patience))
	t.Expect(waiting, "the list finished before the event that it waits for was signalled")

	src.Set(in)
	check.Try(gate.Signal())
	q.Wait()
	check.Equal(t, data, check.At(advanced(in, someAddend)))
}

func eventToHost(t *check.T) {
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	done := newEvent(t)
	q := t.Queue(nil)

	l := q.List()
	buffer.advance(l, someAddend)
	l.Barrier()
	l.Signal(done).Copy(back, buffer.data)
	t.Expect(!signalled(done), "the event was signalled before its list was submitted")

	q.Submit(l)
	check.Try(done.Wait(ze.Forever))
	check.Equal(t, back, check.At(buffer.want)) // before the fence, which would flush caches too
	q.Wait()
}

func eventAcrossQueues(t *check.T) {
	const rounds = 4 // a consumer that does not wait can still come last by luck
	engine := check.ComputeEngines.Of(t.Device)[0]
	producer := queueOn(t, &engine)
	consumer := t.Queue(&ze.QueueOptions{Engine: &engine, Index: engine.Queues - 1})
	buffer := newTracked(t, syncItems/rounds)
	for _, handed := range t.Events(rounds, nil) {
		produce := producer.List()
		consume := consumer.List()
		for addend := range uint32(producerSteps) {
			buffer.advance(produce, addend)
			produce.Barrier()
		}
		check.Try(produce.Raw.SignalEvent(handed))
		buffer.advance(consume.After(handed), otherAddend)

		// The producer goes first: two queues may share one hardware queue, where the other order deadlocks.
		producer.Submit(produce)
		consumer.Submit(consume)
		consumer.Wait()
		producer.Wait()
	}
	buffer.verify(t)
}

func eventsAcrossEngines(t *check.T) {
	copyEngine := check.CopyEngines.Of(t.Device)[0]
	in := check.Random[uint32](t, syncItems)
	src := check.Place(t, check.Host, in)
	data := check.Output[uint32](t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)

	events := t.Events(2, nil)
	uploaded := events[0]
	computed := events[1]
	uploader := queueOn(t, &copyEngine)
	computer := t.Queue(nil)
	downloader := queueOn(t, &copyEngine)

	upload := uploader.List()
	compute := computer.List()
	download := downloader.List()
	for range producerSteps {
		upload.Copy(data, src)
		upload.Barrier()
	}
	upload.Signal(uploaded).Copy(data, src)
	advance(compute.After(uploaded), data, someAddend)
	compute.Barrier()
	advance(compute.Signal(computed), data, otherAddend)
	download.After(computed).Copy(back, data)

	uploader.Submit(upload)
	computer.Submit(compute)
	downloader.Submit(download)
	uploader.Wait()
	computer.Wait()
	downloader.Wait()
	check.Equal(t, back, check.At(advanced(in, someAddend, otherAddend)))
}

func eventReset(t *check.T) {
	const (
		byHost = "the host"
		byList = "a list"
	)
	buffer := newTracked(t, syncItems)
	event := newEvent(t)
	for round, resetter := range []string{byHost, byList, byHost} {
		t.Do(func(l check.List) {
			buffer.advance(l.Signal(event), uint32(round))
			buffer.advance(l.After(event), otherAddend)
		})
		t.Expect(signalled(event), "the event is not signalled after its kernel ran")

		if resetter == byList {
			t.Do(func(l check.List) { check.Try(l.Raw.ResetEvent(event)) })
		} else {
			check.Try(event.Reset())
		}
		t.Expect(!signalled(event), "the event is still signalled after a reset by %s", resetter)
	}
	buffer.verify(t)
}

func fenceWait(t *check.T) {
	const submissions = 3
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	q := t.Queue(nil)
	for round := range uint32(submissions) {
		pending := check.Pending(q.Fence.Wait(0))
		t.Expect(pending, "the fence is signalled before submission %d", round)

		l := q.List()
		buffer.advance(l, round)
		l.Barrier()
		l.Copy(back, buffer.data)
		q.Submit(l)
		check.Try(q.Fence.Wait(ze.Forever))
		// The reset comes later, since a driver could finish the work there.
		check.Equal(t, back.Named(fmt.Sprintf("submission %d", round)), check.At(buffer.want))
		check.Try(q.Fence.Reset())
	}
}

func queueWait(t *check.T) {
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	q := t.Queue(nil)

	l := q.List()
	buffer.advance(l, someAddend)
	l.Barrier()
	l.Copy(back, buffer.data)
	check.Try(q.Raw.Run(l.Raw)) // the harness's own Run would wait on a fence
	check.Equal(t, back, check.At(buffer.want))
}
