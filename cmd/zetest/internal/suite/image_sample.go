package suite

import (
	"fmt"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// The specification gives the formulas for sampling, and no precision for them. These bounds are on values
// from 0 to 1, whose neighbours are random, so a wrong pixel or a wrong weight is far beyond them.
const (
	// usualSamplingError is two steps of an 8-bit weight on each of three axes, and a step of an 8-bit channel.
	usualSamplingError = (2*3 + 1) / 256.0
	// grossSamplingError adds the most that OpenCL's conformance tests allow the filter of any GPU.
	grossSamplingError = usualSamplingError + 1/16.0
)

const samplesEach = 128

var (
	// sampledChannels are those of textures.
	sampledChannels = []channel{unorm8Channel, unorm16Channel, float16Channel, float32Channel}

	addressings = []ze.SamplerOptions{
		{Address: ze.AddressEdge},
		{Address: ze.AddressEdge, Normalized: true},
		{Address: ze.AddressBorder},
		{Address: ze.AddressBorder, Normalized: true},
		{Address: ze.AddressRepeat, Normalized: true},
		{Address: ze.AddressMirror, Normalized: true},
	}
)

// position is a place in an image, in pixels. The centre of the first pixel is at a half on each axis.
type position [3]float64

// sampling is one sampler's reading of a picture.
type sampling struct {
	ze.SamplerOptions
	picture    picture
	dimensions int
}

func (s sampling) String() string {
	unit := "pixels"
	if s.Normalized {
		unit = "normalized"
	}
	return fmt.Sprintf("%v, address mode %v, coordinates %s", s.picture.format(), s.Address, unit)
}

// address returns the pixel that stands for the one at i on an axis, or false for the border.
func (s sampling) address(i, side int) (pixel int, inside bool) {
	wrapped := func(period int) int { return (i%period + period) % period }
	switch s.Address {
	case ze.AddressRepeat:
		return wrapped(side), true
	case ze.AddressMirror:
		within := wrapped(2 * side)
		return min(within, 2*side-1-within), true
	case ze.AddressBorder:
		return i, i >= 0 && i < side
	}
	return min(max(i, 0), side-1), true
}

// texel is one channel of the pixel at a place, which may be outside the picture.
func (s sampling) texel(at point, word int) float64 {
	for axis, side := range sidesOf(s.picture.size) {
		pixel, inside := s.address(at[axis], side)
		if !inside {
			return 0
		}
		at[axis] = pixel
	}
	return s.picture.value(pixelIndex(s.picture.size, at), word)
}

// value is one channel of the exact sample.
func (s sampling) value(at position, word int) float64 {
	if s.Linear {
		return s.blend(at, point{}, s.dimensions, word)
	}
	var nearest point
	for axis := range s.dimensions {
		nearest[axis] = int(math.Floor(at[axis]))
	}
	return s.texel(nearest, word)
}

// blend interpolates along the first so many axes. On the others, it keeps to the pixel given.
func (s sampling) blend(at position, pixel point, axes, word int) float64 {
	if axes == 0 {
		return s.texel(pixel, word)
	}
	axis := axes - 1
	fromCentre := at[axis] - 0.5
	before := math.Floor(fromCentre)
	weight := fromCentre - before
	pixel[axis] = int(before)
	low := s.blend(at, pixel, axis, word)
	pixel[axis]++
	high := s.blend(at, pixel, axis, word)
	return (1-weight)*low + weight*high
}

// randomPositions lie in the image, at its edges and well beyond them. None is near the line between
// two pixels, where an inexact sampler may take either as the nearest.
func randomPositions(t *check.T, shape imageShape) []position {
	const margin = 0.125
	sides := sidesOf(shape.size())
	positions := make([]position, samplesEach)
	for i := range positions {
		for axis, side := range sides[:shape.dimensions] {
			atEdge := []int{-1, 0, side - 1, side}[t.Rand.IntN(4)]
			anywhere := t.Rand.IntN(5*side) - 2*side
			pixel := []int{t.Rand.IntN(side), t.Rand.IntN(side), atEdge, anywhere}[t.Rand.IntN(4)]
			positions[i][axis] = float64(pixel) + margin + (1-2*margin)*t.Rand.Float64()
		}
	}
	return positions
}

// coordinates lays out positions for a kernel, in units of so many pixels on each axis.
func coordinates(positions []position, unit point) []float32 {
	words := make([]float32, len(positions)*pixelWords)
	for i, at := range positions {
		for axis := range at {
			words[i*pixelWords+axis] = float32(at[axis] / float64(unit[axis]))
		}
	}
	return words
}

// judge compares the samples that a kernel took, and returns the largest error that is not gross.
func (s sampling) judge(t *check.T, positions []position, out *check.Buffer[float32]) (worst float64) {
	check.Each(t, out.Named(s.String()), func(i int, got float32) string {
		at, word := positions[i/pixelWords], i%pixelWords
		// For a format with no alpha, the specification gives the border an alpha of 1, and PoCL gives it 0.
		if word == alphaWord && s.picture.channels < pixelWords && s.Address == ze.AddressBorder {
			return ""
		}
		want := s.value(at, word)
		if off := math.Abs(float64(got) - want); off <= grossSamplingError {
			worst = max(worst, off)
			return ""
		}
		return fmt.Sprintf("at %.3f pixels, channel %d: expected %.4f, got %.4f", at[:s.dimensions], word, want, got)
	})
	return worst
}

// texture is a picture of random values from 0 to 1.
func texture(t *check.T, c channel, channels int, size ze.Dim) picture {
	codes := check.Generate(pixelCount(size)*channels, func(int) uint32 { return c.code(t.Rand.Float64()) })
	return picture{channel: c, channels: channels, size: size, codes: codes}
}

func sampleNearest(t *check.T, shape imageShape) { sampleImages(t, shape, false) }
func sampleLinear(t *check.T, shape imageShape)  { sampleImages(t, shape, true) }

// samplerRig has a sampler for each of the addressings, and the positions at which they all sample.
type samplerRig struct {
	t         *check.T
	shape     imageShape
	positions []position
	ways      []samplerWay
	// out holds the samples of each way in turn, and seen is the host's copy.
	out, seen *check.Buffer[float32]
}

type samplerWay struct {
	options     ze.SamplerOptions
	sampler     *ze.Sampler
	coordinates *check.Buffer[float32]
}

func newSamplerRig(t *check.T, shape imageShape, linear bool) *samplerRig {
	words := len(addressings) * samplesEach * pixelWords
	r := &samplerRig{
		t:         t,
		shape:     shape,
		positions: randomPositions(t, shape),
		out:       check.Output[float32](t, words),
		seen:      check.Blank[float32](t, check.Host, words),
	}
	inPixels := check.Upload(t, coordinates(r.positions, point{1, 1, 1}))
	normalized := check.Upload(t, coordinates(r.positions, sidesOf(shape.size())))
	for _, options := range addressings {
		options.Linear = linear
		sampler := check.Own(t, check.Must(t.Context.NewSampler(&options)))
		way := samplerWay{options: options, sampler: sampler, coordinates: inPixels}
		if options.Normalized {
			way.coordinates = normalized
		}
		r.ways = append(r.ways, way)
	}
	return r
}

// sample compares each way of sampling an image of the picture, and returns the largest error that is not gross.
func (r *samplerRig) sample(p picture, image *ze.Image) (worst float64) {
	share := func(all *check.Buffer[float32], way int) *check.Buffer[float32] {
		const words = samplesEach * pixelWords
		return all.Part("", way*words, (way+1)*words)
	}
	r.t.Do(func(l check.List) {
		for i, way := range r.ways {
			out := share(r.out, i)
			l.Launch(r.shape.kernel("sample"), check.Items(samplesEach), image, way.sampler, way.coordinates, out)
		}
		l.Barrier()
		l.Copy(r.seen, r.out)
	})
	for i, way := range r.ways {
		s := sampling{SamplerOptions: way.options, picture: p, dimensions: r.shape.dimensions}
		worst = max(worst, s.judge(r.t, r.positions, share(r.seen, i)))
	}
	return worst
}

func sampleImages(t *check.T, shape imageShape, linear bool) {
	rig := newSamplerRig(t, shape, linear)
	staging := stagingFor(t, shape.size())
	worst := 0.0
	for _, c := range sampledChannels {
		for _, channels := range []int{1, 4} {
			p := texture(t, c, channels, shape.size())
			if image, ok := p.upload(t, staging); ok {
				worst = max(worst, rig.sample(p, image))
			}
		}
	}
	t.Prefer(worst <= usualSamplingError, "samples are off by up to %.3f, which is coarser than 8-bit weights", worst)
}
