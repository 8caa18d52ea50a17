package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

// Pick returns the benchmarks that match: with no pattern, all.
func Pick(patterns pattern.List) ([]Benchmark, error) {
	if err := patterns.Check(Names(All()), "benchmark"); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(All(), func(b Benchmark) bool { return len(patterns) > 0 && !patterns.Matches(b.Name) }), nil
}

// Names lists the benchmarks' names.
func Names(benchmarks []Benchmark) (names []string) {
	for _, b := range benchmarks {
		names = append(names, b.Name)
	}
	return names
}

type request struct {
	Device   stack.Ref
	Name     string
	Settings check.Settings
	Budget   time.Duration
	Earlier  measurement
}

type reply struct {
	check.Outcome
	Found measurement
}

var measure = worker.Define("bench", func(r request) (reply, error) {
	all := All()
	benchmark := all[slices.Index(Names(all), r.Name)]
	b := &B{measurement: r.Earlier, budget: r.Budget}
	outcome := check.Execute(check.Check{Name: r.Name, Needs: benchmark.needs, Run: func(t *check.T) {
		b.T = t
		benchmark.run(b)
	}}, r.Device, r.Settings)
	simulated := r.Settings.Target.Sim()
	if simulated && outcome.Status == check.Pass {
		outcome.Detail = "verified at a tiny size; a simulated GPU gives no figure"
	}
	if simulated || r.Settings.Target.Dry() && !benchmark.compileOnly {
		b.measurement = measurement{Tuning: b.Tuning, Annotations: report.Annotations{SpillBytes: b.SpillBytes}}
	}
	return reply{outcome, b.measurement}, nil
})

// entry is one benchmark at one size on one device, across workers.
type entry struct {
	Benchmark
	device   stack.Device
	health   *runner.Health
	outcome  check.Outcome
	carried  measurement
	byWorker [][]float64
}

// Run measures each benchmark in each of several workers in turn, so that its
// samples span processes and the whole run. busy is told of each step.
func Run(ctx context.Context, s *stack.Stack, benchmarks []Benchmark, settings report.Settings, busy func(done, total int, doing string)) []report.Benchmark {
	entries, workers := plan(s.Devices, benchmarks, sweptSizes(s, settings)), settings.Workers
	budget := time.Duration(settings.Seconds * float64(time.Second) / float64(workers))
	for w := range workers {
		for i, e := range entries {
			if w == 0 || e.outcome.Status.Good() && len(e.byWorker) > 0 {
				busy(w*len(entries)+i, workers*len(entries), fmt.Sprintf("worker %d of %d: %s", w+1, workers, e.Name))
				e.measure(ctx, s, budget, uint32(w))
			}
		}
		s.Close()
	}

	var results []report.Benchmark
	for _, e := range entries {
		r := report.Benchmark{
			Name: e.Name, Device: e.device.Index, Status: e.outcome.Status, Detail: e.outcome.Detail,
			Unit: e.Unit, Better: e.Unit.Better(), Parameters: report.Parameters{Bytes: e.carried.Bytes},
		}
		if e.outcome.Status.Good() {
			r.Annotations = e.carried.Annotations
		} else {
			e.byWorker = nil // a wrong result has no figure
		}
		r.Summarize(e.byWorker)
		results = append(results, r)
	}
	for _, d := range s.Unlisted {
		r := report.Benchmark{Name: runner.DeviceListed, Device: d.Index, Status: check.Fail, Detail: stack.NotListed}
		r.Summarize(nil)
		results = append(results, r)
	}
	return results
}

// sweptSizes are those at which a benchmark that sweeps runs before its own.
func sweptSizes(s *stack.Stack, settings report.Settings) []int {
	switch {
	case !settings.Sweep:
		return nil
	case s.Target.Sim():
		return sweepSizes[:slices.Index(sweepSizes, mebibyte)]
	}
	return sweepSizes
}

func plan(devices []stack.Device, benchmarks []Benchmark, swept []int) (entries []*entry) {
	for _, d := range devices {
		health := &runner.Health{Ref: d.Ref()}
		for _, b := range benchmarks {
			sizes := []int{0}
			if b.sweeps {
				sizes = slices.Concat(swept, sizes)
			}
			for _, size := range sizes {
				entries = append(entries, &entry{Benchmark: b, device: d, health: health, carried: measurement{Bytes: size}})
			}
		}
	}
	return entries
}

func (e *entry) measure(ctx context.Context, s *stack.Stack, budget time.Duration, seed uint32) {
	var answer reply
	outcome := e.health.Attempt(ctx, s, e.Name, func() (outcome check.Outcome, err error) {
		// Benchmarks size their own buffers, so they are not held to a check's share of memory.
		settings := check.Settings{Target: s.Target, Level: check.Full, Seed: seed}
		answer, err = stack.CallWithin(ctx, s, s.Timeout+budget, measure, request{e.device.Ref(), e.Name, settings, budget, e.carried})
		return answer.Outcome, err
	})
	if outcome.Status == check.NotRun && len(e.byWorker) > 0 {
		e.outcome.Detail = fmt.Sprintf("from only %d of the workers: %s", len(e.byWorker), outcome.Detail)
		return
	}
	e.outcome = outcome
	if outcome.Status.Good() {
		if len(answer.Found.Samples) > 0 {
			e.byWorker = append(e.byWorker, answer.Found.Samples)
		}
		e.carried, e.carried.Samples = answer.Found, nil
	}
}
