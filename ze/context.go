package ze

// #include "loader.h"
import "C"

// Context owns memory, modules, lists, queues and events, and makes them for one device.
type Context struct {
	life   *object
	handle C.ze_context_handle_t
	device *Device
	stager stager
}

// NewContext makes a context that works on the device.
func (d *Device) NewContext() (*Context, error) {
	if d.handle == nil {
		return nil, misuse("the device did not come from a driver")
	}
	desc := C.ze_context_desc_t{stype: C.ZE_STRUCTURE_TYPE_CONTEXT_DESC}
	var handle C.ze_context_handle_t
	if err := status("zeContextCreate", C.dl_zeContextCreate(d.Driver.handle, &desc, &handle)); err != nil {
		return nil, err
	}
	destroy := func() error { return status("zeContextDestroy", C.dl_zeContextDestroy(handle)) }
	life := &object{kind: "context", destroy: destroy}
	return &Context{life: life, handle: handle, device: d}, nil
}

// DefaultContext returns the context that the driver keeps for the whole process, so that memory can be
// shared with SYCL and other libraries that use it. It needs the feature [DefaultContext].
// Close destroys what was made through the result, and leaves the driver's context.
func (d *Device) DefaultContext() (*Context, error) {
	if d.handle == nil {
		return nil, misuse("the device did not come from a driver")
	}
	if err := d.Driver.Supports(DefaultContext); err != nil {
		return nil, err
	}
	handle := C.dl_zeDriverGetDefaultContext(d.Driver.handle)
	if handle == nil {
		return nil, &CallError{Call: "zeDriverGetDefaultContext", Result: ErrUnsupportedFeature}
	}
	life := &object{kind: "context", destroy: func() error { return nil }}
	return &Context{life: life, handle: handle, device: d}, nil
}

func (c *Context) supports(f Feature) error { return c.device.Driver.Supports(f) }

// Device returns the device that the context makes things for.
func (c *Context) Device() *Device { return c.device }

// On returns the same context, making things for another device of its driver.
// Closing either closes both.
func (c *Context) On(d *Device) (*Context, error) {
	if d.Driver.handle != c.device.Driver.handle {
		return nil, misuse("a context cannot span drivers")
	}
	return &Context{life: c.life, handle: c.handle, device: d}, nil
}

// Close destroys the context and all that was made from it.
func (c *Context) Close() error {
	if c == nil {
		return nil
	}
	return c.life.close()
}
