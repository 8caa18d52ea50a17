package stack

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

var (
	errHung    = &worker.Crash{Deadline: time.Second, During: worker.Event{Stage: submitted}}
	errAborted = &worker.Crash{Signal: "SIGABRT"}
	errLost    = &ze.CallError{Call: "zeFenceHostSynchronize", Result: ze.ErrDeviceLost}
	errRefused = &ze.CallError{Call: "zeCommandQueueExecuteCommandLists", Result: ze.ErrInvalidArgument}
)

func TestOnlySomeFailuresCastDoubtOnTheDevice(t *testing.T) {
	inBuild := worker.Event{Stage: Building}
	for _, c := range []struct {
		err  error
		want report.Symptom
	}{
		{errHung, report.Hang},
		{errAborted, report.Crash},
		{errLost, report.Reset},
		{&ze.BuildError{Err: errLost}, report.Reset},
		{errRefused, report.Refusal},
		{fmt.Errorf("%w: %w", ErrGone, errRefused), report.Gone},
		{&ze.BuildError{Err: errRefused}, ""},
		{&worker.Crash{Deadline: time.Second, During: inBuild}, ""},
		{&worker.Crash{Signal: "SIGSEGV", During: inBuild}, ""},
		{&Outage{}, ""},
		{errors.New("the timestamps cannot be right"), ""},
	} {
		if got := symptomOf(c.err); got != c.want {
			t.Errorf("%v: got %q, want %q", c.err, got, c.want)
		}
	}
}

func TestExaminationFindsWhatIsDown(t *testing.T) {
	type answers = map[report.Part]error
	type parts = []report.Part
	const whole, kernels, copies = report.WholeDevice, report.Kernels, report.CopyEngine
	const shared = report.SharedMemory
	for name, c := range map[string]struct {
		symptom report.Symptom
		known   Outages
		answers answers
		want    *report.Ailment
		// spared are the parts that later work must leave alone.
		spared parts
	}{
		"a refusal of the check's own": {symptom: report.Refusal},
		"a hang of the check's own":    {symptom: report.Hang, want: &report.Ailment{Symptom: report.Hang}},
		"a hung GPU is not tried further": {
			symptom: report.Hang, answers: answers{whole: errHung, kernels: errHung},
			want: &report.Ailment{Symptom: report.Hang, Parts: parts{whole}}, spared: parts{whole},
		},
		"a hang that leaves it wedged": {
			symptom: report.Hang, answers: answers{whole: errRefused},
			want: &report.Ailment{Symptom: report.Refusal, Parts: parts{whole}}, spared: parts{whole},
		},
		"a hung copy engine": {
			symptom: report.Hang, answers: answers{copies: errHung, shared: errHung},
			want: &report.Ailment{Symptom: report.Hang, Parts: parts{copies, shared}}, spared: parts{copies, shared},
		},
		"a part that is down already is not blamed again": {
			symptom: report.Refusal, known: Outages{copies: "earlier"}, answers: answers{copies: errHung},
		},
		"a reset that mends it": {
			symptom: report.Reset, want: &report.Ailment{Symptom: report.Reset}, spared: parts{whole},
		},
		"a crash in every launch is left to each check": {symptom: report.Crash, answers: answers{kernels: errAborted}},
		"a crash in everything": {
			symptom: report.Crash, answers: answers{whole: errAborted},
			want: &report.Ailment{Symptom: report.Crash, Parts: parts{whole}}, spared: parts{whole},
		},
	} {
		got, notes := examine(c.symptom, c.known, func(part report.Part) error { return c.answers[part] })
		if diff := cmp.Diff(c.want, got); diff != "" || (got != nil) != (len(notes) > 0) {
			t.Errorf("%s: %q\n%s", name, notes, diff)
		}
		outages := Outages{}
		outages.record(got, "a/check")
		want := Outages{}
		for _, part := range c.spared {
			want[part] = "a/check"
		}
		if diff := cmp.Diff(want, outages); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhatTheSimulatorLacksIsNoFault(t *testing.T) {
	const lack = "driver noise\nzetest simulator: not modelled: the instruction dpas.8x8"
	building := worker.Event{Stage: Building} // so that no worker is started to examine the device
	for name, c := range map[string]struct {
		crash worker.Crash
		want  bool
	}{
		"the simulator's own exit":          {worker.Crash{ExitCode: 77, LastWords: lack}, true},
		"a driver that exits with its code": {worker.Crash{ExitCode: 77, LastWords: "not modelled: this"}, false},
		"a crash after its words":           {worker.Crash{ExitCode: 2, Signal: "SIGSEGV", LastWords: lack}, false},
		"no decoder":                        {worker.Crash{ExitCode: 69, LastWords: "zetest simulator: no"}, false},
	} {
		c.crash.During = building
		err := new(Session).diagnose(t.Context(), "a/check", &c.crash)
		unmodelled, got := errors.AsType[*Unmodelled](err)
		if got != c.want || got && unmodelled.Reason != "the simulator does not model the instruction dpas.8x8" {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestADeviceThatIsGivenUpGetsNoWork(t *testing.T) {
	session := &Session{outages: Outages{report.WholeDevice: "a/check"}} // with no client, any work would panic
	_, err := pulseJob.Call(t.Context(), session, Work{}, report.Kernels)
	if _, spared := errors.AsType[*Outage](err); !spared || err.Error() != "the device was lost in a/check" {
		t.Errorf("got %v", err)
	}
}
