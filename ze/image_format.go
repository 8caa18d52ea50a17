package ze

// #include "loader.h"
import "C"

import "fmt"

// ChannelType is how an image stores each channel of a pixel.
type ChannelType int

// The channel types. A kernel sees Unorm as a float from 0 to 1, and Snorm as one from -1 to 1.
const (
	ChannelUnorm8 ChannelType = iota + 1
	ChannelUnorm16
	ChannelSnorm8
	ChannelSnorm16
	ChannelFloat16
	ChannelFloat32
	ChannelUint8
	ChannelUint16
	ChannelUint32
	ChannelInt8
	ChannelInt16
	ChannelInt32
)

var channelTypes = map[ChannelType]struct {
	name   string
	size   int
	number C.ze_image_format_type_t
}{
	ChannelUnorm8:  {"unorm8", 1, C.ZE_IMAGE_FORMAT_TYPE_UNORM},
	ChannelUnorm16: {"unorm16", 2, C.ZE_IMAGE_FORMAT_TYPE_UNORM},
	ChannelSnorm8:  {"snorm8", 1, C.ZE_IMAGE_FORMAT_TYPE_SNORM},
	ChannelSnorm16: {"snorm16", 2, C.ZE_IMAGE_FORMAT_TYPE_SNORM},
	ChannelFloat16: {"float16", 2, C.ZE_IMAGE_FORMAT_TYPE_FLOAT},
	ChannelFloat32: {"float32", 4, C.ZE_IMAGE_FORMAT_TYPE_FLOAT},
	ChannelUint8:   {"uint8", 1, C.ZE_IMAGE_FORMAT_TYPE_UINT},
	ChannelUint16:  {"uint16", 2, C.ZE_IMAGE_FORMAT_TYPE_UINT},
	ChannelUint32:  {"uint32", 4, C.ZE_IMAGE_FORMAT_TYPE_UINT},
	ChannelInt8:    {"int8", 1, C.ZE_IMAGE_FORMAT_TYPE_SINT},
	ChannelInt16:   {"int16", 2, C.ZE_IMAGE_FORMAT_TYPE_SINT},
	ChannelInt32:   {"int32", 4, C.ZE_IMAGE_FORMAT_TYPE_SINT},
}

// Size is the bytes in one channel.
func (t ChannelType) Size() int { return channelTypes[t].size }

func (t ChannelType) String() string {
	if known, ok := channelTypes[t]; ok {
		return known.name
	}
	return fmt.Sprintf("channel type %d", int(t))
}

// ImageFormat is the layout of a pixel. A kernel reads a missing green or blue as 0, and a missing alpha as 1.
type ImageFormat struct {
	Channels int // 1 for red, 2 for red and green, or 4 for red, green, blue and alpha
	Type     ChannelType
}

// PixelSize is the bytes in one pixel.
func (f ImageFormat) PixelSize() int { return f.Channels * f.Type.Size() }

// String is such as "4×unorm8".
func (f ImageFormat) String() string { return fmt.Sprintf("%d×%v", f.Channels, f.Type) }

type pixelShape struct{ channels, channelSize int }

var imageLayouts = map[pixelShape]C.ze_image_format_layout_t{
	{1, 1}: C.ZE_IMAGE_FORMAT_LAYOUT_8,
	{2, 1}: C.ZE_IMAGE_FORMAT_LAYOUT_8_8,
	{4, 1}: C.ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8,
	{1, 2}: C.ZE_IMAGE_FORMAT_LAYOUT_16,
	{2, 2}: C.ZE_IMAGE_FORMAT_LAYOUT_16_16,
	{4, 2}: C.ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16,
	{1, 4}: C.ZE_IMAGE_FORMAT_LAYOUT_32,
	{2, 4}: C.ZE_IMAGE_FORMAT_LAYOUT_32_32,
	{4, 4}: C.ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32,
}

func (f ImageFormat) toC() (C.ze_image_format_t, error) {
	layout, exists := imageLayouts[pixelShape{f.Channels, f.Type.Size()}]
	if !exists {
		return C.ze_image_format_t{}, misuse(fmt.Sprintf("there is no image format %v", f))
	}
	format := C.ze_image_format_t{
		layout: layout,
		_type:  channelTypes[f.Type].number,
		x:      C.ZE_IMAGE_FORMAT_SWIZZLE_R,
		y:      C.ZE_IMAGE_FORMAT_SWIZZLE_0,
		z:      C.ZE_IMAGE_FORMAT_SWIZZLE_0,
		w:      C.ZE_IMAGE_FORMAT_SWIZZLE_1,
	}
	if f.Channels >= 2 {
		format.y = C.ZE_IMAGE_FORMAT_SWIZZLE_G
	}
	if f.Channels == 4 {
		format.z = C.ZE_IMAGE_FORMAT_SWIZZLE_B
		format.w = C.ZE_IMAGE_FORMAT_SWIZZLE_A
	}
	return format, nil
}
