package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func listChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "sync/list/reuse",
		Summary: "a list runs again, on what its buffers hold by then",
		Module:  core,
		Run: func(t *check.T) {
			src, data, q := check.Blank[uint32](t, check.Host, syncItems), check.Output[uint32](t, syncItems), t.Queue(nil)
			l := q.List()
			l.Copy(data, src)
			l.Barrier()
			advance(l, data, 7)
			for round := range 4 {
				in := check.Random[uint32](t, syncItems)
				src.Set(in)
				q.Run(l)
				check.Equal(t, data.Named(fmt.Sprintf("run %d", round)), check.At(advanced(in, 7)))
			}
		},
	}, check.Check{
		Name:    "sync/list/reset",
		Summary: "a list that is reset forgets its commands, and takes new ones",
		Module:  core,
		Run: func(t *check.T) {
			s, q := newSteps(t, syncItems), t.Queue(nil)
			l := q.List()
			for round := range uint32(4) {
				s.advance(l, round)
				q.Run(l)
				check.Try(l.Raw.Reset())
			}
			s.verify(t)
		},
	}, check.Check{
		Name:    "sync/list/several",
		Summary: "one submission runs several lists",
		Module:  core,
		Run: func(t *check.T) {
			q := t.Queue(nil)
			var all []*steps
			var lists []check.List
			for i := range 4 {
				all, lists = append(all, newSteps(t, 4096)), append(lists, q.List())
				all[i].advance(lists[i], uint32(i))
			}
			q.Run(lists...)
			for _, s := range all {
				s.verify(t)
			}
		},
	}, check.Check{
		Name:    "sync/list/captured-arguments",
		Summary: "each launch keeps the arguments and group size that it was appended with",
		Module:  core,
		Run: func(t *check.T) {
			all := []*steps{newSteps(t, 4096), newSteps(t, 1000), newSteps(t, 64)}
			t.Do(func(l check.List) {
				for _, s := range all {
					s.advance(l, t.Rand.Uint32())
				}
			})
			for _, s := range all {
				s.verify(t)
			}
		},
	}, check.Check{
		Name:    "sync/immediate/asynchronous",
		Summary: "an immediate list runs a copy, kernels and a copy, ordered by barriers and events",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			in := check.Random[uint32](t, syncItems)
			src, data, back := check.Place(t, check.Host, in), check.Output[uint32](t, syncItems), check.Blank[uint32](t, check.Host, syncItems)
			l, events := t.Immediate(nil), t.Events(2, nil)
			l.Signal(events[0]).Copy(data, src)
			advance(l.After(events[0]), data, 1)
			l.Barrier()
			advance(l, data, 2)
			l.Barrier()
			l.Signal(events[1]).Copy(back, data)
			check.Try(events[1].Wait(ze.Forever))
			check.Equal(t, back, check.At(advanced(in, 1, 2)))
		},
	}, check.Check{
		Name:    "sync/immediate/synchronous",
		Summary: "each append to a synchronous immediate list is done when it returns",
		Module:  core,
		Run: func(t *check.T) {
			s, back := newSteps(t, syncItems), check.Blank[uint32](t, check.Host, syncItems)
			l := t.Immediate(&ze.QueueOptions{Synchronous: true})
			for round := range uint32(3) {
				s.advance(l, round)
				l.Barrier()
				l.Copy(back, s.data)
				check.Equal(t, back.Named(fmt.Sprintf("round %d", round)), check.At(s.want))
			}
		},
	}, check.Check{
		Name:    "sync/chain",
		Summary: "a chain of 200 dependent kernels and copies gives the right answer, five times",
		Module:  core,
		Run: func(t *check.T) {
			const n, links = 4096, 100
			want := check.Random[uint32](t, n)
			here, there, q := check.Upload(t, want), check.Output[uint32](t, n), t.Queue(nil)
			l, addends := q.List(), check.Random[uint32](t, links)
			for _, addend := range addends {
				advance(l, here, addend)
				l.Barrier()
				l.Copy(there, here)
				l.Barrier()
				here, there = there, here
			}
			for round := range 5 {
				q.Run(l)
				want = advanced(want, addends...)
				check.Equal(t, here.Named(fmt.Sprintf("run %d", round)), check.At(want))
			}
		},
	}, check.Check{
		Name:    "sync/threads",
		Summary: "four threads record and submit at once",
		Needs:   []check.Need{check.Threads},
		Module:  core,
		Run: func(t *check.T) {
			const threads = 4
			var all []*steps
			for range threads {
				all = append(all, newSteps(t, 4096))
			}
			t.Kernel("advance") // one kernel, shared
			t.Parallel(threads, func(i int) {
				q := t.Queue(nil)
				for round := range 25 {
					q.Do(func(l check.List) { all[i].advance(l, uint32(i*100+round)) })
				}
			})
			for i, s := range all {
				check.Equal(t, s.data.Named(fmt.Sprintf("thread %d", i)), check.At(s.want))
			}
		},
	}}
}
