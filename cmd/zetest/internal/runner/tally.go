package runner

import (
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
)

// tally is one check on one device, over the rounds so far. It keeps the first of the worst outcomes.
type tally struct {
	report.Result
	// sidesteps says that the check passed only by keeping clear of a known defect of
	// the device. It did not always, so an older gate may still expect it to fail.
	sidesteps bool
	// rank is that of the outcome kept, and 0 before the first.
	rank int
}

// newTally starts as the result of a run that ends before the check's turn.
func newTally(name string, device int) tally {
	return tally{Result: report.Result{Row: check.Interrupted.Row(name, device)}}
}

// statusOrder goes from the least news to the worst.
var statusOrder = map[report.Status]int{
	report.NotRun: 1,
	report.Skip:   2,
	report.Built:  3,
	report.Pass:   3,
	report.Warn:   4,
	report.Fail:   5,
	report.Error:  6,
}

func rank(outcome check.Outcome) int {
	// What takes a part of the device down must show, as the results that it leaves not run point to it.
	if outcome.Ailment.Serious() {
		return 2*statusOrder[report.Error] + 2
	}
	// A known defect in one round must not hide another failure in a later one.
	if outcome.Defect == "" {
		return 2*statusOrder[outcome.Status] + 1
	}
	return 2 * statusOrder[outcome.Status]
}

// add counts a round. rerun is the command line that repeats it.
func (t *tally) add(outcome check.Outcome, took time.Duration, rerun string) {
	if outcome.Status != report.NotRun {
		t.Runs++
		t.Seconds += took.Seconds()
	}
	if outcome.Status.Broken() {
		t.Failures++
	}
	if rank(outcome) <= t.rank && !outcome.Ailment.Serious() {
		return
	}
	t.rank = rank(outcome)
	t.Row = outcome.Row(t.Name, t.Device)
	t.KnownDefect = outcome.Defect
	t.sidesteps = outcome.Sidesteps
	if outcome.Status.Broken() {
		t.Rerun = rerun
	}
}
