package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"unsafe"
)

// This is the binding's hot path. It has one crossing into C and no allocation, and it tests
// before it calls, because a call that only returns nil is a measurable share of its cost.

// Launch runs the given number of groups of k. The arguments and the group size
// are captured now; buffers are read when the kernel runs.
func (l *List) Launch(k *Kernel, groups Dim, args ...Arg) error {
	return l.launch(nil, k, &groups, args)
}

// Launch is [List.Launch] with the recorder's events.
func (r Recorder) Launch(k *Kernel, groups Dim, args ...Arg) error {
	events, err := r.begin()
	if err != nil {
		return err
	}
	return r.list.launch(&events, k, &groups, args)
}

// launchWords is the room that the fixed part of a launch takes at the start of List.packed.
const launchWords = C.sizeof_goze_launch_t / wordSize

// launch packs a launch for goze_launch and makes it. events may be nil.
func (l *List) launch(events *eventHandles, k *Kernel, groups *Dim, args []Arg) error {
	listIsReady := l.life.usable() && !l.sealed && l.engine.Compute
	if !listIsReady || len(args) != k.Args || !groups.valid() || !l.holds(k.life) {
		if err := l.admit(k, *groups, len(args)); err != nil {
			return err
		}
	}

	l.packed = l.packed[:launchWords]
	var signal C.ze_event_handle_t
	if events != nil {
		signal = events.signal
		for _, wait := range unsafe.Slice(events.waits, events.count) {
			l.packed = append(l.packed, uint64(uintptr(unsafe.Pointer(wait))))
		}
	}
	waits := len(l.packed) - launchWords
	for i, arg := range args {
		if err := arg.pack(l); err != nil {
			return argumentError(k, i, err)
		}
	}

	// Only now is the fixed part filled in, since an append may have moved it.
	launch := (*C.goze_launch_t)(unsafe.Pointer(&l.packed[0]))
	launch.list = C.uint64_t(uintptr(unsafe.Pointer(l.handle)))
	launch.kernel = C.uint64_t(uintptr(unsafe.Pointer(k.handle)))
	launch.signal = C.uint64_t(uintptr(unsafe.Pointer(signal)))
	launch.groups.groupCountX = C.uint32_t(groups.X)
	launch.groups.groupCountY = C.uint32_t(max(groups.Y, 1))
	launch.groups.groupCountZ = C.uint32_t(max(groups.Z, 1))
	launch.arguments = C.uint32_t(len(args))
	launch.waits = C.uint64_t(waits)

	k.mu.Lock()
	result := C.goze_launch(launch)
	k.mu.Unlock()
	if refused := result >> C.GOZE_REFUSED_SHIFT; refused != 0 {
		return argumentError(k, int(refused-1), status("zeKernelSetArgumentValue", C.ze_result_t(result)))
	}
	return status("zeCommandListAppendLaunchKernel", C.ze_result_t(result))
}

// admit is the slow half of a launch's checks, which says what is wrong.
func (l *List) admit(k *Kernel, groups Dim, args int) error {
	if err := l.appendable(); err != nil {
		return err
	}
	if err := l.use(k.life); err != nil {
		return err
	}
	if !l.engine.Compute {
		return misuse("a copy engine cannot launch kernels")
	}
	if args != k.Args {
		return misuse(fmt.Sprintf("kernel %s takes %d arguments, not %d", k.Name, k.Args, args))
	}
	_, _, _, err := groups.toC()
	return err
}

func argumentError(k *Kernel, index int, err error) error {
	return fmt.Errorf("kernel %s, argument %d: %w", k.Name, index, err)
}
