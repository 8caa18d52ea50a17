package bench

import (
	"time"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/sim"
)

// claim is the work that a figure credits a device with, in one timed run.
type claim struct {
	amount int
	// counters are those of the simulator that see such work.
	counters []sim.Counter
	// emptyRun, if set, launches the same kernel for no turn of its loop. What that
	// executes, such as finding addresses, is overhead that the figure does not claim.
	emptyRun func()
}

// perform calls run, which returns its own time. On a simulated GPU it also counts what is executed.
func (b *B) perform(c claim, run func() time.Duration) time.Duration {
	if !b.Target.Sim() {
		return run()
	}
	if b.Counted == nil {
		b.Counted = &report.CountedWork{}
	}
	b.Counted.Claimed += c.amount
	if c.emptyRun != nil { // first, since it overwrites the results
		b.Counted.Executed -= sim.Count(c.counters, c.emptyRun)
	}
	var elapsed time.Duration
	b.Counted.Executed += sim.Count(c.counters, func() { elapsed = run() })
	return elapsed
}

// gigaPerSecond performs a run, and gives its rate in units of 10^9 a second, which is a count per nanosecond.
func (b *B) gigaPerSecond(c claim, run func() time.Duration) float64 {
	elapsed := b.perform(c, run)
	return float64(c.amount) / float64(max(elapsed, time.Nanosecond))
}
