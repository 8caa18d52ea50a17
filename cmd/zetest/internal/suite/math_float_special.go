package suite

import (
	"fmt"
	"math"

	"zetest/cmd/zetest/internal/check"
)

var negativeZero = math.Copysign(0, -1)

// specialValues are chosen so that every sum and product of them is exact in every format.
var specialValues = []float64{0, negativeZero, 0.5, -1.5, 2.5, math.Inf(1), math.Inf(-1), math.NaN()}

// specialOp is one column that the kernel "special" writes, with the only right result for an item's two inputs.
type specialOp struct {
	name string
	want func(x, y float64) float64
}

var specialOps = []specialOp{
	{"x + y", func(x, y float64) float64 { return x + y }},
	{"x * y", func(x, y float64) float64 { return x * y }},
	{"x < y", func(x, y float64) float64 { return float64(oneIf(x < y)) }},
	{"x != y", func(x, y float64) float64 { return float64(oneIf(x != y)) }},
	{"isnan", func(x, _ float64) float64 { return float64(oneIf(math.IsNaN(x))) }},
	{"floor", func(x, _ float64) float64 { return math.Floor(x) }},
	{"ceil", func(x, _ float64) float64 { return math.Ceil(x) }},
	{"rint", func(x, _ float64) float64 { return math.RoundToEven(x) }},
}

// special tries each operation on every pair of special values.
func (f floatFormat[E]) special(t *check.T) {
	var xs, ys []float64
	for _, x := range specialValues {
		for _, y := range specialValues {
			xs = append(xs, x)
			ys = append(ys, y)
		}
	}
	encodedXs := check.Generate(len(xs), func(i int) E { return f.encode(xs[i]) })
	encodedYs := check.Generate(len(ys), func(i int) E { return f.encode(ys[i]) })

	columns := f.launch(t, "special", len(specialOps), encodedXs, encodedYs, encodedYs)
	for index, op := range specialOps {
		check.Each(t, columns[index].Named(op.name), func(i int, got E) string {
			return f.judgeSpecial(op, xs[i], ys[i], f.decode(got))
		})
	}
}

// judgeSpecial says how a result is wrong, or returns "". The sign of a zero counts, and any NaN stands for another.
func (f floatFormat[E]) judgeSpecial(op specialOp, x, y, got float64) string {
	want := op.want(x, y)

	// The sign of a double that floor or ceil takes to -0 has checks of its own, in known_defects.go.
	roundsDouble := f.name == fp64.name && (op.name == "floor" || op.name == "ceil")
	if roundsDouble && math.Signbit(x) && want == 0 && got == 0 {
		return ""
	}

	sameBits := math.Float64bits(got) == math.Float64bits(want)
	bothNaN := math.IsNaN(got) && math.IsNaN(want)
	if sameBits || bothNaN {
		return ""
	}
	return fmt.Sprintf("x = %v, y = %v: expected %v, got %v", x, y, want, got)
}
