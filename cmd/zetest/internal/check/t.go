package check

import (
	"fmt"
	"io"
	"math/rand/v2"
	"sync"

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
	module      kernels.Module
	modules     *Modules
	kernels     map[string]*ze.Kernel
	queue       *Queue
	deviceBytes int
}

func (t *T) bind(modules *Modules) {
	t.modules, t.Context, t.Device = modules, modules.ctx, modules.Device()
	t.kernels, t.queue, t.deviceBytes = map[string]*ze.Kernel{}, nil, 0
}

// On returns the same check, working on another device of the same driver.
func (t *T) On(d *ze.Device) *T {
	view := *t
	view.bind(Own(t, newModules(Must(t.Context.On(d)))))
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

// Skip ends the check. Call it only while no work is in flight.
func (t *T) Skip(reason string) { panic(stop{skip: reason}) }

// A check that goes wrong everywhere needs no more than this to show it.
const mostMessages = 4

func (t *T) record(messages *[]string, message string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(*messages) < mostMessages {
		*messages = append(*messages, message)
	} else if len(*messages) == mostMessages {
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

// Integer is the element types that random bits fit.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Generate returns f(0) to f(n-1).
func Generate[E ze.Element](n int, f func(i int) E) []E {
	values := make([]E, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// Random returns n values of random bits.
func Random[E Integer](t *T, n int) []E {
	words := Generate((n*sizeOf[E]()+7)/8, func(int) uint64 { return t.Rand.Uint64() })
	values := make([]E, n)
	copy(bytesOf(values), bytesOf(words))
	return values
}

// RandomBelow returns n whole numbers from 0 up to limit.
func RandomBelow[E ze.Element](t *T, n, limit int) []E {
	return Generate(n, func(int) E { return E(t.Rand.IntN(limit)) })
}
