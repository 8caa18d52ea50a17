package ze

// #include "loader.h"
import "C"

// NewCounterEvent makes one counter-based event with no pool, by the call of Intel's own that SYCL prefers.
// It needs [PoollessEvents]. [EventOptions.CounterBased] says how such an event behaves.
func (c *Context) NewCounterEvent(options *EventOptions) (*Event, error) {
	if err := c.life.alive(); err != nil {
		return nil, err
	}
	if err := c.supports(PoollessEvents); err != nil {
		return nil, err
	}
	settings := orZero(options)
	settings.CounterBased = true
	desc := C.goze_intel_counter_event_desc_t{
		stype: C.GOZE_INTEL_STRUCTURE_TYPE_COUNTER_EVENT,
		flags: C.GOZE_INTEL_COUNTER_EVENT_FLAG_IMMEDIATE |
			C.GOZE_INTEL_COUNTER_EVENT_FLAG_NON_IMMEDIATE |
			C.GOZE_INTEL_COUNTER_EVENT_FLAG_HOST_VISIBLE,
		signal: C.ZE_EVENT_SCOPE_FLAG_HOST,
		wait:   C.ZE_EVENT_SCOPE_FLAG_HOST,
	}
	if settings.Timestamps {
		desc.flags |= C.GOZE_INTEL_COUNTER_EVENT_FLAG_KERNEL_TIMESTAMP
	}
	const call = "zexCounterBasedEventCreate2"
	create := c.device.Driver.extensionFunction(call)
	if create == nil {
		return nil, &CallError{Call: call, Result: ErrUnsupportedFeature}
	}
	var handle C.ze_event_handle_t
	if err := status(call, C.goze_create_counter_event(create, c.handle, c.device.handle, &desc, &handle)); err != nil {
		return nil, err
	}
	return adoptEvent(c.life, handle, settings), nil
}
