package stack

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/target"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// This file is the worker's side.

var listed = sync.OnceValues(ze.Devices)

// Ref names a device across workers.
type Ref struct {
	Position int
	UUID     string
}

var contexts = map[Ref]*ze.Context{}

// Context gives a job the worker's one context on a device. A device that an
// earlier worker saw and this one does not is [ze.ErrDeviceLost].
func Context(ref Ref) (*ze.Context, error) {
	if c := contexts[ref]; c != nil {
		return c, nil
	}
	devices, err := listed()
	if err != nil {
		return nil, fmt.Errorf("the driver no longer starts (%w): %w", err, ze.ErrDeviceLost)
	}
	if ref.Position >= len(devices) || devices[ref.Position].UUID != ref.UUID {
		return nil, fmt.Errorf("the driver no longer lists the device: %w", ze.ErrDeviceLost)
	}
	c, err := devices[ref.Position].NewContext()
	if err == nil {
		contexts[ref] = c
	}
	return c, err
}

// Serve is the whole life of a worker. It returns only on an error.
func Serve() error {
	errs := []error{worker.Serve()}
	for _, c := range contexts {
		errs = append(errs, c.Close())
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	ze.Exit(0)
	return nil
}

// simulatedTreeJob keeps a real GPU from passing for a simulated one, and a simulated one for a real one.
var simulatedTreeJob = worker.Define("simulated-tree", func(t target.Target) (sim.Tree, error) {
	if !t.OnPCI() {
		return "", nil
	}
	tree := sim.LoadedTree()
	switch {
	case t.Sim() && tree == "":
		return "", errors.New("the dynamic linker did not preload the simulator")
	case !t.Sim() && tree != "":
		return "", errors.New("zetest's simulator is preloaded, so no real GPU can be reached; to test a simulated one, use --target sim:GPU")
	}
	return tree, nil
})

type surveyRequest struct {
	Target       target.Target
	CustomDriver bool
}

type survey struct {
	Loader  string
	Devices []found
}

type found struct {
	Position      int
	Properties    ze.Properties
	DriverVersion string
	API           ze.Version
}

var surveyJob = worker.Define("survey", func(r surveyRequest) (s survey, err error) {
	if s.Loader, err = ze.LoaderPath(); err != nil {
		return s, err
	}
	if resolved, err := filepath.EvalSymlinks(s.Loader); err == nil {
		s.Loader = resolved // this name carries the version
	}
	s.Loader = filepath.Base(s.Loader)
	devices, err := listed()
	if err != nil {
		return s, err
	}
	var refused []string
	for position, d := range devices {
		if why := r.refusal(d); why != "" {
			refused = append(refused, why)
			continue
		}
		s.Devices = append(s.Devices, found{position, d.Properties, d.Driver.Version, d.Driver.API})
		if r.Target.Dry() {
			break // a current and a legacy driver may both imitate it
		}
	}
	if len(s.Devices) == 0 {
		return s, errors.New(strings.Join(refused, "; "))
	}
	return s, nil
})

// refusal says why the device does not belong to the target, if it does not.
func (r surveyRequest) refusal(d *ze.Device) string {
	switch {
	case r.Target.Dry() && !r.Target.Imitates(d.Properties):
		return fmt.Sprintf("the installed driver (%s) does not know this GPU: it came up as another, %s", d.Driver.Version, d.Name)
	case r.Target.Dry() && !executesNothing(d):
		return fmt.Sprintf("the installed driver (%s) ignored the debug variables that select its no-hardware mode", d.Driver.Version)
	case r.Target.OnPCI() && !r.CustomDriver && !IsIntelGPU(d.Properties):
		return fmt.Sprintf("the loader offers %q, which is not an Intel GPU", d.Name)
	case r.Target.OnPCI() && executesNothing(d):
		return "the driver is in its no-hardware mode, where nothing executes: unset SetCommandStreamReceiver " +
			"and NEOReadDebugKeys, and remove any igdrcl.config or neo.config from the working directory"
	}
	return ""
}

// executesNothing spots the no-hardware mode, in which even an event that nobody signalled is done.
func executesNothing(d *ze.Device) bool {
	c, err := d.NewContext()
	if err != nil {
		return false
	}
	defer c.Close()
	pool, err := c.NewEventPool(1, nil)
	return err == nil && pool.Events[0].Wait(0) == nil
}
