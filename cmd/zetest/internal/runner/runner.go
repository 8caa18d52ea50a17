// Package runner takes checks through workers, and survives whatever the driver does to them.
package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

// fullPatience stretches the deadline of checks at the full level, which move gigabytes.
const fullPatience = 10

// Watcher follows a run. Either function may be nil.
type Watcher struct {
	// Busy tells what comes next, and how many checks of this round are behind.
	Busy func(done, steps int, doing string)
	// Result takes each result once it is final.
	Result func(report.Result)
}

// Run carries out the plan, and returns a result for each check on each device
// even if ctx ends first. It ends the worker. Its only errors are those of [Plan.Checks].
func Run(ctx context.Context, s *stack.Stack, plan Plan, watcher Watcher) ([]report.Result, error) {
	checks, err := plan.Checks()
	if err != nil {
		return nil, err
	}
	r := &run{stack: s, plan: plan, checks: checks, watcher: watcher}
	if plan.ExpectDevices != 0 && plan.ExpectDevices != len(s.Devices) {
		r.extra(deviceCount, report.NoDevice, check.Fail,
			fmt.Sprintf("expected %s, found %d", output.Count(plan.ExpectDevices, "device"), len(s.Devices)))
	}
	devices := make([]*device, len(s.Devices))
	for i, d := range s.Devices {
		devices[i] = &device{Device: d, health: Health{Ref: d.Ref()}, results: make([]report.Result, len(checks)), sidesteps: make([]bool, len(checks))}
	}
	start := time.Now()
	for round := 0; ; round++ {
		worthRepeating := false
		for i, d := range devices {
			worthRepeating = r.round(ctx, d, round, i*len(checks)) || worthRepeating
		}
		if !worthRepeating || ctx.Err() != nil || !plan.continues(round+1, time.Since(start)) {
			break
		}
	}
	for _, d := range devices {
		r.publish(d, len(checks))
	}
	if err := s.Shutdown(); err != nil {
		r.extra(shutdown, report.NoDevice, check.Warn, "after the checks, while the driver shut down, "+err.Error())
	}
	for _, d := range s.Unlisted {
		r.extra(DeviceListed, d.Index, check.Fail, stack.NotListed)
	}
	return r.results, nil
}

type run struct {
	stack   *stack.Stack
	plan    Plan
	checks  []check.Check
	watcher Watcher
	results []report.Result
}

// device is the state of a run on one device.
type device struct {
	stack.Device
	health    Health
	results   []report.Result
	sidesteps []bool // for each result, as in [check.Outcome]
	published int
	// buildCrash is a crash while modules built side by side that no check has repeated.
	buildCrash error
}

// round runs each check once, and reports whether another round could tell more.
func (r *run) round(ctx context.Context, d *device, round, behind int) (ranAny bool) {
	if round == 0 {
		d.buildCrash = r.build(ctx, d, behind)
	}
	for i, c := range r.checks {
		r.busy(behind+i, c.Name)
		seed, start := r.plan.Seed+uint32(round), time.Now()
		outcome := r.once(ctx, d, c, seed)
		ranAny = ranAny || outcome.Status != check.Skip

		result := &d.results[i]
		result.Name, result.Device = c.Name, d.Index
		if outcome.Status != check.NotRun {
			result.Runs++
			result.Seconds += time.Since(start).Seconds()
		}
		if outcome.Status.Broken() {
			result.Failures++
		}
		// A known defect in one round must not hide another failure in a later one.
		outranks := result.KnownDefect != "" && outcome.Defect == "" && outcome.Status == result.Status
		if severity[outcome.Status] > severity[result.Status] || outranks {
			result.Status, result.Detail, result.KnownDefect = outcome.Status, outcome.Detail, outcome.Defect
			d.sidesteps[i] = outcome.Sidesteps
			if outcome.Status.Broken() {
				result.Rerun = r.rerun(d, c, seed)
			}
		}
		if !r.plan.Soak() {
			r.publish(d, i+1)
		}
	}
	return ranAny && d.health.lost == ""
}

// A soak keeps the first of a check's worst outcomes.
var severity = map[check.Status]int{check.NotRun: 1, check.Skip: 2, check.Built: 3, check.Pass: 3, check.Warn: 4, check.Fail: 5, check.Error: 6}

// build has the modules built side by side before any check runs. If that kills
// the worker, the next builds each when it is needed, which pins the crash on the right check.
func (r *run) build(ctx context.Context, d *device, behind int) error {
	if ctx.Err() != nil {
		return nil
	}
	modules, err := stack.Call(ctx, r.stack, startBuilds, buildRequest{d.Ref(), names(r.checks)})
	for i := 0; i < len(modules) && err == nil; i++ {
		r.busy(behind, fmt.Sprintf("compiling module %d of %d: %s", i+1, len(modules), modules[i]))
		_, err = stack.Call(ctx, r.stack, awaitBuild, awaitRequest{d.Ref(), modules[i]})
	}
	// A late build is no evidence: it shared the processor, and gets a deadline of its own next.
	if crash, ok := errors.AsType[*worker.Crash](err); ok && crash.Deadline == 0 {
		return crash
	}
	return nil
}

func (r *run) once(ctx context.Context, d *device, c check.Check, seed uint32) check.Outcome {
	timeout := r.stack.Timeout
	if c.Level == check.Full {
		timeout *= fullPatience
	}
	settings := check.Settings{Target: r.stack.Target, Level: max(r.plan.Level, c.Level), Seed: seed, Named: r.plan.named(c)}
	outcome := d.health.Attempt(ctx, r.stack, c.Name, func() (check.Outcome, error) {
		return stack.CallWithin(ctx, r.stack, timeout, runCheck, checkRequest{d.Ref(), c.Name, settings})
	})
	if outcome.Status == check.Error {
		d.buildCrash = nil
	}
	if outcome.Defect != "" && r.plan.Strict {
		outcome.Status = check.Fail
	}
	return c.Interpret(outcome)
}

func (r *run) rerun(d *device, c check.Check, seed uint32) string {
	words := append([]string{"zetest", "run", c.Name}, r.stack.Flags()...)
	if r.plan.Level != check.Default {
		words = append(words, "--level", r.plan.Level.String())
	}
	if r.plan.Strict {
		words = append(words, "--strict")
	}
	return output.Command(append(words, "--device", fmt.Sprint(d.Index), "--seed", fmt.Sprint(seed))...)
}

// publish makes the device's results final, up to the given one.
func (r *run) publish(d *device, upTo int) {
	for ; d.published < upTo; d.published++ {
		r.add(d.results[d.published], d.sidesteps[d.published])
	}
	if upTo == len(r.checks) && d.buildCrash != nil {
		r.extra(parallelBuilds, d.Index, check.Error, "while several modules were building, "+d.buildCrash.Error())
		d.buildCrash = nil
	}
}

func (r *run) extra(name string, device int, status check.Status, detail string) {
	r.add(report.Result{Name: name, Device: device, Status: status, Detail: detail}, false)
}

func (r *run) add(result report.Result, sidesteps bool) {
	result.Status = r.plan.expect(result, sidesteps)
	r.results = append(r.results, result)
	if r.watcher.Result != nil {
		r.watcher.Result(result)
	}
}

func (r *run) busy(done int, doing string) {
	if r.watcher.Busy != nil {
		r.watcher.Busy(done, len(r.checks)*len(r.stack.Devices), doing)
	}
}
