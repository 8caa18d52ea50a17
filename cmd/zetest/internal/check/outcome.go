package check

import (
	"context"
	"errors"
	"strings"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// Outcome is how one run of a check ended.
type Outcome struct {
	Status report.Status
	Detail string
	// Defect is the ID of the known defect that explains all that was wrong, if one does.
	Defect string
	// Sidesteps says that the device has the check's [Check.Sidesteps].
	Sidesteps bool
	// InBuild and Ailment are as in [report.Row]. [Settle] sets them.
	InBuild bool
	Ailment *report.Ailment
}

// Row is the outcome as part of a report.
func (o Outcome) Row(name string, device int) report.Row {
	return report.Row{
		Name:    name,
		Device:  device,
		Status:  o.Status,
		Detail:  o.Detail,
		InBuild: o.InBuild,
		Ailment: o.Ailment,
	}
}

// Interrupted is the outcome of what a run did not get to.
var Interrupted = Outcome{Status: report.NotRun, Detail: "interrupted"}

func ended(status report.Status, lines ...string) Outcome {
	return Outcome{Status: status, Detail: strings.Join(lines, "\n")}
}

// judge sums up what the check recorded.
func (t *T) judge(c Check, stopped stop) Outcome {
	outage, spared := errors.AsType[*stack.Outage](stopped.err)
	if stopped.err != nil && !spared {
		t.Failf("%s", explain(stopped.err))
	}
	onlyResultIsWrong := !t.copiesUnsound && !t.overran && (stopped.err == nil || stack.InBuild(stopped.err))
	switch {
	case errors.Is(stopped.err, ze.ErrDeviceLost):
		return ended(report.Error, explain(stopped.err))
	case len(t.failures) > 0 && c.Lenient != "" && onlyResultIsWrong:
		return ended(report.Warn, append([]string{c.Lenient}, t.failures...)...)
	case len(t.failures) > 0:
		return ended(report.Fail, t.failures...)
	case spared:
		return ended(report.NotRun, outage.Error())
	case t.defect != nil:
		outcome := ended(report.Warn, t.warnings...)
		outcome.Defect = t.defect.ID
		return outcome
	case len(t.warnings) > 0:
		return ended(report.Warn, t.warnings...)
	case stopped.skip != "":
		return ended(report.Skip, stopped.skip)
	case !t.compared:
		return ended(report.Error, "a bug in zetest, not in the driver: the check compared nothing")
	case t.Target.Dry() && t.submitted:
		return ended(report.Built, t.notes...)
	}
	return ended(report.Pass, t.notes...)
}

// explain is the error's text and, after a refused build, the start of the compiler's log.
func explain(err error) string {
	const mostLines = 12
	build, refused := errors.AsType[*ze.BuildError](err)
	if !refused || !strings.Contains(build.Log, "\n") {
		return err.Error()
	}
	lines := strings.Split(build.Log, "\n")
	return err.Error() + "\n" + strings.Join(lines[:min(len(lines), mostLines)], "\n")
}

// Settle runs in the main process. It takes what the call of a job gave, which
// is no outcome at all if the worker died, and adds what became known of the device.
func Settle(outcome Outcome, err error) Outcome {
	if err == nil {
		return outcome
	}
	cause := err
	trouble, examined := errors.AsType[*stack.Trouble](err)
	if examined {
		cause = trouble.Err
	}
	if outcome.Status == "" {
		outcome = withoutAnswer(cause)
	}
	outcome.InBuild = stack.InBuild(cause)
	if examined {
		outcome.Detail = strings.Join(append([]string{outcome.Detail}, trouble.Notes...), "\n")
		outcome.Ailment = trouble.Ailment
	}
	return outcome
}

func withoutAnswer(err error) Outcome {
	_, spared := errors.AsType[*stack.Outage](err)
	_, unmodelled := errors.AsType[*stack.Unmodelled](err)
	switch {
	case errors.Is(err, context.Canceled):
		return Interrupted
	case spared:
		return ended(report.NotRun, err.Error())
	case unmodelled:
		return ended(report.Skip, err.Error())
	}
	return ended(report.Error, err.Error())
}
