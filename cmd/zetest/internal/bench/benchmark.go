// Package bench holds the benchmarks, and runs them. Each is a set-up, a timed
// body and a verification, written against the same harness as a check.
package bench

import (
	"slices"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
)

// Benchmark is one figure.
type Benchmark struct {
	Name    string
	Summary string
	Unit    report.Unit
	needs   []check.Need
	// sweeps says that --sweep runs it at many sizes.
	sweeps bool
	// compileOnly says that its figure needs no execution, and so holds on a dry target.
	compileOnly bool
	run         func(b *B)
}

// All returns every benchmark, in the order of a run.
func All() []Benchmark {
	return slices.Concat(computeBenchmarks(), memoryBenchmarks(), transferBenchmarks(), latencyBenchmarks(), buildBenchmarks(), subgroupBenchmarks())
}

// B is a benchmark running in one worker.
type B struct {
	*check.T
	measurement
	budget time.Duration
}

// measurement is what one worker finds. All but the samples go on to the next worker, which does not tune again.
type measurement struct {
	Samples []float64
	// Bytes is the size moved: the one that a sweep asks for, or else the benchmark's choice.
	Bytes  int
	Tuning tuning
	report.Annotations
}

// rehearses says that the target's times mean nothing, so a benchmark runs once and small.
func (b *B) rehearses() bool { return b.Target.Dry() || b.Target.Sim() }

// mostSamples stops a very cheap sample early, which keeps reports small.
func (b *B) mostSamples() int { return max(50, int(b.budget/(5*time.Millisecond))) }

// sample warms up, and then collects figures from one until the budget is spent.
func (b *B) sample(one func() float64) {
	one()
	if b.rehearses() {
		b.budget = 0
	}
	for start := time.Now(); len(b.Samples) == 0 || len(b.Samples) < b.mostSamples() && time.Since(start) < b.budget; {
		b.Samples = append(b.Samples, one())
	}
}

// pace is how long one sample should take: far above the clocks' grain, and far below a hang check.
func (b *B) pace() time.Duration { return min(max(b.budget/8, time.Millisecond), 25*time.Millisecond) }

// timed is how long f takes on the host.
func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// giga is a count per second, in units of 10^9.
func giga(count float64, elapsed time.Duration) float64 { return count / float64(max(elapsed, 1)) }
