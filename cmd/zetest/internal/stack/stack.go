// Package stack opens a target: it starts a worker on it, lists its devices, and runs jobs there.
package stack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"zetest/cmd/zetest/internal/pci"
	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/target"
	"zetest/cmd/zetest/internal/worker"
)

// Options are the flags that every command with a target shares.
type Options struct {
	Target  target.Target
	Driver  string        // a library to load in place of the target's own
	Devices []string      // indexes, UUIDs or PCI addresses; none means all
	Timeout time.Duration // for each job
	Unset   []string      // variables to keep from the workers
}

// Flags are the words of a command line that choose the same target and driver.
func (o Options) Flags() (words []string) {
	if o.Target != target.GPU {
		words = append(words, "--target", string(o.Target))
	}
	if o.Driver != "" {
		words = append(words, "--driver", o.Driver)
	}
	return words
}

// Unusable means that a target offers no device.
type Unusable struct {
	Target target.Target
	Cause  error
	// Simulated is as for [Stack].
	Simulated fs.FS
}

func (u *Unusable) Error() string {
	return fmt.Sprintf("no usable device on target %s: %v", u.Target, u.Cause)
}

func (u *Unusable) Unwrap() error { return u.Cause }

// Stack is an open target. It serves one goroutine at a time.
type Stack struct {
	Options
	Loader  string // the loader's file name, which carries its version
	Devices []Device
	// Unlisted are Intel GPUs on the PCI bus that the driver should list and does not.
	Unlisted []Device
	// Simulated is the /dev and /sys that workers see on a sim target, and nil on any other.
	Simulated fs.FS

	setup  worker.Setup
	worker *worker.Worker
}

// startup is the least time that a driver gets to start, however short the jobs' deadline.
const startup = 30 * time.Second

// Open lists the target's devices. With none, the error is [*Unusable].
func Open(ctx context.Context, options Options) (*Stack, error) {
	setup, err := options.Target.Setup(options.Driver)
	if err != nil {
		return nil, &Unusable{Target: options.Target, Cause: err}
	}
	for _, name := range options.Unset {
		setup = setup.Without(name)
	}
	s := &Stack{Options: options, setup: setup}
	found, err := s.survey(ctx)
	if err != nil {
		s.Close()
		return nil, s.explain(ctx, err)
	}
	s.Loader = found.Loader
	for i, f := range found.Devices {
		s.Devices = append(s.Devices, describe(i, f))
	}
	if options.Target.OnPCI() && options.Driver == "" && len(options.Devices) == 0 && os.Getenv("ZE_AFFINITY_MASK") == "" {
		s.Unlisted = s.unlisted()
	}
	if s.Devices, err = pick(s.Devices, options.Devices); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// survey starts the driver, but only once it is sure that the simulator is there or not, as the target asks.
func (s *Stack) survey(ctx context.Context) (survey, error) {
	timeout := max(s.Timeout, startup)
	tree, err := CallWithin(ctx, s, timeout, simulatedTreeJob, s.Target)
	if err != nil {
		return survey{}, err
	}
	if s.Target.Sim() {
		s.Simulated = tree.FS()
	}
	return CallWithin(ctx, s, timeout, surveyJob, surveyRequest{s.Target, s.Driver != ""})
}

func (s *Stack) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if complaint := sim.BadSetting(err); complaint != "" {
		return errors.New(complaint)
	}
	if _, crashed := errors.AsType[*worker.Crash](err); !crashed && s.LastWords() != "" {
		err = fmt.Errorf("%w\n%s", err, s.LastWords())
	}
	if s.Simulated != nil {
		err = fmt.Errorf("%w\nthis simulated GPU is known to run Intel's driver %s; another release may not start on it", err, s.Target.SimDrivers())
	}
	return &Unusable{Target: s.Target, Cause: err, Simulated: s.Simulated}
}

func (s *Stack) unlisted() (missing []Device) {
	machine := s.Simulated
	if machine == nil {
		machine = os.DirFS("/")
	}
	var addresses []string
	for _, d := range s.Devices {
		if d.PCIAddress == "" {
			return nil // it could be any of them
		}
		addresses = append(addresses, d.PCIAddress)
	}
	for _, gpu := range pci.Unlisted(machine, addresses) {
		var f found
		f.Properties.Name, f.Properties.PCIAddress = "Intel "+gpu.Family.Name, gpu.Address
		f.Properties.VendorID, f.Properties.DeviceID = intel, uint32(gpu.ID)
		missing = append(missing, describe(len(s.Devices)+len(missing), f))
	}
	return missing
}

// Call runs a job within the stack's timeout, in a new worker if the last one is gone.
func Call[In, Out any](ctx context.Context, s *Stack, job worker.Job[In, Out], in In) (Out, error) {
	return CallWithin(ctx, s, s.Timeout, job, in)
}

// CallWithin is Call with a timeout of its own.
func CallWithin[In, Out any](ctx context.Context, s *Stack, timeout time.Duration, job worker.Job[In, Out], in In) (out Out, err error) {
	if !s.worker.Alive() {
		if s.worker, err = worker.Start(s.setup); err != nil {
			return out, err
		}
	}
	return job.Call(ctx, s.worker, timeout, in)
}

// Shutdown ends the worker in good order, and tells if it did not go quietly. A later call starts another.
func (s *Stack) Shutdown() error { return s.worker.Close() }

// Close is Shutdown for a caller that has no use for the news.
func (s *Stack) Close() { _ = s.Shutdown() }

// Abandon kills a worker that may have work in flight, and so must free nothing.
func (s *Stack) Abandon() { s.worker.Kill() }

// LastWords is the end of what the worker printed during its latest job. It is complete once the worker is gone.
func (s *Stack) LastWords() string {
	if s.worker == nil {
		return ""
	}
	return s.worker.LastWords()
}
