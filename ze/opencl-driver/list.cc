#include "list.h"

#include "getters.h"
#include "module.h"

namespace zeocl {
namespace {

void create(ze_context_handle_t /*context*/, ze_device_handle_t device, const ze_command_list_desc_t *desc,
            ze_command_list_handle_t *out) {
  auto &handle = deref(out);
  handle = handleOf(*new CommandList(from<Device>(device), deref(desc).commandQueueGroupOrdinal));
}

void createImmediate(ze_context_handle_t /*context*/, ze_device_handle_t device,
                     const ze_command_queue_desc_t *desc, ze_command_list_handle_t *out) {
  auto &handle = deref(out);
  auto list = std::make_unique<CommandList>(from<Device>(device), deref(desc).ordinal);
  list->immediate = std::make_unique<Engine>(list->device, *desc);
  handle = handleOf(*list.release());
}

// The list behind a handle, which strict mode requires to have nothing in flight.
CommandList &idleList(ze_command_list_handle_t handle, const char *mistake) {
  auto &list = from<CommandList>(handle);
  list.recording->requireIdle(mistake);
  if (list.immediate) list.immediate->requireIdle(mistake);
  return list;
}

void destroy(ze_command_list_handle_t list) {
  delete &idleList(list, "command list destroyed while in flight");
}

void closeList(ze_command_list_handle_t list) { from<CommandList>(list).closed = true; }

void reset(ze_command_list_handle_t handle) {
  CommandList &list = idleList(handle, "command list reset while in flight");
  list.commands.clear();
  list.closed = false;
}

// Ties a command to its events, and then records it or, on an immediate list, submits it.
ze_result_t append(ze_command_list_handle_t handle, Command &&command, ze_event_handle_t signal,
                   uint32_t waitCount, ze_event_handle_t *waits) {
  auto &list = from<CommandList>(handle);
  require(waitCount == 0 || waits != nullptr, ZE_RESULT_ERROR_INVALID_SIZE);
  for (uint32_t i = 0; i < waitCount; i++) command.waits.push_back(share<Event>(waits[i]));
  if (signal != nullptr) command.signal = share<Event>(signal);
  if (list.immediate) return list.immediate->submit({std::make_shared<Command>(std::move(command))});
  strictlyRequire(!list.closed, ZE_RESULT_ERROR_INVALID_ARGUMENT, "command appended to a closed list");
  command.recording = list.recording;
  list.commands.push_back(std::make_shared<Command>(std::move(command)));
  return ZE_RESULT_SUCCESS;
}

// Notes that a command touches a range, and tells whether that is device memory.
bool touch(Command &command, ze_command_list_handle_t list, const void *pointer, size_t size) {
  require(pointer != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  const auto allocation = from<CommandList>(list).device.driver.heap.findRange(pointer, size);
  if (allocation) command.memory.push_back(allocation);
  return allocation && allocation->type == ZE_MEMORY_TYPE_DEVICE;
}

ze_result_t appendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                          ze_event_handle_t *waits) {
  Command command;
  command.awaitsEarlier = waitCount == 0;
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendRangesBarrier(ze_command_list_handle_t list, uint32_t /*count*/, const size_t * /*sizes*/,
                                const void ** /*ranges*/, ze_event_handle_t signal, uint32_t waitCount,
                                ze_event_handle_t *waits) {
  return appendBarrier(list, signal, waitCount, waits);
}

ze_result_t appendSignal(ze_command_list_handle_t list, ze_event_handle_t event) {
  require(event != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return append(list, {}, event, 0, nullptr);
}

ze_result_t appendWait(ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events) {
  return append(list, {}, nullptr, count, events);
}

ze_result_t appendReset(ze_command_list_handle_t list, ze_event_handle_t event) {
  Command command;
  command.reset = share<Event>(event);
  return append(list, std::move(command), nullptr, 0, nullptr);
}

ze_result_t appendCopy(ze_command_list_handle_t list, void *to, const void *source, size_t size,
                       ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Command command;
  const bool writesDevice = touch(command, list, to, size);
  const bool readsDevice = touch(command, list, source, size);
  const bool touchesDevice = readsDevice || writesDevice;
  const auto [low, high] =
      std::minmax({reinterpret_cast<uintptr_t>(to), reinterpret_cast<uintptr_t>(source)});
  require(high - low >= size, ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  if (size != 0) {
    command.work = [=](Batch &batch) {
      batch.runtime.transport->copy(batch, to, source, size, touchesDevice);
    };
  }
  return append(list, std::move(command), signal, waitCount, waits);
}

// Box is one side of a region copy.
struct Box {
  Box(const ze_copy_region_t &region, uint32_t pitch, uint32_t slicePitch)
      : width(region.width),
        height(region.height),
        depth(std::max(region.depth, 1U)),
        pitch(pitch),
        // Depth 0 means two dimensions.
        slicePitch(region.depth == 0 ? 0 : slicePitch),
        origin(region.originX + region.originY * this->pitch + region.originZ * this->slicePitch) {}

  [[nodiscard]] Extent size() const { return {width, height, depth}; }
  // These two are offsets from the start of the memory.
  [[nodiscard]] size_t row(size_t y, size_t z) const { return origin + y * pitch + z * slicePitch; }
  [[nodiscard]] size_t end() const { return row(height - 1, depth - 1) + width; }

  size_t width;  // In bytes.
  size_t height;
  size_t depth;
  size_t pitch;
  size_t slicePitch;
  size_t origin;
};

ze_result_t appendCopyRegion(ze_command_list_handle_t list, void *to, const ze_copy_region_t *toRegion,
                             uint32_t toPitch, uint32_t toSlicePitch, const void *source,
                             const ze_copy_region_t *sourceRegion, uint32_t sourcePitch,
                             uint32_t sourceSlicePitch, ze_event_handle_t signal, uint32_t waitCount,
                             ze_event_handle_t *waits) {
  const Box out(deref(toRegion), toPitch, toSlicePitch);
  const Box in(deref(sourceRegion), sourcePitch, sourceSlicePitch);
  require(in.size() == out.size() && in.width != 0 && in.height != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  Command command;
  const bool writesDevice = touch(command, list, to, out.end());
  const bool readsDevice = touch(command, list, source, in.end());
  const bool touchesDevice = readsDevice || writesDevice;
  command.work = [=](Batch &batch) {
    for (size_t z = 0; z < in.depth; z++) {
      for (size_t y = 0; y < in.height; y++) {
        char *toRow = static_cast<char *>(to) + out.row(y, z);
        const char *sourceRow = static_cast<const char *>(source) + in.row(y, z);
        batch.runtime.transport->copy(batch, toRow, sourceRow, in.width, touchesDevice);
        // Runtimes slow down, or recurse deeply, on long chains of commands.
        if (batch.events.size() % kMaxAhead == 0) batch.finish();
      }
    }
  };
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendFill(ze_command_list_handle_t list, void *to, const void *pattern, size_t patternSize,
                       size_t size, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  require(isPowerOfTwo(patternSize), ZE_RESULT_ERROR_INVALID_SIZE);
  require(patternSize <= from<CommandList>(list).group.maxFillPattern, ZE_RESULT_ERROR_INVALID_SIZE);
  const bool tiles = reinterpret_cast<uintptr_t>(to) % patternSize == 0 && size % patternSize == 0;
  strictlyRequire(tiles, ZE_RESULT_ERROR_INVALID_SIZE,
                  "the fill pattern does not divide the address and the length");
  Command command;
  touch(command, list, to, size);
  require(!command.memory.empty(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  const std::string bytes(&deref(static_cast<const char *>(pattern)), patternSize);
  if (size != 0) {
    command.work = [=, allocation = command.memory[0]](Batch &batch) {
      allocation->fill(batch, static_cast<char *>(to), bytes, size);
    };
  }
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendTimestamp(ze_command_list_handle_t list, uint64_t *to, ze_event_handle_t signal,
                            uint32_t waitCount, ze_event_handle_t *waits) {
  Command command;
  const bool onDevice = touch(command, list, to, sizeof *to);
  command.work = [=](Batch &batch) {
    batch.finish();
    const uint64_t now = batch.runtime.deviceTime(hostTime());
    batch.runtime.transport->copy(batch, to, &now, sizeof now, onDevice);
    batch.finish();
  };
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendLaunch(ze_command_list_handle_t handle, ze_kernel_handle_t kernelHandle,
                         const ze_group_count_t *count, ze_event_handle_t signal, uint32_t waitCount,
                         ze_event_handle_t *waits) {
  const auto &list = from<CommandList>(handle);
  const auto kernel = share<Kernel>(kernelHandle);
  strictlyRequire(list.group.computes, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                  "kernel launched on a copy-only list");
  const Device &builtFor = kernel->module->device;
  require(&builtFor.driver == &list.device.driver, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  const bool suitsDevice = &builtFor == &list.device || &builtFor == list.device.parent;
  strictlyRequire(suitsDevice, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                  "kernel launched on a device that its module was not built for");
  const Extent groups{deref(count).groupCountX, count->groupCountY, count->groupCountZ};
  Command command;
  command.memory = kernel->checkLaunch();
  command.kernel = kernel;
  command.reachesAllDeviceMemory =
      (kernel->state.indirectAccess & ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE) != 0;
  const bool isEmpty = std::count(groups.begin(), groups.end(), 0) != 0;
  if (!isEmpty) {
    command.work = [kernel, groups, captured = kernel->state](Batch &batch) {
      kernel->launch(batch, captured, groups);
    };
  }
  return append(handle, std::move(command), signal, waitCount, waits);
}

// Prefetches and advice are hints, which a driver is free to ignore.
void appendPrefetch(ze_command_list_handle_t /*list*/, const void * /*pointer*/, size_t /*size*/) {}

void appendAdvice(ze_command_list_handle_t /*list*/, ze_device_handle_t /*device*/, const void * /*pointer*/,
                  size_t /*size*/, ze_memory_advice_t /*advice*/) {}

}  // namespace
}  // namespace zeocl

void ddi::install(ze_command_list_dditable_t &table) {
  using namespace zeocl;
  table.pfnCreate = entry<create>;
  table.pfnCreateImmediate = entry<createImmediate>;
  table.pfnDestroy = entry<destroy>;
  table.pfnClose = entry<closeList>;
  table.pfnReset = entry<reset>;
  table.pfnAppendBarrier = entry<appendBarrier>;
  table.pfnAppendMemoryRangesBarrier = entry<appendRangesBarrier>;
  table.pfnAppendSignalEvent = entry<appendSignal>;
  table.pfnAppendWaitOnEvents = entry<appendWait>;
  table.pfnAppendEventReset = entry<appendReset>;
  table.pfnAppendMemoryCopy = entry<appendCopy>;
  table.pfnAppendMemoryCopyRegion = entry<appendCopyRegion>;
  table.pfnAppendMemoryFill = entry<appendFill>;
  table.pfnAppendWriteGlobalTimestamp = entry<appendTimestamp>;
  table.pfnAppendLaunchKernel = entry<appendLaunch>;
  table.pfnAppendMemoryPrefetch = entry<appendPrefetch>;
  table.pfnAppendMemAdvise = entry<appendAdvice>;
}
