package stack

import (
	"errors"
	"fmt"
	"sync"

	"zetest/cmd/zetest/internal/worker"
	"zetest/ze"
)

// This file runs in the worker.

// ErrGone means that a worker does not find a device that an earlier one listed.
var ErrGone = errors.New("the device is gone")

// Driver is a worker's hold on Level Zero, which it starts at the first job that needs it.
type Driver struct {
	inventory func() (inventory, error)
	contexts  map[ref]*ze.Context
}

// inventory is what Level Zero lists. The first answer of a process is final.
type inventory struct {
	devices  []*ze.Device
	failures []*ze.SurveyError
}

func (i inventory) properties() []ze.Properties {
	all := make([]ze.Properties, len(i.devices))
	for position, device := range i.devices {
		all[position] = device.Properties
	}
	return all
}

// NewDriver loads nothing yet.
func NewDriver() *Driver {
	list := func() (inventory, error) {
		devices, failures, err := ze.Survey()
		return inventory{devices: devices, failures: failures}, err
	}
	return &Driver{inventory: sync.OnceValues(list), contexts: map[ref]*ze.Context{}}
}

// Serve is the whole life of a worker, with these jobs beside the stack's own. It returns only on an error.
func (d *Driver) Serve(handlers ...worker.Handler) error {
	own := []worker.Handler{
		simulatedTreeJob.Handle(simulatedTree),
		surveyJob.Handle(d.survey),
		pulseJob.Handle(d, takePulse),
	}
	errs := []error{worker.Serve(append(own, handlers...)...)}
	for _, context := range d.contexts {
		errs = append(errs, context.Close())
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	ze.Exit(0)
	return nil
}

// context gives the worker's one context on a device.
func (d *Driver) context(task *worker.Task, device ref) (*ze.Context, error) {
	if context := d.contexts[device]; context != nil {
		return context, nil
	}
	task.Reach(Starting, "")
	listed, err := d.inventory()
	if err != nil {
		return nil, fmt.Errorf("%w: the driver no longer starts: %w", ErrGone, err)
	}
	position, found := device.position(listed.properties())
	if !found {
		return nil, fmt.Errorf("%w: the driver no longer lists it", ErrGone)
	}
	context, err := listed.devices[position].NewContext()
	if err != nil {
		return nil, err
	}
	d.contexts[device] = context
	task.Reach(worker.Working, "")
	return context, nil
}
