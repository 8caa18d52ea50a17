// Faults in images, in their copies, and in samplers.
#include <optional>

#include "flip_output.h"

namespace fault {
namespace {

// Pixels is one side of an image copy. It has no image if that side is memory, and no box for a whole image.
struct Pixels {
  Pixels() = default;
  Pixels(ze_image_handle_t image, const ze_image_region_t *region) : image(image) {
    if (region != nullptr) box = *region;
  }

  [[nodiscard]] const ze_image_region_t *region() const { return box ? &*box : nullptr; }

  [[nodiscard]] Output first() const {
    Output output{{}, image};
    if (!box) return output;
    output.pixel.originX = box->originX;
    output.pixel.originY = box->originY;
    output.pixel.originZ = box->originZ;
    return output;
  }

  ze_image_handle_t image = nullptr;
  std::optional<ze_image_region_t> box;
};

struct ImageCopy : Command {
  using Command::Command;

  Pixels to;
  Pixels from;
  bool flips = false;

  void alterBoxes(void (*alter)(ze_image_region_t &)) {
    if (to.box) alter(*to.box);
    if (from.box) alter(*from.box);
  }
};

void ignoreOrigin(ze_image_region_t &box) {
  box.originX = 0;
  box.originY = 0;
  box.originZ = 0;
}

void keepFirstSlice(ze_image_region_t &box) { box.depth = 1; }

const Faults<ImageCopy> kImageCopyFaults = {
    {"flip-image-output", [](ImageCopy &copy) { copy.flips = copy.to.image != nullptr; }},
    {"image-ignores-origin", [](ImageCopy &copy) { copy.alterBoxes(ignoreOrigin); }},
    {"image-first-slice-only", [](ImageCopy &copy) { copy.alterBoxes(keepFirstSlice); }},
};

ze_result_t submitImageCopy(ImageCopy &copy, const Work &work) {
  kImageCopyFaults.strike(copy);
  return copy.submit(copy.flips ? flipping(copy, {copy.to.first()}, work) : work);
}

ze_result_t copyImage(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                      ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  ImageCopy copy(Verb::kImageCopy, list, signal, waitCount, waits);
  copy.to = {to, nullptr};
  copy.from = {from, nullptr};
  return submitImageCopy(
      copy, [&](const Events &events) { return copy.call(events, real.list.pfnAppendImageCopy, to, from); });
}

ze_result_t copyImageRegion(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t from,
                            const ze_image_region_t *toRegion, const ze_image_region_t *fromRegion,
                            ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  ImageCopy copy(Verb::kImageCopy, list, signal, waitCount, waits);
  copy.to = {to, toRegion};
  copy.from = {from, fromRegion};
  return submitImageCopy(copy, [&](const Events &events) {
    return copy.call(events, real.list.pfnAppendImageCopyRegion, to, from, copy.to.region(),
                     copy.from.region());
  });
}

ze_result_t copyToImage(ze_command_list_handle_t list, ze_image_handle_t to, const void *from,
                        const ze_image_region_t *region, ze_event_handle_t signal, uint32_t waitCount,
                        ze_event_handle_t *waits) {
  ImageCopy copy(Verb::kImageCopy, list, signal, waitCount, waits);
  copy.to = {to, region};
  return submitImageCopy(copy, [&](const Events &events) {
    return copy.call(events, real.list.pfnAppendImageCopyFromMemory, to, from, copy.to.region());
  });
}

ze_result_t copyFromImage(ze_command_list_handle_t list, void *to, ze_image_handle_t from,
                          const ze_image_region_t *region, ze_event_handle_t signal, uint32_t waitCount,
                          ze_event_handle_t *waits) {
  ImageCopy copy(Verb::kImageCopy, list, signal, waitCount, waits);
  copy.from = {from, region};
  return submitImageCopy(copy, [&](const Events &events) {
    return copy.call(events, real.list.pfnAppendImageCopyToMemory, to, from, copy.from.region());
  });
}

ze_result_t createImage(ze_context_handle_t context, ze_device_handle_t device, const ze_image_desc_t *desc,
                        ze_image_handle_t *image) {
  const ze_result_t result = real.image.pfnCreate(context, device, desc, image);
  if (result == ZE_RESULT_SUCCESS) Locked()->images.insert(*image);
  return result;
}

ze_result_t destroyImage(ze_image_handle_t image) {
  Locked()->images.erase(image);
  return real.image.pfnDestroy(image);
}

const Faults<ze_sampler_desc_t> kSamplerFaults = {
    {"sampler-always-nearest",
     [](ze_sampler_desc_t &desc) { desc.filterMode = ZE_SAMPLER_FILTER_MODE_NEAREST; }},
    {"sampler-always-linear",
     [](ze_sampler_desc_t &desc) { desc.filterMode = ZE_SAMPLER_FILTER_MODE_LINEAR; }},
    {"sampler-always-clamps",
     [](ze_sampler_desc_t &desc) { desc.addressMode = ZE_SAMPLER_ADDRESS_MODE_CLAMP; }},
};

ze_result_t createSampler(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_sampler_desc_t *desc, ze_sampler_handle_t *sampler) {
  ze_sampler_desc_t altered = *desc;
  kSamplerFaults.strike(altered);
  return real.sampler.pfnCreate(context, device, &altered, sampler);
}

}  // namespace

void hookImageCopies(ze_command_list_dditable_t &table) {
  HOOK(real.list, pfnAppendImageCopy, copyImage);
  HOOK(real.list, pfnAppendImageCopyRegion, copyImageRegion);
  HOOK(real.list, pfnAppendImageCopyFromMemory, copyToImage);
  HOOK(real.list, pfnAppendImageCopyToMemory, copyFromImage);
}

}  // namespace fault

using namespace fault;

void ddi::install(ze_image_dditable_t &table) {
  HOOK(real.image, pfnCreate, createImage);
  HOOK(real.image, pfnDestroy, destroyImage);
}

void ddi::install(ze_sampler_dditable_t &table) { HOOK(real.sampler, pfnCreate, createSampler); }
