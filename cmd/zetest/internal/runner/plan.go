package runner

import (
	"errors"
	"slices"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/suite"
)

// Plan is what to run, and what to expect of it.
type Plan struct {
	Level check.Level
	// Patterns pick checks; none means all. A check above Level runs only if a pattern is its exact name.
	Patterns, Skip, ExpectFail pattern.List
	ExpectDevices              int // 0 for any number
	Seed                       uint32
	// Strict makes a known defect a failure.
	Strict bool
	// A soak ends at whichever of these is set and comes first.
	Repeat   int
	Duration time.Duration
}

// The results that the runner adds when something is wrong beyond any one check.
const (
	deviceCount    = "stack/device-count"
	DeviceListed   = "stack/device-listed"
	parallelBuilds = "stack/parallel-builds"
	shutdown       = "stack/shutdown"
)

// Checks returns the checks that the plan picks, or what is wrong with it.
func (p Plan) Checks() ([]check.Check, error) {
	all := suite.All()
	known := names(all)
	if err := errors.Join(p.Patterns.Check(known, "check"), p.Skip.Check(known, "check"),
		p.ExpectFail.Check(append(known, deviceCount, DeviceListed, parallelBuilds), "check")); err != nil {
		return nil, err
	}
	picked := slices.DeleteFunc(all, func(c check.Check) bool {
		return len(p.Patterns) > 0 && !p.Patterns.Matches(c.Name) || p.Skip.Matches(c.Name)
	})
	if len(picked) == 0 {
		return nil, errors.New("--skip leaves no check to run")
	}
	picked = slices.DeleteFunc(picked, func(c check.Check) bool { return c.Level > p.Level && !p.named(c) })
	if len(picked) == 0 {
		return nil, errors.New("no check that matches is in --level " + p.Level.String() + "; raise the level, or name a check exactly")
	}
	return picked, nil
}

// Soak reports whether checks may run more than once.
func (p Plan) Soak() bool { return p.Repeat > 1 || p.Duration > 0 }

func (p Plan) named(c check.Check) bool { return slices.Contains(p.Patterns, c.Name) }

// continues reports whether a round follows the given number of them.
func (p Plan) continues(rounds int, elapsed time.Duration) bool {
	return p.Soak() && (p.Repeat == 0 || rounds < p.Repeat) && (p.Duration == 0 || elapsed < p.Duration)
}

// expect applies --expect-fail. sidesteps says that the check passed only by keeping clear of a known
// defect of the device. It did not always, so an older gate may still expect it to fail.
func (p Plan) expect(result report.Result, sidesteps bool) check.Status {
	switch {
	case !p.ExpectFail.Matches(result.Name):
	case result.Status.Broken() || result.KnownDefect != "":
		return check.XFail
	case result.Status == check.Pass && !sidesteps:
		return check.XPass
	}
	return result.Status
}

func names(checks []check.Check) []string {
	all := make([]string, len(checks))
	for i, c := range checks {
		all[i] = c.Name
	}
	return all
}
