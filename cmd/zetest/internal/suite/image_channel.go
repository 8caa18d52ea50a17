package suite

import (
	"encoding/binary"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// A kernel sees each pixel as four words, whatever the image's format.
const pixelWords = 4

// imageAccess is the built-in with which a kernel reads and writes a format, as in kernels/image.cl.
type imageAccess uint32

const (
	asFloats imageAccess = iota
	asUnsigned
	asSigned
)

// value is the number that a kernel's word holds.
func (a imageAccess) value(word uint32) float64 {
	switch a {
	case asUnsigned:
		return float64(word)
	case asSigned:
		return float64(int32(word))
	}
	return float64(math.Float32frombits(word))
}

// word is the reverse of value. It saturates an integer.
func (a imageAccess) word(value float64) uint32 {
	switch a {
	case asUnsigned:
		return uint32(clamped(value, 0, math.MaxUint32))
	case asSigned:
		return uint32(int32(clamped(value, math.MinInt32, math.MaxInt32)))
	}
	return math.Float32bits(float32(value))
}

func clamped(value, least, most float64) float64 { return min(max(value, least), most) }

// channel is the host's model of a type of channel. A code is the bits that an image stores for one.
type channel struct {
	ze.ChannelType
	access imageAccess
	signed bool
	// scale is the integer that a kernel sees as 1. It is 0 for floating point.
	scale float64
}

var (
	unorm8Channel  = channel{ChannelType: ze.ChannelUnorm8, scale: math.MaxUint8}
	unorm16Channel = channel{ChannelType: ze.ChannelUnorm16, scale: math.MaxUint16}
	float16Channel = channel{ChannelType: ze.ChannelFloat16}
	float32Channel = channel{ChannelType: ze.ChannelFloat32}

	allChannels = []channel{
		unorm8Channel,
		unorm16Channel,
		{ChannelType: ze.ChannelSnorm8, signed: true, scale: math.MaxInt8},
		{ChannelType: ze.ChannelSnorm16, signed: true, scale: math.MaxInt16},
		float16Channel,
		float32Channel,
		{ChannelType: ze.ChannelUint8, access: asUnsigned, scale: 1},
		{ChannelType: ze.ChannelUint16, access: asUnsigned, scale: 1},
		{ChannelType: ze.ChannelUint32, access: asUnsigned, scale: 1},
		{ChannelType: ze.ChannelInt8, access: asSigned, signed: true, scale: 1},
		{ChannelType: ze.ChannelInt16, access: asSigned, signed: true, scale: 1},
		{ChannelType: ze.ChannelInt32, access: asSigned, signed: true, scale: 1},
	}
)

func (c channel) floating() bool   { return c.scale == 0 }
func (c channel) normalized() bool { return c.scale > 1 }

// unusedBits are those of a word that a code leaves.
func (c channel) unusedBits() int { return 8 * (wordBytes - c.Size()) }

func (c channel) allOnes() uint32 { return math.MaxUint32 >> c.unusedBits() }

// value is what a kernel reads for a code.
func (c channel) value(code uint32) float64 {
	switch {
	case c.ChannelType == ze.ChannelFloat16:
		return fp16.decode(uint16(code))
	case c.floating():
		return asFloats.value(code)
	case !c.signed:
		return float64(code) / c.scale
	}
	unused := c.unusedBits()
	extended := float64(int32(code<<unused) >> unused)
	if c.normalized() {
		return max(extended/c.scale, -1)
	}
	return extended
}

// code is the nearest to a value from 0 to 1.
func (c channel) code(value float64) uint32 {
	switch {
	case c.ChannelType == ze.ChannelFloat16:
		return uint32(fp16.encode(value))
	case c.floating():
		return asFloats.word(value)
	}
	return uint32(math.Round(value * c.scale))
}

// readError is how far from a value a kernel's reading of it may be. The specification allows a normalized
// channel 1.5 ULP, except at -1, 0 and 1. This is the little more that OpenCL's conformance tests allow.
func (c channel) readError(value float64) float64 {
	const relativeError = 0x1p-22
	if !c.normalized() || math.Abs(value) == 1 {
		return 0
	}
	return math.Abs(value) * relativeError
}

// randomCodes starts with the ends of an integer's range. Floating-point codes are normal and finite,
// since a device may flush a denormal and change a NaN.
func (c channel) randomCodes(t *check.T, n int) []uint32 {
	allOnes := c.allOnes()
	if !c.floating() {
		codes := check.Generate(n, func(int) uint32 { return t.Rand.Uint32() & allOnes })
		largestSigned := allOnes / 2
		copy(codes, []uint32{0, allOnes, largestSigned, largestSigned + 1, largestSigned + 2})
		return codes
	}
	leastNormal := fp32.leastNormal
	if c.ChannelType == ze.ChannelFloat16 {
		leastNormal = fp16.leastNormal
	}
	return check.Generate(n, func(int) uint32 {
		for {
			code := t.Rand.Uint32() & allOnes
			if size := math.Abs(c.value(code)); size >= leastNormal && size <= math.MaxFloat32 {
				return code
			}
		}
	})
}

// roundingTo returns a random value that any device stores as the code, or as one of the same value.
// A device may round a normalized channel up to 0.6 of a step away, so a quarter of a step leaves it no choice.
// The ends of a range get a value beyond them, to be saturated.
func (c channel) roundingTo(t *check.T, code uint32) float64 {
	const leeway = 0.25
	value := c.value(code)
	if c.floating() {
		return value
	}
	allOnes := c.allOnes()
	least, most := c.value(0), c.value(allOnes)
	if c.signed {
		least, most = c.value(allOnes/2+1), c.value(allOnes/2)
	}
	switch {
	case value == most:
		return value + most
	case value == least:
		return value - most
	case c.normalized():
		return value + (2*t.Rand.Float64()-1)*leeway/c.scale
	}
	return value
}

// pack lays out codes as a copy to an image takes them.
func (c channel) pack(codes []uint32) []byte {
	size := c.Size()
	bytes := make([]byte, 0, len(codes)*size+wordBytes)
	for i, code := range codes {
		bytes = binary.LittleEndian.AppendUint32(bytes[:i*size], code)
	}
	return bytes[:len(codes)*size]
}

// unpack is the reverse of pack.
func (c channel) unpack(bytes []byte) []uint32 {
	size := c.Size()
	return check.Generate(len(bytes)/size, func(i int) uint32 {
		var word [wordBytes]byte
		copy(word[:size], bytes[i*size:])
		return binary.LittleEndian.Uint32(word[:])
	})
}
