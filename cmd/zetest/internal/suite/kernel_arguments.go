package suite

import (
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func argumentChecks() []check.Check {
	return []check.Check{
		{
			Name:    "kernel/arguments/scalar",
			Summary: "scalars of every width, and a null pointer, arrive intact",
			Level:   report.Quick,
			Module:  core,
			Run:     func(t *check.T) { scalarEcho(t).expect(t, t.Launch) },
		},
		{
			Name:    "kernel/arguments/vector",
			Summary: "vectors of 2 to 64 bytes arrive intact",
			Module:  core,
			Run:     func(t *check.T) { vectorEcho(t).expect(t, t.Launch) },
		},
		{
			Name:    "kernel/arguments/struct",
			Summary: "a struct with padding arrives intact, between two scalars",
			Module:  core,
			Run:     func(t *check.T) { structEcho(t).expect(t, t.Launch) },
		},
	}
}

func scalarEcho(t *check.T) echo {
	// The signed values are negative, so that a lost sign extension shows.
	i8 := int8(t.Rand.Uint64()) | math.MinInt8
	u64 := t.Rand.Uint64()
	u16 := uint16(t.Rand.Uint64())
	f32 := 1 + t.Rand.Float32()
	u8 := uint8(t.Rand.Uint64())
	i32 := int32(t.Rand.Uint64()) | math.MinInt32

	const pointerIsNull = 1
	want := []uint64{uint64(i8), u64, uint64(u16), floatBits(f32), uint64(u8), uint64(i32), pointerIsNull}
	return newEcho("scalar_arguments", want,
		ze.Value(i8), ze.Value(u64), ze.Value(u16), ze.Value(f32), ze.Value(u8), ze.Value(i32), ze.Null())
}

func vectorEcho(t *check.T) echo {
	// Each is named after its OpenCL type.
	uchar2 := check.Random[uint8](t, 2)
	uint4 := check.Random[uint32](t, 4)
	ushort8 := check.Random[uint16](t, 8)
	ulong2 := check.Random[uint64](t, 2)
	uint16Lanes := check.Random[uint32](t, 16)

	want := slices.Concat(widen(uchar2), widen(uint4), widen(ushort8), ulong2, widen(uint16Lanes))
	return newEcho("vector_arguments", want,
		ze.Value(uchar2...), ze.Value(uint4...), ze.Value(ushort8...), ze.Value(ulong2...), ze.Value(uint16Lanes...))
}

func structEcho(t *check.T) echo {
	before := uint8(t.Rand.Uint32())
	record := check.Random[uint64](t, 3) // 24 bytes, with the padding as random as the members
	after := t.Rand.Uint32()

	// These are the members of struct record, in kernels/launch.clh.
	tag := record[0] & math.MaxUint8
	count := record[0] >> 32
	key := record[1]
	flags := record[2] & math.MaxUint16

	want := []uint64{uint64(before), tag, count, key, flags, uint64(after)}
	return newEcho("struct_argument", want, ze.Value(before), ze.Value(record...), ze.Value(after))
}

// launcher runs a kernel and waits for it, as [check.T.Launch] does.
type launcher func(kernel string, grid check.Grid, args ...ze.Arg)

// echo is one item of a kernel that writes out what it was given, each value widened to 64 bits.
type echo struct {
	kernel string
	want   []uint64
	args   []ze.Arg
}

func newEcho(kernel string, want []uint64, args ...ze.Arg) echo {
	return echo{kernel: kernel, want: want, args: args}
}

func (e echo) expect(t *check.T, launch launcher) {
	out := check.Output[uint64](t, len(e.want))
	args := append([]ze.Arg{out}, e.args...)
	launch(e.kernel, check.Items(1), args...)
	check.Equal(t, out.Named(e.kernel), check.At(e.want))
}

func widen[E check.Integer](values []E) []uint64 {
	return check.Generate(len(values), func(i int) uint64 { return uint64(values[i]) })
}
