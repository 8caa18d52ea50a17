package runner

import (
	"context"
	"errors"
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

// After this many deadlines in a row, a device must run a trivial kernel or count as lost: a wedged GPU would cost hours.
const mostHangs = 3

var pulse = worker.Define("pulse", func(device stack.Ref) (check.Outcome, error) {
	return check.Execute(check.Check{Module: "latency", Run: func(t *check.T) {
		counter := check.Upload(t, []uint32{0})
		t.Launch("count", check.Items(1), counter)
		check.Equal(t, counter, func(int) uint32 { return 1 })
	}}, device, check.Settings{}), nil
})

// Health is what a run knows of whether a device still answers.
type Health struct {
	Ref   stack.Ref
	hangs int
	lost  string
}

// Attempt calls a job on the device, unless the device is lost or the run
// interrupted, and makes an outcome of whatever befalls the worker.
func (h *Health) Attempt(ctx context.Context, s *stack.Stack, name string, call func() (check.Outcome, error)) check.Outcome {
	interrupted := check.Outcome{Status: check.NotRun, Detail: "interrupted"}
	if h.lost != "" {
		return check.Outcome{Status: check.NotRun, Detail: h.lost}
	} else if ctx.Err() != nil {
		return interrupted
	}
	outcome, err := call()
	switch {
	case err != nil && ctx.Err() != nil:
		return interrupted
	case sim.Lack(err) != "":
		return check.Outcome{Status: check.Skip, Detail: sim.Lack(err)}
	case err != nil:
		outcome = check.Outcome{Status: check.Error, Detail: err.Error(), Tainted: true}
	}
	if outcome.Tainted || outcome.Lost {
		s.Abandon()
		if said := sim.LastWord(s.LastWords()); said != "" && err == nil { // a crash has its last words already
			outcome.Detail += "\nthe simulator says that " + said
		}
	}
	if crash, ok := errors.AsType[*worker.Crash](err); ok && crash.Deadline != 0 {
		h.hangs++
	} else if outcome.Status != check.Skip {
		h.hangs = 0
	}
	if outcome.Lost {
		h.lost = "the device was lost in " + name
	} else if h.hangs == mostHangs {
		h.hangs = 0
		if answer, err := stack.Call(ctx, s, pulse, h.Ref); ctx.Err() == nil && (err != nil || answer.Lost || answer.Tainted) {
			h.lost = fmt.Sprintf("the device hung %d times in a row, and then could not run a trivial kernel", mostHangs)
			s.Abandon()
		}
	}
	return outcome
}
