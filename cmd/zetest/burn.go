package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"zetest/cmd/zetest/internal/burn"
	"zetest/cmd/zetest/internal/render"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/target"
)

func burnCommand() *command {
	own := []cli.Flag{
		durationFlag("duration", "keep the load up for `DURATION`, such as 30m or 48h", time.Minute),
		&cli.StringFlag{
			Name:        "memory",
			Usage:       "test `AMOUNT` of each device's memory, such as 2GiB or 90%",
			DefaultText: "75%",
		},
		percentFlag("threshold", "fail if throughput sags more than `PERCENT` below its best", 25),
		seedFlag("draw the data from seed `N`"),
	}
	return &command{arguments: burn.Names, Command: cli.Command{
		Name:      "burn",
		Usage:     "load every device at once for a long time, and verify all that it computes",
		ArgsUsage: "[LOAD...]",
		Description: "A LOAD is burn/arithmetic, burn/matrix or burn/memory.\n" +
			"With none, each device gets every load that it can run.",
		Flags:  slices.Concat(targetFlags(), own, outputFlags(report.KindBurn)),
		Action: runBurn,
	}}
}

func readBurnPlan(c *cli.Context) (burn.Plan, error) {
	plan := burn.Plan{
		Patterns:   c.Args().Slice(),
		Duration:   durationOf(c, "duration"),
		SagPercent: thresholdOf(c),
		Seed:       uint32(wholeOf(c, "seed")),
	}
	chosen, err := target.Parse(c.String("target"))
	if err != nil {
		return plan, err
	}
	if chosen.Dry() {
		return plan, errors.New("nothing executes on a dry target, so there is nothing to burn; try --target sim:dg2")
	}
	var memoryErr error
	if c.IsSet("memory") {
		plan.Memory, memoryErr = parseAmount(c.String("memory"))
	}
	return plan, errors.Join(plan.Check(), memoryErr)
}

// parseAmount reads a share of a device's memory, or a size.
func parseAmount(text string) (burn.Amount, error) {
	if strings.Contains(text, "%") {
		var share percent
		if share.Set(text) != nil || share == 0 || share > 100 {
			return burn.Amount{}, fmt.Errorf("--memory wants a share above 0%% and up to 100%%, not %q", text)
		}
		return burn.Amount{Percent: float64(share)}, nil
	}
	bytes, err := parseSize(text)
	if err != nil {
		return burn.Amount{}, fmt.Errorf("--memory %w", err)
	}
	if bytes < burn.LeastBytes {
		return burn.Amount{}, fmt.Errorf("--memory %q is under the least, 1MiB; give a unit, as in 8GiB or 90%%", text)
	}
	return burn.Amount{Bytes: bytes}, nil
}

func runBurn(c *cli.Context) error {
	out, err := openResults(c)
	if err != nil {
		return err
	}
	plan, err := readBurnPlan(c)
	if err != nil {
		return err
	}
	opened, err := openTarget(c, report.KindBurn)
	if err != nil {
		return err
	}
	defer opened.stack.Close()
	if opened.stack == nil {
		return out.conclude(plan.Blank(opened.headerNow(c.Err() != nil)))
	}

	run := burn.New(opened.stack, plan, opened.header.Started)
	document := func(interrupted bool) *report.Burn { return run.Report(opened.headerNow(interrupted)) }
	// It is marked as interrupted, which is what it will be if no later one replaces it.
	checkpoint := func() error { return out.checkpoint(document(true)) }
	stopWatching := watchBurn(func() []string { return burnLines(run, plan) }, checkpoint)
	run.Execute(c.Context)
	stopWatching()

	final := document(c.Err() != nil)
	opened.review(final)
	return out.conclude(final)
}

// burnLines say how far the burn has got, and how each device stands.
func burnLines(run *burn.Run, plan burn.Plan) []string {
	var lines []string
	var loaded time.Duration
	for _, moment := range run.Now() {
		lines = append(lines, render.BurnProgress(moment.Device, moment.Results, moment.Latest))
		loaded = max(loaded, moment.Loaded)
	}
	return slices.Insert(lines, 0, fmt.Sprintf("burn at %v of %v", loaded.Round(time.Second), plan.Duration))
}
