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

// LaunchSized is [Recorder.Launch] in groups of the given size, which holds for this launch alone.
// So goroutines can share a kernel whatever their sizes.
func (r Recorder) LaunchSized(k *Kernel, groups, size Dim, args ...Arg) error {
	return r.launchSized(k, groups, size, args, C.GOZE_LAUNCH_SIZED)
}

// LaunchWithArguments is [Recorder.LaunchSized] in one call of the driver, as the newest SYCL does it.
// It needs the feature [LaunchWithArguments]. That call takes no sizes, so a value of the wrong size goes unnoticed.
func (r Recorder) LaunchWithArguments(k *Kernel, groups, size Dim, args ...Arg) error {
	return r.launchSized(k, groups, size, args, C.GOZE_LAUNCH_WITH_ARGUMENTS)
}

func (r Recorder) launchSized(k *Kernel, groups, size Dim, args []Arg, way C.goze_launch_way_t) error {
	events, err := r.begin()
	if err != nil {
		return err
	}
	if way == C.GOZE_LAUNCH_WITH_ARGUMENTS {
		if err := r.list.context.supports(LaunchWithArguments); err != nil {
			return err
		}
	}
	x, y, z, err := size.toC()
	if err != nil {
		return err
	}
	launch, err := r.list.pack(&events, k, &groups, args)
	if err != nil {
		return err
	}
	launch.size = C.struct__ze_group_size_t{groupSizeX: x, groupSizeY: y, groupSizeZ: z}

	k.mu.Lock()
	k.resized = k.groupSize.groupSizeX != 0
	result := C.goze_launch(launch, way)
	k.mu.Unlock()
	return launchError(k, result, way)
}

func (l *List) launch(events *eventHandles, k *Kernel, groups *Dim, args []Arg) error {
	launch, err := l.pack(events, k, groups, args)
	if err != nil {
		return err
	}
	way := C.goze_launch_way_t(C.GOZE_LAUNCH_PLAIN)
	k.mu.Lock()
	if k.resized {
		way = C.GOZE_LAUNCH_SIZED
		launch.size = k.groupSize
		k.resized = false
	}
	result := C.goze_launch(launch, way)
	k.mu.Unlock()
	if result == C.ZE_RESULT_SUCCESS {
		return nil
	}
	return launchError(k, result, way)
}

// launchWords is the room that the fixed part of a launch takes at the start of List.packed.
const launchWords = C.sizeof_goze_launch_t / wordSize

// pack lays out a launch for goze_launch, all but its group size. events may be nil.
func (l *List) pack(events *eventHandles, k *Kernel, groups *Dim, args []Arg) (*C.goze_launch_t, error) {
	listIsReady := l.life.usable() && !l.sealed && l.engine.Compute
	if !listIsReady || len(args) != k.Args || !groups.valid() || !l.holds(k.life) {
		if err := l.admit(k, *groups, len(args)); err != nil {
			return nil, err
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
			return nil, argumentError(k, i, err)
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
	launch.waits = C.uint32_t(waits)
	return launch, nil
}

// launchError names the call that a result of goze_launch came from.
func launchError(k *Kernel, result C.uint64_t, way C.goze_launch_way_t) error {
	code := C.ze_result_t(result)
	refused := result >> C.GOZE_REFUSED_SHIFT
	switch {
	case way == C.GOZE_LAUNCH_WITH_ARGUMENTS:
		return status("zeCommandListAppendLaunchKernelWithArguments", code)
	case refused == C.GOZE_REFUSED_SIZE:
		return status("zeKernelSetGroupSize", code)
	case refused != 0:
		return argumentError(k, int(refused-C.GOZE_REFUSED_ARGUMENT), status("zeKernelSetArgumentValue", code))
	}
	return status("zeCommandListAppendLaunchKernel", code)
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
