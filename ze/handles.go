package ze

import "unsafe"

// The raw handles, for calls that the binding does not wrap: see "Raw handles" in the package's comment.

// rawHandle keeps a destroyed handle from reaching a driver.
func rawHandle(life *object, handle unsafe.Pointer) unsafe.Pointer {
	if !life.usable() {
		return nil
	}
	return handle
}

// Handle returns the ze_driver_handle_t.
func (d *Driver) Handle() unsafe.Pointer { return unsafe.Pointer(d.handle) }

// Handle returns the ze_device_handle_t.
func (d *Device) Handle() unsafe.Pointer { return unsafe.Pointer(d.handle) }

// Handle returns the ze_context_handle_t, or nil after Close.
func (c *Context) Handle() unsafe.Pointer { return rawHandle(c.life, unsafe.Pointer(c.handle)) }

// Handle returns the ze_module_handle_t, or nil after Close.
func (m *Module) Handle() unsafe.Pointer { return rawHandle(m.life, unsafe.Pointer(m.handle)) }

// Handle returns the ze_kernel_handle_t, or nil after Close.
func (k *Kernel) Handle() unsafe.Pointer { return rawHandle(k.life, unsafe.Pointer(k.handle)) }

// Handle returns the ze_command_list_handle_t, or nil after Close.
func (l *List) Handle() unsafe.Pointer { return rawHandle(l.life, unsafe.Pointer(l.handle)) }

// Handle returns the ze_command_queue_handle_t, or nil after Close.
func (q *Queue) Handle() unsafe.Pointer { return rawHandle(q.life, unsafe.Pointer(q.handle)) }

// Handle returns the ze_fence_handle_t, or nil after Close.
func (f *Fence) Handle() unsafe.Pointer { return rawHandle(f.life, unsafe.Pointer(f.handle)) }

// Handle returns the ze_event_pool_handle_t, or nil after Close.
func (p *EventPool) Handle() unsafe.Pointer { return rawHandle(p.life, unsafe.Pointer(p.handle)) }

// Handle returns the ze_event_handle_t, or nil after Close.
func (e *Event) Handle() unsafe.Pointer { return rawHandle(e.life, unsafe.Pointer(e.handle)) }

// Handle returns the ze_image_handle_t, or nil after Close.
func (i *Image) Handle() unsafe.Pointer { return rawHandle(i.life, unsafe.Pointer(i.handle)) }

// Handle returns the ze_sampler_handle_t, or nil after Close.
func (s *Sampler) Handle() unsafe.Pointer { return rawHandle(s.life, unsafe.Pointer(s.handle)) }

// Pointer returns the span's start for a C call, or nil after Close. Go must not follow it.
func (s Span) Pointer() unsafe.Pointer { return rawHandle(s.life, s.start) }
