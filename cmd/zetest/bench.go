package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/bench"
	"zetest/cmd/zetest/internal/compare"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// benchWorkers is the fewest processes that give a 95% interval, and a significant comparison.
const benchWorkers = 6

const defaultBenchTime = 200 * time.Millisecond

func benchCommand() *command {
	own := []cli.Flag{
		levelFlag("cover `LEVEL`: quick (a figure for each part of a GPU), default, or full (with --sweep)"),
		durationFlag("time", "sample each benchmark for `DURATION` in all", defaultBenchTime),
		switchFlag("sweep", "run transfers at sizes from 4 KiB up"),
		fileFlag("baseline", "compare with the report in `OLD.json`, and exit 1 on a regression"),
		thresholdFlag(),
		listFlag("min", "exit 1 unless the benchmark in `NAME=VALUE` reaches that value", benchmarkNames),
		listFlag("max", "exit 1 unless the benchmark in `NAME=VALUE` stays within that value", benchmarkNames),
	}
	patterns := func() []string { return withGroups(benchmarkNames()) }
	return &command{arguments: patterns, Command: cli.Command{
		Name:      "bench",
		Usage:     "measure compute, matrix engines, memory, transfers, latency and builds",
		ArgsUsage: "[PATTERN...]",
		Description: "A PATTERN is a benchmark's name, a group such as compute, or a glob.\n" +
			"With none, --level chooses the benchmarks. zetest list shows the names.",
		Flags:  slices.Concat(targetFlags(), own, outputFlags(report.KindBenchmarks)),
		Action: runBenchmarks,
	}}
}

func benchmarkNames() []string { return bench.Names(bench.All()) }

// benchPlan is what to measure, and what to hold the figures to.
type benchPlan struct {
	benchmarks []bench.Benchmark
	settings   report.Settings
	gates      []report.Gate
	// baseline is nil without --baseline.
	baseline *report.Benchmarks
}

func readBenchPlan(c *cli.Context) (benchPlan, error) {
	level, err := levelOf(c)
	if err != nil {
		return benchPlan{}, err
	}
	benchmarks, err := bench.Pick(c.Args().Slice(), level)
	if err != nil {
		return benchPlan{}, err
	}
	plan := benchPlan{benchmarks: benchmarks, settings: report.Settings{
		Seconds: durationOf(c, "time").Seconds(),
		Workers: benchWorkers,
		Sweep:   c.Bool("sweep") || level == report.Full,
		Level:   level,
	}}
	names := bench.Names(benchmarks)
	for _, bound := range []report.Bound{report.AtLeast, report.AtMost} {
		for _, text := range c.StringSlice(string(bound)) {
			gate, err := bench.ParseGate(bound, text, names)
			if err != nil {
				return benchPlan{}, err
			}
			plan.gates = append(plan.gates, gate)
		}
	}
	if c.IsSet("baseline") {
		plan.baseline, err = readBaseline(c, names)
	}
	return plan, err
}

// readBaseline refuses a baseline before the run if it could not be compared after it.
func readBaseline(c *cli.Context, names []string) (*report.Benchmarks, error) {
	chosen, err := target.Parse(c.String("target"))
	if err != nil {
		return nil, err
	}
	saved, err := loadComparable(c, c.String("baseline"))
	if err != nil {
		return nil, err
	}
	run, isRun := saved.(report.Run)
	if !isRun {
		return nil, fmt.Errorf("--baseline: %w", errOneInspection)
	}
	if err := compare.Comparable(run, report.KindBenchmarks, chosen); err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	baseline := run.(*report.Benchmarks)
	shared := func(b report.Benchmark) bool { return b.Median != nil && slices.Contains(names, b.Name) }
	if !slices.ContainsFunc(baseline.Results, shared) {
		return nil, fmt.Errorf("--baseline: %s has no figure for any benchmark in this run", c.String("baseline"))
	}
	return baseline, nil
}

func runBenchmarks(c *cli.Context) error {
	out, err := openResults(c, c.String("baseline"))
	if err != nil {
		return err
	}
	plan, err := readBenchPlan(c)
	if err != nil {
		return err
	}
	opened, err := openTarget(c, report.KindBenchmarks)
	if err != nil {
		return err
	}
	defer opened.stack.Close()
	document := &report.Benchmarks{Header: opened.header, Settings: plan.settings, Results: []report.Benchmark{}}
	if opened.stack != nil {
		plan.measure(c, opened.stack, document)
	}
	document.Header = opened.headerNow(c.Err() != nil)
	opened.review(document)
	bench.ApplyGates(document, plan.gates)

	if plan.baseline != nil && opened.stack != nil && !document.Interrupted {
		document.Comparison, err = compare.Runs(plan.baseline, document, thresholdOf(c))
		if err != nil {
			return withDelivery(out, document, fmt.Errorf("--baseline: %w", err))
		}
	}
	return out.conclude(document)
}

// measure gives the document its results. It narrows the baseline to those, and repeats any that seem worse than it.
func (p benchPlan) measure(c *cli.Context, s *stack.Stack, document *report.Benchmarks) {
	progress := output.NewProgress()
	defer progress.Clear()
	run := bench.New(s, p.benchmarks, p.settings, progress.Show)
	run.Measure(c.Context)
	document.Results = run.Results()
	if p.baseline == nil || c.Err() != nil {
		return
	}

	var onlyDevices []report.Device
	if c.IsSet("device") {
		onlyDevices = document.Devices
	}
	compare.Narrow(p.baseline, bench.Names(p.benchmarks), onlyDevices)
	compare.Confirm(p.baseline, document, thresholdOf(c), func(keys []report.Key) {
		run.Repeat(c.Context, keys)
		document.Results = run.Results()
	})
}

// withDelivery ends in an error that came after the run, without losing the run's figures.
func withDelivery(out *results, document report.Document, err error) error {
	if deliveryErr := out.deliver(document); deliveryErr != nil {
		return deliveryErr
	}
	return err
}
