package suite

import (
	"math"
	"math/bits"

	"github.com/x448/float16"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/kernels"
)

const integers kernels.Module = "integer"

const integerItems = 2048

// operands are two values, and the views of them that kernels/integer.cl takes.
type operands struct {
	x, y   uint64
	a, b   uint32
	sx, sy int64
	sa, sb int64 // a and b with their signs, widened so that sums cannot overflow
}

// column is the host's answer for one PUT.
type column struct {
	name string
	want uint64
}

var integerEdges = []uint64{
	0, 1, 2, 31, 32, 63, 64, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 1<<24 + 1, 1<<24 + 3,
	math.MaxInt32, 1 << 31, math.MaxUint32, 1 << 32, 1<<32 + 1, 1<<53 + 1,
	math.MaxInt64, 1 << 63, 1<<63 + 1<<39 + 1, math.MaxUint64 - math.MaxInt32, math.MaxUint64 - 1, math.MaxUint64,
}

// anyIntegers draws every pair of edge cases, and then values of every length.
func anyIntegers(t *check.T, i int) (x, y uint64) {
	if n := len(integerEdges); i < n*n {
		return integerEdges[i/n], integerEdges[i%n]
	}
	draw := func() uint64 { return uint64(int64(t.Rand.Uint64()) >> t.Rand.IntN(64)) }
	return draw(), draw()
}

func safeDivisors(t *check.T, i int) (x, y uint64) {
	if x, y = anyIntegers(t, i); uint32(y) == 0 || uint32(y) == math.MaxUint32 {
		y ^= 2
	}
	return x, y
}

var floatEdges = []float64{0, 0.5, 1.5, 2.5, 254.5, 255.5, 256, 1<<23 - 0.5, 1<<31 - 128, 1 << 31, 1e30, math.Inf(1)}

func anyFloats(t *check.T, i int) (x, y uint64) {
	f := math.Ldexp(1+t.Rand.Float64(), t.Rand.IntN(38)-4)
	if i/2 < len(floatEdges) {
		f = floatEdges[i/2]
	}
	return uint64(math.Float32bits(float32(f))) | uint64(i%2)<<31, 0
}

func integerCheck(name, kernel, summary string, draw func(*check.T, int) (x, y uint64), answers func(operands) []column) check.Check {
	return check.Check{Name: "math/" + name, Summary: summary, Module: integers, Run: func(t *check.T) {
		const n = integerItems
		xs, ys, want := make([]uint64, n), make([]uint64, n), make([][]column, n)
		for i := range n {
			x, y := draw(t, i)
			xs[i], ys[i] = x, y
			want[i] = answers(operands{x, y, uint32(x), uint32(y), int64(x), int64(y), int64(int32(x)), int64(int32(y))})
		}
		out := check.Output[uint64](t, n*len(want[0]))
		t.Launch(kernel, check.Items(n), check.Upload(t, xs), check.Upload(t, ys), out)
		for c, first := range want[0] {
			check.Equal(t, out.Part(first.name, c*n, (c+1)*n), func(i int) uint64 { return want[i][c].want })
		}
	}}
}

func clamp[N int64 | float64](v, least, most N) uint64 {
	return uint64(int64(min(max(v, least), most)))
}

func floatBits(f float32) uint64 { return uint64(math.Float32bits(f)) }

func divideCheck() check.Check {
	c := integerCheck("integer/divide", "divide", "signed and unsigned quotients and remainders", safeDivisors, func(o operands) []column {
		return []column{
			{"uint /", uint64(o.a / o.b)}, {"uint %", uint64(o.a % o.b)}, {"int /", uint64(o.sa / o.sb)}, {"int %", uint64(o.sa % o.sb)},
			{"ulong /", o.x / o.y}, {"ulong %", o.x % o.y}, {"long /", uint64(o.sx / o.sy)}, {"long %", uint64(o.sx % o.sy)},
			{"uint / 7", uint64(o.a / 7)}, {"long / 10", uint64(o.sx / 10)},
		}
	})
	c.Sidesteps = defect.SignedDivide
	return c
}

func integerChecks() []check.Check {
	return []check.Check{
		integerCheck("integer/multiply", "multiply", "low and high halves of products, from 8 to 64 bits", anyIntegers, func(o operands) []column {
			high, low := bits.Mul64(o.x, o.y)
			signedHigh := high - uint64(o.sx>>63)&o.y - uint64(o.sy>>63)&o.x
			return []column{
				{"uint *", uint64(o.a * o.b)}, {"uint mul_hi", uint64(o.a) * uint64(o.b) >> 32}, {"int mul_hi", uint64(o.sa * o.sb >> 32)},
				{"ulong *", low}, {"ulong mul_hi", high}, {"long mul_hi", signedHigh},
				{"ushort *", uint64(uint16(o.a) * uint16(o.b))}, {"char *", uint64(int64(int8(o.a)) * int64(int8(o.b)))},
			}
		}),
		divideCheck(),
		integerCheck("integer/shift", "shift", "shifts and rotations by every amount", anyIntegers, func(o operands) []column {
			n, m := int(o.b%32), int(o.y%64)
			return []column{
				{"uint <<", uint64(o.a << n)}, {"uint >>", uint64(o.a >> n)}, {"int >>", uint64(o.sa >> n)}, {"uint rotate", uint64(bits.RotateLeft32(o.a, n))},
				{"ulong <<", o.x << m}, {"ulong >>", o.x >> m}, {"long >>", uint64(o.sx >> m)}, {"ulong rotate", bits.RotateLeft64(o.x, m)},
			}
		}),
		integerCheck("integer/count-bits", "count_bits", "leading zeros and set bits, from 8 to 64 bits", anyIntegers, func(o operands) []column {
			return []column{
				{"uint clz", uint64(bits.LeadingZeros32(o.a))}, {"uint popcount", uint64(bits.OnesCount32(o.a))},
				{"ulong clz", uint64(bits.LeadingZeros64(o.x))}, {"ulong popcount", uint64(bits.OnesCount64(o.x))},
				{"ushort clz", uint64(bits.LeadingZeros16(uint16(o.b)))}, {"uchar popcount", uint64(bits.OnesCount8(uint8(o.b)))},
			}
		}),
		integerCheck("integer/carry", "carry", "64-bit sums and comparisons, which some GPUs emulate in halves", anyIntegers, func(o operands) []column {
			return []column{
				{"ulong +", o.x + o.y}, {"ulong -", o.x - o.y}, {"ulong <", truth(o.x < o.y)}, {"long <", truth(o.sx < o.sy)},
				{"uint hadd", (uint64(o.a) + uint64(o.b)) / 2}, {"uint abs_diff", uint64(max(o.a, o.b) - min(o.a, o.b))},
			}
		}),
		integerCheck("integer/saturate", "saturate", "saturating sums and differences", anyIntegers, func(o operands) []column {
			wide, carry := bits.Add64(o.x, o.y, 0)
			return []column{
				{"uint add_sat", clamp(int64(o.a)+int64(o.b), 0, math.MaxUint32)}, {"uint sub_sat", clamp(int64(o.a)-int64(o.b), 0, math.MaxUint32)},
				{"int add_sat", clamp(o.sa+o.sb, math.MinInt32, math.MaxInt32)}, {"int sub_sat", clamp(o.sa-o.sb, math.MinInt32, math.MaxInt32)},
				{"char add_sat", clamp(int64(int8(o.a))+int64(int8(o.b)), math.MinInt8, math.MaxInt8)}, {"ulong add_sat", wide | -carry},
			}
		}),
		integerCheck("convert/narrow", "narrow", "truncating and saturating conversions between integers", anyIntegers, func(o operands) []column {
			return []column{
				{"to char", uint64(int8(o.a))}, {"to short", uint64(int16(o.b))},
				{"int to char_sat", clamp(o.sa, math.MinInt8, math.MaxInt8)}, {"int to ushort_sat", clamp(o.sb, 0, math.MaxUint16)},
				{"long to int_sat", clamp(o.sx, math.MinInt32, math.MaxInt32)}, {"ulong to uint_sat", min(o.y, math.MaxUint32)},
			}
		}),
		integerCheck("convert/to-float", "to_float", "integers round to the nearest float", anyIntegers, func(o operands) []column {
			return []column{
				{"uint", floatBits(float32(o.a))}, {"int", floatBits(float32(o.sb))}, {"ulong", floatBits(float32(o.x))}, {"long", floatBits(float32(o.sy))},
			}
		}),
		integerCheck("convert/from-float", "from_float", "floats become integers in each rounding mode, with saturation", anyFloats, func(o operands) []column {
			f := float64(math.Float32frombits(o.a))
			toInt := func(whole float64) uint64 { return clamp(whole, math.MinInt32, math.MaxInt32) }
			return []column{
				{"toward zero", toInt(math.Trunc(f))}, {"to nearest even", toInt(math.RoundToEven(f))},
				{"down", toInt(math.Floor(f))}, {"up", toInt(math.Ceil(f))}, {"to uchar", clamp(math.RoundToEven(f), 0, math.MaxUint8)},
			}
		}),
		check.Check{
			Name:    "math/convert/half-storage",
			Summary: "floats are stored as halves, and halves loaded as floats",
			Module:  integers,
			Run: func(t *check.T) {
				const n = integerItems
				in := check.Generate(n, func(i int) float32 { // normal as halves, since subnormals are optional
					return float32(math.Ldexp(1+t.Rand.Float64(), t.Rand.IntN(29)-14)) * float32(1-i%2*2)
				})
				halves := check.Generate(n, func(i int) uint16 { return float16.Fromfloat32(in[i]).Bits() })
				stored, loaded := check.Output[uint16](t, n), check.Output[float32](t, n)
				t.Launch("half_storage", check.Items(n), check.Upload(t, in), stored, check.Upload(t, halves), loaded)
				check.Equal(t, stored.Named("stored"), check.At(halves))
				check.Equal(t, loaded.Named("loaded"), func(i int) float32 { return float16.Frombits(halves[i]).Float32() })
			},
		},
	}
}
