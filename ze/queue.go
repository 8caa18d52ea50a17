package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"slices"
	"time"
)

// QueueOptions are the optional parts of a queue or an immediate list.
type QueueOptions struct {
	// Engine is one of the device's Engines: by default, the first that computes.
	Engine *Engine
	// Index is below [Engine.Queues].
	Index int
	// Synchronous makes each submission, or append, return only when its work is done.
	Synchronous bool
	// InOrder makes each command of an immediate list wait for the one before, so that it needs
	// no barriers. It needs [InOrderImmediateLists].
	InOrder bool
	// CopyOffload lets the driver move the copies of an in-order immediate list to a copy engine.
	// It needs the feature [CopyOffload].
	CopyOffload bool
}

// chooseEngine returns the engine that the options ask for, if the context is open and the engine has their queue.
func (c *Context) chooseEngine(options QueueOptions) (Engine, error) {
	if err := c.life.alive(); err != nil {
		return Engine{}, err
	}
	i := slices.IndexFunc(c.device.Engines, func(engine Engine) bool {
		if options.Engine == nil {
			return engine.Compute
		}
		return engine == *options.Engine
	})
	if i < 0 {
		return Engine{}, misuse("the device has no such engine")
	}
	engine := c.device.Engines[i]
	if options.Index < 0 || options.Index >= engine.Queues {
		why := fmt.Sprintf("engine %d has %d queues, and no queue %d", engine.Ordinal, engine.Queues, options.Index)
		return Engine{}, misuse(why)
	}
	return engine, nil
}

func queueDesc(engine Engine, options QueueOptions) C.ze_command_queue_desc_t {
	desc := C.ze_command_queue_desc_t{
		stype:   C.ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
		ordinal: C.uint32_t(engine.Ordinal),
		index:   C.uint32_t(options.Index),
		mode:    C.ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
	}
	if options.Synchronous {
		desc.mode = C.ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
	}
	return desc
}

// Queue runs regular lists.
type Queue struct {
	life   *object
	handle C.ze_command_queue_handle_t
	engine Engine
}

// NewQueue makes a command queue.
func (c *Context) NewQueue(options *QueueOptions) (*Queue, error) {
	settings := orZero(options)
	if settings.InOrder || settings.CopyOffload {
		return nil, misuse("InOrder and CopyOffload are for immediate lists: for a queue, see ListOptions")
	}
	engine, err := c.chooseEngine(settings)
	if err != nil {
		return nil, err
	}
	desc := queueDesc(engine, settings)
	var handle C.ze_command_queue_handle_t
	result := C.dl_zeCommandQueueCreate(c.handle, c.device.handle, &desc, &handle)
	if err := status("zeCommandQueueCreate", result); err != nil {
		return nil, err
	}
	destroy := func() error { return status("zeCommandQueueDestroy", C.dl_zeCommandQueueDestroy(handle)) }
	life := c.life.adopt("queue", destroy)
	return &Queue{life: life, handle: handle, engine: engine}, nil
}

// Submit starts the lists, and has fence, unless it is nil, signalled when they
// are done. A submitted list takes no more commands until it is reset.
func (q *Queue) Submit(fence *Fence, lists ...*List) error {
	if err := q.life.alive(); err != nil {
		return err
	}
	if len(lists) == 0 {
		return misuse("no list to submit")
	}
	var fenceHandle C.ze_fence_handle_t
	if fence != nil {
		if err := fence.life.alive(); err != nil {
			return err
		}
		if fence.life.parent != q.life {
			return misuse("the fence belongs to another queue")
		}
		fenceHandle = fence.handle
	}
	handles := make([]C.ze_command_list_handle_t, len(lists))
	for i, list := range lists {
		if err := list.seal(q.engine); err != nil {
			return err
		}
		handles[i] = list.handle
	}
	result := C.dl_zeCommandQueueExecuteCommandLists(q.handle, C.uint32_t(len(handles)), &handles[0], fenceHandle)
	return status("zeCommandQueueExecuteCommandLists", result)
}

// Wait returns when all submitted work is done. For a deadline, use [Queue.WaitContext].
func (q *Queue) Wait() error { return q.synchronize(Forever) }

func (q *Queue) synchronize(timeout time.Duration) error {
	if err := q.life.alive(); err != nil {
		return err
	}
	return status("zeCommandQueueSynchronize", C.dl_zeCommandQueueSynchronize(q.handle, nanoseconds(timeout)))
}

// Run submits the lists and waits for them.
func (q *Queue) Run(lists ...*List) error {
	if err := q.Submit(nil, lists...); err != nil {
		return err
	}
	return q.Wait()
}

// Close destroys the queue and its fences.
func (q *Queue) Close() error {
	if q == nil {
		return nil
	}
	return q.life.close()
}

// Fence tells the host that a submission is done and its writes are visible.
type Fence struct {
	life   *object
	handle C.ze_fence_handle_t
}

// NewFence makes a fence for submissions to this queue.
func (q *Queue) NewFence() (*Fence, error) {
	if err := q.life.alive(); err != nil {
		return nil, err
	}
	desc := C.ze_fence_desc_t{stype: C.ZE_STRUCTURE_TYPE_FENCE_DESC}
	var handle C.ze_fence_handle_t
	if err := status("zeFenceCreate", C.dl_zeFenceCreate(q.handle, &desc, &handle)); err != nil {
		return nil, err
	}
	destroy := func() error { return status("zeFenceDestroy", C.dl_zeFenceDestroy(handle)) }
	life := q.life.adopt("fence", destroy)
	return &Fence{life: life, handle: handle}, nil
}

// Wait returns [ErrNotReady] if the fence is not signalled within timeout. Zero polls.
func (f *Fence) Wait(timeout time.Duration) error {
	if err := f.life.alive(); err != nil {
		return err
	}
	return status("zeFenceHostSynchronize", C.dl_zeFenceHostSynchronize(f.handle, nanoseconds(timeout)))
}

// Reset readies the fence for another submission. Without it, Wait returns at once.
func (f *Fence) Reset() error {
	if err := f.life.alive(); err != nil {
		return err
	}
	return status("zeFenceReset", C.dl_zeFenceReset(f.handle))
}

// Close destroys the fence.
func (f *Fence) Close() error {
	if f == nil {
		return nil
	}
	return f.life.close()
}
