package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

const (
	// fullPatience stretches the deadline of checks at the full level, which move gigabytes.
	fullPatience = 10
	// mostBuilders bounds the builds at once over all devices, as a compiler can take hundreds of megabytes.
	mostBuilders = 8
)

// lane is a run on one device. It changes its fields only through [Run.update].
type lane struct {
	run     *Run
	session *stack.Session
	// tallies are in the order of the run's checks.
	tallies []tally
	// round counts from 1, and done is how many of its checks are behind.
	round, done int
	finished    bool
	// buildCrash is a crash while modules built side by side that no check has repeated.
	buildCrash error
}

func newLane(run *Run, session *stack.Session) *lane {
	l := &lane{run: run, session: session, round: 1}
	for _, c := range run.checks {
		l.tallies = append(l.tallies, newTally(c.Name, session.Device.Index))
	}
	return l
}

func (l *lane) execute(ctx context.Context, start time.Time) {
	defer l.run.update(func() { l.finished = true })
	l.prebuild(ctx)
	for {
		ranAny := l.executeRound(ctx)
		worthRepeating := ranAny && ctx.Err() == nil && l.session.GivenUp() == nil
		if !worthRepeating || !l.run.plan.continues(l.round, time.Since(start)) {
			return
		}
		l.run.update(func() {
			l.round++
			l.done = 0
		})
	}
}

// prebuild has the modules built side by side before any check runs. If that kills the
// worker, the next builds each when it is needed, which pins the crash on the right check.
func (l *lane) prebuild(ctx context.Context) {
	builders := min(runtime.GOMAXPROCS(0), mostBuilders) / len(l.run.lanes)
	safe := slices.DeleteFunc(slices.Clone(l.run.checks), l.mayCrashCompiler)
	request := prebuildRequest{Checks: check.Names(safe), Builders: max(builders, 1)}
	show := func(event worker.Event) { l.run.update(func() { l.run.doing = event.String() }) }
	_, err := prebuildJob.Call(ctx, l.session, stack.Work{Listen: show, Optional: true}, request)
	// A late build is no evidence: it shared the processor, and gets a deadline of its own next.
	if crash, crashed := errors.AsType[*worker.Crash](err); crashed && !crash.Late() && stack.InBuild(crash) {
		l.run.update(func() { l.buildCrash = crash })
	}
}

// executeRound runs each check once, and reports whether any of them did more than skip.
func (l *lane) executeRound(ctx context.Context) (ranAny bool) {
	seed := l.run.plan.Seed + uint32(l.round-1)
	for i, c := range l.run.checks {
		outcome, took := l.executeCheck(ctx, c, seed)
		if outcome.Status != report.Skip && outcome.Status != report.NotRun {
			ranAny = true
		}
		l.run.update(func() {
			l.tallies[i].add(outcome, took, l.rerun(c, seed))
			l.done++
			if outcome.Status == report.Error && outcome.InBuild {
				l.buildCrash = nil
			}
		})
	}
	return ranAny
}

func (l *lane) executeCheck(ctx context.Context, c check.Check, seed uint32) (check.Outcome, time.Duration) {
	plan := l.run.plan
	work := stack.Work{Name: c.Name}
	if c.Level == report.Full {
		work.Timeout = fullPatience * l.run.stack.Timeout
		l.run.oneAtATime.Lock()
		defer l.run.oneAtATime.Unlock()
	}
	settings := check.Settings{
		Target:  l.run.stack.Target,
		Level:   max(plan.Level, c.Level),
		Seed:    seed,
		Named:   plan.names(c),
		Timeout: cmp.Or(work.Timeout, l.run.stack.Timeout),
	}
	l.run.update(func() { l.run.doing = c.Name })
	start := time.Now()
	outcome := l.call(ctx, c, work, checkRequest{Name: c.Name, Settings: settings})
	if outcome.Defect != "" && plan.Strict {
		outcome.Status = report.Fail
	}
	if outcome.Ailment.Serious() && plan.Soak() {
		outcome.Detail += fmt.Sprintf("\nthis was in round %d, and no later one uses what was lost", l.round)
	}
	return outcome, time.Since(start)
}

func (l *lane) mayCrashCompiler(c check.Check) bool {
	return c.MayCrashCompiler(l.session.Properties, l.session.Device.DriverVersion)
}

// call has a worker run the check. One that is known to kill the compiler
// gets another worker than the rest, which so keep their modules.
func (l *lane) call(ctx context.Context, c check.Check, work stack.Work, request checkRequest) check.Outcome {
	if own := l.run.cases[c.Name]; own != nil {
		return l.callCase(ctx, work, caseRequest{Case: own, Settings: request.Settings})
	}
	if !l.mayCrashCompiler(c) {
		return check.Settle(checkJob.Call(ctx, l.session, work, request))
	}
	apart := l.session.Apart()
	defer l.run.shutDown(apart)
	return c.ExcuseCrash(checkJob.Call(ctx, apart, work, request))
}

// callCase has a worker run a case, and saves the outputs that it is to record.
func (l *lane) callCase(ctx context.Context, work stack.Work, request caseRequest) check.Outcome {
	result, err := caseJob.Call(ctx, l.session, work, request)
	outcome := check.Settle(result.Outcome, err)
	switch {
	case outcome.Status.Broken() && request.Case.Invalid != "":
		outcome.Detail += "\nthe module may be to blame, as it is invalid by the specification: " + request.Case.Invalid
		return outcome
	case outcome.Status == report.Skip && request.Case.Records(): // or the run would pass for a whole recording
		return check.Outcome{Status: report.NotRun, Detail: "nothing was recorded: " + outcome.Detail}
	case outcome.Status != report.Pass || len(result.Outputs) == 0:
		return outcome
	}
	recorded, err := request.Case.Record(result.Outputs)
	l.run.update(func() { l.run.recorded = append(l.run.recorded, recorded...) })
	if err != nil {
		return check.Outcome{Status: report.Error, Detail: "the kernel ran, but " + err.Error()}
	}
	outcome.Detail = "recorded " + strings.Join(recorded, ", ")
	return outcome
}

// rerun is the command line that runs the check again, alone and on the same data.
func (l *lane) rerun(c check.Check, seed uint32) string {
	plan := l.run.plan
	subject := []string{"run", c.Name}
	if own := l.run.cases[c.Name]; own != nil {
		subject = append([]string{"run"}, own.Rerun()...)
	}
	words := report.CommandLine(l.run.stack.Target, l.run.stack.Driver, subject...)
	if plan.Level != report.Default {
		words = append(words, "--level", plan.Level.String())
	}
	if plan.Strict {
		words = append(words, "--strict")
	}
	if timeout := l.run.stack.Timeout; timeout != stack.DefaultTimeout {
		words = append(words, "--timeout", timeout.String())
	}
	words = append(words, "--device", fmt.Sprint(l.session.Device.Index), "--seed", fmt.Sprint(seed))
	return output.Command(words...)
}
