package check

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

var (
	errRefused  = &ze.CallError{Call: "zeCall", Result: ze.ErrInvalidArgument}
	errNotBuilt = &ze.BuildError{Err: errRefused}
	errSpared   = &stack.Outage{Part: report.CopyEngine, FoundBy: "a/check"}
)

func TestJudge(t *testing.T) {
	const lenient = "it is undefined"
	wrong := func(t *T) { t.Require(false, "wrong") }
	for name, c := range map[string]struct {
		lenient string
		target  report.Target
		run     func(*T)
		want    report.Status
	}{
		"right":                  {run: func(t *T) { t.Require(true, "") }, want: report.Pass},
		"compares nothing":       {run: func(*T) {}, want: report.Error},
		"only not as preferred":  {run: func(t *T) { t.Prefer(false, "") }, want: report.Warn},
		"wrong, and then a skip": {run: func(t *T) { wrong(t); t.Skip("why") }, want: report.Fail},
		"wrong, and then spared": {run: func(t *T) { wrong(t); Try(errSpared) }, want: report.Fail},
		"spared":                 {run: func(*T) { Try(errSpared) }, want: report.NotRun},
		"lost":                   {run: func(*T) { Try(ze.ErrDeviceLost) }, want: report.Error},
		"refused in a thread":    {run: func(t *T) { t.Parallel(2, func(int) { Try(errRefused) }) }, want: report.Fail},
		"nothing executed": {
			target: "dry:dg2", want: report.Built,
			run: func(t *T) {
				t.submitted = true
				t.Expect(false, "")
			},
		},

		"undefined, and wrong":     {lenient: lenient, run: wrong, want: report.Warn},
		"undefined, and not built": {lenient: lenient, run: func(*T) { Try(errNotBuilt) }, want: report.Warn},
		"undefined, and refused":   {lenient: lenient, run: func(*T) { Try(errRefused) }, want: report.Fail},
		"undefined, and not read back": {
			lenient: lenient, want: report.Fail,
			run: func(t *T) {
				t.copiesUnsound = true
				wrong(t)
			},
		},
	} {
		running := &T{Settings: Settings{Target: c.target}, state: &state{}}
		stopped := catch(func() { c.run(running) })
		if got := running.judge(Check{Lenient: c.lenient}, stopped); got.Status != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestNothingIsFreedWhileWorkMayRun(t *testing.T) {
	for err, want := range map[error]bool{errRefused: true, errNotBuilt: false, errSpared: false, nil: false} {
		if got := (stop{err: err}).mayLeaveWork(); got != want {
			t.Errorf("%v: got %v", err, got)
		}
	}
}

func TestSettle(t *testing.T) {
	crash := &worker.Crash{Signal: "SIGSEGV", During: worker.Event{Stage: stack.Building, Subject: "it"}}
	ailment := &report.Ailment{Symptom: report.Reset}
	failed := Outcome{Status: report.Fail, Detail: "refused"}
	for name, c := range map[string]struct {
		answer Outcome
		err    error
		want   Outcome
	}{
		"interrupted": {err: context.Canceled, want: Interrupted},
		"given up":    {err: errSpared, want: Outcome{Status: report.NotRun, Detail: errSpared.Error()}},
		"unmodelled":  {err: &stack.Unmodelled{Reason: "dpas"}, want: Outcome{Status: report.Skip, Detail: "dpas"}},
		"no worker":   {err: errors.New("no fork"), want: Outcome{Status: report.Error, Detail: "no fork"}},
		"the compiler crashes": {
			err:  crash,
			want: Outcome{Status: report.Error, Detail: "the worker died of SIGSEGV while building it", InBuild: true},
		},
		"the device is to blame": {
			answer: failed,
			err:    &stack.Trouble{Err: errRefused, Ailment: ailment, Notes: []string{"again"}},
			want:   Outcome{Status: report.Fail, Detail: "refused\nagain", Ailment: ailment},
		},
		"a failure stands although the run is then interrupted": {answer: failed, err: context.Canceled, want: failed},
	} {
		if diff := cmp.Diff(c.want, Settle(c.answer, c.err)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestMismatchesShowTheFirstFewAndNeverRoundUp(t *testing.T) {
	const n = 1_000_000
	var m mismatches[uint32]
	m.addValue(7, 1, Poison[uint32]())
	for i := range 9 {
		m.addValue(10+i, 2, 3)
	}
	got := strings.Split(m.describe(&Buffer[uint32]{name: "sums", to: n}), "\n")
	want := []string{
		"sums: 999990 of 1000000 values are right (99.99%)",
		"  [7] expected 1, got 2779096485 (never written)",
		"  [10] expected 2, got 3", "  [11] expected 2, got 3", "  [12] expected 2, got 3",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestItemsCoverExactlyThatMany(t *testing.T) {
	for n, wantSize := range map[int]int{1: 1, 1000: 8, 4096: 64, 63: 1} {
		if grid := Items(n); grid.Size.X != wantSize || grid.Groups.X*grid.Size.X != n {
			t.Errorf("%d: got %+v", n, grid)
		}
	}
}
