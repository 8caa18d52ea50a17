// The commands that copy and fill memory. An empty one does nothing but wait and signal.
#include "list.h"

namespace zeocl {
namespace {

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
  [[nodiscard]] size_t rows() const { return width == 0 ? 0 : height * depth; }
  // These two are offsets from the start of the memory.
  [[nodiscard]] size_t row(size_t i) const { return origin + i % height * pitch + i / height * slicePitch; }
  [[nodiscard]] size_t end() const { return rows() == 0 ? 0 : row(rows() - 1) + width; }

  size_t width;  // In bytes.
  size_t height;
  size_t depth;
  size_t pitch;
  size_t slicePitch;
  size_t origin;
};

// Whether two boxes of one size share a byte. The rows of one may lie between those of the other.
bool overlap(const void *firstMemory, const Box &first, const void *secondMemory, const Box &second) {
  size_t i = 0;
  size_t j = 0;
  while (i < first.rows() && j < second.rows()) {
    const uintptr_t firstRow = reinterpret_cast<uintptr_t>(firstMemory) + first.row(i);
    const uintptr_t secondRow = reinterpret_cast<uintptr_t>(secondMemory) + second.row(j);
    if (firstRow + first.width <= secondRow) {
      i++;
    } else if (secondRow + second.width <= firstRow) {
      j++;
    } else {
      return true;
    }
  }
  return false;
}

// OpenCL has no region copy between pointers, and a command for each row costs microseconds.
void copyRows(Batch &batch, char *to, const Box &out, const char *source, const Box &in, bool touchesDevice) {
  if (batch.runtime.isCpu() && in.rows() > kMaxAhead) {
    // The markers give the command its timestamps.
    batch.mark();
    batch.finish();
    for (size_t i = 0; i < in.rows(); i++) std::memcpy(to + out.row(i), source + in.row(i), in.width);
    return batch.mark();
  }
  for (size_t i = 0; i < in.rows(); i++) {
    batch.runtime.transport->copy(batch, to + out.row(i), source + in.row(i), in.width, touchesDevice);
    // Runtimes slow down, or recurse deeply, on long chains of commands.
    if (batch.events.size() % kMaxAhead == 0) batch.finish();
  }
}

ze_result_t appendCopyRegion(ze_command_list_handle_t list, void *to, const ze_copy_region_t *toRegion,
                             uint32_t toPitch, uint32_t toSlicePitch, const void *source,
                             const ze_copy_region_t *sourceRegion, uint32_t sourcePitch,
                             uint32_t sourceSlicePitch, ze_event_handle_t signal, uint32_t waitCount,
                             ze_event_handle_t *waits) {
  const Box out(deref(toRegion), toPitch, toSlicePitch);
  const Box in(deref(sourceRegion), sourcePitch, sourceSlicePitch);
  require(in.size() == out.size(), ZE_RESULT_ERROR_INVALID_SIZE);
  Command command;
  const bool writesDevice = touch(command, list, to, out.end());
  const bool readsDevice = touch(command, list, source, in.end());
  const bool touchesDevice = readsDevice || writesDevice;
  require(!overlap(to, out, source, in), ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
  if (in.rows() != 0) {
    command.work = [=](Batch &batch) {
      copyRows(batch, static_cast<char *>(to), out, static_cast<const char *>(source), in, touchesDevice);
    };
  }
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
  require(size == 0 || !command.memory.empty(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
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

// Prefetches and advice are hints, which a driver is free to ignore.
void appendPrefetch(ze_command_list_handle_t list, const void * /*pointer*/, size_t /*size*/) {
  openList(list);
}

void appendAdvice(ze_command_list_handle_t list, ze_device_handle_t /*device*/, const void * /*pointer*/,
                  size_t /*size*/, ze_memory_advice_t /*advice*/) {
  openList(list);
}

}  // namespace

void installMemoryCommands(ze_command_list_dditable_t &table) {
  table.pfnAppendMemoryCopy = entry<appendCopy>;
  table.pfnAppendMemoryCopyRegion = entry<appendCopyRegion>;
  table.pfnAppendMemoryFill = entry<appendFill>;
  table.pfnAppendWriteGlobalTimestamp = entry<appendTimestamp>;
  table.pfnAppendMemoryPrefetch = entry<appendPrefetch>;
  table.pfnAppendMemAdvise = entry<appendAdvice>;
}

}  // namespace zeocl
