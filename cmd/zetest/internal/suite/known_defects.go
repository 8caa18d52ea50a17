package suite

// The narrow check of each known defect. Each works out the very values that its defect
// gives, so that nothing else can pass for it. The general checks keep clear of these cases.

import (
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/ze"
)

func knownDefectChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "math/integer/both-signs",
		Summary: "a signed and an unsigned division of the same operands each give their own result",
		Module:  integers,
		Run:     divideBothWays,
	}, check.Check{
		Name:    "math/integer/zero-product",
		Summary: "a saturating 64-bit multiply-add of a negative number and zero gives its addend",
		Module:  integers,
		Run:     zeroProduct,
	}, check.Check{
		Name:    "math/floor-zero-sign/" + double,
		Summary: "the floor of -0 is -0",
		Needs:   []check.Need{check.FP64},
		Module:  floats.Variant(double),
		Run:     func(t *check.T) { zeroSign(t, "floor", math.Floor, defect.FloorZero) },
	}, check.Check{
		Name:    "math/ceil-zero-sign/" + double,
		Summary: "the ceil of a number between -1 and -0 is -0",
		Needs:   []check.Need{check.FP64},
		Module:  floats.Variant(double),
		Run:     func(t *check.T) { zeroSign(t, "ceil", math.Ceil, defect.CeilZero) },
	}}
}

func divideBothWays(t *check.T) {
	const n = integerItems
	as, bs := make([]uint32, n), make([]uint32, n)
	for i := range n {
		x, y := safeDivisors(t, i)
		as[i], bs[i] = uint32(x), uint32(y)
	}
	for _, op := range []struct {
		kernel string
		apply  func(a, b int64) int64
	}{
		{"divide_both_ways", func(a, b int64) int64 { return a / b }},
		{"remainder_both_ways", func(a, b int64) int64 { return a % b }},
	} {
		unsigned := check.Generate(n, func(i int) uint32 { return uint32(op.apply(int64(as[i]), int64(bs[i]))) })
		signed := check.Generate(n, func(i int) uint32 { return uint32(op.apply(int64(int32(as[i])), int64(int32(bs[i])))) })
		out := check.Output[uint32](t, 2*n).Named(op.kernel)
		t.Launch(op.kernel, check.Items(n), check.Upload(t, as), check.Upload(t, bs), out)
		check.EqualOrKnown(t, out, slices.Concat(unsigned, signed), defect.SignedDivide, slices.Concat(unsigned, unsigned))
	}
}

func zeroProduct(t *check.T) {
	xs := []int64{-1, 0, math.MinInt64, 0, 1, math.MaxInt64, 0, 0}
	ys := []int64{0, -1, 0, -1 << 40, 0, 0, 1, 0}
	addends := check.Random[int64](t, len(xs))
	wrong := slices.Clone(addends)
	for i := range wrong {
		if xs[i] < 0 || ys[i] < 0 {
			wrong[i] = math.MinInt64
		}
	}
	out := check.Output[int64](t, len(xs))
	t.Launch("multiply_add_saturated", check.Items(len(xs)), check.Upload(t, xs), check.Upload(t, ys), check.Upload(t, addends), out)
	check.EqualOrKnown(t, out, addends, defect.SaturatedZeroProduct, wrong)
}

// zeroSign checks one column of the kernel "special" on numbers around zero.
func zeroSign(t *check.T, column string, round func(float64) float64, known *defect.Defect) {
	xs := []float64{math.Copysign(0, -1), -0x1p-1022, -0.25, -0.5, math.Nextafter(-1, 0), -1, 0, 0.5}
	want := check.Generate(len(xs), func(i int) float64 { return round(xs[i]) })
	wrong := slices.Clone(want)
	for i := range wrong {
		if wrong[i] == 0 {
			wrong[i] = math.Abs(wrong[i])
		}
	}
	columns := format[float64]{}.launch(t, "special", len(specialColumns), xs, xs, xs)
	check.EqualOrKnown(t, columns(slices.Index(specialColumns, column), column), want, known, wrong)
}

// The driver writes such a fill as dwords, at an address that is not aligned for them, and then its last two
// bytes by themselves, two bytes early. Whether the dwords land two bytes early too is up to the hardware.
func fillHalfWord(t *check.T, engine *ze.Engine) {
	const halfWord = 2
	fills(t, engine, []fillForm{{halfWord, halfWord}}, func(dst *check.Buffer[byte], done []fill) {
		var allEarly, tailEarly []fill
		for _, f := range done {
			dwords := len(f.bytes) - halfWord
			allEarly = append(allEarly, fill{f.at - halfWord, f.bytes})
			tailEarly = append(tailEarly, fill{f.at, f.bytes[:dwords]}, fill{f.at + dwords - halfWord, f.bytes[dwords:]})
		}
		var wrong [][]byte
		if engine.Compute {
			wrong = [][]byte{afterFills(dst.Len(), allEarly), afterFills(dst.Len(), tailEarly)}
		}
		check.EqualOrKnown(t, dst, afterFills(dst.Len(), done), defect.FillHalfWord, wrong...)
	})
}

// The driver counts each region from the start of its allocation, and so leaves out where the buffer begins in it.
func regionInterior(t *check.T, engine *ze.Engine) {
	byPointer := func(r ze.Region, b *check.Buffer[byte]) ze.Region {
		r.Memory = b
		return r
	}
	rectangle.run(t, engine, byPointer, func(dst *check.Buffer[byte], in []byte) {
		var wrong [][]byte
		if !engine.Compute {
			_, start := dst.Allocation() // the same for the source
			early := rectangle
			early.to.X -= start
			early.from.X -= start
			wrong = [][]byte{early.result(in)}
		}
		check.EqualOrKnown(t, dst, rectangle.result(in), defect.RegionInterior, wrong...)
	})
}
