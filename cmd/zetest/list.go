package main

import (
	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/bench"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/suite"
)

func listCommand() *command {
	return &command{Command: cli.Command{
		Name:   "list",
		Usage:  "list the checks and benchmarks; needs no driver",
		Flags:  outputFlags(report.KindList),
		Action: list,
	}}
}

func list(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	listing := &report.Listing{Preamble: report.NewPreamble(report.KindList)}
	for _, check := range suite.All() {
		listed := report.ListedCheck{Name: check.Name, Level: check.Level, Summary: check.Summary}
		listing.Checks = append(listing.Checks, listed)
	}
	for _, benchmark := range bench.All() {
		listed := report.ListedBenchmark{Name: benchmark.Name, Unit: benchmark.Unit, Summary: benchmark.Summary}
		listing.Benchmarks = append(listing.Benchmarks, listed)
	}
	return out.conclude(listing)
}
