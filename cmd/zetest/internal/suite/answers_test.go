package suite

// The host's answers, against values that follow from the definitions.

import (
	"math"
	"slices"
	"testing"
)

func TestBfloat16Rounding(t *testing.T) {
	for floatBits, right := range map[uint32][]uint16{
		0x3f807fff: {0x3f80},
		0x3f808000: {0x3f80}, // ties go to the even one
		0x3f818000: {0x3f82},
		0xbf808001: {0xbf81},
		0x7f7f7fff: {0x7f7f},
		0x7f7f8000: {0x7f80}, // overflow
		0xff800000: {0xff80},
		0x80000000: {0x8000},
		0x00800000: {0x0080},
		0x80018000: {0x8000, 0x8002}, // a denormal may be flushed
	} {
		var accepted []uint16
		for got := range bfloat16Count {
			isNear := got&^bfloat16Sign == 0 || got>>8&0x7f == int(floatBits>>24&0x7f)
			if isNear && judgeNarrowed(floatBits, uint16(got)) == "" {
				accepted = append(accepted, uint16(got))
			}
		}
		if !slices.Equal(accepted, right) {
			t.Errorf("%#x may become %#x, want %#x", floatBits, accepted, right)
		}
	}
	const nanWithLowPayload = 0x7f800001
	if judgeNarrowed(nanWithLowPayload, 0x7f80) == "" || judgeNarrowed(nanWithLowPayload, 0xffc0) != "" {
		t.Error("a NaN must become some NaN, and not an infinity")
	}
}

func TestDotProductAnswers(t *testing.T) {
	const factors = 0x000002ff_000003fe // (254 or -2, 3) and (255 or -1, 2)
	for _, c := range []struct {
		product                               dotProduct
		accumulator                           uint64
		alone, swappedSum, saturated, wrapped uint32
	}{
		{dotProducts[0], math.MaxInt32, 8, 1<<31 + 7, math.MaxInt32, 1<<31 + 7},
		{dotProducts[1], math.MaxUint32, 64776, 64775, math.MaxUint32, 64775},
		{dotProducts[2], 1 << 31, 1<<32 - 504, 1<<31 - 248, 1 << 31, 1<<31 - 504},
	} {
		o := operandsOf(factors, c.accumulator)
		if got := c.product.answers(o); got[0].want != uint64(c.alone) || got[1].want != uint64(c.swappedSum) {
			t.Errorf("%s: got %v, want %d and %d", c.product.name, got, c.alone, c.swappedSum)
		}
		if saturated, wrapped := c.product.sums(o); saturated != c.saturated || wrapped != c.wrapped {
			t.Errorf("%s: got %d and %d, want %d and %d", c.product.name, saturated, wrapped, c.saturated, c.wrapped)
		}
	}
}

func TestShuffleByHalvesReadsNewValues(t *testing.T) {
	in := []uint32{0, 1, 2, 3, 4, 5, 6, 7}
	reversed := []uint32{3, 2, 1, 0, 3, 2, 1, 0}
	if got := shuffled(in, reversed, 4, 4); !slices.Equal(got, []uint32{3, 2, 1, 0, 7, 6, 5, 4}) {
		t.Errorf("all at once gives %v", got)
	}
	if got := shuffled(in, reversed, 4, 2); !slices.Equal(got, []uint32{3, 2, 2, 3, 7, 6, 6, 7}) {
		t.Errorf("by halves gives %v", got)
	}
}
