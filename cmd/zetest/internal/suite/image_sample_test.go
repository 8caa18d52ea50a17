package suite

import (
	"math"
	"math/rand/v2"
	"testing"

	"zetest/cmd/zetest/internal/check"
)

// worstError is how far another sampler is from the exact one, over a check's worth of samples.
func worstError(exact sampling, positions []position, other func(at position) float64) (worst float64) {
	for _, at := range positions {
		worst = max(worst, math.Abs(other(at)-exact.value(at, 0)))
	}
	return worst
}

// forEachSampling calls try with each sampler of the checks, on the data of many seeds.
func forEachSampling(try func(s sampling, positions []position)) {
	for seed := range uint64(20) {
		t := &check.T{Rand: rand.New(rand.NewPCG(seed, 0))}
		for _, shape := range []imageShape{flatImages, solidImages} {
			p := texture(t, unorm8Channel, 1, shape.size())
			positions := randomPositions(t, shape)
			for _, options := range addressings {
				for _, options.Linear = range []bool{false, true} {
					try(sampling{SamplerOptions: options, picture: p, dimensions: shape.dimensions}, positions)
				}
			}
		}
	}
}

// No driver in CI has a GPU's sampler, whose coordinates and results are in fixed point.
func TestAFixedPointSamplerIsNotBlamed(t *testing.T) {
	forEachSampling(func(s sampling, positions []position) {
		truncating := func(at position) float64 {
			for axis := range at {
				at[axis] = math.Floor(at[axis]*256) / 256
			}
			return math.Floor(s.value(at, 0)*255) / 255
		}
		if worst := worstError(s, positions, truncating); worst > usualSamplingError {
			t.Errorf("%v, linear %t: off by %g", s, s.Linear, worst)
		}
	})
}

func TestAWrongSamplerIsPastTheTolerance(t *testing.T) {
	forEachSampling(func(s sampling, positions []position) {
		otherFilter := s
		otherFilter.Linear = !s.Linear
		wrongs := []sampling{otherFilter}
		for _, options := range addressings {
			if options.Address != s.Address {
				otherAddress := s
				otherAddress.Address = options.Address
				wrongs = append(wrongs, otherAddress)
			}
		}
		for _, wrong := range wrongs {
			worst := worstError(s, positions, func(at position) float64 { return wrong.value(at, 0) })
			if worst <= grossSamplingError {
				t.Errorf("%v, linear %t passes for %v, linear %t", wrong, wrong.Linear, s, s.Linear)
			}
		}
	})
}
