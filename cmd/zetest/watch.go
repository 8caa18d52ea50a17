package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog/log"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/runner"
)

// pace is when something recurs: first at once, and then after pauses that double from first to longest.
type pace struct{ first, longest time.Duration }

var (
	barPace = pace{first: 100 * time.Millisecond, longest: 100 * time.Millisecond}
	// soakPace leaves evidence early, as a frail GPU may freeze the machine in its first seconds.
	soakPace = pace{first: time.Second, longest: 20 * time.Second}
)

func (p pace) repeat(ctx context.Context, step func()) {
	for pause := p.first; ctx.Err() == nil; pause = min(2*pause, p.longest) {
		step()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// watch follows a run until stop is called. It shows progress on a terminal.
// A soak also saves checkpoints and, with no terminal, logs its progress.
func watch(run *runner.Run, plan runner.Plan, checkpoint func() error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	switch {
	case output.Watched():
		running.Go(func() { showBar(ctx, run, plan) })
	case plan.Soak():
		// Nothing waits for this one, so that a log that blocks cannot hold the report back.
		go logSoak(ctx, run)
	}
	if plan.Soak() {
		running.Go(func() { saveCheckpoints(ctx, checkpoint) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func showBar(ctx context.Context, run *runner.Run, plan runner.Plan) {
	bar := output.NewProgress()
	defer bar.Clear()
	barPace.repeat(ctx, func() {
		progress := run.Progress()
		doing := progress.Doing
		if progress.Failures > 0 {
			doing = fmt.Sprintf("%d failed; %s", progress.Failures, doing)
		}
		if plan.Soak() {
			doing = fmt.Sprintf("round %d; %s", progress.Round, doing)
		}
		bar.Show(progress.Done, progress.Steps, doing)
	})
}

func logSoak(ctx context.Context, run *runner.Run) {
	start := time.Now()
	soakPace.repeat(ctx, func() {
		progress := run.Progress()
		log.Info().Msgf("soak at %v: round %d, %s of checks so far, %d failed",
			time.Since(start).Round(time.Second), progress.Round, output.Count(progress.Runs, "run"), progress.Failures)
	})
}

func saveCheckpoints(ctx context.Context, checkpoint func() error) {
	var warning sync.Once
	soakPace.repeat(ctx, func() {
		if err := checkpoint(); err != nil { // the run goes on, as the disk may have room again by its end
			go warning.Do(func() { log.Warn().Msg(output.Line(err.Error())) })
		}
	})
}
