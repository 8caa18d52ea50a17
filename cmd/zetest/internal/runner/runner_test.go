package runner

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
)

var (
	passed      = check.Outcome{Status: report.Pass}
	crashed     = check.Outcome{Status: report.Error, Detail: "crashed"}
	wrong       = check.Outcome{Status: report.Fail, Detail: "wrong"}
	knownDefect = check.Outcome{Status: report.Fail, Detail: "known", Defect: "an-id"}
	wedged      = check.Outcome{Status: report.Fail, Detail: "wedged", Ailment: &report.Ailment{
		Symptom: report.Refusal, Parts: []report.Part{report.WholeDevice},
	}}
)

func tallied(rounds ...check.Outcome) tally {
	t := newTally("call/kernel", 0)
	for _, outcome := range rounds {
		t.add(outcome, time.Second, "rerun "+outcome.Detail)
	}
	return t
}

func TestASoakKeepsItsWorstRound(t *testing.T) {
	for _, c := range []struct {
		rounds         []check.Outcome
		want           string
		runs, failures int
	}{
		{[]check.Outcome{passed, wrong, passed}, "wrong", 3, 1},
		{[]check.Outcome{wrong, crashed, wrong}, "crashed", 3, 3},
		{[]check.Outcome{knownDefect, wrong, knownDefect}, "wrong", 3, 3},
		{[]check.Outcome{crashed, wedged, check.Interrupted}, "wedged", 2, 2},
	} {
		got := tallied(c.rounds...).Result
		if got.Detail != c.want || got.Rerun != "rerun "+c.want || got.Runs != c.runs || got.Failures != c.failures {
			t.Errorf("want %s, got %+v", c.want, got)
		}
	}
}

func TestExpectFailCoversOnlyACheckItself(t *testing.T) {
	plan := Plan{ExpectFail: pattern.List{"call"}}
	for _, c := range []struct {
		outcome check.Outcome
		want    report.Status
	}{
		{wrong, report.XFail},
		{crashed, report.XFail},
		{check.Outcome{Status: report.Warn, Defect: "an-id"}, report.XFail},
		{check.Outcome{Status: report.Error, Ailment: &report.Ailment{Symptom: report.Hang}}, report.XFail},
		{check.Outcome{Status: report.Error, Ailment: &report.Ailment{Symptom: report.Reset}}, report.Error},
		{wedged, report.Fail},
		{check.Interrupted, report.NotRun},
		{passed, report.XPass},
		{check.Outcome{Status: report.Pass, Sidesteps: true}, report.Pass},
	} {
		if got := plan.expect(tallied(c.outcome)).Status; got != c.want {
			t.Errorf("%+v: got %s, want %s", c.outcome, got, c.want)
		}
	}
}

func TestASoakEndsAtItsFirstLimit(t *testing.T) {
	for _, c := range []struct {
		plan Plan
		want bool
	}{
		{Plan{}, false},
		{Plan{Repeat: 3}, true},
		{Plan{Repeat: 2}, false},
		{Plan{Duration: time.Hour}, true},
		{Plan{Duration: time.Hour, Repeat: 2}, false},
		{Plan{Duration: time.Second, Repeat: 3}, false},
	} {
		if got := c.plan.continues(2, time.Minute); got != c.want {
			t.Errorf("%+v: got %v", c.plan, got)
		}
	}
}

func TestOnlyAnExactNameLiftsTheLevel(t *testing.T) {
	const slowCheck = "memory/past-4gib"
	for text, want := range map[string]bool{"memory": false, "memory/*": false, slowCheck: true} {
		checks, err := Plan{Patterns: pattern.List{text}}.Checks()
		if err != nil || slices.Contains(check.Names(checks), slowCheck) != want {
			t.Errorf("%s: got %v, %v", text, check.Names(checks), err)
		}
	}
	aboveTheLevel := Plan{Patterns: pattern.List{"multi"}}
	if _, err := aboveTheLevel.Checks(); err == nil || !strings.Contains(err.Error(), "--level") {
		t.Errorf("got %v", err)
	}
}

func TestResultsAreWholeAndInOrderBeforeAnythingRuns(t *testing.T) {
	devices := []report.Device{{Index: 0, DriverVersion: "1"}, {Index: 1}, {Index: 2, DriverVersion: "1"}}
	s := &stack.Stack{Devices: devices, Sessions: []*stack.Session{{Device: devices[0]}, {Device: devices[2]}}}
	run, err := New(s, Plan{Patterns: pattern.List{"call/kernel", "usm"}, ExpectDevices: 3})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, result := range run.Results() {
		got = append(got, fmt.Sprint(result.Device, " ", result.Name, " ", result.Status))
	}
	want := []string{
		"-1 stack/device-count fail",
		"0 usm/round-trip not-run", "0 call/kernel not-run",
		"1 stack/device-listed fail",
		"2 usm/round-trip not-run", "2 call/kernel not-run",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
