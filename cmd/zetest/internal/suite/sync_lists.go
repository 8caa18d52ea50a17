package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// fewItems suits the checks that launch many times, or whose launches do not depend on each other.
const fewItems = 4096

func listChecks() []check.Check {
	return []check.Check{
		{
			Name:    "sync/list/reuse",
			Summary: "a list runs again, on what its buffers hold by then",
			Module:  core,
			Run:     listReuse,
		},
		{
			Name:    "sync/list/reset",
			Summary: "a list that is reset forgets its commands, and takes new ones",
			Module:  core,
			Run:     listReset,
		},
		{
			Name:    "sync/list/several",
			Summary: "one submission runs several lists",
			Module:  core,
			Run:     severalLists,
		},
		{
			Name:    "sync/list/captured-arguments",
			Summary: "each launch keeps the arguments and group size that it was appended with",
			Module:  core,
			Run:     capturedArguments,
		},
		{
			Name:    "sync/immediate/asynchronous",
			Summary: "an immediate list runs a copy, kernels and a copy, ordered by barriers and events",
			Level:   report.Quick,
			Module:  core,
			Run:     asynchronousImmediate,
		},
		{
			Name:    "sync/immediate/synchronous",
			Summary: "each append to a synchronous immediate list is done when it returns",
			Module:  core,
			Run:     synchronousImmediate,
		},
		{
			Name:    "sync/chain",
			Summary: "a chain of 200 dependent kernels and copies gives the right answer, five times",
			Module:  core,
			Run:     dependentChain,
		},
		{
			Name:    "sync/threads",
			Summary: "four threads record and submit at once",
			Needs:   []check.Need{check.Threads},
			Module:  core,
			Run:     submitFromThreads,
		},
	}
}

func listReuse(t *check.T) {
	const runs = 4
	src := check.Blank[uint32](t, check.Host, syncItems)
	data := check.Output[uint32](t, syncItems)
	q := t.Queue(nil)

	l := q.List()
	l.Copy(data, src)
	l.Barrier()
	advance(l, data, someAddend)
	for run := range runs {
		in := check.Random[uint32](t, syncItems)
		src.Set(in)
		q.Run(l)
		want := advanced(in, someAddend)
		check.Equal(t, data.Named(fmt.Sprintf("run %d", run)), check.At(want))
	}
}

func listReset(t *check.T) {
	const rounds = 4
	buffer := newTracked(t, syncItems)
	q := t.Queue(nil)
	l := q.List()
	for round := range uint32(rounds) {
		buffer.advance(l, round)
		q.Run(l)
		check.Try(l.Raw.Reset())
	}
	buffer.verify(t)
}

func severalLists(t *check.T) {
	const count = 4
	q := t.Queue(nil)
	var buffers []*tracked
	var lists []check.List
	for addend := range uint32(count) {
		buffer := newTracked(t, fewItems)
		l := q.List()
		buffer.advance(l, addend)
		buffers = append(buffers, buffer)
		lists = append(lists, l)
	}

	q.Run(lists...)
	for _, buffer := range buffers {
		buffer.verify(t)
	}
}

func capturedArguments(t *check.T) {
	var buffers []*tracked
	// The second of these takes a different group size from its neighbours.
	for _, items := range []int{fewItems, 1000, 64} {
		buffers = append(buffers, newTracked(t, items))
	}
	t.Do(func(l check.List) {
		for _, buffer := range buffers {
			buffer.advance(l, t.Rand.Uint32())
		}
	})
	for _, buffer := range buffers {
		buffer.verify(t)
	}
}

func asynchronousImmediate(t *check.T) {
	in := check.Random[uint32](t, syncItems)
	src := check.Place(t, check.Host, in)
	data := check.Output[uint32](t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	l := t.Immediate(nil)
	events := t.Events(2, nil)
	uploaded := events[0]
	downloaded := events[1]

	l.Signal(uploaded).Copy(data, src)
	advance(l.After(uploaded), data, 1)
	l.Barrier()
	advance(l, data, 2)
	l.Barrier()
	l.Signal(downloaded).Copy(back, data)

	check.Try(downloaded.Wait(ze.Forever))
	check.Equal(t, back, check.At(advanced(in, 1, 2)))
}

func synchronousImmediate(t *check.T) {
	const rounds = 3
	buffer := newTracked(t, syncItems)
	back := check.Blank[uint32](t, check.Host, syncItems)
	l := t.Immediate(&ze.QueueOptions{Synchronous: true})
	for round := range uint32(rounds) {
		buffer.advance(l, round)
		l.Barrier()
		l.Copy(back, buffer.data)
		check.Equal(t, back.Named(fmt.Sprintf("round %d", round)), check.At(buffer.want))
	}
}

func dependentChain(t *check.T) {
	const (
		links = 100 // each is a kernel and a copy; an even number leaves the result where the chain starts
		runs  = 5
	)
	want := check.Random[uint32](t, fewItems)
	here := check.Upload(t, want)
	there := check.Output[uint32](t, fewItems)
	q := t.Queue(nil)

	l := q.List()
	addends := check.Random[uint32](t, links)
	for _, addend := range addends {
		advance(l, here, addend)
		l.Barrier()
		l.Copy(there, here)
		l.Barrier()
		here, there = there, here
	}
	for run := range runs {
		q.Run(l)
		want = advanced(want, addends...)
		check.Equal(t, here.Named(fmt.Sprintf("run %d", run)), check.At(want))
	}
}

func submitFromThreads(t *check.T) {
	const (
		threads      = 4
		submissions  = 25
		addendStride = 100 // more than the submissions, so that no two launches have the same addend
	)
	var buffers []*tracked
	for range threads {
		buffers = append(buffers, newTracked(t, fewItems))
	}

	t.Kernel("advance") // made here, so that the threads share one kernel
	t.Parallel(threads, func(thread int) {
		q := t.Queue(nil)
		for round := range submissions {
			addend := uint32(thread*addendStride + round)
			q.Do(func(l check.List) { buffers[thread].advance(l, addend) })
		}
	})
	for thread, buffer := range buffers {
		check.Equal(t, buffer.data.Named(fmt.Sprintf("thread %d", thread)), check.At(buffer.want))
	}
}
