package stack

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/sim"
	"zetest/cmd/zetest/internal/target"
	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// The functions of this file run in the worker.

var (
	simulatedTreeJob = worker.Job[report.Target, sim.Tree]{Name: "simulated-tree"}
	surveyJob        = worker.Job[surveyRequest, survey]{Name: "survey", Errors: driverErrors}
)

// simulatedTree keeps a real GPU from passing for a simulated one, and a simulated one for a real one.
func simulatedTree(_ *worker.Task, t report.Target) (sim.Tree, error) {
	if !t.OnPCI() {
		return "", nil
	}
	tree := sim.LoadedTree()
	switch {
	case t.Sim() && tree == "":
		return "", errors.New("the dynamic linker did not preload the simulator")
	case !t.Sim() && tree != "":
		return "", errors.New("zetest's simulator is preloaded, so no real GPU can be reached; " +
			"to test a simulated one, use --target sim:GPU")
	}
	return tree, nil
}

type surveyRequest struct {
	Target       report.Target
	CustomDriver bool
}

// survey is the devices that belong to a target, of which at least one is usable.
type survey struct {
	Loader  string
	Devices []foundDevice
}

// foundDevice is a device as the worker saw it.
type foundDevice struct {
	Ref           ref
	Properties    ze.Properties
	DriverVersion string
	API           ze.Version
	QueryError    string
}

// identified reports whether the driver said at least what kind of device it is.
func (f foundDevice) identified() bool { return f.QueryError == "" || f.Properties.VendorID != 0 }

func (d *Driver) survey(_ *worker.Task, request surveyRequest) (survey, error) {
	loader, err := loaderName()
	if err != nil {
		return survey{}, err
	}
	listed, err := d.inventory()
	if err != nil {
		return survey{}, err
	}
	result := survey{Loader: loader}
	var reasons []string
	for position := range len(listed.devices) + 1 {
		// A device that cannot be described keeps its place, so that the others keep their indexes.
		for _, failure := range listed.failures {
			if failure.Position == position && request.concerns(failure) {
				result.Devices = append(result.Devices, undescribed(failure))
				reasons = append(reasons, failure.Error())
			}
		}
		if position == len(listed.devices) {
			break
		}
		if reason := request.refusal(listed.devices[position]); reason != "" {
			reasons = append(reasons, reason)
			continue
		}
		found := listed.described(position)
		if request.Target.Dry() { // one is enough, though a current and a legacy driver may both imitate it
			return survey{Loader: loader, Devices: []foundDevice{found}}, nil
		}
		result.Devices = append(result.Devices, found)
	}
	if slices.ContainsFunc(result.Devices, func(f foundDevice) bool { return f.QueryError == "" }) {
		return result, nil
	}
	if len(reasons) == 0 {
		return survey{}, errors.New("no Level Zero driver lists a device")
	}
	return survey{}, errors.New(strings.Join(reasons, "; "))
}

// loaderName follows links, since the name at their end carries the version.
func loaderName() (string, error) {
	path, err := ze.LoaderPath()
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Base(path), nil
}

func (i inventory) described(position int) foundDevice {
	device := i.devices[position]
	return foundDevice{
		Ref:           refTo(position, i.properties()),
		Properties:    device.Properties,
		DriverVersion: device.Driver.Version,
		API:           device.Driver.API,
	}
}

func undescribed(failure *ze.SurveyError) foundDevice {
	found := foundDevice{Properties: failure.Properties, QueryError: failure.Err.Error()}
	if failure.Driver != nil {
		found.DriverVersion = failure.Driver.Version
		found.API = failure.Driver.API
	}
	return found
}

// wantsOnlyIntelGPUs is true where the loader may also offer an NPU, or another vendor's GPU.
func (r surveyRequest) wantsOnlyIntelGPUs() bool { return r.Target.OnPCI() && !r.CustomDriver }

// concerns reports whether a device that could not be described may belong to the target.
func (r surveyRequest) concerns(failure *ze.SurveyError) bool {
	isSomethingElse := undescribed(failure).identified() && !IsIntelGPU(failure.Properties)
	return !isSomethingElse || !r.wantsOnlyIntelGPUs()
}

// refusal says why the device does not belong to the target, if it does not.
func (r surveyRequest) refusal(d *ze.Device) string {
	driver := "the installed driver (" + d.Driver.Version + ")"
	switch {
	case r.Target.Dry() && family.Of(d.IPVersion, d.DeviceID).Model != target.Model(r.Target):
		return driver + " does not know this GPU: it came up as another, " + d.Name
	case r.Target.Dry() && !executesNothing(d):
		return driver + " ignored the debug variables that select its no-hardware mode"
	case r.wantsOnlyIntelGPUs() && !IsIntelGPU(d.Properties):
		return fmt.Sprintf("the loader offers %q, which is not an Intel GPU", d.Name)
	case r.Target.OnPCI() && executesNothing(d):
		return "the driver is in its no-hardware mode, where nothing executes: unset SetCommandStreamReceiver " +
			"and NEOReadDebugKeys, and remove any igdrcl.config or neo.config from the working directory"
	}
	return ""
}

// executesNothing spots the no-hardware mode, in which even an event that nobody signalled is done.
func executesNothing(d *ze.Device) bool {
	context, err := d.NewContext()
	if err != nil {
		return false
	}
	defer context.Close()
	pool, err := context.NewEventPool(1, nil)
	return err == nil && pool.Events[0].Wait(0) == nil
}
