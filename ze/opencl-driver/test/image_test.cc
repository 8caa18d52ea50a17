// Images and samplers.
#include <array>
#include <numeric>

#include "harness.h"

using namespace harness;

namespace {

// Each pixel is one word.
constexpr ze_image_format_t kWord{ZE_IMAGE_FORMAT_LAYOUT_32, ZE_IMAGE_FORMAT_TYPE_UINT,
                                  ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_0,
                                  ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1};
constexpr ze_image_format_t kRgba{ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UNORM,
                                  ZE_IMAGE_FORMAT_SWIZZLE_R,      ZE_IMAGE_FORMAT_SWIZZLE_G,
                                  ZE_IMAGE_FORMAT_SWIZZLE_B,      ZE_IMAGE_FORMAT_SWIZZLE_A};
constexpr uint32_t kRedPixel = 0xFF0000FF;
constexpr uint32_t kGreenPixel = 0xFF00FF00;

using Colour = std::array<float, 4>;

// Every side that the type has is this long.
ze_image_desc_t describe(ze_image_type_t type, const ze_image_format_t &format, uint32_t side) {
  auto desc = typed<ze_image_desc_t>(ZE_STRUCTURE_TYPE_IMAGE_DESC);
  desc.type = type;
  desc.format = format;
  desc.width = side;
  desc.height = side;
  desc.depth = side;
  desc.arraylevels = side;
  return desc;
}

ze_image_handle_t newImage(const Rig &rig, const ze_image_desc_t &desc) {
  ze_image_handle_t image = nullptr;
  OK(zeImageCreate(rig.context, rig.device, &desc, &image));
  return image;
}

ze_sampler_handle_t newSampler(const Rig &rig, ze_sampler_address_mode_t address,
                               ze_sampler_filter_mode_t filter) {
  auto desc = typed<ze_sampler_desc_t>(ZE_STRUCTURE_TYPE_SAMPLER_DESC);
  desc.addressMode = address;
  desc.filterMode = filter;
  desc.isNormalized = 1;
  ze_sampler_handle_t sampler = nullptr;
  OK(zeSamplerCreate(rig.context, rig.device, &desc, &sampler));
  return sampler;
}

ze_result_t setHandle(ze_kernel_handle_t kernel, uint32_t index, const void *handle) {
  return zeKernelSetArgumentValue(kernel, index, sizeof handle, &handle);
}

void upload(const Rig &rig, ze_image_handle_t image, const uint32_t *pixels) {
  OK(zeCommandListAppendImageCopyFromMemory(rig.list, image, pixels, nullptr, nullptr, 0, nullptr));
  rig.barrier();
}

// Runs the list, with a copy of the image at its end.
Words download(Rig &rig, ze_image_handle_t image, size_t count, const ze_image_region_t *region = nullptr) {
  Words pixels(count);
  rig.barrier();
  OK(zeCommandListAppendImageCopyToMemory(rig.list, pixels.data(), image, region, nullptr, 0, nullptr));
  rig.run();
  return pixels;
}

// Uploads an image of 3 pixels each way, and moves its far corner of 2 each way to the start of another.
void copyCorner(ze_image_type_t type, uint32_t dimensions, const Words &corner) {
  Rig rig;
  const auto along = [&](uint32_t dimension, uint32_t length) { return dimension < dimensions ? length : 1; };
  const ze_image_region_t near{0, 0, 0, 2, along(1, 2), along(2, 2)};
  const ze_image_region_t far{1, near.height - 1, near.depth - 1, near.width, near.height, near.depth};
  Words pixels(size_t{3} * along(1, 3) * along(2, 3));
  std::iota(pixels.begin(), pixels.end(), 0);
  auto *first = newImage(rig, describe(type, kWord, 3));
  auto *second = newImage(rig, describe(type, kWord, 3));
  upload(rig, first, pixels.data());
  EXPECT(download(rig, first, corner.size(), &far) == corner);
  OK(zeCommandListAppendImageCopy(rig.list, second, first, nullptr, 0, nullptr));
  EXPECT(download(rig, second, pixels.size()) == pixels);
  OK(zeCommandListAppendImageCopyRegion(rig.list, second, first, &near, &far, nullptr, 0, nullptr));
  EXPECT(download(rig, second, corner.size(), &near) == corner);
  EXPECT(download(rig, second, pixels.size()).back() == pixels.back());
}

TEST(apiImageCopiesARegionOfEachType) {
  copyCorner(ZE_IMAGE_TYPE_1D, 1, {1, 2});
  copyCorner(ZE_IMAGE_TYPE_1DARRAY, 2, {4, 5, 7, 8});
  copyCorner(ZE_IMAGE_TYPE_2D, 2, {4, 5, 7, 8});
  copyCorner(ZE_IMAGE_TYPE_2DARRAY, 3, {13, 14, 16, 17, 22, 23, 25, 26});
  copyCorner(ZE_IMAGE_TYPE_3D, 3, {13, 14, 16, 17, 22, 23, 25, 26});
}

TEST(apiImageCopiesFromAndToDeviceMemory) {
  Rig rig;
  auto *image = newImage(rig, describe(ZE_IMAGE_TYPE_2D, kWord, 2));
  uint32_t *memory = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 5);
  Words pageable{1, 2, 3, 4, 5};
  rig.copy(memory, pageable.data(), 5);
  rig.barrier();
  upload(rig, image, memory + 1);
  OK(zeCommandListAppendImageCopyToMemory(rig.list, memory, image, nullptr, nullptr, 0, nullptr));
  rig.barrier();
  rig.copy(pageable.data(), memory, 5);
  rig.run();
  EXPECT(holds(pageable.data(), {2, 3, 4, 5, 5}));
}

TEST(apiImageRefusesBadCopies) {
  const Rig rig;
  auto *image = newImage(rig, describe(ZE_IMAGE_TYPE_2D, kWord, 3));
  const auto copy = [&](ze_image_handle_t to, const ze_image_region_t &toRegion) {
    const ze_image_region_t corner{0, 0, 0, 2, 2, 1};
    return zeCommandListAppendImageCopyRegion(rig.list, to, image, &toRegion, &corner, nullptr, 0, nullptr);
  };
  EXPECT(copy(image, {1, 1, 0, 2, 2, 1}) == ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  EXPECT(copy(image, {2, 0, 0, 2, 2, 1}) == ZE_RESULT_ERROR_INVALID_SIZE);
  EXPECT(copy(image, {2, 0, 0, 1, 2, 1}) == ZE_RESULT_ERROR_INVALID_SIZE);
  auto *colours = newImage(rig, describe(ZE_IMAGE_TYPE_2D, kRgba, 3));
  EXPECT(copy(colours, {0, 0, 0, 2, 2, 1}) == ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  EXPECT(zeCommandListAppendImageCopyToMemory(rig.list, rig.zeroes(8), image, nullptr, nullptr, 0, nullptr) ==
         ZE_RESULT_ERROR_INVALID_SIZE);
}

TEST(apiImageFormatsAndSizesAreAsReported) {
  const Rig rig;
  const auto filters = [&](const ze_image_format_t &format) {
    const auto desc = describe(ZE_IMAGE_TYPE_2D, format, 1);
    auto properties = typed<ze_image_properties_t>(ZE_STRUCTURE_TYPE_IMAGE_PROPERTIES);
    OK(zeImageGetProperties(rig.device, &desc, &properties));
    return properties.samplerFilterFlags;
  };
  const auto create = [&](const ze_image_format_t &format, uint32_t side) {
    const auto desc = describe(ZE_IMAGE_TYPE_1D, format, side);
    ze_image_handle_t image = nullptr;
    return zeImageCreate(rig.context, rig.device, &desc, &image);
  };
  ze_image_format_t shuffled = kRgba;
  std::swap(shuffled.x, shuffled.y);
  EXPECT(filters(kWord) == ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT);
  EXPECT(filters(kRgba) == (ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT | ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR));
  EXPECT(filters(shuffled) == 0);
  EXPECT(create(shuffled, 1) == ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);

  auto limits = typed<ze_device_image_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES);
  OK(zeDeviceGetImageProperties(rig.device, &limits));
  OK(create(kWord, limits.maxImageDims1D));
  EXPECT(create(kWord, limits.maxImageDims1D + 1) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  EXPECT(create(kWord, 0) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
}

// Studio has the image kernels, and an image whose left half is red and whose right half is green.
struct Studio : Rig {
  explicit Studio(const ze_image_format_t &format = kRgba) {
    OK(build(assembleText(source("images.spvasm"))));
    auto desc = describe(ZE_IMAGE_TYPE_2D, format, 2);
    desc.flags = ZE_IMAGE_FLAG_KERNEL_WRITE;
    image = newImage(*this, desc);
    const Words pixels{kRedPixel, kGreenPixel, kRedPixel, kGreenPixel};
    upload(*this, image, pixels.data());
    run();
    sample = kernel("sample", colour);
    OK(setHandle(sample, 1, image));
  }

  Colour at(float x, ze_sampler_address_mode_t address,
            ze_sampler_filter_mode_t filter = ZE_SAMPLER_FILTER_MODE_NEAREST) {
    auto *sampler = newSampler(*this, address, filter);
    *colour = {x, 0.25F};
    OK(setHandle(sample, 2, sampler));
    OK(launch(sample, 1));
    run();
    OK(zeSamplerDestroy(sampler));
    return *colour;
  }

  Colour *colour = reinterpret_cast<Colour *>(zeroes(4));
  ze_image_handle_t image;
  ze_kernel_handle_t sample;
};

constexpr Colour kRed{1, 0, 0, 1};
constexpr Colour kGreen{0, 1, 0, 1};
constexpr Colour kBlue{0, 0, 1, 1};

TEST(apiImageIsSampledInEachMode) {
  Studio studio;
  EXPECT(studio.at(0.75F, ZE_SAMPLER_ADDRESS_MODE_NONE) == kGreen);
  EXPECT(studio.at(1.75F, ZE_SAMPLER_ADDRESS_MODE_CLAMP) == kGreen);
  EXPECT(studio.at(1.25F, ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER) == Colour{});
  EXPECT(studio.at(1.25F, ZE_SAMPLER_ADDRESS_MODE_REPEAT) == kRed);
  EXPECT(studio.at(1.25F, ZE_SAMPLER_ADDRESS_MODE_MIRROR) == kGreen);
  EXPECT(studio.at(1.75F, ZE_SAMPLER_ADDRESS_MODE_MIRROR) == kRed);
  EXPECT(studio.at(0.5F, ZE_SAMPLER_ADDRESS_MODE_CLAMP, ZE_SAMPLER_FILTER_MODE_LINEAR) ==
         Colour{0.5F, 0.5F, 0, 1});

  ze_image_format_t bgra = kRgba;
  std::swap(bgra.x, bgra.z);
  EXPECT(Studio(bgra).at(0.25F, ZE_SAMPLER_ADDRESS_MODE_NONE) == kBlue);
}

TEST(apiImageIsWrittenByAKernel) {
  Studio studio;
  auto *paint = studio.kernel("paint", studio.colour);
  *studio.colour = kRed;
  OK(setHandle(paint, 1, studio.image));
  OK(studio.launch(paint, 1));
  EXPECT(download(studio, studio.image, 4) == Words{kRedPixel, kRedPixel, kRedPixel, kGreenPixel});
}

TEST(apiImageArgumentsAreChecked) {
  Studio studio;
  auto *sampler = newSampler(studio, ZE_SAMPLER_ADDRESS_MODE_NONE, ZE_SAMPLER_FILTER_MODE_NEAREST);
  auto *readOnly = newImage(studio, describe(ZE_IMAGE_TYPE_2D, kRgba, 2));
  EXPECT(setHandle(studio.sample, 1, sampler) == kInvalid);
  EXPECT(setHandle(studio.sample, 2, studio.image) == kInvalid);
  EXPECT(setHandle(studio.sample, 1, newImage(studio, describe(ZE_IMAGE_TYPE_3D, kRgba, 2))) == kInvalid);
  EXPECT(setHandle(studio.kernel("paint", nullptr), 1, readOnly) == kInvalid);
  OK(setHandle(studio.sample, 2, sampler));
  OK(zeImageDestroy(studio.image));
  EXPECT(studio.launch(studio.sample, 1) == kInvalid);
}

TEST(strictImageIsPoisonedAndItsCopiesAreReordered) {
  Rig rig;
  auto *image = newImage(rig, describe(ZE_IMAGE_TYPE_1D, kWord, 1));
  uint32_t *data = rig.zeroes(2);
  OK(zeCommandListAppendImageCopyFromMemory(rig.list, image, data, nullptr, nullptr, 0, nullptr));
  OK(zeCommandListAppendImageCopyToMemory(rig.list, data + 1, image, nullptr, nullptr, 0, nullptr));
  rig.run();
  EXPECT(data[1] == 0xCDCDCDCD);
}

TEST(strictImageAndSamplerAreProtectedInFlight) {
  Studio studio;
  auto *sampler = newSampler(studio, ZE_SAMPLER_ADDRESS_MODE_NONE, ZE_SAMPLER_FILTER_MODE_NEAREST);
  auto *go = studio.newEvent();
  OK(setHandle(studio.sample, 2, sampler));
  studio.barrier(nullptr, go);
  OK(studio.launch(studio.sample, 1));
  studio.submit();
  EXPECT(zeImageDestroy(studio.image) == ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  EXPECT(zeSamplerDestroy(sampler) == ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
  OK(zeEventHostSignal(go));
  OK(zeCommandQueueSynchronize(studio.queue, kForever));
  OK(zeImageDestroy(studio.image));
  EXPECT(zeCommandQueueExecuteCommandLists(studio.queue, 1, &studio.list, nullptr) == kInvalid);
}

}  // namespace
