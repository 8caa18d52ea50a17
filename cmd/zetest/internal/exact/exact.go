// Package exact computes reference values far more precisely than a float64
// can hold. Go's math package errs by about an ULP itself, which is too much
// to judge a double-precision result by.
package exact

import (
	"math"
	"math/big"
)

// precision, in bits, is enough for a fused multiply-add of doubles of like size to be exact.
const precision = 128

// Number is a real number.
type Number struct{ f *big.Float }

// blank is a zero of the package's precision, to receive a result.
func blank() *big.Float { return new(big.Float).SetPrec(precision) }

// Of takes a finite value.
func Of(x float64) Number { return Number{blank().SetFloat64(x)} }

// Float64 is the nearest float64.
func (x Number) Float64() float64 {
	f, _ := x.f.Float64()
	return f
}

// Add is x + y.
func (x Number) Add(y Number) Number { return Number{blank().Add(x.f, y.f)} }

// Sub is x - y.
func (x Number) Sub(y Number) Number { return Number{blank().Sub(x.f, y.f)} }

// Mul is x × y.
func (x Number) Mul(y Number) Number { return Number{blank().Mul(x.f, y.f)} }

// Div is x / y.
func (x Number) Div(y Number) Number { return Number{blank().Quo(x.f, y.f)} }

// Abs is |x|.
func (x Number) Abs() Number { return Number{blank().Abs(x.f)} }

// Sqrt is the square root.
func (x Number) Sqrt() Number { return Number{blank().Sqrt(x.f)} }

// series sums terms until they vanish, where term n is the one before it times factor(n).
// It suits arguments below about 10.
func series(first Number, factor func(n float64) Number) Number {
	term := first
	sum := first
	for n := 1.0; !term.negligible(); n++ {
		term = term.Mul(factor(n))
		sum = sum.Add(term)
	}
	return sum
}

// negligible reports whether x is far too small to matter to a float64 result near 1.
func (x Number) negligible() bool {
	const negligibleExponent = -100
	return x.f.Sign() == 0 || x.exponent() <= negligibleExponent
}

// exponent is the e for which |x| is at least 2^(e-1) and less than 2^e.
func (x Number) exponent() int { return x.f.MantExp(nil) }

// Exp is e to the power x.
func (x Number) Exp() Number {
	// 1 + x + x²/2! + x³/3! + ...
	return series(Of(1), func(n float64) Number { return x.Div(Of(n)) })
}

// Sin is the sine.
func (x Number) Sin() Number {
	// x - x³/3! + x⁵/5! - ...
	square := x.Mul(x)
	return series(x, func(n float64) Number {
		power := 2*n + 1
		return square.Div(Of(-power * (power - 1)))
	})
}

// Cos is the cosine.
func (x Number) Cos() Number {
	// 1 - x²/2! + x⁴/4! - ...
	square := x.Mul(x)
	return series(Of(1), func(n float64) Number {
		power := 2 * n
		return square.Div(Of(-power * (power - 1)))
	})
}

// Log is the natural logarithm: one step of Halley's method triples the digits of the float64 one.
func (x Number) Log() Number {
	guess := Of(math.Log(x.Float64()))
	reached := guess.Exp()
	miss := x.Sub(reached)
	correction := Of(2).Mul(miss).Div(x.Add(reached))
	return guess.Add(correction)
}

// Tanh is the hyperbolic tangent.
func (x Number) Tanh() Number {
	exp2x := x.Add(x).Exp()
	numerator := exp2x.Sub(Of(1))
	denominator := exp2x.Add(Of(1))
	return numerator.Div(denominator)
}

// Pow is x, which is positive, to the power y.
func (x Number) Pow(y Number) Number { return x.Log().Mul(y).Exp() }

// ULPs is how far got is from x, in units in the last place of a format with so many significant bits.
func (x Number) ULPs(got float64, significantBits int) float64 {
	if math.IsNaN(got) || math.IsInf(got, 0) {
		return math.Inf(1)
	}
	distance := Of(got).Sub(x).Abs()
	lastPlace := x.exponent() - significantBits // as a power of two
	return math.Ldexp(distance.Float64(), -lastPlace)
}
