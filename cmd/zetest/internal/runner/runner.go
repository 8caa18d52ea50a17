// Package runner takes checks through a stack: every device side by side, and on each, one check at a time.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
)

// Run is a plan on an open stack. Results and Progress may be called while it executes.
type Run struct {
	stack  *stack.Stack
	plan   Plan
	checks []check.Check
	// cases are those of the checks that come from case files, by name.
	cases map[string]*casefile.Case
	// oneAtATime is held by a check of the full level. Those take most of a memory that
	// devices may share, or reach into their peers'.
	oneAtATime sync.Mutex

	mu sync.Mutex
	// lanes are in the order of the stack's sessions.
	lanes       []*lane
	doing       string
	recorded    []string
	shutdownErr error
}

// New prepares a run. Its errors are all bad usage: those of [Plan.Checks], and a stack that cannot record.
func New(s *stack.Stack, plan Plan) (*Run, error) {
	checks, err := plan.Checks()
	if err != nil {
		return nil, err
	}
	if err := plan.canRecordOn(s); err != nil {
		return nil, err
	}
	r := &Run{stack: s, plan: plan, checks: checks, cases: map[string]*casefile.Case{}}
	for _, c := range plan.Cases {
		r.cases[c.Name] = c
	}
	for _, session := range s.Sessions {
		r.lanes = append(r.lanes, newLane(r, session))
	}
	return r, nil
}

// Execute carries out the plan, or as much as ctx allows, and ends the workers.
func (r *Run) Execute(ctx context.Context) {
	start := time.Now()
	r.stack.SideBySide(func(i int, session *stack.Session) {
		r.lanes[i].execute(ctx, start)
		r.shutDown(session)
	})
}

// shutDown ends the session's worker, and notes if it is the first not to go quietly.
func (r *Run) shutDown(session *stack.Session) {
	err := session.Shutdown()
	r.update(func() { r.shutdownErr = cmp.Or(r.shutdownErr, err) })
}

// update makes a change that Results or Progress could see.
func (r *Run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// Results gives the results as they would stand if the run ended now: one for
// each check on each device, in the order of the devices and then of the checks.
func (r *Run) Results() []report.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	var tallies []tally
	if want, found := r.plan.ExpectDevices, len(r.lanes); want != 0 && want != found {
		detail := fmt.Sprintf("expected %s, found %d", output.Count(want, "device"), found)
		tallies = append(tallies, aboutStack(report.DeviceCount, report.NoDevice, report.Fail, detail))
	}
	for _, device := range r.stack.Devices {
		tallies = append(tallies, r.talliesOf(device)...)
	}
	if r.shutdownErr != nil {
		detail := "after the checks, while the driver shut down, " + r.shutdownErr.Error()
		tallies = append(tallies, aboutStack(report.Shutdown, report.NoDevice, report.Warn, detail))
	}
	results := make([]report.Result, len(tallies))
	for i, t := range tallies {
		results[i] = r.plan.expect(t)
	}
	return results
}

func (r *Run) talliesOf(device report.Device) []tally {
	i := slices.IndexFunc(r.lanes, func(l *lane) bool { return l.session.Device.Index == device.Index })
	if i < 0 {
		return []tally{{Result: report.Result{Row: device.Failure()}}}
	}
	l := r.lanes[i]
	if l.buildCrash == nil {
		return l.tallies
	}
	detail := "while several modules were building, " + l.buildCrash.Error()
	return append(slices.Clone(l.tallies), aboutStack(report.ParallelBuilds, device.Index, report.Error, detail))
}

func aboutStack(name string, device int, status report.Status, detail string) tally {
	return tally{Result: report.Result{Row: report.Row{Name: name, Device: device, Status: status, Detail: detail}}}
}

// Recorded lists the files in which cases have saved their outputs so far.
func (r *Run) Recorded() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.recorded)
}

// Progress is how far a run has come.
type Progress struct {
	// Done counts the checks that are behind in each device's current round, of Steps.
	Done, Steps int
	// Round is that of the slowest device that still runs, from 1.
	Round int
	// Runs and Failures count every run of a check so far.
	Runs, Failures int
	// Doing is what was last begun, on any device.
	Doing string
}

// Progress tells how far the run has come.
func (r *Run) Progress() Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	progress := Progress{Steps: len(r.lanes) * len(r.checks), Doing: r.doing}
	for _, l := range r.lanes {
		progress.Done += l.done
		if !l.finished && (progress.Round == 0 || l.round < progress.Round) {
			progress.Round = l.round
		}
		for _, t := range l.tallies {
			progress.Runs += t.Runs
			progress.Failures += t.Failures
		}
	}
	return progress
}
