package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
	"zetest/cmd/zetest/internal/worker"
)

// The stand-ins are a GPU that every release of the driver knows.
const (
	simStandIn report.Target = "sim:tgllp"
	dryStandIn report.Target = "dry:tgllp"
)

// mainTrial is a check that no working device skips.
const mainTrial = "usm/round-trip"

// trialChecks are doctor's live run: a kernel, and a small job on each engine.
var trialChecks = pattern.List{mainTrial, "engine/every-queue"}

// gatherLive reads this machine as the target's workers see it. simulated is as in [stack.Stack].
func gatherLive(options stack.Options, simulated fs.FS) *facts {
	s := scope{
		live:         true,
		driver:       options.Driver,
		selected:     len(options.Devices) > 0,
		simulated:    simulated,
		hasSimulator: target.HasSimulator(),
	}
	onBus := options.Target == report.TargetGPU || simulated != nil
	intelsDriver := s.driver == "" || strings.HasPrefix(path.Base(s.driver), intelDriver)
	s.hardware = onBus && intelsDriver

	setup, _ := target.Setup(options.Target, options.Driver, target.ByPath) // the live run meets the same error
	for _, setting := range setup.Env {
		if driver, ok := strings.CutPrefix(setting, altDrivers+"="); ok && !s.hardware {
			s.driver = driver
		}
	}
	if s.driver == "" && (options.Target == report.TargetCPU || options.Target == report.TargetOpenCL) {
		s.driver = "libze_opencl.so"
	}
	// What the target overrides or drops cannot matter.
	overridden := func(setting string) bool { return setup.Env != nil && !slices.Contains(setup.Env, setting) }
	return gather("/", s, slices.DeleteFunc(os.Environ(), overridden))
}

// try starts the driver, and runs the trial checks on each device. An interrupt is an error.
func try(ctx context.Context, options stack.Options) (*probe, error) {
	s, err := stack.Open(ctx, options)
	if failure, ok := errors.AsType[*stack.Unusable](err); ok {
		return failedProbe(failure), nil
	}
	if err != nil {
		return nil, err
	}
	defer s.Close()
	run, err := runner.New(s, runner.Plan{Patterns: trialChecks, Seed: 1})
	if err != nil {
		return nil, err
	}
	run.Execute(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	checks := report.Checks{Results: run.Results()}
	return probeOf(s, checks.Rows()), nil
}

func failedProbe(failure *stack.Unusable) *probe {
	crash, crashed := errors.AsType[*worker.Crash](failure)
	return &probe{
		target:    string(failure.Target),
		simulated: failure.Simulated,
		failure:   failure.Cause.Error(),
		hung:      crashed && crash.Late(),
	}
}

// probeOf makes a trial of each listed device's results.
func probeOf(s *stack.Stack, rows []report.Row) *probe {
	p := &probe{target: string(s.Target), simulated: s.Simulated}
	for _, device := range s.Devices {
		if !device.Usable() && device.QueryError == "" {
			continue // the rules find for themselves what the driver leaves out
		}
		t := trial{device: device.Name, address: device.PCIAddress, queryFailure: device.QueryError}
		for _, row := range rows {
			if row.Device == device.Index {
				t.note(row, s.Target)
			}
		}
		p.hung = p.hung || t.ailment != nil && t.ailment.Symptom == report.Hang
		p.trials = append(p.trials, t)
	}
	return p
}

// note takes in one result. Of a longer run, only a trial check or a sick device shows that the stack does not work.
func (t *trial) note(row report.Row, target report.Target) {
	// On the simulator a skip is for something that it lacks, and no fault of the stack.
	wronglySkipped := row.Name == mainTrial && row.Status == report.Skip && !target.Sim()
	failure := string(row.Status) + ": " + row.Detail
	switch {
	case row.Ailment.Serious():
		t.runFailure = failure
		t.ailment = row.Ailment
	case !trialChecks.Matches(row.Name) || !t.passed():
	case row.Status.Good():
		t.built = t.built || row.Name == mainTrial
		t.executed = row.Status != report.Built
	case row.InBuild:
		t.buildFailure = row.Detail
	case row.Status.Broken() || wronglySkipped:
		t.built = true
		t.runFailure = failure
		t.ailment = row.Ailment
	}
}

// tryStandIn judges the software alone: on the simulator, where a kernel executes, or else in the driver's
// no-hardware mode. A driver that does not start on the simulator is not blamed for that.
func tryStandIn(ctx context.Context, failed stack.Options) *probe {
	options := stack.Options{
		Driver:  failed.Driver,
		Timeout: failed.Timeout,
		Unset:   []string{"ZETEST_SIM_GPUS", "ZETEST_SIM_FAULT", affinityMask},
	}
	if target.HasSimulator() && failed.Target != simStandIn {
		options.Target = simStandIn
		if p, _ := try(ctx, options); p.listed() {
			return p
		}
	}
	if failed.Target == dryStandIn {
		return nil
	}
	options.Target = dryStandIn
	p, _ := try(ctx, options)
	return p
}

// softwareTarget is the target on which a user can have only the software judged.
func (f *facts) softwareTarget() report.Target {
	if f.hasSimulator {
		return simStandIn
	}
	return dryStandIn
}

// findCure repeats a failed run that files do not explain: without each
// suspect variable in turn, and then without them all.
func (f *facts) findCure(ctx context.Context, options stack.Options) {
	if f.probe == nil || f.probe.passed() || f.probe.hung {
		return
	}
	if hardware, software := judgeFiles(f); hardware.firstError() != nil || software.firstError() != nil {
		return
	}
	suspects := alteringVariables(f)
	attempts := slices.Collect(slices.Chunk(suspects, 1))
	if len(suspects) > 1 {
		attempts = append(attempts, suspects)
	}
	for _, unset := range attempts {
		options.Unset = unset
		if again, _ := try(ctx, options); again.passed() {
			f.cure = unset
			return
		}
	}
}
