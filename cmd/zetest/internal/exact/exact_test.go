package exact

import (
	"math"
	"math/rand/v2"
	"testing"
)

// forRandomArguments tries the range that the checks use: positive is from 1/4 to 4, and signed from -4 to 4.
func forRandomArguments(try func(positive, signed float64)) {
	const tries = 200
	random := rand.New(rand.NewPCG(1, 1))
	for range tries {
		positive := 0.25 + 3.75*random.Float64()
		signed := 8*random.Float64() - 4
		try(positive, signed)
	}
}

func TestAgreesWithMath(t *testing.T) {
	const tolerance = 1e-13
	forRandomArguments(func(positive, signed float64) {
		x := Of(positive)
		y := Of(signed)
		cases := []struct {
			name string
			got  Number
			want float64
		}{
			{"exp", y.Exp(), math.Exp(signed)},
			{"log", x.Log(), math.Log(positive)},
			{"sin", y.Sin(), math.Sin(signed)},
			{"cos", y.Cos(), math.Cos(signed)},
			{"tanh", y.Tanh(), math.Tanh(signed)},
			{"pow", x.Pow(y), math.Pow(positive, signed)},
		}
		for _, c := range cases {
			got := c.got.Float64()
			if math.Abs(got/c.want-1) > tolerance {
				t.Errorf("%s at %v, %v: got %v, and package math %v", c.name, positive, signed, got, c.want)
			}
		}
	})
}

// Identities show the digits past a float64's.
func TestIdentitiesHold(t *testing.T) {
	const tolerance = 1e-27
	forRandomArguments(func(positive, signed float64) {
		x := Of(positive)
		sin := Of(signed).Sin()
		cos := Of(signed).Cos()
		cases := []struct {
			name      string
			got, want Number
		}{
			{"sin² + cos²", sin.Mul(sin).Add(cos.Mul(cos)), Of(1)},
			{"exp(log)", x.Log().Exp(), x},
		}
		for _, c := range cases {
			off := c.got.Sub(c.want).Abs().Float64()
			if off > tolerance {
				t.Errorf("%s at %v, %v is off by %v", c.name, positive, signed, off)
			}
		}
	})
}

func TestULPs(t *testing.T) {
	cases := []struct {
		exact, got float64
		bits       int
		want       float64
	}{
		{exact: 1, got: 1 + 0x1p-23, bits: 24, want: 1},
		{exact: 1.5 + 0x1p-24, got: 1.5, bits: 24, want: 0.5},
		{exact: -3, got: -3 - 0x1p-8, bits: 11, want: 2},
		{exact: 0, got: 0, bits: 53, want: 0},
		{exact: 1, got: math.NaN(), bits: 24, want: math.Inf(1)},
	}
	for _, c := range cases {
		if got := Of(c.exact).ULPs(c.got, c.bits); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
