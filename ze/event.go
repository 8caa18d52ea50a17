package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"time"
)

// EventOptions are the optional parts of an event pool.
type EventOptions struct {
	// Timestamps makes each event record when its command started and ended.
	Timestamps bool
}

// EventPool owns a fixed number of events.
type EventPool struct {
	Events []*Event

	life *object
}

// Event orders commands across lists, queues and the host. Once it is
// signalled, the writes of its command are visible to the host and the device.
type Event struct {
	life       *object
	handle     C.ze_event_handle_t
	timestamps bool
}

// NewEventPool makes n events, none of them signalled.
func (c *Context) NewEventPool(n int, options *EventOptions) (*EventPool, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	if n == 0 || !fitUint32(n) {
		return nil, misuse(fmt.Sprintf("cannot make %d events", n))
	}
	timestamps := orZero(options).Timestamps
	desc := C.ze_event_pool_desc_t{
		stype: C.ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
		flags: C.ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
		count: C.uint32_t(n),
	}
	if timestamps {
		desc.flags |= C.ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP
	}
	device := c.device.handle
	var handle C.ze_event_pool_handle_t
	if err := status("zeEventPoolCreate", C.dl_zeEventPoolCreate(c.handle, &desc, 1, &device, &handle)); err != nil {
		return nil, err
	}
	destroy := func() error { return status("zeEventPoolDestroy", C.dl_zeEventPoolDestroy(handle)) }
	pool := &EventPool{life: c.life.adopt("event pool", destroy)}
	for range n {
		if err := pool.addEvent(handle, timestamps); err != nil {
			_ = pool.Close() // the creation is the error to report
			return nil, err
		}
	}
	return pool, nil
}

// addEvent makes the event for the pool's next free index.
func (p *EventPool) addEvent(poolHandle C.ze_event_pool_handle_t, timestamps bool) error {
	desc := C.ze_event_desc_t{
		stype: C.ZE_STRUCTURE_TYPE_EVENT_DESC,
		index: C.uint32_t(len(p.Events)),
		// Without the host scope, an event can fire while the host still sees old data.
		signal: C.ZE_EVENT_SCOPE_FLAG_HOST,
		wait:   C.ZE_EVENT_SCOPE_FLAG_HOST,
	}
	var handle C.ze_event_handle_t
	if err := status("zeEventCreate", C.dl_zeEventCreate(poolHandle, &desc, &handle)); err != nil {
		return err
	}
	destroy := func() error { return status("zeEventDestroy", C.dl_zeEventDestroy(handle)) }
	life := p.life.adopt("event", destroy)
	p.Events = append(p.Events, &Event{life: life, handle: handle, timestamps: timestamps})
	return nil
}

// Close destroys the pool and its events.
func (p *EventPool) Close() error {
	if p == nil {
		return nil
	}
	return p.life.close()
}

// Signal signals the event from the host.
func (e *Event) Signal() error {
	if err := e.life.alive(); err != nil {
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

// Reset readies the event for another use. Without it, waits return at once.
func (e *Event) Reset() error {
	if err := e.life.alive(); err != nil {
		return err
	}
	return status("zeEventHostReset", C.dl_zeEventHostReset(e.handle))
}

// Timestamp tells when the event's command ran. See [Timer.Kernel].
func (e *Event) Timestamp() (Timestamp, error) {
	if err := e.life.alive(); err != nil {
		return Timestamp{}, err
	}
	if !e.timestamps {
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
