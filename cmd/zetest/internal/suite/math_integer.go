package suite

import (
	"math"
	"math/bits"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
)

func integerChecks() []check.Check {
	return []check.Check{
		{
			Name:    "math/integer/multiply",
			Summary: "low and high halves of products, from 8 to 64 bits",
			Module:  integerModule,
			Run:     compareColumns("multiply", anyIntegers, multiplyAnswers),
		},
		{
			Name:      "math/integer/divide",
			Summary:   "signed and unsigned quotients and remainders",
			Module:    integerModule,
			Sidesteps: defect.SignedDivide,
			Run:       compareColumns("divide", safeDivisors, divideAnswers),
		},
		{
			Name:    "math/integer/shift",
			Summary: "shifts and rotations by every amount",
			Module:  integerModule,
			Run:     compareColumns("shift", anyIntegers, shiftAnswers),
		},
		{
			Name:    "math/integer/count-bits",
			Summary: "leading zeros and set bits, from 8 to 64 bits",
			Module:  integerModule,
			Run:     compareColumns("count_bits", anyIntegers, countBitsAnswers),
		},
		{
			Name:    "math/integer/carry",
			Summary: "64-bit sums and comparisons, which some GPUs emulate in halves",
			Module:  integerModule,
			Run:     compareColumns("carry", anyIntegers, carryAnswers),
		},
		{
			Name:    "math/integer/saturate",
			Summary: "saturating sums and differences",
			Module:  integerModule,
			Run:     compareColumns("saturate", anyIntegers, saturateAnswers),
		},
	}
}

func multiplyAnswers(o operands) []answer {
	high, low := bits.Mul64(o.x, o.y)
	// Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half.
	signedHigh := high
	if o.sx < 0 {
		signedHigh -= o.y
	}
	if o.sy < 0 {
		signedHigh -= o.x
	}
	return []answer{
		{"uint *", uint64(o.a * o.b)},
		{"uint mul_hi", uint64(o.a) * uint64(o.b) >> 32},
		{"int mul_hi", uint64(o.sa * o.sb >> 32)},
		{"ulong *", low},
		{"ulong mul_hi", high},
		{"long mul_hi", signedHigh},
		{"ushort *", uint64(uint16(o.a) * uint16(o.b))},
		{"char *", uint64(int64(int8(o.a)) * int64(int8(o.b)))},
	}
}

// safeDivisors is anyIntegers without the divisors 0 and -1, at either width, for which a result may be undefined.
func safeDivisors(t *check.T, item int) (x, y uint64) {
	x, y = anyIntegers(t, item)
	low := int32(y)
	if low == 0 || low == -1 {
		y ^= 2 // makes it 2 or -3
	}
	return x, y
}

func divideAnswers(o operands) []answer {
	return []answer{
		{"uint /", uint64(o.a / o.b)},
		{"uint %", uint64(o.a % o.b)},
		{"int /", uint64(o.sa / o.sb)},
		{"int %", uint64(o.sa % o.sb)},
		{"ulong /", o.x / o.y},
		{"ulong %", o.x % o.y},
		{"long /", uint64(o.sx / o.sy)},
		{"long %", uint64(o.sx % o.sy)},
		{"uint / 7", uint64(o.a / 7)},
		{"long / 10", uint64(o.sx / 10)},
	}
}

func shiftAnswers(o operands) []answer {
	// OpenCL takes the amount modulo the width.
	amount32 := int(o.b % 32)
	amount64 := int(o.y % 64)
	return []answer{
		{"uint <<", uint64(o.a << amount32)},
		{"uint >>", uint64(o.a >> amount32)},
		{"int >>", uint64(o.sa >> amount32)},
		{"uint rotate", uint64(bits.RotateLeft32(o.a, amount32))},
		{"ulong <<", o.x << amount64},
		{"ulong >>", o.x >> amount64},
		{"long >>", uint64(o.sx >> amount64)},
		{"ulong rotate", bits.RotateLeft64(o.x, amount64)},
	}
}

func countBitsAnswers(o operands) []answer {
	return []answer{
		{"uint clz", uint64(bits.LeadingZeros32(o.a))},
		{"uint popcount", uint64(bits.OnesCount32(o.a))},
		{"ulong clz", uint64(bits.LeadingZeros64(o.x))},
		{"ulong popcount", uint64(bits.OnesCount64(o.x))},
		{"ushort clz", uint64(bits.LeadingZeros16(uint16(o.b)))},
		{"uchar popcount", uint64(bits.OnesCount8(uint8(o.b)))},
	}
}

func carryAnswers(o operands) []answer {
	return []answer{
		{"ulong +", o.x + o.y},
		{"ulong -", o.x - o.y},
		{"ulong <", oneIf(o.x < o.y)},
		{"long <", oneIf(o.sx < o.sy)},
		{"uint hadd", (uint64(o.a) + uint64(o.b)) / 2},
		{"uint abs_diff", uint64(max(o.a, o.b) - min(o.a, o.b))},
	}
}

func saturateAnswers(o operands) []answer {
	charSum := int64(int8(o.a)) + int64(int8(o.b))
	ulongSum, carry := bits.Add64(o.x, o.y, 0)
	if carry != 0 {
		ulongSum = math.MaxUint64
	}
	return []answer{
		{"uint add_sat", saturate(int64(o.a)+int64(o.b), 0, math.MaxUint32)},
		{"uint sub_sat", saturate(int64(o.a)-int64(o.b), 0, math.MaxUint32)},
		{"int add_sat", saturate(o.sa+o.sb, math.MinInt32, math.MaxInt32)},
		{"int sub_sat", saturate(o.sa-o.sb, math.MinInt32, math.MaxInt32)},
		{"char add_sat", saturate(charSum, math.MinInt8, math.MaxInt8)},
		{"ulong add_sat", ulongSum},
	}
}
