package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"unsafe"
)

// ListOptions are the optional parts of a regular list.
type ListOptions struct {
	// Engine is that of the queues that will run it: by default, the first that computes.
	Engine *Engine
	// InOrder makes each command wait for the one before, so that the list needs no barriers.
	// It needs [InOrderLists].
	InOrder bool
	// RelaxedOrdering lets the driver reorder commands between barriers and events. It rules out InOrder.
	RelaxedOrdering bool
	// MaximizeThroughput lets the driver spend longer on recording, for a list that will run often.
	MaximizeThroughput bool
}

// NewList makes a regular list for queues on the given engine: by default, the first that computes.
func (c *Context) NewList(engine *Engine) (*List, error) {
	return c.NewListWith(&ListOptions{Engine: engine})
}

// NewListWith is [Context.NewList] with more options.
func (c *Context) NewListWith(options *ListOptions) (*List, error) {
	settings := orZero(options)
	engine, err := c.chooseEngine(QueueOptions{Engine: settings.Engine})
	if err != nil {
		return nil, err
	}
	flags, err := c.listFlags(settings)
	if err != nil {
		return nil, err
	}
	desc := C.ze_command_list_desc_t{
		stype:                    C.ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
		commandQueueGroupOrdinal: C.uint32_t(engine.Ordinal),
		flags:                    flags,
	}
	var handle C.ze_command_list_handle_t
	result := C.dl_zeCommandListCreate(c.handle, c.device.handle, &desc, &handle)
	if err := status("zeCommandListCreate", result); err != nil {
		return nil, err
	}
	list := c.adoptList(handle, engine)
	list.inOrder = settings.InOrder
	return list, nil
}

func (c *Context) listFlags(options ListOptions) (C.ze_command_list_flags_t, error) {
	var flags C.ze_command_list_flags_t
	if options.RelaxedOrdering {
		flags |= C.ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING
	}
	if options.MaximizeThroughput {
		flags |= C.ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT
	}
	if !options.InOrder {
		return flags, nil
	}
	if options.RelaxedOrdering {
		return 0, misuse("a list cannot have both InOrder and RelaxedOrdering")
	}
	return flags | C.GOZE_COMMAND_LIST_FLAG_IN_ORDER, c.supports(InOrderLists)
}

// NewImmediateList makes a list with a queue of its own. Unless it is synchronous,
// learn that its work is done from [List.Wait] or an event.
func (c *Context) NewImmediateList(options *QueueOptions) (*List, error) {
	settings := orZero(options)
	engine, err := c.chooseEngine(settings)
	if err != nil {
		return nil, err
	}
	if err := c.checkImmediate(engine, settings); err != nil {
		return nil, err
	}
	desc := queueDesc(engine, settings)
	if settings.InOrder {
		desc.flags |= C.GOZE_COMMAND_QUEUE_FLAG_IN_ORDER
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	if settings.CopyOffload {
		c.askForCopyOffload(&desc, &pins)
	}
	var handle C.ze_command_list_handle_t
	result := C.dl_zeCommandListCreateImmediate(c.handle, c.device.handle, &desc, &handle)
	if err := status("zeCommandListCreateImmediate", result); err != nil {
		return nil, err
	}
	list := c.adoptList(handle, engine)
	list.immediate = true
	list.inOrder = settings.InOrder
	// The loader's lifetime checker takes a new immediate list for a closed one,
	// and refuses all appends until a reset.
	if os.Getenv("ZE_ENABLE_HANDLE_LIFETIME") == "1" {
		if err := list.Reset(); err != nil {
			return nil, errors.Join(err, list.Close())
		}
	}
	return list, nil
}

// checkImmediate refuses what a driver would ignore in silence.
func (c *Context) checkImmediate(engine Engine, options QueueOptions) error {
	if options.CopyOffload {
		if !options.InOrder || !engine.Compute {
			return misuse("CopyOffload needs InOrder, and an engine that computes")
		}
		if err := c.supports(CopyOffload); err != nil {
			return err
		}
	}
	if options.InOrder {
		return c.supports(InOrderImmediateLists)
	}
	return nil
}

// askForCopyOffload uses the flag of API 1.14 where the whole stack knows it, and otherwise Intel's older hint.
func (c *Context) askForCopyOffload(desc *C.ze_command_queue_desc_t, pins *runtime.Pinner) {
	hasHint := slices.Contains(c.device.Driver.Extensions, C.GOZE_INTEL_COPY_OFFLOAD_NAME)
	cameWithTheFlag := LaunchWithArguments
	if !hasHint || c.supports(cameWithTheFlag) == nil {
		desc.flags |= C.GOZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT
		return
	}
	hint := &C.goze_intel_copy_offload_desc_t{stype: C.GOZE_INTEL_STRUCTURE_TYPE_COPY_OFFLOAD, enabled: 1}
	pins.Pin(hint)
	desc.pNext = unsafe.Pointer(hint)
}

// adoptList wraps a new handle in a List that the context owns.
func (c *Context) adoptList(handle C.ze_command_list_handle_t, engine Engine) *List {
	destroy := func() error { return status("zeCommandListDestroy", C.dl_zeCommandListDestroy(handle)) }
	list := &List{
		life:      c.life.adopt("list", destroy),
		handle:    handle,
		context:   c,
		engine:    engine,
		recording: recordings.Add(1),
		packed:    make([]uint64, launchWords),
	}
	list.Recorder = Recorder{list: list}
	return list
}
