package suite

import (
	"fmt"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/exact"
)

const (
	arithmeticItems     = 1024
	transcendentalItems = 256 // fewer, since the host sums a long series for each
)

// ulpBounds are the errors in ULP that OpenCL's full profile allows; half of one means correctly rounded.
type ulpBounds struct{ fp16, fp32, fp64 float64 }

var correctlyRounded = ulpBounds{fp16: 0.5, fp32: 0.5, fp64: 0.5}

type number = exact.Number

// floatOp is one column that a kernel of kernels/float.cl writes, with the true result for an item's three inputs.
type floatOp struct {
	name   string
	bounds ulpBounds
	want   func(x, y, z number) number
}

var (
	basicOps = []floatOp{
		{"x + y", correctlyRounded, func(x, y, _ number) number { return x.Add(y) }},
		{"x - y", correctlyRounded, func(x, y, _ number) number { return x.Sub(y) }},
		{"x * y", correctlyRounded, func(x, y, _ number) number { return x.Mul(y) }},
		{"fma", correctlyRounded, func(x, y, z number) number { return x.Mul(y).Add(z) }},
	}
	divideRootOps = []floatOp{
		{"x / y", ulpBounds{fp16: 1, fp32: 2.5, fp64: 0.5}, func(x, y, _ number) number { return x.Div(y) }},
		{"sqrt", ulpBounds{fp16: 1.5, fp32: 3, fp64: 0.5}, func(x, _, _ number) number { return x.Abs().Sqrt() }},
		{"rsqrt", ulpBounds{fp16: 1, fp32: 2, fp64: 2}, reciprocalRoot},
	}
	transcendentalOps = []floatOp{
		{"exp", ulpBounds{fp16: 2, fp32: 3, fp64: 3}, func(x, _, _ number) number { return x.Exp() }},
		{"log", ulpBounds{fp16: 2, fp32: 3, fp64: 3}, func(x, _, _ number) number { return x.Abs().Log() }},
		{"sin", ulpBounds{fp16: 2, fp32: 4, fp64: 4}, func(x, _, _ number) number { return x.Sin() }},
		{"cos", ulpBounds{fp16: 2, fp32: 4, fp64: 4}, func(x, _, _ number) number { return x.Cos() }},
		{"tanh", ulpBounds{fp16: 2, fp32: 5, fp64: 5}, func(x, _, _ number) number { return x.Tanh() }},
		{"pow", ulpBounds{fp16: 4, fp32: 16, fp64: 16}, func(x, y, _ number) number { return x.Abs().Pow(y) }},
	}
)

func reciprocalRoot(x, _, _ number) number {
	return exact.Of(1).Div(x.Abs().Sqrt())
}

// accuracy checks that each of a kernel's operations stays within its bound, on random inputs.
func (f floatFormat[E]) accuracy(t *check.T, kernel string, items int, ops []floatOp) {
	draw := func(int) E {
		// From 1/4 to 4 in size, so that no result overflows a half.
		size := randomMagnitude(t, -2, 2)
		return f.encode(size * alternatingSign(t.Rand.IntN(2)))
	}
	xs := check.Generate(items, draw)
	ys := check.Generate(items, draw)
	zs := check.Generate(items, draw)

	columns := f.launch(t, kernel, len(ops), xs, ys, zs)
	for index, op := range ops {
		check.Each(t, columns[index].Named(op.name), func(i int, got E) string {
			return f.judgeAccuracy(op, f.decode(xs[i]), f.decode(ys[i]), f.decode(zs[i]), f.decode(got))
		})
	}
}

// judgeAccuracy says how a result is out of bounds, or returns "".
func (f floatFormat[E]) judgeAccuracy(op floatOp, x, y, z, got float64) string {
	want := op.want(exact.Of(x), exact.Of(y), exact.Of(z))
	if math.Abs(want.Float64()) < f.leastNormal && math.Abs(got) <= f.leastNormal {
		return "" // subnormals are optional
	}
	bound := f.bound(op.bounds)
	off := want.ULPs(got, f.significantBits)
	if off > bound {
		return fmt.Sprintf("x = %v, y = %v: expected %v within %v ULP, got %v, off by %.3g",
			x, y, want.Float64(), bound, got, off)
	}
	return ""
}

// randomMagnitude draws a number from 2^fromExponent up to 2^toExponent, with each exponent equally likely.
func randomMagnitude(t *check.T, fromExponent, toExponent int) float64 {
	significand := 1 + t.Rand.Float64()
	exponent := fromExponent + t.Rand.IntN(toExponent-fromExponent)
	return math.Ldexp(significand, exponent)
}

// alternatingSign is -1 to the power n.
func alternatingSign(n int) float64 {
	if n%2 == 1 {
		return -1
	}
	return 1
}
