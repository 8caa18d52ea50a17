package main

import (
	"errors"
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
		Action: runChecks,
	}}
}

func runCommand() *command {
	action := func(c *cli.Context) error {
		if !c.Args().Present() {
			return errors.New("run needs a pattern, such as call or 'atomic/*'; zetest all runs everything")
		}
		return runChecks(c)
	}
	return &command{arguments: checkPatterns, Command: cli.Command{
		Name:      "run",
		Usage:     "run some checks: a group, a name, or a glob",
		ArgsUsage: "PATTERN...",
		Description: "A PATTERN is a check's name, a group such as atomic, or a glob such as 'atomic/*/int64'.\n" +
			"zetest list shows the names.",
		Flags:  checkFlags(),
		Action: action,
	}}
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

func readPlan(c *cli.Context) (runner.Plan, error) {
	plan := runner.Plan{
		Patterns:      c.Args().Slice(),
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
	if err != nil {
		return plan, err
	}
	_, err = plan.Checks()
	return plan, err
}

func runChecks(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	plan, err := readPlan(c)
	if err != nil {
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

	final := document(run.Results(), c.Err() != nil)
	target.review(final)
	return out.conclude(final)
}
