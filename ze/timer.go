package ze

import "time"

// Timer describes a device's clocks. They wrap, some within four minutes, so
// only the difference of two readings of the same kind has meaning.
type Timer struct {
	Hz         uint64
	GlobalBits int // valid in [Device.Ticks]
	KernelBits int // valid in a [Timestamp]
}

// Global is the time between two readings of [Device.Ticks].
func (t Timer) Global(start, end uint64) time.Duration { return t.between(start, end, t.GlobalBits) }

// Kernel is the time between two values from [Event.Timestamp].
func (t Timer) Kernel(start, end uint64) time.Duration { return t.between(start, end, t.KernelBits) }

// between allows for one wrap of a counter that has the given number of bits.
func (t Timer) between(start, end uint64, bits int) time.Duration {
	if t.Hz == 0 {
		return 0
	}
	mask := uint64(1)<<bits - 1 // in Go a shift by 64 gives 0, so that mask is all ones
	ticks := (end - start) & mask
	nanoseconds := float64(ticks) * float64(time.Second) / float64(t.Hz)
	if nanoseconds >= float64(Forever) {
		return Forever
	}
	return time.Duration(nanoseconds)
}

// Timestamp is when a command started and ended, in ticks.
type Timestamp struct {
	Start, End uint64
	// These advance only while the command's own context runs.
	ContextStart, ContextEnd uint64
}
