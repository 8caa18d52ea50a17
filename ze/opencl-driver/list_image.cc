// The commands that copy pixels. An empty one does nothing but wait and signal.
// OpenCL copies between images and host memory only, so device memory goes through a copy on the host.
#include "image.h"
#include "list.h"

namespace zeocl {
namespace {

// Notes that a command uses an image.
std::shared_ptr<Image> use(Command &command, ze_command_list_handle_t list, ze_image_handle_t handle) {
  auto image = share<Image>(handle);
  from<CommandList>(list).device.requireReaches(image->device, "image copied on another device");
  command.objects.push_back(image);
  return image;
}

ze_result_t appendFromMemory(ze_command_list_handle_t list, ze_image_handle_t to, const void *source,
                             const ze_image_region_t *toRegion, ze_event_handle_t signal, uint32_t waitCount,
                             ze_event_handle_t *waits) {
  Command command;
  const auto image = use(command, list, to);
  const Region region = image->region(toRegion);
  const size_t size = region.pixels() * image->format.size;
  const bool onDevice = touch(command, list, source, size);
  if (size != 0) {
    command.work = [=](Batch &batch) {
      if (!onDevice) return image->write(batch, region, source);
      std::vector<char> staged(size);
      batch.runtime.transport->copy(batch, staged.data(), source, size, /*touchesDevice=*/true);
      batch.finish();
      image->write(batch, region, staged.data());
      batch.finish();
    };
  }
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendToMemory(ze_command_list_handle_t list, void *to, ze_image_handle_t source,
                           const ze_image_region_t *sourceRegion, ze_event_handle_t signal,
                           uint32_t waitCount, ze_event_handle_t *waits) {
  Command command;
  const auto image = use(command, list, source);
  const Region region = image->region(sourceRegion);
  const size_t size = region.pixels() * image->format.size;
  const bool onDevice = touch(command, list, to, size);
  if (size != 0) {
    command.work = [=](Batch &batch) {
      if (!onDevice) return image->read(batch, region, to);
      std::vector<char> staged(size);
      image->read(batch, region, staged.data());
      batch.finish();
      batch.runtime.transport->copy(batch, to, staged.data(), size, /*touchesDevice=*/true);
      batch.finish();
    };
  }
  return append(list, std::move(command), signal, waitCount, waits);
}

// Whether two regions of one size share a pixel.
bool overlap(const Region &first, const Region &second) {
  for (size_t i = 0; i < first.size.size(); i++) {
    const auto [low, high] = std::minmax(first.origin[i], second.origin[i]);
    if (high - low >= first.size[i]) return false;
  }
  return true;
}

ze_result_t appendRegion(ze_command_list_handle_t list, ze_image_handle_t toHandle,
                         ze_image_handle_t sourceHandle, const ze_image_region_t *toRegion,
                         const ze_image_region_t *sourceRegion, ze_event_handle_t signal, uint32_t waitCount,
                         ze_event_handle_t *waits) {
  Command command;
  const auto to = use(command, list, toHandle);
  const auto source = use(command, list, sourceHandle);
  const Region out = to->region(toRegion);
  const Region in = source->region(sourceRegion);
  require(isSameFormat(to->format.opencl, source->format.opencl), ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  require(in.size == out.size, ZE_RESULT_ERROR_INVALID_SIZE);
  require(to != source || !overlap(in, out), ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  if (in.pixels() != 0) {
    command.work = [=](Batch &batch) {
      batch.enqueue("clEnqueueCopyImage", cl(batch.queue).clEnqueueCopyImage, source->memory.get(),
                    to->memory.get(), in.origin.data(), out.origin.data(), in.size.data());
    };
  }
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendWhole(ze_command_list_handle_t list, ze_image_handle_t to, ze_image_handle_t source,
                        ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  return appendRegion(list, to, source, nullptr, nullptr, signal, waitCount, waits);
}

}  // namespace

void installImageCommands(ze_command_list_dditable_t &table) {
  table.pfnAppendImageCopyFromMemory = entry<appendFromMemory>;
  table.pfnAppendImageCopyToMemory = entry<appendToMemory>;
  table.pfnAppendImageCopy = entry<appendWhole>;
  table.pfnAppendImageCopyRegion = entry<appendRegion>;
}

}  // namespace zeocl
