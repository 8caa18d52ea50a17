package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/doctor/rootfs"
	"zetest/cmd/zetest/internal/runner"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
	"zetest/cmd/zetest/internal/worker"
)

const (
	// The stand-ins are a GPU that every release of the driver knows.
	simStandIn target.Target = "sim:tgllp"
	dryStandIn target.Target = "dry:tgllp"

	trialCheck = "usm/round-trip"
)

// ExamineTree judges the files below dir, and runs nothing.
func ExamineTree(dir string, t target.Target) (Report, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return Report{}, fmt.Errorf("--root: %w", err)
	}
	return newReport(gather(rootfs.Tree(dir), scope{hardware: t == target.GPU}, os.Environ()), t), nil
}

// Examine judges this machine. It fails only for a bad --device or an interrupt.
func Examine(ctx context.Context, options stack.Options) (Report, error) {
	p, err := try(ctx, options)
	if err != nil {
		return Report{}, err
	}
	f := gatherLive(options, p)
	if !p.listed() && (f.hardware || options.Target.Dry()) && !f.libraries.legacy {
		f.standIn = tryStandIn(ctx, options)
	}
	f.findCure(ctx, options)
	return newReport(f, options.Target), ctx.Err()
}

// tryStandIn judges the software alone: on the simulator, where a kernel executes, or else in the driver's
// no-hardware mode. A driver that does not start on the simulator is not blamed for that.
func tryStandIn(ctx context.Context, failed stack.Options) *probe {
	options := stack.Options{Driver: failed.Driver, Timeout: failed.Timeout, Unset: []string{"ZETEST_SIM_GPUS", "ZETEST_SIM_FAULT", affinityMask}}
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
func (f *facts) softwareTarget() target.Target {
	if f.hasSimulator {
		return simStandIn
	}
	return dryStandIn
}

// Explain returns, as text, the root causes of a target's having no device.
// It returns "" if it knows no more than the failure itself says.
func Explain(ctx context.Context, options stack.Options, failure *stack.Unusable) string {
	f := gatherLive(options, failedProbe(failure))
	f.findCure(ctx, options)
	var text strings.Builder
	for _, cause := range newReport(f, options.Target).Errors() {
		if cause.Code != initFailed {
			cause.write(&text)
		}
	}
	return text.String()
}

func gatherLive(options stack.Options, p *probe) *facts {
	s := scope{live: true, driver: options.Driver, selected: len(options.Devices) > 0}
	s.simulated = p.simulated
	s.hasSimulator = target.HasSimulator()
	onBus := options.Target == target.GPU || s.simulated != nil
	s.hardware = onBus && (s.driver == "" || strings.HasPrefix(path.Base(s.driver), intelDriver))
	setup, _ := options.Target.Setup(options.Driver) // the live run meets the same error
	for _, setting := range setup.Env {
		if driver, ok := strings.CutPrefix(setting, altDrivers+"="); ok && !s.hardware {
			s.driver = driver
		}
	}
	if s.driver == "" && (options.Target == target.CPU || options.Target == target.OpenCL) {
		s.driver = "libze_opencl.so"
	}
	// What the target overrides or drops cannot matter.
	environ := slices.DeleteFunc(os.Environ(), func(setting string) bool { return setup.Env != nil && !slices.Contains(setup.Env, setting) })
	f := gather("/", s, environ)
	f.probe = p
	return f
}

// try starts the driver, and runs one check on each device.
func try(ctx context.Context, options stack.Options) (*probe, error) {
	s, err := stack.Open(ctx, options)
	if failure, ok := errors.AsType[*stack.Unusable](err); ok {
		return failedProbe(failure), nil
	} else if err != nil {
		return nil, err
	}
	defer s.Close()
	results, err := runner.Run(ctx, s, runner.Plan{Patterns: []string{trialCheck}, Seed: 1}, runner.Watcher{})
	p := &probe{target: string(options.Target), simulated: s.Simulated}
	for _, result := range results {
		if result.Name != trialCheck {
			continue
		}
		device := s.Devices[slices.IndexFunc(s.Devices, func(d stack.Device) bool { return d.Index == result.Device })]
		t := trial{device: device.Name, address: device.PCIAddress, executed: result.Status != check.Built && result.Status != check.Skip}
		// On the simulator a skip is for something that it lacks, and no fault of the stack.
		if !result.Status.Good() && (result.Status != check.Skip || s.Simulated == nil) {
			p.hung = p.hung || result.Seconds >= options.Timeout.Seconds()
			if _, err := stack.Call(ctx, s, buildAlone, device.Ref()); err != nil {
				t.buildFailure = err.Error()
			} else {
				t.runFailure = string(result.Status) + ": " + result.Detail
			}
		}
		p.trials = append(p.trials, t)
	}
	return p, err
}

func failedProbe(failure *stack.Unusable) *probe {
	crash, crashed := errors.AsType[*worker.Crash](failure)
	return &probe{
		target: string(failure.Target), simulated: failure.Simulated,
		failure: failure.Cause.Error(), hung: crashed && crash.Deadline != 0,
	}
}

// buildAlone tells whether a failed check got as far as having its module.
var buildAlone = worker.Define("build-alone", func(device stack.Ref) (bool, error) {
	ctx, err := stack.Context(device)
	if err != nil {
		return false, nil // no fault of the compiler
	}
	module, err := check.Build(ctx, "core", nil)
	if err != nil {
		return false, errors.New(check.Explain(err))
	}
	return true, module.Close()
})

// findCure repeats a failed run that files do not explain: without each
// suspect variable in turn, and then without them all.
func (f *facts) findCure(ctx context.Context, options stack.Options) {
	hardware, software := judgeFiles(f)
	if f.probe.passed() || f.probe.hung || hardware.firstError() != nil || software.firstError() != nil {
		return
	}
	suspects := alteringVariables(f)
	attempts := slices.Collect(slices.Chunk(suspects, 1))
	if len(suspects) > 1 {
		attempts = append(attempts, suspects)
	}
	for _, options.Unset = range attempts {
		if again, _ := try(ctx, options); again.passed() {
			f.cure = options.Unset
			return
		}
	}
}
