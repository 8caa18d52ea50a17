#include "image_format.h"

namespace zeocl {
namespace {

struct ChannelLayout {
  ze_image_format_layout_t layout;
  size_t channels;
  size_t channelSize;
};

constexpr ChannelLayout kLayouts[] = {
    {ZE_IMAGE_FORMAT_LAYOUT_8, 1, 1},          {ZE_IMAGE_FORMAT_LAYOUT_8_8, 2, 1},
    {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, 4, 1},    {ZE_IMAGE_FORMAT_LAYOUT_16, 1, 2},
    {ZE_IMAGE_FORMAT_LAYOUT_16_16, 2, 2},      {ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16, 4, 2},
    {ZE_IMAGE_FORMAT_LAYOUT_32, 1, 4},         {ZE_IMAGE_FORMAT_LAYOUT_32_32, 2, 4},
    {ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, 4, 4}};

struct ChannelType {
  ze_image_format_type_t type;
  cl_channel_type opencl;
  size_t size;
};

constexpr ChannelType kChannelTypes[] = {
    {ZE_IMAGE_FORMAT_TYPE_UINT, CL_UNSIGNED_INT8, 1},  {ZE_IMAGE_FORMAT_TYPE_UINT, CL_UNSIGNED_INT16, 2},
    {ZE_IMAGE_FORMAT_TYPE_UINT, CL_UNSIGNED_INT32, 4}, {ZE_IMAGE_FORMAT_TYPE_SINT, CL_SIGNED_INT8, 1},
    {ZE_IMAGE_FORMAT_TYPE_SINT, CL_SIGNED_INT16, 2},   {ZE_IMAGE_FORMAT_TYPE_SINT, CL_SIGNED_INT32, 4},
    {ZE_IMAGE_FORMAT_TYPE_UNORM, CL_UNORM_INT8, 1},    {ZE_IMAGE_FORMAT_TYPE_UNORM, CL_UNORM_INT16, 2},
    {ZE_IMAGE_FORMAT_TYPE_SNORM, CL_SNORM_INT8, 1},    {ZE_IMAGE_FORMAT_TYPE_SNORM, CL_SNORM_INT16, 2},
    {ZE_IMAGE_FORMAT_TYPE_FLOAT, CL_HALF_FLOAT, 2},    {ZE_IMAGE_FORMAT_TYPE_FLOAT, CL_FLOAT, 4}};

using Swizzle = std::array<ze_image_format_swizzle_t, 4>;

constexpr auto kRed = ZE_IMAGE_FORMAT_SWIZZLE_R;
constexpr auto kGreen = ZE_IMAGE_FORMAT_SWIZZLE_G;
constexpr auto kBlue = ZE_IMAGE_FORMAT_SWIZZLE_B;
constexpr auto kAlpha = ZE_IMAGE_FORMAT_SWIZZLE_A;
constexpr auto kZero = ZE_IMAGE_FORMAT_SWIZZLE_0;
constexpr auto kOne = ZE_IMAGE_FORMAT_SWIZZLE_1;

// OpenCL has no swizzles, only some orders of channels.
struct Order {
  cl_channel_order opencl;
  size_t channels;
  Swizzle swizzle;
};

// A channel that the layout lacks reads as 0, or as 1 if it is alpha, so two orders have a second spelling.
constexpr Order kOrders[] = {
    {CL_R, 1, {kRed, kZero, kZero, kOne}},       {CL_R, 1, {kRed, kGreen, kBlue, kAlpha}},
    {CL_RG, 2, {kRed, kGreen, kZero, kOne}},     {CL_RG, 2, {kRed, kGreen, kBlue, kAlpha}},
    {CL_RGBA, 4, {kRed, kGreen, kBlue, kAlpha}}, {CL_BGRA, 4, {kBlue, kGreen, kRed, kAlpha}}};

bool matches(const Swizzle &wanted, const Swizzle &offered) {
  return std::equal(wanted.begin(), wanted.end(), offered.begin(),
                    [](auto want, auto offer) { return want == offer || want == ZE_IMAGE_FORMAT_SWIZZLE_X; });
}

// The first row of a table that fits, or null.
template <class Row, size_t Count, class Fits>
const Row *lookUp(const Row (&table)[Count], Fits fits) {
  const Row *found = std::find_if(table, table + Count, fits);
  return found != table + Count ? found : nullptr;
}

std::optional<PixelFormat> translate(const ze_image_format_t &format) {
  const auto *layout =
      lookUp(kLayouts, [&](const ChannelLayout &row) { return row.layout == format.layout; });
  if (layout == nullptr) return {};
  const auto *type = lookUp(kChannelTypes, [&](const ChannelType &row) {
    return row.type == format.type && row.size == layout->channelSize;
  });
  const auto *order = lookUp(kOrders, [&](const Order &row) {
    return row.channels == layout->channels && matches({format.x, format.y, format.z, format.w}, row.swizzle);
  });
  if (type == nullptr || order == nullptr) return {};
  const bool isInteger = format.type == ZE_IMAGE_FORMAT_TYPE_UINT || format.type == ZE_IMAGE_FORMAT_TYPE_SINT;
  return PixelFormat{{order->opencl, type->opencl}, layout->channels * layout->channelSize, isInteger};
}

}  // namespace

std::optional<PixelFormat> supportedFormat(const Runtime &runtime, const ze_image_desc_t &desc) {
  const auto format = translate(desc.format);
  if (!format || !runtime.hasImages()) return {};
  cl_context context = runtime.context.get();
  const auto offered = listAll<cl_image_format>(cl(context).clGetSupportedImageFormats, context,
                                                openclImageAccess(desc), openclImageType(desc.type));
  const auto isIt = [&](const cl_image_format &other) { return isSameFormat(other, format->opencl); };
  return std::any_of(offered.begin(), offered.end(), isIt) ? format : std::nullopt;
}

bool isSameFormat(const cl_image_format &first, const cl_image_format &second) {
  return first.image_channel_order == second.image_channel_order &&
         first.image_channel_data_type == second.image_channel_data_type;
}

cl_mem_object_type openclImageType(ze_image_type_t type) {
  switch (type) {
    case ZE_IMAGE_TYPE_1D:
      return CL_MEM_OBJECT_IMAGE1D;
    case ZE_IMAGE_TYPE_1DARRAY:
      return CL_MEM_OBJECT_IMAGE1D_ARRAY;
    case ZE_IMAGE_TYPE_2D:
      return CL_MEM_OBJECT_IMAGE2D;
    case ZE_IMAGE_TYPE_2DARRAY:
      return CL_MEM_OBJECT_IMAGE2D_ARRAY;
    case ZE_IMAGE_TYPE_3D:
      return CL_MEM_OBJECT_IMAGE3D;
    default:
      throw Error(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  }
}

cl_mem_flags openclImageAccess(const ze_image_desc_t &desc) {
  return (desc.flags & ZE_IMAGE_FLAG_KERNEL_WRITE) != 0 ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
}

}  // namespace zeocl
