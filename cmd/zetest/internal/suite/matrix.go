package suite

import (
	"fmt"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/matrix"
	"zetest/kernels"
	"zetest/ze"
)

const matrixModule kernels.Module = "matrix"

// These mirror kernels/matrix.cl.
const (
	productRows    = 1 + 2 + 4 + 8 // a band of each height that one instruction takes
	productColumns = 1024
	tiledColumns   = 128
)

// matrixFloat is a floating-point format, with the values that the checks draw for it.
type matrixFloat struct {
	matrix.Format
	significantBits int
	// widestExponent keeps factors, products and sums finite and normal. An engine may flush denormals.
	widestExponent int
}

var (
	matrixFP16 = matrixFloat{Format: matrix.FP16, significantBits: 11, widestExponent: 13}
	matrixBF16 = matrixFloat{Format: matrix.BF16, significantBits: 8, widestExponent: 40}
)

// wholeNumbers is a range, with both its ends.
type wholeNumbers struct{ least, most int }

var (
	signedBytes   = wholeNumbers{math.MinInt8, math.MaxInt8}
	unsignedBytes = wholeNumbers{0, math.MaxUint8}
	// startingSums leaves an int32 room for any sum of products of bytes that the checks add to it.
	startingSums = wholeNumbers{math.MinInt32 / 2, math.MaxInt32 / 2}
)

func matrixChecks() []check.Check {
	return []check.Check{
		{
			Name:    "matrix/product/fp16",
			Summary: "single fp16 instructions of the matrix engine, on 1, 2, 4 and 8 rows",
			Run:     matrixFP16.product,
		},
		{
			Name:    "matrix/product/bf16",
			Summary: "single bfloat16 instructions of the matrix engine, on 1, 2, 4 and 8 rows",
			Run:     matrixBF16.product,
		},
		{
			Name:    "matrix/product/int8",
			Summary: "single instructions of the matrix engine on signed, unsigned and mixed bytes",
			Run:     productOfBytes,
		},
		{
			Name:    "matrix/tiled/fp16",
			Summary: "an fp16 matrix product, accumulated tile by tile on the matrix engine",
			Run:     matrixFP16.tiled,
		},
		{
			Name:    "matrix/tiled/bf16",
			Summary: "a bfloat16 matrix product, accumulated tile by tile on the matrix engine",
			Run:     matrixBF16.tiled,
		},
		{
			Name:    "matrix/tiled/int8",
			Summary: "a matrix product of bytes, accumulated tile by tile on the matrix engine",
			Run:     func(t *check.T) { tiledOnEngine[int32](t, matrix.Int8, signedBytes, startingSums) },
		},
	}
}

// matrixProblem is the operands of c + a b.
type matrixProblem struct {
	format  matrix.Format
	a, b, c matrix.Dense
}

func (p matrixProblem) answer() []float64 { return p.a.Times(p.b).Plus(p.c).Values }

// magnitudes is the answer if no term cancelled another, which is what rounding errors grow with.
func (p matrixProblem) magnitudes() []float64 {
	return p.a.Abs().Times(p.b.Abs()).Plus(p.c.Abs()).Values
}

// useMatrixKernel readies a kernel for the device's matrix engine, or skips the check.
func useMatrixKernel(t *check.T, kernel string) {
	simd := check.SIMD(matrix.SubgroupSize(t))
	t.Use(t.Module(matrixModule.Variant(simd)), kernel)
}

// matrixSum is the types that the engine accumulates in.
type matrixSum interface{ float32 | int32 }

// solveOnEngine launches a kernel in which each item computes so many elements, and returns the sums.
func solveOnEngine[S matrixSum](
	t *check.T, kernel string, p matrixProblem, perItem int, more ...ze.Arg,
) *check.Buffer[S] {
	elements := len(p.c.Values)
	a := check.Upload(t, p.format.PackA(p.a))
	b := check.Upload(t, p.format.PackB(p.b))
	c := check.Upload(t, check.Generate(elements, func(i int) S { return S(p.c.Values[i]) }))
	d := check.Output[S](t, elements).Named(kernel)
	t.Launch(kernel, check.Items(elements/perItem), append([]ze.Arg{a, b, c, d}, more...)...)
	return d
}

func (r wholeNumbers) draw(t *check.T, rows, columns int) matrix.Dense {
	return matrix.New(rows, columns, func(int, int) float64 {
		return float64(r.least + t.Rand.IntN(r.most-r.least+1))
	})
}

// drawSignificand gives a number of either sign from 1 up to 2, with so many significant bits.
func drawSignificand(t *check.T, bits int) float64 {
	steps := 1 << (bits - 1)
	magnitude := 1 + float64(t.Rand.IntN(steps))/float64(steps)
	if t.Rand.IntN(2) == 0 {
		return -magnitude
	}
	return magnitude
}

// draw gives each row of a and each column of b an exponent of its own. So every bit
// of the format is used, and yet no term of a sum is small enough to get lost in it.
func (f matrixFloat) draw(t *check.T) matrixProblem {
	const singleBits = 24
	exponents := wholeNumbers{-f.widestExponent, f.widestExponent}
	rowExponents := exponents.draw(t, productRows, 1).Values
	columnExponents := exponents.draw(t, 1, productColumns).Values
	scaled := func(bits int, exponent float64) float64 {
		jitter := t.Rand.IntN(2) // so that the adder has terms to align
		return math.Ldexp(drawSignificand(t, bits), int(exponent)+jitter)
	}
	return matrixProblem{
		format: f.Format,
		a: matrix.New(productRows, f.Depth(), func(row, _ int) float64 {
			return scaled(f.significantBits, rowExponents[row])
		}),
		b: matrix.New(f.Depth(), productColumns, func(_, column int) float64 {
			return scaled(f.significantBits, columnExponents[column])
		}),
		c: matrix.New(productRows, productColumns, func(row, column int) float64 {
			return scaled(singleBits, rowExponents[row]+columnExponents[column])
		}),
	}
}

// tolerance is how far a sum may be off, as a share of its terms' magnitudes. Intel documents neither the order of
// the additions nor their rounding. This is twice what any order can lose, if every addition truncates to a float.
func (f matrixFloat) tolerance() float64 {
	const truncation = 0x1p-23
	return 2 * float64(f.Depth()) * truncation
}

func (f matrixFloat) product(t *check.T) {
	kernel := "product_" + f.Name
	useMatrixKernel(t, kernel)
	problem := f.draw(t)
	sums := solveOnEngine[float32](t, kernel, problem, productRows)
	want := problem.answer()
	magnitudes := problem.magnitudes()
	check.Each(t, sums, func(i int, got float32) string {
		allowed := f.tolerance() * magnitudes[i]
		if math.Abs(float64(got)-want[i]) <= allowed {
			return ""
		}
		return fmt.Sprintf("expected %v within %.2g, got %v", float32(want[i]), allowed, got)
	})
}

func productOfBytes(t *check.T) {
	depth := matrix.Int8.Depth()
	for _, signs := range []struct {
		kernel string
		a, b   wholeNumbers
	}{
		{"product_int8", signedBytes, signedBytes},
		{"product_uint8", unsignedBytes, unsignedBytes},
		{"product_int8_uint8", signedBytes, unsignedBytes},
		{"product_uint8_int8", unsignedBytes, signedBytes},
	} {
		useMatrixKernel(t, signs.kernel)
		problem := matrixProblem{
			format: matrix.Int8,
			a:      signs.a.draw(t, productRows, depth),
			b:      signs.b.draw(t, depth, productColumns),
			c:      startingSums.draw(t, productRows, productColumns),
		}
		sums := solveOnEngine[int32](t, signs.kernel, problem, productRows)
		want := problem.answer()
		check.Equal(t, sums, func(i int) int32 { return int32(want[i]) })
	}
}

// tiled multiplies whole numbers so small that no partial sum rounds, in whatever order it is taken.
func (f matrixFloat) tiled(t *check.T) {
	small := wholeNumbers{-32, 32}
	tiledOnEngine[float32](t, f.Format, small, small)
}

func tiledOnEngine[S matrixSum](t *check.T, format matrix.Format, factors, starts wholeNumbers) {
	const (
		rows    = 64
		calls   = 13 // odd, so that a loop which the compiler unrolls has a remainder
		perItem = 2 * matrix.Rows
	)
	kernel := "tiled_" + format.Name
	useMatrixKernel(t, kernel)
	depth := calls * format.Depth()
	problem := matrixProblem{
		format: format,
		a:      factors.draw(t, rows, depth),
		b:      factors.draw(t, depth, tiledColumns),
		c:      starts.draw(t, rows, tiledColumns),
	}
	sums := solveOnEngine[S](t, kernel, problem, perItem, ze.Value[uint32](calls))
	want := problem.answer()
	check.Equal(t, sums, func(i int) S { return S(want[i]) })
}
