package bench

// What the kernels of kernels/peak.cl take, and what they give.

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const peakModule kernels.Module = "peak"

// These mirror kernels/peak.cl. Its table has a row of starting values for each chain, and two rows after those.
const (
	chainRows    = 12
	factorRow    = chainRows
	addendRow    = chainRows + 1
	rowLength    = 32
	startColumns = 4 // items take turns to start at each of the first columns
	widestSized  = 4 // the modules for one subgroup size stop at this width
)

// peakShapes are the widths and numbers of chains that there are kernels for.
var peakShapes = []tuning{
	{Width: 1, Chains: 8},
	{Width: 2, Chains: 8},
	{Width: 4, Chains: 12},
	{Width: 8, Chains: 12},
	{Width: 16, Chains: 12},
}

func peakKernel(t tuning) string {
	return fmt.Sprintf("peak_%dx%d", t.Width, t.Chains)
}

// chainLoop is the [peakLoop] of these kernels, for one type.
type chainLoop struct {
	typeName string
	integer  bool
	values   []uint32 // the table, before it is encoded
}

func (a arithmetic[E]) setUp(b *B) *peakRun {
	values := a.drawTable(b)
	encoded := check.Generate(len(values), func(i int) E { return a.encode(values[i]) })
	return newPeakRun(b, peakSetUp{
		loop:      chainLoop{typeName: a.name, integer: a.integer, values: values},
		inputs:    []ze.Arg{check.Upload(b.T, encoded)},
		mostSteps: a.mostSteps,
		counter:   a.counter,
	})
}

// drawTable chooses the kernel's inputs. A float chain counts its steps: x×1 + 1, with both ones unknown to
// the compiler.
func (a arithmetic[E]) drawTable(b *B) []uint32 {
	const (
		floatStartLimit = 512 // leaves a half the room to count its steps exactly
		addend          = 1
	)
	starts := check.RandomBelow[uint32](b.T, chainRows*rowLength, floatStartLimit)
	factor := uint32(1)
	if a.integer {
		starts = check.Random[uint32](b.T, len(starts))
		factor = b.Rand.Uint32() &^ 1 // with an odd factor, the low bits would soon all be zero
	}
	factors := slices.Repeat([]uint32{factor}, rowLength)
	addends := slices.Repeat([]uint32{addend}, rowLength)
	return slices.Concat(starts, factors, addends)
}

func (l chainLoop) kernel(t tuning) (kernels.Module, string) {
	module := peakModule.Variant(l.typeName)
	switch {
	case t.Subgroup == 0:
		return module, peakKernel(t)
	case t.Width > widestSized:
		return "", ""
	}
	return module.Variant(check.SIMD(t.Subgroup)), peakKernel(t)
}

func (chainLoop) multiplyAdds(t tuning) int { return t.Width * t.Chains }

func (l chainLoop) results(t tuning, steps int) []uint32 {
	columnSums := check.Generate(startColumns+t.Width-1, func(column int) uint32 {
		return l.columnSum(column, t.Chains, steps)
	})
	// An item's vectors take as many columns as they are wide, from the one that it starts at.
	return check.Generate(startColumns, func(start int) uint32 { return sum(columnSums[start : start+t.Width]) })
}

// columnSum is the sum of one vector lane's chains after the steps.
func (l chainLoop) columnSum(column, chains, steps int) uint32 {
	x := check.Generate(chains, func(chain int) uint32 { return l.values[chain*rowLength+column] })
	factor := l.values[factorRow*rowLength]
	addend := l.values[addendRow*rowLength]
	for range steps {
		for chain := range x {
			if l.integer { // the kernel adds a neighbour, so that no compiler can merge two steps
				addend = x[(chain+1)%chains]
			}
			x[chain] = x[chain]*factor + addend
		}
	}
	return sum(x)
}

func sum(values []uint32) uint32 {
	var total uint32
	for _, v := range values {
		total += v
	}
	return total
}
