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
			"saved with --format json before and after a change.\n" +
			"Between two reports of inspect, any growth of a spill is a regression, unless --threshold is given.",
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
	before, err := loadComparable(c, c.Args().Get(0))
	if err != nil {
		return err
	}
	after, err := loadComparable(c, c.Args().Get(1))
	if err != nil {
		return err
	}
	comparison, err := compareDocuments(c, before, after)
	if err != nil {
		return err
	}
	return out.conclude(comparison)
}

func loadComparable(c *cli.Context, path string) (report.Document, error) {
	saved, err := load(c, path)
	if err != nil {
		return nil, err
	}
	kind := report.KindOf(saved.Document)
	if kind != report.KindChecks && kind != report.KindBenchmarks && kind != report.KindInspect {
		return nil, fmt.Errorf("%s: it is not a report of zetest all, run, bench or inspect, but of kind %s",
			path, kind)
	}
	return saved.Document, nil
}

var errOneInspection = errors.New("only one of the reports is from zetest inspect")

func compareDocuments(c *cli.Context, before, after report.Document) (*report.Comparison, error) {
	old, wasInspection := before.(*report.Inspection)
	now, isInspection := after.(*report.Inspection)
	switch {
	case wasInspection != isInspection:
		return nil, errOneInspection
	case !isInspection:
		return compare.Runs(before.(report.Run), after.(report.Run), thresholdOf(c))
	case c.IsSet("threshold"):
		return compare.Inspections(old, now, thresholdOf(c))
	}
	return compare.Inspections(old, now, 0) // a spill has no noise to allow for
}

func thresholdFlag() cli.Flag {
	return percentFlag("threshold", "let a figure worsen by `PERCENT` before it is a regression", 10)
}

func thresholdOf(c *cli.Context) float64 { return float64(*c.Generic("threshold").(*percent)) }
