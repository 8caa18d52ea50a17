package suite

import (
	"math"
	"math/rand/v2"
	"testing"

	"zetest/cmd/zetest/internal/check"
)

// truncated cuts x down to so many significant bits.
func truncated(x float64, bits int) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Trunc(math.Ldexp(fraction, bits)), exponent-bits)
}

// modelEngine is a matrix engine that keeps so many bits of its factors and of each partial sum.
type modelEngine struct{ factorBits, sumBits int }

// blamedShare is the share of the engine's sums that lie outside the tolerance.
func (e modelEngine) blamedShare(f matrixFloat, p matrixProblem) float64 {
	want := p.answer()
	magnitudes := p.magnitudes()
	blamed := 0
	for i, sum := range p.c.Values {
		row := i / p.c.Columns
		column := i % p.c.Columns
		for term := range f.Depth() {
			product := truncated(p.a.At(row, term), e.factorBits) * truncated(p.b.At(term, column), e.factorBits)
			sum = truncated(sum+product, e.sumBits)
		}
		if math.Abs(sum-want[i]) > f.tolerance()*magnitudes[i] {
			blamed++
		}
	}
	return float64(blamed) / float64(len(want))
}

func TestMatrixToleranceAllowsTruncationAndNoLostBit(t *testing.T) {
	const (
		singleBits = 24
		halfBits   = 11
	)
	for _, f := range []matrixFloat{matrixFP16, matrixBF16} {
		problem := f.draw(&check.T{Rand: rand.New(rand.NewPCG(1, 1))})
		healthy := modelEngine{factorBits: f.significantBits, sumBits: singleBits}
		if share := healthy.blamedShare(f, problem); share != 0 {
			t.Errorf("%s: an engine that truncates is blamed for %g of its sums", f.Name, share)
		}
		for _, broken := range []modelEngine{
			{factorBits: f.significantBits - 1, sumBits: singleBits},
			{factorBits: f.significantBits, sumBits: halfBits},
		} {
			if share := broken.blamedShare(f, problem); share < 0.9 {
				t.Errorf("%s: %+v is blamed for only %g of its sums", f.Name, broken, share)
			}
		}
	}
}
