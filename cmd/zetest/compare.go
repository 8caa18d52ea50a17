package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/compare"
	"zetest/cmd/zetest/internal/report"
)

func compareCommand() *command {
	return &command{Command: cli.Command{
		Name:      "compare",
		Usage:     "show what changed between two JSON reports, and exit 1 on a regression",
		ArgsUsage: "OLD.json NEW.json",
		Description: "OLD.json and NEW.json are two reports of one kind,\n" +
			"saved with --format json before and after a change.",
		Flags:  append([]cli.Flag{thresholdFlag()}, outputFlags(report.KindComparison)...),
		Action: compareReports,
	}}
}

func compareReports(c *cli.Context) error {
	if c.NArg() != 2 {
		return errors.New("compare needs two reports: OLD.json NEW.json")
	}
	out, err := openResults(c, c.Args().Slice()...)
	if err != nil {
		return err
	}
	before, err := loadRun(c, c.Args().Get(0))
	if err != nil {
		return err
	}
	after, err := loadRun(c, c.Args().Get(1))
	if err != nil {
		return err
	}
	comparison, err := compare.Runs(before, after, thresholdOf(c))
	if err != nil {
		return err
	}
	return out.conclude(comparison)
}

// loadRun reads a report that can be compared.
func loadRun(c *cli.Context, path string) (report.Run, error) {
	saved, err := load(c, path)
	if err != nil {
		return nil, err
	}
	run, isRun := saved.Document.(report.Run)
	if !isRun || report.KindOf(run) == report.KindBurn {
		return nil, fmt.Errorf("%s: it is not a report of zetest all, run or bench, but of kind %s",
			path, report.KindOf(saved.Document))
	}
	return run, nil
}

func thresholdFlag() cli.Flag {
	return percentFlag("threshold", "let a figure worsen by `PERCENT` before it is a regression", 10)
}

func thresholdOf(c *cli.Context) float64 { return float64(*c.Generic("threshold").(*percent)) }
