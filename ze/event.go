package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"runtime"
	"time"
	"unsafe"
)

// EventOptions are the optional parts of an event pool.
type EventOptions struct {
	// Timestamps makes each event record when its command started and ended.
	Timestamps bool
	// CounterBased makes events that only in-order lists signal, and that need no reset: each stands for
	// the last command that was appended to signal it. It needs [CounterEvents].
	CounterBased bool
}

// EventPool owns a fixed number of events.
type EventPool struct {
	Events []*Event

	life   *object
	handle C.ze_event_pool_handle_t
}

// Event orders commands across lists, queues and the host. Once it is
// signalled, the writes of its command are visible to the host and the device.
type Event struct {
	life    *object
	handle  C.ze_event_handle_t
	options EventOptions
}

// NewEventPool makes n events, none of them signalled.
func (c *Context) NewEventPool(n int, options *EventOptions) (*EventPool, error) {
	return c.newEventPool(c.life, n, orZero(options))
}

// newEventPool makes a pool that is closed with its owner.
func (c *Context) newEventPool(owner *object, n int, options EventOptions) (*EventPool, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	if n == 0 || !fitUint32(n) {
		return nil, misuse(fmt.Sprintf("cannot make %d events", n))
	}
	desc := C.ze_event_pool_desc_t{
		stype: C.ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
		flags: C.ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
		count: C.uint32_t(n),
	}
	if options.Timestamps {
		desc.flags |= C.ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP
	}
	if options.CounterBased {
		if err := c.supports(CounterEvents); err != nil {
			return nil, err
		}
		counters := &C.goze_word_desc_t{
			stype: C.GOZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC,
			value: C.GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE |
				C.GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE,
		}
		var pins runtime.Pinner
		defer pins.Unpin()
		pins.Pin(counters)
		desc.pNext = unsafe.Pointer(counters)
	}
	device := c.device.handle
	var handle C.ze_event_pool_handle_t
	if err := status("zeEventPoolCreate", C.dl_zeEventPoolCreate(c.handle, &desc, 1, &device, &handle)); err != nil {
		return nil, err
	}
	destroy := func() error { return status("zeEventPoolDestroy", C.dl_zeEventPoolDestroy(handle)) }
	pool := &EventPool{life: owner.adopt("event pool", destroy), handle: handle}
	for range n {
		if err := pool.addEvent(options); err != nil {
			_ = pool.Close() // the creation is the error to report
			return nil, err
		}
	}
	return pool, nil
}

// addEvent makes the event for the pool's next free index.
func (p *EventPool) addEvent(options EventOptions) error {
	desc := C.ze_event_desc_t{
		stype: C.ZE_STRUCTURE_TYPE_EVENT_DESC,
		index: C.uint32_t(len(p.Events)),
		// Without the host scope, an event can fire while the host still sees old data.
		signal: C.ZE_EVENT_SCOPE_FLAG_HOST,
		wait:   C.ZE_EVENT_SCOPE_FLAG_HOST,
	}
	var handle C.ze_event_handle_t
	if err := status("zeEventCreate", C.dl_zeEventCreate(p.handle, &desc, &handle)); err != nil {
		return err
	}
	p.Events = append(p.Events, adoptEvent(p.life, handle, options))
	return nil
}

func adoptEvent(owner *object, handle C.ze_event_handle_t, options EventOptions) *Event {
	destroy := func() error { return status("zeEventDestroy", C.dl_zeEventDestroy(handle)) }
	return &Event{life: owner.adopt("event", destroy), handle: handle, options: options}
}

// Close destroys the pool and its events.
func (p *EventPool) Close() error {
	if p == nil {
		return nil
	}
	return p.life.close()
}

// Close destroys the event, which closing its pool or its context does too.
func (e *Event) Close() error {
	if e == nil {
		return nil
	}
	return e.life.close()
}

// settable returns why the event cannot be signalled or reset at will, or nil if it can.
func (e *Event) settable() error {
	if e.options.CounterBased {
		return misuse("a counter-based event follows its last command, and cannot be set or reset")
	}
	return e.life.alive()
}

// Signal signals the event from the host.
func (e *Event) Signal() error {
	if err := e.settable(); err != nil {
		return err
	}
	return status("zeEventHostSignal", C.dl_zeEventHostSignal(e.handle))
}

// Wait returns [ErrNotReady] if the event is not signalled within timeout. Zero polls.
func (e *Event) Wait(timeout time.Duration) error {
	if err := e.life.alive(); err != nil {
		return err
	}
	return status("zeEventHostSynchronize", C.dl_zeEventHostSynchronize(e.handle, nanoseconds(timeout)))
}

// Signaled reports whether the event is signalled, and never waits.
func (e *Event) Signaled() (bool, error) {
	if err := e.life.alive(); err != nil {
		return false, err
	}
	result := C.dl_zeEventQueryStatus(e.handle)
	if result == C.ZE_RESULT_NOT_READY {
		return false, nil
	}
	return result == C.ZE_RESULT_SUCCESS, status("zeEventQueryStatus", result)
}

// Reset readies the event for another use. Without it, waits return at once.
func (e *Event) Reset() error {
	if err := e.settable(); err != nil {
		return err
	}
	return status("zeEventHostReset", C.dl_zeEventHostReset(e.handle))
}

// Timestamp tells when the event's command ran. See [Timer.Kernel].
func (e *Event) Timestamp() (Timestamp, error) {
	if err := e.life.alive(); err != nil {
		return Timestamp{}, err
	}
	if !e.options.Timestamps {
		return Timestamp{}, misuse("the event's pool was made without Timestamps")
	}
	var times C.ze_kernel_timestamp_result_t
	err := status("zeEventQueryKernelTimestamp", C.dl_zeEventQueryKernelTimestamp(e.handle, &times))
	return Timestamp{
		Start:        uint64(times.global.kernelStart),
		End:          uint64(times.global.kernelEnd),
		ContextStart: uint64(times.context.kernelStart),
		ContextEnd:   uint64(times.context.kernelEnd),
	}, err
}
