package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/runner"
)

func allCommand() *cli.Command {
	return &cli.Command{Name: "all", Usage: "run every default check on every device", Flags: checkFlags(), Action: withOutput(runChecks)}
}

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run some checks: a group, a name, or a glob", ArgsUsage: "PATTERN...", Flags: checkFlags(),
		Action: withOutput(func(c *cli.Context, out *output.Destination) error {
			if !c.Args().Present() {
				return errors.New("run needs a pattern, such as call or 'atomic/*'; zetest all runs everything")
			}
			return runChecks(c, out)
		}),
	}
}

func checkFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{targetFlag()}, workerFlags(), []cli.Flag{
		&cli.StringFlag{Name: "level", Value: "default", Usage: "cover `LEVEL`: quick, default, or full (slow, and may hang a faulty GPU)"},
		seedFlag("draw random data, and a simulated GPU's thread order, from seed `N`"),
		&cli.BoolFlag{Name: "strict", DisableDefaultText: true, Usage: "fail on a known defect of Intel's driver or compiler, which otherwise warns"},
		&cli.StringSliceFlag{Name: "skip", Usage: "leave out the checks that match `PATTERN`"},
		&cli.StringSliceFlag{Name: "expect-fail", Usage: "expect the checks that match `PATTERN` to fail, and report any that pass"},
		countFlag("expect-devices", "fail unless there are exactly `N` devices"),
		countFlag("repeat", "run the checks `N` times, with a new seed each time"),
		&cli.GenericFlag{Name: "duration", Value: new(duration), Usage: "repeat the checks until `DURATION` has passed"},
	}, outputFlags("junit"))
}

func readPlan(c *cli.Context) (runner.Plan, error) {
	seed, err := seedOf(c)
	if err != nil {
		return runner.Plan{}, err
	}
	plan := runner.Plan{
		Patterns: c.Args().Slice(), Skip: c.StringSlice("skip"), ExpectFail: c.StringSlice("expect-fail"),
		ExpectDevices: c.Int("expect-devices"), Seed: seed, Strict: c.Bool("strict"),
		Repeat: c.Int("repeat"), Duration: durationOf(c, "duration"),
	}
	return plan, plan.Level.UnmarshalText([]byte(c.String("level")))
}

func runChecks(c *cli.Context, out *output.Destination) error {
	plan, err := readPlan(c)
	if err != nil {
		return err
	}
	if _, err := plan.Checks(); err != nil {
		return err
	}
	s, header, err := openStack(c)
	if err != nil {
		return err
	}
	doc := &report.Checks{Header: header, Level: plan.Level, Seed: plan.Seed, Strict: plan.Strict, Results: []report.Result{}}
	text := report.Text{W: out, Checks: doc}
	if s != nil {
		progress := output.NewProgress()
		update := func() {
			if c.String("format") == "text" {
				progress.Clear()
				text.Update()
			}
		}
		update()
		_, err = runner.Run(c.Context, s, plan, runner.Watcher{Busy: progress.Show, Result: func(r report.Result) {
			doc.Results = append(doc.Results, r)
			update()
		}})
		progress.Clear()
		if err != nil {
			return err
		}
	}
	doc.Finish(c.Err() != nil)

	switch c.String("format") {
	case "json":
		err = output.JSON(out, doc)
	case "junit":
		err = doc.WriteJUnit(out)
	default:
		text.Finish()
	}
	return cmp.Or(err, verdict(c, doc.Header, doc.Statuses()))
}
