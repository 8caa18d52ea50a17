package ze

// #include "loader.h"
import "C"

import "sync/atomic"

// List is a command list. A regular one records commands for a [Queue], and can
// be submitted many times; an immediate one starts each as it is appended.
type List struct {
	Recorder

	life      *object
	handle    C.ze_command_list_handle_t
	context   *Context
	engine    Engine
	immediate bool
	inOrder   bool
	sealed    bool      // closed for submission, so it takes no commands until a reset
	recording uint64    // names the commands since the last reset
	used      []*object // what those commands refer to
	packed    []uint64  // scratch for a launch

	// marker is the event of [List.Wait] on an old stack, and markerUsed says that it needs a reset.
	marker     *Event
	markerUsed bool
}

// recordings hands out the numbers for List.recording, so that no two recordings share one.
var recordings atomic.Uint64

// holds reports whether use would have nothing to do or say.
func (l *List) holds(o *object) bool {
	return o.usable() && (l.immediate || o.notedBy.Load() == l.recording)
}

// use checks that o is alive, and has it checked again at each submission.
func (l *List) use(o *object) error {
	if err := o.alive(); err != nil {
		return err
	}
	if !l.holds(o) {
		o.notedBy.Store(l.recording)
		l.used = append(l.used, o)
	}
	return nil
}

// appendable returns why the list cannot take a command, or nil if it can.
func (l *List) appendable() error {
	if err := l.life.alive(); err != nil {
		return err
	}
	if l.sealed {
		return misuse("the list has been submitted: Reset it before appending")
	}
	return nil
}

// seal readies the list for a queue on the given engine.
func (l *List) seal(engine Engine) error {
	if err := l.life.alive(); err != nil {
		return err
	}
	for _, o := range l.used {
		if err := o.alive(); err != nil {
			return err
		}
	}
	switch {
	case l.immediate:
		return misuse("an immediate list cannot be submitted")
	case l.engine.Ordinal != engine.Ordinal:
		return misuse("the list and the queue were made for different engines")
	case l.sealed:
		return nil
	}
	if err := status("zeCommandListClose", C.dl_zeCommandListClose(l.handle)); err != nil {
		return err
	}
	l.sealed = true
	return nil
}

// Reset empties the list, which must not be in flight.
func (l *List) Reset() error {
	if err := l.life.alive(); err != nil {
		return err
	}
	if err := status("zeCommandListReset", C.dl_zeCommandListReset(l.handle)); err != nil {
		return err
	}
	l.sealed = false
	l.used = l.used[:0]
	l.recording = recordings.Add(1)
	return nil
}

// SignalEvent appends a command that signals e. It does not wait for earlier
// commands: for that, use Signaling(e).Barrier().
func (l *List) SignalEvent(e *Event) error {
	if _, err := l.Signaling(e).begin(); err != nil {
		return err
	}
	return status("zeCommandListAppendSignalEvent", C.dl_zeCommandListAppendSignalEvent(l.handle, e.handle))
}

// ResetEvent appends a command that resets e.
func (l *List) ResetEvent(e *Event) error {
	if err := e.settable(); err != nil {
		return err
	}
	if _, err := l.Signaling(e).begin(); err != nil {
		return err
	}
	return status("zeCommandListAppendEventReset", C.dl_zeCommandListAppendEventReset(l.handle, e.handle))
}

// WaitEvents holds back all later commands until the events are signalled.
func (l *List) WaitEvents(events ...*Event) error {
	handles, err := l.After(events...).begin()
	if err != nil || len(events) == 0 {
		return err
	}
	result := C.dl_zeCommandListAppendWaitOnEvents(l.handle, handles.count, handles.waits)
	return status("zeCommandListAppendWaitOnEvents", result)
}

// Close destroys the list.
func (l *List) Close() error {
	if l == nil {
		return nil
	}
	return l.life.close()
}
