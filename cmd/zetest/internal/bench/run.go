package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/stats"
)

// Pick returns the benchmarks that match: with no pattern, all.
func Pick(patterns pattern.List) ([]Benchmark, error) {
	if err := patterns.Check(Names(All()), "benchmark"); err != nil {
		return nil, err
	}
	unwanted := func(b Benchmark) bool { return len(patterns) > 0 && !patterns.Matches(b.Name) }
	picked := slices.DeleteFunc(All(), unwanted)
	for i := range picked {
		picked[i].named = slices.Contains(patterns, picked[i].Name)
	}
	return picked, nil
}

// Names lists the benchmarks' names.
func Names(benchmarks []Benchmark) []string {
	names := make([]string, len(benchmarks))
	for i, b := range benchmarks {
		names[i] = b.Name
	}
	return names
}

// Busy is told how many steps of a run are behind, and what comes next.
type Busy func(done, steps int, doing string)

// Run measures each benchmark in each of several workers in turn, so that its samples span
// processes and the whole run. Devices take turns too, or they would compete for the host.
func Run(ctx context.Context, s *stack.Stack, all []Benchmark, settings report.Settings, busy Busy) []report.Benchmark {
	r := &run{stack: s, settings: settings, busy: busy}
	for _, session := range s.Sessions {
		r.entries = append(r.entries, plan(session, all, sweptSizes(s.Target, settings))...)
	}
	for turn := range settings.Workers {
		r.takeTurn(ctx, turn)
	}
	return r.results()
}

// run is the benchmarks under way.
type run struct {
	stack    *stack.Stack
	settings report.Settings
	busy     Busy
	// entries are in the order of the devices.
	entries []*entry
	// screened says that a sick device has had the others looked at. sickOthers is what that found.
	screened   bool
	sickOthers []report.Row
}

// takeTurn gives each device one new worker, in which every entry takes its share of samples.
func (r *run) takeTurn(ctx context.Context, turn int) {
	workers := r.settings.Workers
	budget := time.Duration(r.settings.Seconds * float64(time.Second) / float64(workers))
	for i, e := range r.entries {
		if turn == 0 || e.wantsMore() {
			doing := fmt.Sprintf("worker %d of %d: %s", turn+1, workers, e.Name)
			r.busy(turn*len(r.entries)+i, workers*len(r.entries), doing)
			e.measure(ctx, r.stack.Options, budget, uint32(turn))
		}
		if e.outcome.Ailment.Serious() && !r.screened {
			r.screenOthers(ctx, e.session)
		}
		lastOfDevice := i+1 == len(r.entries) || r.entries[i+1].session != e.session
		if lastOfDevice {
			_ = e.session.Shutdown() // the checks report on how a driver shuts down
		}
	}
}

// screenOthers looks at the other devices all at once. What hangs one often
// hangs them all, and taking turns, each would cost a deadline.
func (r *run) screenOthers(ctx context.Context, sick *stack.Session) {
	r.screened = true
	var mu sync.Mutex
	r.stack.SideBySide(func(_ int, session *stack.Session) {
		if session == sick {
			return
		}
		if failure, alsoSick := session.Screen(ctx); alsoSick {
			mu.Lock()
			defer mu.Unlock()
			r.sickOthers = append(r.sickOthers, failure)
		}
	})
}

func (r *run) results() []report.Benchmark {
	failures := r.sickOthers
	for _, device := range r.stack.Devices {
		if !device.Usable() {
			failures = append(failures, device.Failure())
		}
	}
	var all []report.Benchmark
	for _, failure := range failures {
		result := report.Benchmark{Row: failure}
		stats.Summarize(&result, nil)
		all = append(all, result)
	}
	for _, e := range r.entries {
		all = append(all, e.result())
	}
	slices.SortStableFunc(all, func(a, b report.Benchmark) int { return cmp.Compare(a.Device, b.Device) })
	return all
}

// sweptSizes are those at which a benchmark that sweeps runs before its own.
func sweptSizes(target report.Target, settings report.Settings) []int {
	switch {
	case !settings.Sweep:
		return nil
	case target.Sim():
		return sweepSizes[:slices.Index(sweepSizes, mebibyte)]
	}
	return sweepSizes
}

func plan(session *stack.Session, benchmarks []Benchmark, sizes []int) []*entry {
	var entries []*entry
	for _, b := range benchmarks {
		if b.sweeps {
			for _, size := range sizes {
				entries = append(entries, &entry{Benchmark: b, session: session, sweptBytes: size})
			}
		}
		entries = append(entries, &entry{Benchmark: b, session: session})
	}
	return entries
}

// entry is one benchmark at one size on one device, across workers.
type entry struct {
	Benchmark
	session *stack.Session
	// sweptBytes is as in [report.Key].
	sweptBytes int
	outcome    check.Outcome
	// carried is what one worker hands to the next.
	carried  measurement
	byWorker [][]float64
}

// wantsMore reports whether another worker would add to a figure.
func (e *entry) wantsMore() bool { return e.outcome.Status.Good() && len(e.byWorker) > 0 }

func (e *entry) measure(ctx context.Context, options stack.Options, budget time.Duration, seed uint32) {
	e.carried.Bytes = cmp.Or(e.carried.Bytes, e.sweptBytes)
	request := measureRequest{
		Name: e.Name,
		// Benchmarks size their own buffers, so they are not held to a check's share of memory.
		Settings: check.Settings{Target: options.Target, Level: report.Full, Seed: seed, Named: e.named},
		Budget:   budget,
		Earlier:  e.carried,
	}
	reply, err := measureJob.Call(ctx, e.session, stack.Work{Name: e.Name, Timeout: options.Timeout + budget}, request)
	outcome := check.Settle(reply.Outcome, err)
	if outcome.Status == report.NotRun && len(e.byWorker) > 0 {
		e.outcome.Detail = fmt.Sprintf("from only %d of the workers: %s", len(e.byWorker), outcome.Detail)
		return
	}
	e.outcome = outcome
	if !outcome.Status.Good() {
		return
	}
	if len(reply.Found.Samples) > 0 {
		e.byWorker = append(e.byWorker, reply.Found.Samples)
	}
	e.carried = reply.Found
	e.carried.Samples = nil
}

func (e *entry) result() report.Benchmark {
	result := report.Benchmark{
		Row:        e.outcome.Row(e.Name, e.session.Device.Index),
		Parameters: report.Parameters{Bytes: cmp.Or(e.sweptBytes, e.carried.Bytes)},
		Swept:      e.sweptBytes != 0,
		Unit:       e.Unit,
		Better:     e.Unit.Better(),
	}
	if !e.outcome.Status.Good() { // a wrong result has no figure
		stats.Summarize(&result, nil)
		return result
	}
	result.Annotations = e.carried.Annotations
	stats.Summarize(&result, e.byWorker)
	return result
}
