package suite

import (
	"fmt"
	"math"
	"slices"

	"github.com/x448/float16"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/exact"
	"zetest/kernels"
	"zetest/ze"
)

const floats kernels.Module = "float"

const double = "fp64"

// format is a floating-point type, held on the host as E.
type format[E ze.Element] struct {
	name            string
	needs           []check.Need
	significantBits int
	leastNormal     float64
	encode          func(float64) E
	decode          func(E) float64
	bound           func(bounds) float64
}

// bounds are the errors in ULP that OpenCL's full profile allows; half of one means correctly rounded.
type bounds struct{ fp16, fp32, fp64 float64 }

var rounded = bounds{0.5, 0.5, 0.5}

// floatOp is one PUT of a kernel in kernels/float.cl.
type floatOp struct {
	name   string
	bounds bounds
	want   func(x, y, z exact.Number) exact.Number
}

type number = exact.Number

var (
	basicOps = []floatOp{
		{"x + y", rounded, func(x, y, _ number) number { return x.Add(y) }},
		{"x - y", rounded, func(x, y, _ number) number { return x.Sub(y) }},
		{"x * y", rounded, func(x, y, _ number) number { return x.Mul(y) }},
		{"fma", rounded, func(x, y, z number) number { return x.Mul(y).Add(z) }},
	}
	divideRootOps = []floatOp{
		{"x / y", bounds{1, 2.5, 0.5}, func(x, y, _ number) number { return x.Div(y) }},
		{"sqrt", bounds{1.5, 3, 0.5}, func(x, _, _ number) number { return x.Abs().Sqrt() }},
		{"rsqrt", bounds{1, 2, 2}, func(x, _, _ number) number { return exact.Of(1).Div(x.Abs().Sqrt()) }},
	}
	transcendentalOps = []floatOp{
		{"exp", bounds{2, 3, 3}, func(x, _, _ number) number { return x.Exp() }},
		{"log", bounds{2, 3, 3}, func(x, _, _ number) number { return x.Abs().Log() }},
		{"sin", bounds{2, 4, 4}, func(x, _, _ number) number { return x.Sin() }},
		{"cos", bounds{2, 4, 4}, func(x, _, _ number) number { return x.Cos() }},
		{"tanh", bounds{2, 5, 5}, func(x, _, _ number) number { return x.Tanh() }},
		{"pow", bounds{4, 16, 16}, func(x, y, _ number) number { return x.Abs().Pow(y) }},
	}
)

func (f format[E]) checks() []check.Check {
	one := func(name, summary string, run func(*check.T)) check.Check {
		return check.Check{Name: "math/" + name + "/" + f.name, Summary: summary, Needs: f.needs, Module: floats.Variant(f.name), Run: run}
	}
	special := one("special-values", "infinities, NaNs, signed zeros and ties behave as IEEE 754 says", f.special)
	if f.name == double {
		special.Sidesteps = defect.FloorZero
	}
	return []check.Check{
		one("basic", "sums, products and fused multiply-adds are correctly rounded", f.accuracy("basic", 1024, basicOps)),
		one("divide-root", "quotients and square roots are within their ULP bounds", f.accuracy("divide_root", 1024, divideRootOps)),
		one("transcendental", "exp, log, sin, cos, tanh and pow are within their ULP bounds", f.accuracy("transcendental", 256, transcendentalOps)),
		special,
	}
}

// launch runs a kernel over three inputs, and returns a function that gives its columns.
func (f format[E]) launch(t *check.T, kernel string, columns int, xs, ys, zs []E) func(c int, name string) *check.Buffer[E] {
	n := len(xs)
	out := check.Output[E](t, n*columns)
	t.Launch(kernel, check.Items(n), check.Upload(t, xs), check.Upload(t, ys), check.Upload(t, zs), out)
	return func(c int, name string) *check.Buffer[E] { return out.Part(name, c*n, (c+1)*n) }
}

func (f format[E]) accuracy(kernel string, n int, ops []floatOp) func(*check.T) {
	return func(t *check.T) {
		// From 1/4 to 4 in size, so that no result overflows a half.
		draw := func(int) E {
			return f.encode(math.Ldexp(1+t.Rand.Float64(), t.Rand.IntN(4)-2) * float64(1-2*t.Rand.IntN(2)))
		}
		xs, ys, zs := check.Generate(n, draw), check.Generate(n, draw), check.Generate(n, draw)
		column := f.launch(t, kernel, len(ops), xs, ys, zs)
		for c, op := range ops {
			check.Each(t, column(c, op.name), func(i int, result E) string {
				x, y, got := f.decode(xs[i]), f.decode(ys[i]), f.decode(result)
				want := op.want(exact.Of(x), exact.Of(y), exact.Of(f.decode(zs[i])))
				if math.Abs(want.Float64()) < f.leastNormal && math.Abs(got) <= f.leastNormal {
					return "" // subnormals are optional
				}
				if off := want.ULPs(got, f.significantBits); off > f.bound(op.bounds) {
					return fmt.Sprintf("x = %v, y = %v: expected %v within %v ULP, got %v, off by %.3g", x, y, want.Float64(), f.bound(op.bounds), got, off)
				}
				return ""
			})
		}
	}
}

// Every sum and product of these is exact in every format.
var specialValues = []float64{0, math.Copysign(0, -1), 0.5, -1.5, 2.5, math.Inf(1), math.Inf(-1), math.NaN()}

var specialColumns = []string{"x + y", "x * y", "x < y", "x != y", "isnan", "floor", "ceil", "rint"}

func (f format[E]) special(t *check.T) {
	k := len(specialValues)
	xs := check.Generate(k*k, func(i int) E { return f.encode(specialValues[i/k]) })
	ys := check.Generate(k*k, func(i int) E { return f.encode(specialValues[i%k]) })
	column := f.launch(t, "special", len(specialColumns), xs, ys, ys)
	for c, name := range specialColumns {
		check.Each(t, column(c, name), func(i int, result E) string {
			x, y, got := specialValues[i/k], specialValues[i%k], f.decode(result)
			want := []float64{
				x + y, x * y, float64(truth(x < y)), float64(truth(x != y)), float64(truth(math.IsNaN(x))),
				math.Floor(x), math.Ceil(x), math.RoundToEven(x),
			}[c]
			// The sign of that zero has checks of its own, in known_defects.go.
			if f.name == double && (name == "floor" || name == "ceil") && math.Signbit(x) && want == 0 && got == 0 {
				return ""
			}
			if math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) {
				return ""
			}
			return fmt.Sprintf("x = %v, y = %v: expected %v, got %v", x, y, want, got)
		})
	}
}

func floatChecks() []check.Check {
	return slices.Concat(
		format[uint16]{
			"fp16", []check.Need{check.FP16}, 11, 0x1p-14,
			func(v float64) uint16 { return float16.Fromfloat32(float32(v)).Bits() },
			func(h uint16) float64 { return float64(float16.Frombits(h).Float32()) },
			func(b bounds) float64 { return b.fp16 },
		}.checks(),
		format[float32]{
			"fp32", nil, 24, 0x1p-126,
			func(v float64) float32 { return float32(v) }, func(v float32) float64 { return float64(v) },
			func(b bounds) float64 { return b.fp32 },
		}.checks(),
		format[float64]{
			double, []check.Need{check.FP64}, 53, 0x1p-1022,
			func(v float64) float64 { return v }, func(v float64) float64 { return v },
			func(b bounds) float64 { return b.fp64 },
		}.checks(),
	)
}
