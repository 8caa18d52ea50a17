package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/suite"
)

func allCommand() *command {
	return &command{Command: cli.Command{
		Name:   "all",
		Usage:  "run every default check on every device",
		Flags:  checkFlags(),
		Action: runAll,
	}}
}

func runAll(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	plan, err := readPlan(c)
	if err != nil {
		return err
	}
	return runChecks(c, out, plan)
}

func checkPatterns() []string { return withGroups(check.Names(suite.All())) }

func checkFlags() []cli.Flag {
	own := []cli.Flag{
		levelFlag("cover `LEVEL`: quick, default, or full (slow, and may hang a faulty GPU)"),
		seedFlag("draw random data, and a simulated GPU's thread order, from seed `N`"),
		switchFlag("strict", "fail on a known defect of Intel's driver or compiler, which otherwise warns"),
		listFlag("skip", "leave out the checks that match `PATTERN`", checkPatterns),
		listFlag("expect-fail", "expect the checks that match `PATTERN` to fail, and report any pass", checkPatterns),
		countFlag("expect-devices", "fail unless there are exactly `N` devices"),
		countFlag("repeat", "run the checks `N` times, with a new seed each time"),
		durationFlag("duration", "repeat the checks until `DURATION` has passed", 0),
		everyCheckFlag(),
	}
	return slices.Concat(targetFlags(), own, outputFlags(report.KindChecks))
}

// readPlan reads those flags.
func readPlan(c *cli.Context) (runner.Plan, error) {
	plan := runner.Plan{
		Skip:          c.StringSlice("skip"),
		ExpectFail:    c.StringSlice("expect-fail"),
		ExpectDevices: int(wholeOf(c, "expect-devices")),
		Seed:          uint32(wholeOf(c, "seed")),
		Strict:        c.Bool("strict"),
		Repeat:        int(wholeOf(c, "repeat")),
		Duration:      durationOf(c, "duration"),
	}
	var err error
	plan.Level, err = levelOf(c)
	return plan, err
}

func runChecks(c *cli.Context, out *results, plan runner.Plan) error {
	if _, err := plan.Checks(); err != nil {
		return err
	}
	target, err := openTarget(c, report.KindChecks)
	if err != nil {
		return err
	}
	defer target.stack.Close()
	document := func(results []report.Result, interrupted bool) *report.Checks {
		return &report.Checks{
			Header:  target.headerNow(interrupted),
			Level:   plan.Level,
			Seed:    plan.Seed,
			Strict:  plan.Strict,
			Results: results,
		}
	}
	if target.stack == nil {
		return out.conclude(document([]report.Result{}, c.Err() != nil))
	}

	run, err := runner.New(target.stack, plan)
	if err != nil {
		return err
	}
	// It is marked as interrupted, which is what it will be if no later one replaces it.
	checkpoint := func() error { return out.checkpoint(document(run.Results(), true)) }
	stopWatching := watchChecks(run, plan, checkpoint)
	run.Execute(c.Context)
	stopWatching()
	logRecorded(run.Recorded(), target.options.Target)

	final := document(run.Results(), c.Err() != nil)
	target.review(final)
	return out.conclude(final)
}
