package suite

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/program"
	"zetest/ze"
)

// execution is one run of one program. Its queues, lists, events and kernels are all new, so that
// the program alone says what the driver was given.
type execution struct {
	*machine
	program program.Program
	lanes   map[program.Lane]*openLane
	events  []*ze.Event
	kernels map[int]*ze.Kernel
	// made is all of those, in the order in which to close them.
	made []io.Closer

	// busy has the lanes that may have work in flight, from the one that got it last.
	busy []*openLane
	host lateHost
}

// openLane is an immediate list with the event that tells of its end, or a queue with its lists.
type openLane struct {
	immediate *ze.List
	idle      *ze.Event

	queue   *check.Queue
	inOrder bool
	lists   []check.List
	// taken is how many of the lists the round has used.
	taken int
}

// newExecution makes all that it can before any work is in flight.
func newExecution(m *machine, p program.Program) *execution {
	e := &execution{machine: m, program: p, lanes: map[program.Lane]*openLane{}, kernels: map[int]*ze.Kernel{}}
	var immediate []*openLane
	for _, c := range p {
		if c.Op == program.Launch && e.kernels[c.Kernel] == nil {
			e.kernels[c.Kernel] = m.t.Use(m.t.Module(programModule), program.Kernels[c.Kernel].Name)
			e.made = append(e.made, e.kernels[c.Kernel])
		}
		if c.Op.HasLane() && !c.Lane.Host && e.lanes[c.Lane] == nil {
			e.lanes[c.Lane] = e.open(c.Lane)
			if c.Lane.Immediate {
				immediate = append(immediate, e.lanes[c.Lane])
			}
		}
	}

	e.events = e.newEvents(int(p.Events()))
	for i, event := range e.newEvents(len(immediate)) {
		immediate[i].idle = event
	}
	return e
}

func (e *execution) newEvents(count int) []*ze.Event {
	if count == 0 {
		return nil
	}
	pool := check.Own(e.t, check.Must(e.t.Context.NewEventPool(count, nil)))
	e.made = append(e.made, pool)
	return pool.Events
}

func (e *execution) open(where program.Lane) *openLane {
	engines := e.t.Device.Engines
	index := slices.IndexFunc(engines, func(engine ze.Engine) bool { return engine.Ordinal == where.Engine.Ordinal })
	options := &ze.QueueOptions{Engine: &engines[index], Index: where.Queue, Synchronous: where.Synchronous}
	if !where.Immediate {
		l := &openLane{queue: e.t.Queue(options), inOrder: where.InOrder}
		e.closeFirst(l.queue.Raw)
		return l
	}
	options.InOrder = where.InOrder
	options.CopyOffload = where.Offload
	l := &openLane{immediate: e.t.Immediate(options).Raw}
	e.closeFirst(l.immediate)
	return l
}

func (e *execution) closeFirst(object io.Closer) { e.made = slices.Insert(e.made, 0, object) }

// run returns the events that the program leaves signalled.
func (e *execution) run() (map[program.Event]bool, error) {
	defer e.host.running.Wait() // it must not outlive the memory, even after a refusal
	for i, round := range e.program.Rounds() {
		if err := e.runRound(round, i == 0); err != nil {
			return nil, err
		}
	}
	signalled := map[program.Event]bool{}
	for i, event := range e.events {
		isSignalled, err := event.Signaled()
		if err != nil {
			return nil, err
		}
		signalled[program.Event(i+1)] = isSignalled
	}
	var errs []error
	for _, object := range e.made {
		errs = append(errs, object.Close())
	}
	return signalled, errors.Join(errs...)
}

// runRound appends the commands in the program's order, and only once the events are reset. Intel's driver
// decides how to wait for an event by the last command that was appended to signal it.
func (e *execution) runRound(round program.Round, isFirst bool) error {
	for _, l := range e.lanes {
		l.taken = 0
	}
	if !isFirst && e.detour.needsNewEvents(e.program) {
		e.events = e.newEvents(len(e.events))
	}
	recorded := make([][]*ze.List, len(round.Batches))
	for run := range round.Runs {
		if !isFirst || run > 0 {
			if err := e.resetEvents(); err != nil {
				return err
			}
		}
		e.host.underWay = make(chan struct{})
		for i, batch := range round.Batches {
			lists, err := e.handOver(batch, recorded[i])
			if err != nil {
				return err
			}
			recorded[i] = lists
		}
		if err := e.finish(); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) resetEvents() error {
	for _, event := range e.events {
		if err := event.Reset(); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) record(batch program.Batch) ([]*ze.List, error) {
	var lists []*ze.List
	for _, commands := range batch.Lists {
		list, err := e.emptyList(e.lanes[batch.Lane])
		if err != nil {
			return nil, err
		}
		if err := e.appendAll(list, commands); err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}

// emptyList resets a list of an earlier round, or makes one.
func (e *execution) emptyList(l *openLane) (*ze.List, error) {
	l.taken++
	if l.taken <= len(l.lists) {
		list := l.lists[l.taken-1].Raw
		return list, list.Reset()
	}
	makeList := l.queue.List
	if l.inOrder {
		makeList = l.queue.InOrderList
	}
	list := makeList()
	l.lists = append(l.lists, list)
	e.closeFirst(list.Raw)
	return list.Raw, nil
}

// handOver starts a batch. It takes the regular lists that an earlier run recorded, and returns them for the next.
func (e *execution) handOver(batch program.Batch, lists []*ze.List) ([]*ze.List, error) {
	commands := slices.Concat(batch.Lists...)
	if batch.Lane.Host {
		return nil, e.onHost(commands)
	}
	l := e.lanes[batch.Lane]
	e.busy = slices.DeleteFunc(e.busy, func(other *openLane) bool { return other == l })
	e.busy = slices.Insert(e.busy, 0, l)
	if batch.Lane.Immediate {
		return nil, e.appendAll(l.immediate, commands)
	}
	if lists == nil {
		var err error
		lists, err = e.record(batch)
		if err != nil {
			return nil, err
		}
	}
	return lists, l.queue.Raw.Submit(nil, lists...)
}

// finish waits for the latest work first: a driver that starts work only then must find the rest by its events.
func (e *execution) finish() error {
	close(e.host.underWay)
	for _, l := range e.busy {
		if err := l.wait(); err != nil {
			return err
		}
	}
	e.busy = nil
	e.host.running.Wait()
	return e.host.err
}

func (l *openLane) wait() error {
	if l.immediate == nil {
		return l.queue.Raw.Wait()
	}
	// Only an event with the host's scope promises that the host sees what was written.
	if err := l.idle.Reset(); err != nil {
		return err
	}
	if err := l.immediate.Signaling(l.idle).Barrier(); err != nil {
		return err
	}
	if err := l.idle.Wait(ze.Forever); err != nil {
		return err
	}
	// If barriers are what is broken, the work is still in flight.
	return l.immediate.Wait()
}

// lateHost is the host's slow commands. Another thread does them, since an append or a submission may block on one.
type lateHost struct {
	// underWay is closed once the whole round has been handed over.
	underWay chan struct{}
	running  sync.WaitGroup
	mu       sync.Mutex
	err      error
}

func (h *lateHost) start(command func() error) {
	const (
		// headStart is the time that a command which fails to wait has to show it.
		headStart = 500 * time.Microsecond
		// blocked is when the round is taken to be waiting for this command.
		blocked = 3 * time.Millisecond
	)
	underWay := h.underWay
	h.running.Go(func() {
		select {
		case <-underWay:
			time.Sleep(headStart)
		case <-time.After(blocked):
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.err = errors.Join(h.err, command())
	})
}

func (e *execution) onHost(commands []program.Command) error {
	for _, c := range commands {
		if c.Slow && check.Threads(e.t.Device) == "" {
			e.host.start(func() error { return e.hostCommand(c) })
		} else if err := e.hostCommand(c); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) hostCommand(c program.Command) error {
	if c.Op == program.Fill {
		if err := e.plain[program.Host].Write(c.To.Offset, slices.Repeat(c.Data, c.Count[0])); err != nil {
			return err
		}
	}
	if c.Event == 0 {
		return nil
	}
	return e.event(c.Event).Signal()
}

// event returns nil for none.
func (e *execution) event(number program.Event) *ze.Event {
	if number == 0 {
		return nil
	}
	return e.events[number-1]
}

func (e *execution) appendAll(list *ze.List, commands []program.Command) error {
	for _, c := range commands {
		if err := e.append(list, c); err != nil {
			return fmt.Errorf("%w\nat: %v", err, c)
		}
	}
	return nil
}

func (e *execution) append(list *ze.List, c program.Command) error {
	waits := make([]*ze.Event, len(c.Waits))
	for i, number := range c.Waits {
		waits[i] = e.event(number)
	}
	recorder := list.After(waits...).Signaling(e.event(c.Event))
	switch c.Op {
	case program.Fill:
		return recorder.Fill(e.span(c.Target()), c.Data)
	case program.Copy:
		return recorder.Copy(e.span(c.Target()), e.span(c.Source()))
	case program.CopyRegion:
		return recorder.CopyRegion(e.region(c.To), e.region(c.From), dimOf(c.Count))
	case program.Launch:
		return e.launch(recorder, c)
	case program.Signal:
		return list.SignalEvent(e.event(c.Event))
	case program.Reset:
		return list.ResetEvent(e.event(c.Event))
	case program.Wait:
		return list.WaitEvents(waits...)
	}
	return recorder.Barrier()
}

func (e *execution) region(o program.Operand) ze.Region {
	whole := e.spans[o.Kind]
	return ze.Region{
		Memory:     whole.Slice(o.Offset, whole.Size()),
		X:          o.Origin[0],
		Y:          o.Origin[1],
		Z:          o.Origin[2],
		RowPitch:   o.RowPitch,
		SlicePitch: o.SlicePitch(),
	}
}

func (e *execution) launch(recorder ze.Recorder, c program.Command) error {
	source := ze.Null()
	if c.From.Kind != program.Nowhere {
		source = e.span(c.Source())
	}
	args := []ze.Arg{e.span(c.Target()), source, ze.Value(c.Spins())}
	for _, value := range c.Values() {
		args = append(args, ze.Value(value...))
	}
	call := recorder.LaunchSized
	if c.OneCall {
		call = recorder.LaunchWithArguments
	}
	return call(e.kernels[c.Kernel], dimOf(c.Count), dimOf(c.Group), args...)
}

func dimOf(d program.Dim) ze.Dim { return ze.Dim{X: d[0], Y: d[1], Z: d[2]} }
