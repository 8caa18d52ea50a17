package suite

// The arithmetic on narrow types that surrounds a matrix product: conversions of bfloat16, and dot products of bytes.

import (
	"fmt"
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/family"
	"zetest/kernels"
	"zetest/ze"
)

const (
	bfloat16Module   kernels.Module = "bfloat16"
	dotProductModule kernels.Module = "dot_product"
)

var (
	bfloat16Conversions = lateFeature{
		what: "bfloat16 conversions",
		// A matrix engine implies them, and Intel's driver has reported those for longer.
		advertised: func(d *ze.Device) bool {
			return d.Matrix || slices.Contains(d.Driver.Extensions, "ZE_extension_bfloat16_conversions")
		},
		since: family.Release{Name: "25.13", Build: 33276},
	}
	dotProductInstruction = lateFeature{
		what:       "dot products",
		advertised: func(d *ze.Device) bool { return d.DotProduct },
		since:      family.Release{Name: "23.13", Build: 26032},
	}
)

func narrowMathChecks() []check.Check {
	checks := []check.Check{
		{
			Name:    "matrix/convert/to-bf16",
			Summary: "floats round to the nearest bfloat16, and to the even one at a tie",
			Run:     narrowToBfloat16,
		},
		{
			Name:    "matrix/convert/from-bf16",
			Summary: "every bfloat16 becomes the float of the same value",
			Run:     widenBfloat16,
		},
	}
	for _, product := range dotProducts {
		checks = append(checks, check.Check{
			Name:    "matrix/dot/" + product.name,
			Summary: "dot products of " + product.factors + ", alone and accumulated",
			Run:     product.run,
		})
	}
	return append(checks, check.Check{
		Name:    "matrix/dot/saturating",
		Summary: "a dot product's saturating sum stops at the limits of its type",
		Run:     saturatingDotProducts,
	})
}

// A bfloat16 is the upper half of a float.
const (
	bfloat16Count = 1 << 16
	droppedBits   = 16
	halfwayToNext = 1 << (droppedBits - 1)
	bfloat16Sign  = 1 << 15
)

// conversionWidths are the types that kernels/bfloat16.cl converts, with their numbers of components.
var conversionWidths = []struct {
	typeName   string
	components int
}{{"float", 1}, {"float4", 4}}

func isNaN(floatBits uint32) bool { return math.IsNaN(float64(math.Float32frombits(floatBits))) }

// narrowToBfloat16 tries the floats at each bfloat16, beside it, and around the tie between it and
// the next. So it meets overflow to infinity, denormals, and NaNs whose upper half is an infinity.
func narrowToBfloat16(t *check.T) {
	bfloat16Conversions.require(t)
	lowerHalves := []uint32{0, 1, halfwayToNext - 1, halfwayToNext, halfwayToNext + 1, 1<<droppedBits - 1}
	var in []uint32
	for upper := range uint32(bfloat16Count) {
		for _, lower := range lowerHalves {
			in = append(in, upper<<droppedBits|lower)
		}
	}
	in = append(in, check.Random[uint32](t, bfloat16Count)...)
	floats := check.Upload(t, in)
	for _, width := range conversionWidths {
		out := check.Output[uint16](t, len(in)).Named(width.typeName)
		kernel := "narrow_" + width.typeName
		t.Use(t.Module(bfloat16Module), kernel)
		t.Launch(kernel, check.Items(len(in)/width.components), floats, out)
		check.Each(t, out, func(i int, got uint16) string { return judgeNarrowed(in[i], got) })
	}
}

// judgeNarrowed says how a conversion of the float with these bits is wrong, or returns "".
func judgeNarrowed(floatBits uint32, got uint16) string {
	if isNaN(floatBits) {
		if isNaN(uint32(got) << droppedBits) {
			return ""
		}
		return fmt.Sprintf("of %#08x: expected a NaN, got %#04x", floatBits, got)
	}
	want := uint16(floatBits >> droppedBits)
	dropped := uint16(floatBits)
	if dropped > halfwayToNext || dropped == halfwayToNext && want%2 == 1 {
		want++ // a carry into the exponent is right too, up to infinity
	}
	// The extension says nothing of denormal floats, which OpenCL lets a device take for zero.
	isDenormal := math.Abs(float64(math.Float32frombits(floatBits))) < fp32.leastNormal
	flushed := isDenormal && got == want&bfloat16Sign
	if got == want || flushed {
		return ""
	}
	return fmt.Sprintf("of %#08x: expected %#04x, got %#04x", floatBits, want, got)
}

// widenBfloat16 allows no flushing of denormals, since the extension calls this conversion lossless.
func widenBfloat16(t *check.T) {
	bfloat16Conversions.require(t)
	in := check.Upload(t, check.Generate(bfloat16Count, func(i int) uint16 { return uint16(i) }))
	for _, width := range conversionWidths {
		out := check.Output[uint32](t, bfloat16Count).Named(width.typeName)
		kernel := "widen_" + width.typeName
		t.Use(t.Module(bfloat16Module), kernel)
		t.Launch(kernel, check.Items(bfloat16Count/width.components), in, out)
		check.Each(t, out, func(i int, got uint32) string {
			want := uint32(i) << droppedBits
			if got == want || isNaN(got) && isNaN(want) {
				return ""
			}
			return fmt.Sprintf("expected %#08x, got %#08x", want, got)
		})
	}
}

// dotProduct is a kernel of kernels/dot_product.cl. Its result has the sign of its left factor.
type dotProduct struct {
	name, factors           string
	leftSigned, rightSigned bool
}

var dotProducts = []dotProduct{
	{name: "signed", factors: "signed bytes", leftSigned: true, rightSigned: true},
	{name: "unsigned", factors: "unsigned bytes"},
	{name: "mixed", factors: "signed and unsigned bytes", leftSigned: true},
}

// dotOperands puts both factors in x. The accumulator in y is often near enough to a limit to pass it.
func dotOperands(t *check.T, item int) (x, y uint64) {
	extremes := []uint64{0, 0x01010101, 0x7f7f7f7f, 0x80808080, 0xffffffff, 0x807f807f}
	limits := []uint64{0, math.MaxInt32, 1 << 31, math.MaxUint32}
	pair := item / len(limits)
	limit := limits[item%len(limits)]
	if pair < len(extremes)*len(extremes) {
		return extremes[pair/len(extremes)]<<32 | extremes[pair%len(extremes)], limit
	}
	const reach = 1 << 16 // about as far as a product goes
	return t.Rand.Uint64(), limit - reach + t.Rand.Uint64N(2*reach)
}

func (p dotProduct) of(left, right uint32) int64 {
	factor := func(word uint32, index int, signed bool) int64 {
		value := uint8(word >> (8 * index))
		if signed {
			return int64(int8(value))
		}
		return int64(value)
	}
	var total int64
	for i := range wordBytes {
		total += factor(left, i, p.leftSigned) * factor(right, i, p.rightSigned)
	}
	return total
}

// dotForms are the ways in which a kernel passes the factors, in the order of its columns.
var dotForms = []string{"packed", "vector"}

func (p dotProduct) run(t *check.T) {
	dotProductInstruction.require(t)
	kernel := "dot_" + p.name
	t.Use(t.Module(dotProductModule), kernel)
	compareColumns(kernel, dotOperands, p.answers)(t)
}

func (p dotProduct) answers(o operands) []answer {
	second := uint32(o.x >> 32)
	product := uint32(p.of(o.a, second))
	swappedSum := uint32(p.of(second, o.a)) + o.b

	var columns []answer
	for _, form := range dotForms {
		columns = append(columns, answer{form + " product", uint64(product)}, answer{form + " sum", uint64(swappedSum)})
	}
	return columns
}

// sums adds the product to the accumulator in both ways.
func (p dotProduct) sums(o operands) (saturated, wrapped uint32) {
	product := p.of(o.a, uint32(o.x>>32))
	wrapped = uint32(product) + o.b
	if p.leftSigned {
		return uint32(saturate(product+o.sb, math.MinInt32, math.MaxInt32)), wrapped
	}
	return uint32(saturate(product+int64(o.b), 0, math.MaxUint32)), wrapped
}

func saturatingDotProducts(t *check.T) {
	const kernel = "dot_saturating"
	dotProductInstruction.require(t)
	t.Use(t.Module(dotProductModule), kernel)
	xs := make([]uint64, integerItems)
	ys := make([]uint64, integerItems)
	for i := range integerItems {
		xs[i], ys[i] = dotOperands(t, i)
	}
	out := check.Output[uint64](t, len(dotProducts)*len(dotForms)*integerItems)
	t.Launch(kernel, check.Items(integerItems), check.Upload(t, xs), check.Upload(t, ys), out)

	first := 0
	for _, product := range dotProducts {
		var want, wrong []uint64
		for i := range integerItems {
			saturated, wrapped := product.sums(operandsOf(xs[i], ys[i]))
			want = append(want, uint64(saturated))
			wrong = append(wrong, uint64(wrapped))
		}
		for _, form := range dotForms {
			column := out.Part(product.name+" "+form, first, first+integerItems)
			check.EqualOrKnown(t, column, want, defect.DotSaturation, wrong)
			first += integerItems
		}
	}
}
