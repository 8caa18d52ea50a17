package report

import "slices"

// Status is how a check or a benchmark ended.
type Status string

// The statuses; docs/checks.md says what each means.
const (
	Pass   Status = "pass"
	Fail   Status = "fail"
	Error  Status = "error"
	Warn   Status = "warn"
	Skip   Status = "skip"
	Built  Status = "built"
	NotRun Status = "not-run"
	XFail  Status = "xfail"
	XPass  Status = "xpass"
)

// Statuses lists them all, in the order of a summary.
var Statuses = []Status{Pass, Built, Warn, Skip, XFail, XPass, Fail, Error, NotRun}

// Good reports whether the check ran and nothing was wrong.
func (s Status) Good() bool { return s == Pass || s == Built || s == Warn }

// Broken reports whether the stack misbehaved.
func (s Status) Broken() bool { return s == Fail || s == Error }

// FailsRun reports whether one such result is enough to fail a run that was not interrupted.
func (s Status) FailsRun() bool { return s.Broken() || s == XPass || s == NotRun }

// Verdict is what a run comes to.
type Verdict int

// The verdicts, which are also exit codes.
const (
	Passed        Verdict = 0
	Failed        Verdict = 1
	NothingPassed Verdict = 3
	Interrupted   Verdict = 130
)

// judge gives the verdict on a run. A run passes only on the word of a check or a benchmark. An expected
// failure shows nothing to work. Nor does a warning about the stack, or any warning beside expected failures.
func judge(header Header, rows []Row) Verdict {
	failsRun := func(r Row) bool { return r.Status.FailsRun() }
	excusesFailures := slices.ContainsFunc(rows, func(r Row) bool { return r.Status == XFail })
	works := func(r Row) bool {
		if r.Status == Warn {
			return !excusesFailures && !AboutStack(r.Name)
		}
		return r.Status.Good()
	}
	switch {
	case header.Interrupted:
		return Interrupted
	case slices.ContainsFunc(rows, failsRun):
		return Failed
	case slices.ContainsFunc(rows, works):
		return Passed
	}
	return NothingPassed
}
