package suite

import (
	"slices"

	"github.com/x448/float16"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/kernels"
	"zetest/ze"
)

const floatModule kernels.Module = "float"

// floatFormat is a floating-point type, held on the host as E.
type floatFormat[E ze.Element] struct {
	name            string
	needs           []check.Need
	significantBits int
	leastNormal     float64
	encode          func(float64) E
	decode          func(E) float64
	// bound picks this format's own from an operation's bounds.
	bound func(ulpBounds) float64
}

var (
	fp16 = floatFormat[uint16]{
		name:            "fp16",
		needs:           []check.Need{check.FP16},
		significantBits: 11,
		leastNormal:     0x1p-14,
		encode:          func(v float64) uint16 { return float16.Fromfloat32(float32(v)).Bits() },
		decode:          func(bits uint16) float64 { return float64(float16.Frombits(bits).Float32()) },
		bound:           func(b ulpBounds) float64 { return b.fp16 },
	}
	fp32 = floatFormat[float32]{
		name:            "fp32",
		significantBits: 24,
		leastNormal:     0x1p-126,
		encode:          func(v float64) float32 { return float32(v) },
		decode:          func(v float32) float64 { return float64(v) },
		bound:           func(b ulpBounds) float64 { return b.fp32 },
	}
	fp64 = floatFormat[float64]{
		name:            "fp64",
		needs:           []check.Need{check.FP64},
		significantBits: 53,
		leastNormal:     0x1p-1022,
		encode:          func(v float64) float64 { return v },
		decode:          func(v float64) float64 { return v },
		bound:           func(b ulpBounds) float64 { return b.fp64 },
	}
)

func floatChecks() []check.Check {
	return slices.Concat(fp16.checks(), fp32.checks(), fp64.checks())
}

func (f floatFormat[E]) checks() []check.Check {
	special := check.Check{
		Name:    "math/special-values/" + f.name,
		Summary: "infinities, NaNs, signed zeros and ties behave as IEEE 754 says",
		Needs:   f.needs,
		Module:  f.module(),
		Run:     f.special,
	}
	if f.name == fp64.name {
		special.Sidesteps = defect.FloorZero
	}
	return []check.Check{
		{
			Name:    "math/basic/" + f.name,
			Summary: "sums, products and fused multiply-adds are correctly rounded",
			Needs:   f.needs,
			Module:  f.module(),
			Run:     func(t *check.T) { f.accuracy(t, "basic", arithmeticItems, basicOps) },
		},
		{
			Name:    "math/divide-root/" + f.name,
			Summary: "quotients and square roots are within their ULP bounds",
			Needs:   f.needs,
			Module:  f.module(),
			Run:     func(t *check.T) { f.accuracy(t, "divide_root", arithmeticItems, divideRootOps) },
		},
		{
			Name:    "math/transcendental/" + f.name,
			Summary: "exp, log, sin, cos, tanh and pow are within their ULP bounds",
			Needs:   f.needs,
			Module:  f.module(),
			Run:     func(t *check.T) { f.accuracy(t, "transcendental", transcendentalItems, transcendentalOps) },
		},
		special,
	}
}

func (f floatFormat[E]) module() kernels.Module {
	return floatModule.Variant(f.name)
}

// launch runs a kernel over three inputs, and returns the columns that it writes: one for each operation.
func (f floatFormat[E]) launch(t *check.T, kernel string, ops int, xs, ys, zs []E) []*check.Buffer[E] {
	items := len(xs)
	out := check.Output[E](t, ops*items)
	t.Launch(kernel, check.Items(items), check.Upload(t, xs), check.Upload(t, ys), check.Upload(t, zs), out)

	columns := make([]*check.Buffer[E], ops)
	for i := range columns {
		columns[i] = out.Part("", i*items, (i+1)*items)
	}
	return columns
}
