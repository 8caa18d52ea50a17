package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"
)

// Recorder appends commands to a [List]. After and Signaling tie a command to events:
//
//	list.After(uploaded).Signaling(done).Launch(kernel, groups, in, out)
type Recorder struct {
	list   *List
	signal *Event
	waits  []*Event
}

// After returns a recorder whose command waits for the events.
func (r Recorder) After(events ...*Event) Recorder {
	r.waits = slices.Concat(r.waits, events)
	return r
}

// Signaling returns a recorder whose command signals e when it is done.
func (r Recorder) Signaling(e *Event) Recorder {
	r.signal = e
	return r
}

// eventHandles are the last three parameters of most appends.
type eventHandles struct {
	signal C.ze_event_handle_t
	count  C.uint32_t
	waits  *C.ze_event_handle_t
}

// begin checks the list, the events and the memory that a command refers to, and has the list note them.
func (r Recorder) begin(memory ...Span) (eventHandles, error) {
	if r.list == nil {
		return eventHandles{}, misuse("the recorder has no list")
	}
	if err := r.list.appendable(); err != nil {
		return eventHandles{}, err
	}
	for _, span := range memory {
		if err := r.list.use(span.life); err != nil {
			return eventHandles{}, err
		}
	}
	var events eventHandles
	if len(r.waits) > 0 {
		handles := make([]C.ze_event_handle_t, len(r.waits))
		for i, event := range r.waits {
			if err := r.list.use(event.life); err != nil {
				return eventHandles{}, err
			}
			handles[i] = event.handle
		}
		events.count = C.uint32_t(len(handles))
		events.waits = &handles[0]
	}
	if r.signal != nil {
		if err := r.list.use(r.signal.life); err != nil {
			return eventHandles{}, err
		}
		if r.signal.options.CounterBased && !r.list.inOrder {
			return eventHandles{}, misuse("only an in-order list can signal a counter-based event")
		}
		events.signal = r.signal.handle
	}
	return events, nil
}

// Barrier holds back later commands until all earlier ones are done and their
// writes visible. Following After, it waits for those events only.
func (r Recorder) Barrier() error {
	events, err := r.begin()
	if err != nil {
		return err
	}
	result := C.dl_zeCommandListAppendBarrier(r.list.handle, events.signal, events.count, events.waits)
	return status("zeCommandListAppendBarrier", result)
}

// Copy copies src to dst, which must have the same size and not overlap.
func (r Recorder) Copy(dst, src Memory) error {
	to := dst.Span()
	from := src.Span()
	events, err := r.begin(to, from)
	if err != nil {
		return err
	}
	if to.size != from.size || to.size == 0 {
		return misuse(fmt.Sprintf("cannot copy %d bytes to %d", from.size, to.size))
	}
	result := C.dl_zeCommandListAppendMemoryCopy(r.list.handle,
		to.start, from.start, C.size_t(to.size),
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendMemoryCopy", result)
}

// patternSlack is the room left after a fill pattern, since old drivers read a short one as a whole 32-bit word.
const patternSlack = 4

// Fill repeats pattern over dst. The pattern's size must be a power of two, at
// most [Engine.MaxFillPattern], and divide dst's address and size.
func (r Recorder) Fill(dst Memory, pattern []byte) error {
	to := dst.Span()
	events, err := r.begin(to)
	if err != nil {
		return err
	}
	length := len(pattern)
	longest := r.list.engine.MaxFillPattern
	switch {
	case to.kind == PageableMemory:
		return misuse("cannot fill pageable memory")
	case !isPowerOfTwo(length) || length > longest:
		return misuse(fmt.Sprintf("a pattern of %d bytes is not a power of two up to %d", length, longest))
	case to.size == 0 || to.size%length != 0 || to.Address()%uint64(length) != 0:
		return misuse(fmt.Sprintf("a pattern of %d bytes does not tile %d bytes at %#x", length, to.size, to.Address()))
	}
	// The caller's pattern may be part of an object with pointers, which cgo would refuse to pass.
	padded := make([]byte, length+patternSlack)
	copy(padded, pattern)
	result := C.dl_zeCommandListAppendMemoryFill(r.list.handle,
		to.start, unsafe.Pointer(&padded[0]), C.size_t(length), C.size_t(to.size),
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendMemoryFill", result)
}

// Region places a box in memory laid out as rows and slices. X and the pitches are in bytes.
type Region struct {
	Memory               Memory
	X, Y, Z              int
	RowPitch, SlicePitch int // SlicePitch is 0 in two dimensions
}

// CopyRegion copies a box of size.X bytes by size.Y rows by size.Z slices.
func (r Recorder) CopyRegion(dst, src Region, size Dim) error {
	to := dst.Memory.Span()
	from := src.Memory.Span()
	events, err := r.begin(to, from)
	if err != nil {
		return err
	}
	toBox, err := dst.box(size)
	if err != nil {
		return err
	}
	fromBox, err := src.box(size)
	if err != nil {
		return err
	}
	result := C.dl_zeCommandListAppendMemoryCopyRegion(r.list.handle,
		to.start, &toBox, C.uint32_t(dst.RowPitch), C.uint32_t(dst.SlicePitch),
		from.start, &fromBox, C.uint32_t(src.RowPitch), C.uint32_t(src.SlicePitch),
		events.signal, events.count, events.waits)
	return status("zeCommandListAppendMemoryCopyRegion", result)
}

// box describes one side of a region copy to the driver, if a box of that size fits the region.
func (r Region) box(size Dim) (C.ze_copy_region_t, error) {
	width, height, depth, err := size.toC()
	if err != nil {
		return C.ze_copy_region_t{}, err
	}
	lastRow := r.Y + int(height) - 1
	lastSlice := r.Z + int(depth) - 1
	flat := r.Z == 0 && depth == 1

	endInRow := r.X + size.X
	// The products can overflow, so they are in floating point. The sizes that pass are exact.
	endInSlice := float64(lastRow)*float64(r.RowPitch) + float64(endInRow)
	endInMemory := float64(lastSlice)*float64(r.SlicePitch) + endInSlice

	fitsRow := endInRow <= r.RowPitch
	fitsSlice := flat || endInSlice <= float64(r.SlicePitch)
	fitsMemory := endInMemory <= float64(r.Memory.Span().size)
	if !fitUint32(r.X, r.Y, r.Z, r.RowPitch, r.SlicePitch) || !fitsRow || !fitsSlice || !fitsMemory {
		why := fmt.Sprintf("a box of %d×%d×%d at %d,%d,%d does not fit its pitches or its memory",
			width, height, depth, r.X, r.Y, r.Z)
		return C.ze_copy_region_t{}, misuse(why)
	}
	if flat && r.SlicePitch == 0 {
		depth = 0 // how the API asks for two dimensions
	}
	return C.ze_copy_region_t{
		originX: C.uint32_t(r.X),
		originY: C.uint32_t(r.Y),
		originZ: C.uint32_t(r.Z),
		width:   width,
		height:  height,
		depth:   depth,
	}, nil
}
