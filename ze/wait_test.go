package ze_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"zetest/ze"
)

// waitFunc is any of the waits that take a context.
type waitFunc func(context.Context) error

// Each of these starts work that cannot end before the gate opens, and returns a wait for it.
var gatedWork = map[string]func(r *rig, gate *ze.Event) waitFunc{
	"event": func(_ *rig, gate *ze.Event) waitFunc { return gate.WaitContext },
	"queue": func(r *rig, gate *ze.Event) waitFunc {
		try(r.list.After(gate).Barrier())
		try(r.queue.Submit(nil, r.list))
		return r.queue.WaitContext
	},
	"fence": func(r *rig, gate *ze.Event) waitFunc {
		try(r.list.After(gate).Barrier())
		try(r.queue.Submit(r.fence, r.list))
		return r.fence.WaitContext
	},
	"immediate list": func(r *rig, gate *ze.Event) waitFunc {
		list := must(r.ctx.NewImmediateList(nil))
		try(list.After(gate).Barrier())
		return list.WaitContext
	},
}

func expectWaitsToHeedTheContext(t *testing.T) {
	for name, start := range gatedWork {
		r := newRig(t)
		gate := r.pool.Events[0]
		wait := start(r, gate)

		expiring, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		err := wait(expiring)
		if !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, ze.ErrNotReady) {
			t.Errorf("%s, past its deadline: got %v", name, err)
		}
		cancel()
		cancelled, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Millisecond, cancel)
		if err := wait(cancelled); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: got %v", name, err)
		}

		try(gate.Signal())
		if err := wait(t.Context()); err != nil {
			t.Errorf("%s, once the work can end: got %v", name, err)
		}
	}
}

// Debian 12's loader cannot wait for a list, so there this tests the barrier that stands in.
func TestWaitsHeedTheContext(t *testing.T) { expectWaitsToHeedTheContext(t) }

func TestWaitsHeedTheContextOnANewLoader(t *testing.T) {
	if inChild(t, newLoader...) {
		expectWaitsToHeedTheContext(t)
	}
}

func TestListWaitCoversEachRoundOfWork(t *testing.T) {
	r := newRig(t)
	list := must(r.ctx.NewImmediateList(nil))
	try(r.host.Write(0, []float32{1}))
	got := make([]float32, 1)
	for _, want := range []float32{2, 4, 8} {
		try(list.Launch(r.scale, one, r.host, ze.Value[float32](2)))
		try(list.Wait())
		try(r.host.Read(0, got))
		if got[0] != want {
			t.Errorf("got %v, want %v", got[0], want)
		}
	}
}

func TestSignaledNeverWaits(t *testing.T) {
	event := newRig(t).pool.Events[0]
	before := must(event.Signaled())
	try(event.Signal())
	if after := must(event.Signaled()); before || !after {
		t.Errorf("got %v before the signal, and %v after", before, after)
	}
}
