package suite

import (
	"fmt"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// picture is the host's model of an image that kernels work on.
type picture struct {
	channel  channel
	channels int // in a pixel
	size     ze.Dim
	codes    []uint32
}

func (p picture) format() ze.ImageFormat {
	return ze.ImageFormat{Channels: p.channels, Type: p.channel.ChannelType}
}

// value is what a kernel reads for one of a pixel's four words.
func (p picture) value(pixel, word int) float64 {
	switch {
	case word < p.channels:
		return p.channel.value(p.codes[pixel*p.channels+word])
	case word == alphaWord:
		return 1
	}
	return 0
}

const alphaWord = 3

// complain describes a wrong channel of a pixel.
func (p picture) complain(pixel, word int, want, got float64) string {
	return fmt.Sprintf("pixel %v, channel %d: expected %.10g, got %.10g", pixelAt(p.size, pixel), word, want, got)
}

// upload makes an image of the picture. The staging buffer must be large enough for it.
func (p picture) upload(t *check.T, staging *check.Buffer[byte]) (image *ze.Image, ok bool) {
	image, ok = t.Image(p.format(), p.size, nil)
	if ok {
		bytes := p.channel.pack(p.codes)
		source := staging.Part("", 0, len(bytes))
		source.Set(bytes)
		t.Do(func(l check.List) { l.CopyToImage(image, source) })
	}
	return image, ok
}

// stagingFor is room for an image of the size in any format.
func stagingFor(t *check.T, size ze.Dim) *check.Buffer[byte] {
	return check.Blank[byte](t, check.Host, pixelCount(size)*pixelWords*wordBytes)
}

// inEachFormat calls run with a random picture in each format.
func inEachFormat(t *check.T, size ze.Dim, run func(p picture)) {
	for _, c := range allChannels {
		for _, channels := range []int{1, 2, 4} {
			codes := c.randomCodes(t, pixelCount(size)*channels)
			run(picture{channel: c, channels: channels, size: size, codes: codes})
		}
	}
}

func readImages(t *check.T, shape imageShape) {
	size := shape.size()
	staging := stagingFor(t, size)
	out := check.Output[uint32](t, pixelCount(size)*pixelWords)
	sides := check.Output[int32](t, pixelWords)
	inEachFormat(t, size, func(p picture) {
		image, ok := p.upload(t, staging)
		if !ok {
			return
		}
		t.Launch(shape.kernel("read"), shape.grid, image, ze.Value(uint32(p.channel.access)), out, sides)
		// PoCL gives 0 for the alpha that a format of integers lacks, where the specification says 1.
		spareAlpha := isPoCL(t.Device) && p.channel.access != asFloats && p.channels < pixelWords
		check.Each(t, out.Named(p.format().String()), func(i int, bits uint32) string {
			pixel, word := i/pixelWords, i%pixelWords
			if spareAlpha && word == alphaWord {
				return ""
			}
			return p.judgeRead(pixel, word, bits)
		})
	})
	check.Equal(t, sides.Named("the size"), check.At([]int32{int32(size.X), int32(size.Y), int32(size.Z), 0}))
}

// judgeRead compares one of the words that a kernel has read.
func (p picture) judgeRead(pixel, word int, bits uint32) string {
	want := p.value(pixel, word)
	got := p.channel.access.value(bits)
	if math.Abs(got-want) <= p.channel.readError(want) {
		return ""
	}
	return p.complain(pixel, word, want, got)
}

func writeImages(t *check.T, shape imageShape) {
	size := shape.size()
	staging := stagingFor(t, size)
	in := check.Output[uint32](t, pixelCount(size)*pixelWords)
	inEachFormat(t, size, func(p picture) {
		image, ok := t.Image(p.format(), size, writable)
		if !ok {
			return
		}
		in.Set(p.wordsToWrite(t))
		t.Launch(shape.kernel("write"), shape.grid, image, ze.Value(uint32(p.channel.access)), in)

		out := staging.Part(p.format().String(), 0, len(p.codes)*p.channel.Size())
		out.Wipe()
		t.Do(func(l check.List) { l.CopyFromImage(out, image) })
		p.expectStored(t, out)
	})
}

// expectStored compares an image's bytes with the picture. It goes by values, since -1 can have two codes.
func (p picture) expectStored(t *check.T, bytes *check.Buffer[byte]) {
	stored := p.channel.unpack(bytes.Get())
	size := p.channel.Size()
	check.Each(t, bytes, func(at int, _ byte) string {
		i := at / size
		startsChannel := at%size == 0
		if !startsChannel || stored[i] == p.codes[i] {
			return ""
		}
		want, got := p.channel.value(p.codes[i]), p.channel.value(stored[i])
		if got == want {
			return ""
		}
		return p.complain(i/p.channels, i%p.channels, want, got)
	})
}

// wordsToWrite returns words that any device stores as the picture. Channels that the format lacks are random.
func (p picture) wordsToWrite(t *check.T) []uint32 {
	words := check.Random[uint32](t, pixelCount(p.size)*pixelWords)
	for i, code := range p.codes {
		pixel, word := i/p.channels, i%p.channels
		words[pixel*pixelWords+word] = p.channel.access.word(p.channel.roundingTo(t, code))
	}
	return words
}
