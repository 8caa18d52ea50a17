package check

import (
	"context"
	"testing"
	"time"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

func TestOnlyTheKnownCrashIsExcused(t *testing.T) {
	fragile := Check{Module: "fragile", CrashesBuild: defect.BuiltinCast}
	ownBuild := worker.Event{Stage: stack.Building, Subject: "module fragile"}
	otherBuild := worker.Event{Stage: stack.Building, Subject: "module core"}
	starting := worker.Event{Stage: stack.Starting}
	for name, c := range map[string]struct {
		answer Outcome
		err    error
		want   report.Status
	}{
		"the known crash":    {err: &worker.Crash{Signal: "SIGSEGV", During: ownBuild}, want: report.Warn},
		"in another build":   {err: &worker.Crash{Signal: "SIGSEGV", During: otherBuild}, want: report.Error},
		"before the build":   {err: &worker.Crash{Signal: "SIGSEGV", During: starting}, want: report.Error},
		"after the build":    {err: &worker.Crash{Signal: "SIGSEGV"}, want: report.Error},
		"killed for memory":  {err: &worker.Crash{Signal: "SIGKILL", During: ownBuild}, want: report.Error},
		"a build that hangs": {err: &worker.Crash{Deadline: time.Minute, During: ownBuild}, want: report.Error},
		"a refused build":    {answer: Outcome{Status: report.Fail}, err: errNotBuilt, want: report.Fail},
		"interrupted":        {err: context.Canceled, want: report.NotRun},
		"no crash after all": {answer: Outcome{Status: report.Pass}, want: report.Pass},
	} {
		got := fragile.ExcuseCrash(c.answer, c.err)
		excused := got.Defect == defect.BuiltinCast.ID
		if got.Status != c.want || excused != (c.want == report.Warn) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
