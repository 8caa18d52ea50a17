package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// cores is how many workers may be busy at once, since compiling and validating take one core each.
func cores() int { return runtime.GOMAXPROCS(0) }

// sideBySide runs n steps in their order, up to limit at once.
func sideBySide(n, limit int, step func(i int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			step(i)
			return nil
		})
	}
	_ = group.Wait() // no step returns an error
}

// A farm is the open targets.
type farm struct {
	stacks []*stack.Stack
	// builders are for the devices of all the stacks, in the order of the report's GPUs.
	builders []*builder
	// cores bounds the builds under way, however many modules are asked for at once.
	cores *semaphore.Weighted
}

// openFarm lists in the report what it opened and left out. Close the farm even after an error.
func openFarm(ctx context.Context, options Options, r *report.Inspection) (*farm, error) {
	f := &farm{
		stacks: make([]*stack.Stack, len(options.Targets)),
		cores:  semaphore.NewWeighted(int64(cores())),
	}
	errs := make([]error, len(options.Targets))
	sideBySide(len(f.stacks), cores(), func(i int) {
		f.stacks[i], errs[i] = stack.Open(ctx, options.on(options.Targets[i].Target))
	})
	var firstRefusal error
	for i, choice := range options.Targets {
		unusable, refused := errors.AsType[*stack.Unusable](errs[i])
		switch {
		case refused && choice.optional:
			r.LeftOut = append(r.LeftOut, report.LeftOut{Target: choice.Target, Reason: unusable.Cause.Error()})
			firstRefusal = cmp.Or(firstRefusal, errs[i])
		case errs[i] != nil:
			return f, errs[i]
		default:
			f.enlist(f.stacks[i], r)
		}
	}
	if len(r.LeftOut) == len(target.Dry()) {
		return f, fmt.Errorf("%s found no GPU; for the first, %w", allDry, firstRefusal)
	}
	return f, nil
}

// on gives the options for one of the targets.
func (o Options) on(t report.Target) stack.Options {
	options := o.Stack
	options.Target = t
	if t.Dry() && slices.Contains(o.Targets, Choice{Target: report.TargetGPU}) {
		options.Devices = nil // they pick among the real GPUs
	}
	return options
}

func (f *farm) enlist(s *stack.Stack, r *report.Inspection) {
	for _, session := range s.Sessions {
		device := session.Device
		f.builders = append(f.builders, newBuilder(session, f.share()))
		r.GPUs = append(r.GPUs, report.GPU{
			Place:         report.Place{Target: s.Target, Device: device.Index},
			Name:          device.Name,
			DriverVersion: device.DriverVersion,
			RoundsSpill:   roundsSpill(device.DriverVersion),
		})
	}
}

// roundsSpill tells Intel's releases before 24.05.
func roundsSpill(driverVersion string) bool {
	const firstExactBuild = 28454
	build, known := family.BuildOf(driverVersion)
	return known && build < firstExactBuild
}

// share is how many workers a GPU keeps between builds. With one for every core and GPU, they would fill the memory.
func (f *farm) share() int { return min(cores()/len(f.stacks)+1, cores()) }

func (f *farm) close() {
	sideBySide(len(f.builders), cores(), func(i int) { f.builders[i].close() })
	sideBySide(len(f.stacks), cores(), func(i int) { f.stacks[i].Close() })
}

// build gives one result for each GPU of the report, in its order.
func (f *farm) build(ctx context.Context, o order) []built {
	results := make([]built, len(f.builders))
	sideBySide(len(f.builders), cores(), func(i int) {
		if f.cores.Acquire(ctx, 1) != nil {
			return // the module is left out of an interrupted report
		}
		defer f.cores.Release(1)
		results[i] = f.builders[i].build(ctx, o)
	})
	return results
}
