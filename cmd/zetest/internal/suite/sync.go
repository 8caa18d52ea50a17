package suite

import (
	"fmt"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// Enough items that a command which starts too early overlaps the one before it.
const syncItems = 1 << 16

// steps is a buffer under the advance kernel, and the answer that the host expects of it.
type steps struct {
	data *check.Buffer[uint32]
	want []uint32
}

func newSteps(t *check.T, n int) *steps {
	in := check.Random[uint32](t, n)
	return &steps{check.Upload(t, in), in}
}

func (s *steps) advance(l check.List, addend uint32) {
	advance(l, s.data, addend)
	s.want = advanced(s.want, addend)
}

func (s *steps) verify(t *check.T) { check.Equal(t, s.data, check.At(s.want)) }

func syncChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "sync/barrier",
		Summary: "barriers order a fill, kernels and a copy",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			data, back := check.Output[uint32](t, syncItems), check.Blank[uint32](t, check.Host, syncItems)
			start := uint32(t.Rand.IntN(256))
			t.Do(func(l check.List) {
				check.Try(l.Raw.Fill(data, []byte{byte(start)}))
				for addend := range uint32(4) {
					l.Barrier()
					advance(l, data, addend)
				}
				l.Barrier()
				l.Copy(back, data)
			})
			want := advanced([]uint32{start * 0x01010101}, 0, 1, 2, 3)[0]
			check.Equal(t, back, func(int) uint32 { return want })
		},
	}, check.Check{
		Name:    "sync/event/in-list",
		Summary: "events alone order the commands of one list",
		Module:  core,
		Run: func(t *check.T) {
			s, events := newSteps(t, syncItems), t.Events(8, nil)
			t.Do(func(l check.List) {
				for i, e := range events {
					s.advance(l.After(events[max(i-1, 0):i]...).Signal(e), uint32(i))
				}
			})
			s.verify(t)
		},
	}, check.Check{
		Name:    "sync/event/host-to-device",
		Summary: "a list waits for an event that the host signals later",
		Module:  core,
		Run: func(t *check.T) {
			in := check.Random[uint32](t, syncItems)
			src, data := check.Blank[uint32](t, check.Host, syncItems), check.Output[uint32](t, syncItems)
			gate, q := t.Events(1, nil)[0], t.Queue(nil)
			l := q.List() // regular, since an append to an immediate list may block on the event
			check.Try(l.Raw.WaitEvents(gate))
			l.Copy(data, src)
			l.Barrier()
			advance(l, data, 7)
			q.Submit(l)
			t.Expect(check.Pending(q.Fence.Wait(20*time.Millisecond)), "the list finished before the event that it waits for was signalled")
			src.Set(in)
			check.Try(gate.Signal())
			q.Wait()
			check.Equal(t, data, check.At(advanced(in, 7)))
		},
	}, check.Check{
		Name:    "sync/event/device-to-host",
		Summary: "once an event is signalled, the host sees the results",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			s, back := newSteps(t, syncItems), check.Blank[uint32](t, check.Host, syncItems)
			done, q := t.Events(1, nil)[0], t.Queue(nil)
			l := q.List()
			s.advance(l, 7)
			l.Barrier()
			l.Signal(done).Copy(back, s.data)
			t.Expect(check.Pending(done.Wait(0)), "the event was signalled before its list was submitted")
			q.Submit(l)
			check.Try(done.Wait(ze.Forever))
			check.Equal(t, back, check.At(s.want)) // before the fence, which would flush caches too
			q.Wait()
		},
	}, check.Check{
		Name:    "sync/event/across-queues",
		Summary: "events pass work from one compute queue to another",
		Module:  core,
		Run: func(t *check.T) {
			engine := check.ComputeEngines.Of(t.Device)[0]
			first, second := queueOn(t, &engine), t.Queue(&ze.QueueOptions{Engine: &engine, Index: engine.Queues - 1})
			s, handed := newSteps(t, syncItems), t.Events(1, nil)[0]
			a, b := first.List(), second.List()
			for addend := range uint32(4) {
				s.advance(a, addend)
				a.Barrier()
			}
			check.Try(a.Raw.SignalEvent(handed))
			s.advance(b.After(handed), 9)
			// The producer goes first: two queues may share one hardware queue, where the other order deadlocks.
			first.Submit(a)
			second.Submit(b)
			second.Wait()
			first.Wait()
			s.verify(t)
		},
	}, check.Check{
		Name:    "sync/event/across-engines",
		Summary: "events pass work from a copy engine to a compute engine and back",
		Needs:   []check.Need{check.CopyEngines.Need()},
		Module:  core,
		Run: func(t *check.T) {
			engine := check.CopyEngines.Of(t.Device)[0]
			in := check.Random[uint32](t, syncItems)
			src, data, back := check.Place(t, check.Host, in), check.Output[uint32](t, syncItems), check.Blank[uint32](t, check.Host, syncItems)
			events := t.Events(2, nil)
			queues := []*check.Queue{queueOn(t, &engine), t.Queue(nil), queueOn(t, &engine)}
			lists := []check.List{queues[0].List(), queues[1].List(), queues[2].List()}
			lists[0].Signal(events[0]).Copy(data, src)
			advance(lists[1].After(events[0]).Signal(events[1]), data, 7)
			lists[2].After(events[1]).Copy(back, data)
			for i, q := range queues {
				q.Submit(lists[i])
			}
			for _, q := range queues {
				q.Wait()
			}
			check.Equal(t, back, check.At(advanced(in, 7)))
		},
	}, check.Check{
		Name:    "sync/event/reset",
		Summary: "an event serves again after a reset by the host or by a list",
		Module:  core,
		Run: func(t *check.T) {
			s, e := newSteps(t, syncItems), t.Events(1, nil)[0]
			for round, by := range []string{"the host", "a list", "the host"} {
				t.Do(func(l check.List) {
					s.advance(l.Signal(e), uint32(round))
					s.advance(l.After(e), 9)
				})
				t.Expect(!check.Pending(e.Wait(0)), "the event is not signalled after its kernel ran")
				if by == "a list" {
					t.Do(func(l check.List) { check.Try(l.Raw.ResetEvent(e)) })
				} else {
					check.Try(e.Reset())
				}
				t.Expect(check.Pending(e.Wait(0)), "the event is still signalled after a reset by %s", by)
			}
			s.verify(t)
		},
	}, check.Check{
		Name:    "sync/fence",
		Summary: "a fence is signalled only by a submission, and once it is, the host sees the results",
		Module:  core,
		Run: func(t *check.T) {
			s, back, q := newSteps(t, syncItems), check.Blank[uint32](t, check.Host, syncItems), t.Queue(nil)
			for round := range uint32(3) {
				t.Expect(check.Pending(q.Fence.Wait(0)), "the fence is signalled before submission %d", round)
				q.Do(func(l check.List) {
					s.advance(l, round)
					l.Barrier()
					l.Copy(back, s.data)
				})
				check.Equal(t, back.Named(fmt.Sprintf("submission %d", round)), check.At(s.want))
			}
		},
	}, check.Check{
		Name:    "sync/queue-wait",
		Summary: "once a wait on the queue returns, the host sees the results",
		Module:  core,
		Run: func(t *check.T) {
			s, back, q := newSteps(t, syncItems), check.Blank[uint32](t, check.Host, syncItems), t.Queue(nil)
			l := q.List()
			s.advance(l, 7)
			l.Barrier()
			l.Copy(back, s.data)
			check.Try(q.Raw.Run(l.Raw))
			check.Equal(t, back, check.At(s.want))
		},
	}}
}
