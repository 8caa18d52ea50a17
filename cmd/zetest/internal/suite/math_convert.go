package suite

import (
	"math"

	"github.com/x448/float16"

	"zetest/cmd/zetest/internal/check"
)

func conversionChecks() []check.Check {
	return []check.Check{
		{
			Name:    "math/convert/narrow",
			Summary: "truncating and saturating conversions between integers",
			Module:  integerModule,
			Run:     compareColumns("narrow", anyIntegers, narrowAnswers),
		},
		{
			Name:    "math/convert/to-float",
			Summary: "integers round to the nearest float",
			Module:  integerModule,
			Run:     compareColumns("to_float", anyIntegers, toFloatAnswers),
		},
		{
			Name:    "math/convert/from-float",
			Summary: "floats become integers in each rounding mode, with saturation",
			Module:  integerModule,
			Run:     compareColumns("from_float", anyFloats, fromFloatAnswers),
		},
		{
			Name:    "math/convert/half-storage",
			Summary: "floats are stored as halves, and halves loaded as floats",
			Module:  integerModule,
			Run:     halfStorage,
		},
	}
}

func narrowAnswers(o operands) []answer {
	return []answer{
		{"to char", uint64(int8(o.a))},
		{"to short", uint64(int16(o.b))},
		{"int to char_sat", saturate(o.sa, math.MinInt8, math.MaxInt8)},
		{"int to ushort_sat", saturate(o.sb, 0, math.MaxUint16)},
		{"long to int_sat", saturate(o.sx, math.MinInt32, math.MaxInt32)},
		{"ulong to uint_sat", min(o.y, math.MaxUint32)},
	}
}

func toFloatAnswers(o operands) []answer {
	return []answer{
		{"uint", floatBits(float32(o.a))},
		{"int", floatBits(float32(o.sb))},
		{"ulong", floatBits(float32(o.x))},
		{"long", floatBits(float32(o.sy))},
	}
}

// floatBits is a float as a kernel writes it among 64-bit results.
func floatBits(f float32) uint64 {
	return uint64(math.Float32bits(f))
}

// floatEdges are ties, and values around the limits of a uchar and an int.
var floatEdges = []float64{0, 0.5, 1.5, 2.5, 254.5, 255.5, 256, 1<<23 - 0.5, 1<<31 - 128, 1 << 31, 1e30, math.Inf(1)}

// anyFloats draws the bits of a float as x: each edge case with both signs, and then sizes from below 1 to past an int.
func anyFloats(t *check.T, item int) (x, y uint64) {
	size := randomMagnitude(t, -4, 34)
	if edge := item / 2; edge < len(floatEdges) {
		size = floatEdges[edge]
	}
	value := math.Copysign(size, alternatingSign(item))
	return floatBits(float32(value)), 0
}

func fromFloatAnswers(o operands) []answer {
	f := float64(math.Float32frombits(o.a))
	toInt := func(whole float64) uint64 { return saturate(whole, math.MinInt32, math.MaxInt32) }
	return []answer{
		{"toward zero", toInt(math.Trunc(f))},
		{"to nearest even", toInt(math.RoundToEven(f))},
		{"down", toInt(math.Floor(f))},
		{"up", toInt(math.Ceil(f))},
		{"to uchar", saturate(math.RoundToEven(f), 0, math.MaxUint8)},
	}
}

func halfStorage(t *check.T) {
	in := check.Generate(integerItems, func(i int) float32 {
		size := randomMagnitude(t, -14, 15) // normal as a half, since subnormals are optional
		return float32(size * alternatingSign(i))
	})
	halves := check.Generate(integerItems, func(i int) uint16 { return float16.Fromfloat32(in[i]).Bits() })
	stored := check.Output[uint16](t, integerItems)
	loaded := check.Output[float32](t, integerItems)
	t.Launch("half_storage", check.Items(integerItems), check.Upload(t, in), stored, check.Upload(t, halves), loaded)
	check.Equal(t, stored.Named("stored"), check.At(halves))
	check.Equal(t, loaded.Named("loaded"), func(i int) float32 { return float16.Frombits(halves[i]).Float32() })
}
