package check

import (
	"bytes"
	"errors"
	"slices"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// EqualOrKnown is Equal for the check of a known defect. Each of wrong is all that the buffer
// may hold because of that defect. One of those, on a GPU and a driver that have the defect,
// ends the check with a warning that names it. Any other difference is a failure.
//
// Values are compared by their bits, so the sign of a zero counts.
func EqualOrKnown[E ze.Element](t *T, b *Buffer[E], want []E, known *defect.Defect, wrong ...[]E) {
	got := b.Get()
	holds := func(values []E) bool { return bytes.Equal(bytesOf(got), bytesOf(values)) }
	t.compared = true
	if t.Target.Dry() || holds(want) {
		return
	}
	var m mismatches[E]
	for i := range got {
		if !bytes.Equal(bytesOf(got[i:i+1]), bytesOf(want[i:i+1])) {
			m.addValue(i, want[i], got[i])
		}
	}
	if !t.has(known) || !slices.ContainsFunc(wrong, holds) {
		m.report(t, b)
		return
	}
	t.meet(known, m.describe(b))
}

// ExpectOrKnown is [T.Expect] for the check of a known defect that gives a wrong answer of yes or no.
func (t *T) ExpectOrKnown(ok bool, known *defect.Defect, wrong string) {
	excused := !ok && !t.Target.Dry() && t.has(known)
	if excused {
		t.meet(known, wrong)
	}
	t.Expect(ok || excused, "%s", wrong)
}

func (t *T) meet(known *defect.Defect, example string) {
	if t.defect == nil { // one example is enough
		t.defect = known
		t.record(&t.warnings, known.Explain()+"\n"+example)
	}
}

// MayCrashCompiler reports whether the device and its driver are among those with the check's CrashesBuild.
func (c Check) MayCrashCompiler(device ze.Properties, driverVersion string) bool {
	return c.CrashesBuild != nil && c.CrashesBuild.Affects(device, driverVersion)
}

// ExcuseCrash is [Settle] on a stack where the check [Check.MayCrashCompiler]. A bad memory access in
// the build of the check's own module is the known defect. Any other death, and a hang, stay errors.
func (c Check) ExcuseCrash(outcome Outcome, err error) Outcome {
	crash, crashed := errors.AsType[*worker.Crash](err)
	inOwnBuild := worker.Event{Stage: stack.Building, Subject: "module " + string(c.Module)}
	if !crashed || crash.Signal != "SIGSEGV" || crash.During != inOwnBuild {
		return Settle(outcome, err)
	}
	known := ended(report.Warn, c.CrashesBuild.Explain(), crash.Error())
	known.Defect = c.CrashesBuild.ID
	known.InBuild = true
	return known
}

// has reports whether the device is one of those with the defect.
func (t *T) has(known *defect.Defect) bool {
	return known.Affects(t.Device.Properties, t.Device.Driver.Version)
}
