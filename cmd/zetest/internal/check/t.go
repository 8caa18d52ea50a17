package check

import (
	"fmt"
	"io"
	"math/rand/v2"
	"sync"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/kernels"
	"zetest/ze"
)

// T is a running check.
type T struct {
	Settings
	Device  *ze.Device
	Context *ze.Context
	Rand    *rand.Rand

	*state
	task    *stack.Task
	module  kernels.Module
	modules *modules
	// kernels are those that launches use, by name.
	kernels map[string]*ze.Kernel
	// queue is the one behind [T.Do], once there is one.
	queue *Queue
	// deviceBytes is how much of the device's memory the check has taken.
	deviceBytes int
}

// state is shared by a T and its views of other devices.
type state struct {
	mu    sync.Mutex
	owned []io.Closer
	// guards each verify the guard bytes of one buffer.
	guards   []func()
	failures []string
	warnings []string
	notes    []string
	// defect is the known defect that the check has met, if any.
	defect *defect.Defect
	// compared says that the check has judged something, and so could have failed.
	compared bool
	// submitted says that the check has made a list, and so may have work in flight.
	submitted bool
	// sawWrongDeviceMemory says that a mismatch was seen through the harness's own copies.
	sawWrongDeviceMemory bool
	// copiesUnsound says that those copies are at fault.
	copiesUnsound bool
	// overran says that guard bytes were overwritten.
	overran bool
}

// bind points t at the device that the modules are for.
func (t *T) bind(built *modules) {
	t.modules = built
	t.Context = built.context
	t.Device = built.context.Device()
	t.kernels = map[string]*ze.Kernel{}
	t.queue = nil
	t.deviceBytes = 0
}

// Uses ends the check, as not run, if that part of the device has stopped working. The harness calls it
// for what it makes, so it is for code that calls ze directly. Call it only while no work is in flight.
func (t *T) Uses(part report.Part) { Try(t.task.Outages.Spare(part)) }

// On returns the same check, working on another device of the same driver.
func (t *T) On(d *ze.Device) *T { return t.In(Must(t.Context.On(d))) }

// In returns the same check, working in another context. Its modules are built there afresh.
func (t *T) In(context *ze.Context) *T {
	view := *t
	view.bind(Own(t, newModules(context)))
	return &view
}

// Try ends the check if err is not nil: the driver refused something that it advertises.
func Try(err error) {
	if err != nil {
		panic(stop{err: err})
	}
}

// Must is Try for a call that also returns a value.
func Must[V any](value V, err error) V {
	Try(err)
	return value
}

// Own has the object closed when the check ends.
func Own[C io.Closer](t *T, object C) C {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.owned = append(t.owned, object)
	return object
}

// Step starts the deadline afresh. A crash or a hang from here on is reported as "while" doing this.
func (t *T) Step(doing string) { t.task.Reach(worker.Stage(doing), "") }

// Skip ends the check. Call it only while no work is in flight.
func (t *T) Skip(reason string) { panic(stop{skip: reason}) }

// A check that goes wrong everywhere needs no more than this to show it.
const mostMessages = 4

func (t *T) record(messages *[]string, message string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(*messages) < mostMessages:
		*messages = append(*messages, message)
	case len(*messages) == mostMessages:
		*messages = append(*messages, "and more")
	}
}

// Failf fails the check, which goes on.
func (t *T) Failf(format string, args ...any) { t.record(&t.failures, fmt.Sprintf(format, args...)) }

// Fatalf fails the check, and ends it.
func (t *T) Fatalf(format string, args ...any) { Try(fmt.Errorf(format, args...)) }

// Prefer warns unless ok. It is for what the specifications allow to be otherwise.
func (t *T) Prefer(ok bool, format string, args ...any) {
	t.compared = true
	if !ok {
		t.record(&t.warnings, fmt.Sprintf(format, args...))
	}
}

// Notef adds a measured fact to a pass.
func (t *T) Notef(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// Require fails the check unless ok. It is for what holds without execution, such as a kernel's properties.
func (t *T) Require(ok bool, format string, args ...any) {
	t.compared = true
	if !ok {
		t.Failf(format, args...)
	}
}

// Expect is Require for what holds only once work has executed. A dry target is excused.
func (t *T) Expect(ok bool, format string, args ...any) {
	t.Require(ok || t.Target.Dry(), format, args...)
}

// Parallel runs f(0) to f(n-1) at once, and waits for them. They may record and
// submit lists on queues of their own, but not allocate, compare or use t.Rand.
func (t *T) Parallel(n int, f func(i int)) {
	stops := make([]stop, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { stops[i] = catch(func() { f(i) }) })
	}
	running.Wait()
	for _, s := range stops {
		Try(s.err)
	}
}
