package suite

import (
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// echoes launches one item of a kernel that writes its arguments out, each widened to 64 bits.
func echoes(t *check.T, kernel string, want []uint64, args ...ze.Arg) {
	out := check.Output[uint64](t, len(want))
	t.Launch(kernel, check.Items(1), append([]ze.Arg{out}, args...)...)
	check.Equal(t, out, check.At(want))
}

func widen[E check.Integer](values []E) []uint64 {
	return check.Generate(len(values), func(i int) uint64 { return uint64(values[i]) })
}

func argumentChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "kernel/arguments/scalar",
		Summary: "scalars of every width, and a null pointer, arrive intact",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			r := t.Rand.Uint64
			a, b, c, d, e, f := int8(r())|math.MinInt8, r(), uint16(r()), 1+t.Rand.Float32(), uint8(r()), int32(r())|math.MinInt32
			echoes(t, "scalar_arguments", []uint64{uint64(a), b, uint64(c), uint64(math.Float32bits(d)), uint64(e), uint64(f), 1},
				ze.Value(a), ze.Value(b), ze.Value(c), ze.Value(d), ze.Value(e), ze.Value(f), ze.Null())
		},
	}, check.Check{
		Name:    "kernel/arguments/vector",
		Summary: "vectors of 2 to 64 bytes arrive intact",
		Module:  core,
		Run: func(t *check.T) {
			a, b, c := check.Random[uint8](t, 2), check.Random[uint32](t, 4), check.Random[uint16](t, 8)
			d, e := check.Random[uint64](t, 2), check.Random[uint32](t, 16)
			echoes(t, "vector_arguments", slices.Concat(widen(a), widen(b), widen(c), d, widen(e)),
				ze.Value(a...), ze.Value(b...), ze.Value(c...), ze.Value(d...), ze.Value(e...))
		},
	}, check.Check{
		Name:    "kernel/arguments/struct",
		Summary: "a struct with padding arrives intact, between two scalars",
		Module:  core,
		Run: func(t *check.T) {
			before, record, after := uint8(t.Rand.Uint32()), check.Random[uint64](t, 3), t.Rand.Uint32()
			echoes(t, "struct_argument", []uint64{uint64(before), record[0] & 0xff, record[0] >> 32, record[1], record[2] & 0xffff, uint64(after)},
				ze.Value(before), ze.Value(record...), ze.Value(after))
		},
	}}
}
