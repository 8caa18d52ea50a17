package suite

// What the integer and conversion checks share. Each item of their kernels takes two 64-bit
// values, and writes the result of each operation to a column of its own.

import (
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

const integerModule kernels.Module = "integer"

const integerItems = 2048

// operands are an item's two values, and the views of them that kernels/integer.cl takes.
type operands struct {
	x, y   uint64
	a, b   uint32 // the low halves of x and y
	sx, sy int64  // x and y with their signs
	sa, sb int64  // a and b with their signs, widened so that sums cannot overflow
}

func operandsOf(x, y uint64) operands {
	return operands{
		x: x, y: y,
		a: uint32(x), b: uint32(y),
		sx: int64(x), sy: int64(y),
		sa: signExtend(uint32(x)), sb: signExtend(uint32(y)),
	}
}

func signExtend(v uint32) int64 {
	return int64(int32(v))
}

// answer is what the host expects of one item in one column.
type answer struct {
	column string
	want   uint64
}

// drawOperands chooses the values of one item.
type drawOperands func(t *check.T, item int) (x, y uint64)

// compareColumns returns the check of a kernel whose columns are those of answers, in the same order.
func compareColumns(kernel string, draw drawOperands, answers func(operands) []answer) func(*check.T) {
	return func(t *check.T) {
		xs := make([]uint64, integerItems)
		ys := make([]uint64, integerItems)
		rows := make([][]answer, integerItems)
		for i := range integerItems {
			xs[i], ys[i] = draw(t, i)
			rows[i] = answers(operandsOf(xs[i], ys[i]))
		}

		out := check.Output[uint64](t, integerItems*len(rows[0]))
		t.Launch(kernel, check.Items(integerItems), check.Upload(t, xs), check.Upload(t, ys), out)
		for index, first := range rows[0] {
			column := out.Part(first.column, index*integerItems, (index+1)*integerItems)
			check.Equal(t, column, func(i int) uint64 { return rows[i][index].want })
		}
	}
}

// integerEdges lie around the limits of each width and of shifts, and where a conversion to a float must round.
var integerEdges = []uint64{
	0, 1, 2, 31, 32, 63, 64, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 1<<24 + 1, 1<<24 + 3,
	math.MaxInt32, 1 << 31, math.MaxUint32, 1 << 32, 1<<32 + 1, 1<<53 + 1,
	math.MaxInt64, 1 << 63, 1<<63 + 1<<39 + 1, math.MaxUint64 - math.MaxInt32, math.MaxUint64 - 1, math.MaxUint64,
}

// anyIntegers draws every pair of edge cases, and then values of every length.
func anyIntegers(t *check.T, item int) (x, y uint64) {
	edges := len(integerEdges)
	if item < edges*edges {
		return integerEdges[item/edges], integerEdges[item%edges]
	}
	x = randomInteger(t)
	y = randomInteger(t)
	return x, y
}

// randomInteger has either sign, and is as likely to be short as long.
func randomInteger(t *check.T) uint64 {
	value := int64(t.Rand.Uint64())
	return uint64(value >> t.Rand.IntN(64))
}

// saturate limits v to a range, and gives the result as a kernel writes it: widened to 64 bits with its sign.
func saturate[N int64 | float64](v, least, most N) uint64 {
	limited := min(max(v, least), most)
	return uint64(int64(limited))
}
