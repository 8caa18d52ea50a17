package array

import "math/bits"

// Random is seeded data. People keep outputs that were recorded from it, so no release may change
// a bit of what it gives. That is why its generator is written out here, and is no library's.
type Random struct {
	Seed uint64
	// Least and Greatest are finite, are of the data's type, and may both be drawn.
	Least, Greatest Number
}

// DefaultRandom draws integers from all that the type has, and floats from -1 to 1.
func DefaultRandom(t Type, seed uint64) Random {
	if t.IsFloat() {
		return Random{Seed: seed, Least: t.nearest(-1), Greatest: t.nearest(1)}
	}
	least, greatest := t.Limits()
	return Random{Seed: seed, Least: least, Greatest: greatest}
}

// Draw gives the first n numbers.
func (r Random) Draw(n int) Array {
	t := r.Least.Type
	drawn := Zeros(t, n)
	scale := r.integer
	if t.IsFloat() {
		scale = r.float
	}
	generator := splitMix64(r.Seed)
	for i := range n {
		drawn.Set(i, scale(generator.next()))
	}
	return drawn
}

func (r Random) integer(word uint64) Number {
	t := r.Least.Type
	choices := r.Greatest.widened() - r.Least.widened() + 1
	offset := word
	if choices != 0 { // otherwise there are 2^64
		offset, _ = bits.Mul64(word, choices)
	}
	return Number{Type: t, Bits: (r.Least.widened() + offset) & t.mask()}
}

func (r Random) float(word uint64) Number {
	const fractionBits = 53
	share := float64(word>>(64-fractionBits)) / (1 << fractionBits)
	least := r.Least.float()
	greatest := r.Greatest.float()
	// The conversions forbid a fused multiply-add, which only some processors would use.
	value := float64(least*(1-share)) + float64(greatest*share)
	return r.Least.Type.nearest(min(max(value, least), greatest))
}

// splitMix64 is the state of the generator SplitMix64.
type splitMix64 uint64

func (s *splitMix64) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
