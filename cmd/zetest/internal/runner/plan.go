package runner

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/suite"
)

// Plan is what to run, and what to expect of it.
type Plan struct {
	Level report.Level
	// Patterns pick checks; none means all, unless there are cases. A check above Level runs
	// only if a pattern is its exact name.
	Patterns, Skip, ExpectFail pattern.List
	ExpectDevices              int // 0 for any number
	Seed                       uint32
	// CaseNames are those of all the case files given, and Cases are the ones that Skip leaves.
	CaseNames []string
	Cases     []*casefile.Case
	// Recording is what the cases were read for.
	Recording casefile.Recording
	// Strict makes a known defect a failure.
	Strict bool
	// A soak ends at whichever of these is set and comes first.
	Repeat   int
	Duration time.Duration
}

// Checks returns the checks that the plan picks, or what is wrong with it.
func (p Plan) Checks() ([]check.Check, error) {
	all := suite.All()
	builtIn := check.Names(all)
	known := slices.Concat(builtIn, p.CaseNames)
	stackFailures := []string{report.DeviceCount, report.DeviceListed, report.ParallelBuilds}
	err := errors.Join(
		p.Patterns.Check(builtIn, "check"),
		p.Skip.Check(known, "check"),
		p.ExpectFail.Check(slices.Concat(known, stackFailures), "check"),
	)
	if err != nil {
		return nil, err
	}
	picked := slices.DeleteFunc(all, p.leavesOut)
	for _, c := range p.Cases {
		picked = append(picked, check.Check{Name: c.Name, Level: report.Quick})
	}
	if len(picked) == 0 {
		return nil, errors.New("--skip leaves no check to run")
	}
	picked = slices.DeleteFunc(picked, func(c check.Check) bool { return c.Level > p.Level && !p.names(c) })
	if len(picked) == 0 {
		return nil, fmt.Errorf("no check that matches is in --level %s; raise the level, or name one exactly", p.Level)
	}
	return picked, nil
}

func (p Plan) leavesOut(c check.Check) bool {
	wantsAll := len(p.Patterns) == 0 && len(p.CaseNames) == 0
	wanted := wantsAll || p.Patterns.Matches(c.Name)
	return !wanted || p.Skip.Matches(c.Name)
}

// names reports whether the user asked for the check by its exact name.
func (p Plan) names(c check.Check) bool { return slices.Contains(p.Patterns, c.Name) }

// canRecordOn refuses a stack that has no one output to record.
func (p Plan) canRecordOn(s *stack.Stack) error {
	switch {
	case p.Recording == casefile.RecordNothing:
		return nil
	case s.Target.Dry():
		return fmt.Errorf("--record needs a target on which kernels execute, such as cpu, and not %s", s.Target)
	case len(s.Sessions) > 1:
		return fmt.Errorf("--record takes one device, and there are %d: pick it with --device", len(s.Sessions))
	}
	return nil
}

// Soak reports whether checks may run more than once.
func (p Plan) Soak() bool { return p.Repeat > 1 || p.Duration > 0 }

// continues reports whether a round follows the given number of them.
func (p Plan) continues(rounds int, elapsed time.Duration) bool {
	roundsLeft := p.Repeat == 0 || rounds < p.Repeat
	timeLeft := p.Duration == 0 || elapsed < p.Duration
	return p.Soak() && roundsLeft && timeLeft
}

// expect applies --expect-fail. It covers a check's own failure, and never the loss of a device or a part of one.
func (p Plan) expect(t tally) report.Result {
	result := t.Result
	lost := result.Ailment.Serious() || result.Name == report.DeviceQuery
	switch {
	case !p.ExpectFail.Matches(result.Name) || lost:
	case result.Status.Broken() || result.KnownDefect != "":
		result.Status = report.XFail
	case result.Status == report.Pass && !t.sidesteps:
		result.Status = report.XPass
	}
	return result
}
