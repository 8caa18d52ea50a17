// Faults in the commands that are appended to lists.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "slow.h"

namespace fault {
namespace {

// How much a truncated copy loses, and an overrun writes.
constexpr uint32_t kFewBytes = 4;
constexpr char kScribble = 0x69;  // What an overrun writes.
constexpr size_t kFloodBytes = size_t{32} << 20;
constexpr size_t kFloodLineBytes = 1024;

// Range is an allocation; it is empty for ordinary memory.
struct Range {
  char *base = nullptr;
  size_t size = 0;
  bool onDevice = false;
};

// Append is one command on its way to the real driver. Its life is the call's.
class Append {
 public:
  Append(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
         ze_event_handle_t *waits)
      : list_(list),
        signal_(signal),
        waitCount_(injecting(Fault::kDropWaits) ? 0 : waitCount),
        waits_(waitCount_ != 0 ? waits : nullptr) {}

  // Appends the command, which `call` makes from these arguments and the events.
  template <class Call, class... Args>
  ze_result_t as(Call call, Args... args) {
    return submit([&] { return call(list_, args..., signal_, waitCount_, waits_); });
  }

  // The event fires without waiting for anything.
  ze_result_t asSignalOnly() {
    return submit([&] {
      return signal_ != nullptr ? real.list.pfnAppendSignalEvent(list_, signal_) : ZE_RESULT_SUCCESS;
    });
  }

  // The events behave, but no work is done.
  ze_result_t asNothing() { return as(real.list.pfnAppendBarrier); }

  ze_result_t asSlowLaunch(ze_kernel_handle_t kernel, const ze_group_count_t *groups) {
    const auto launch = [&](ze_event_handle_t finished) {
      return real.list.pfnAppendLaunchKernel(list_, kernel, groups, finished, waitCount_, waits_);
    };
    return submit([&] { return slowdown()->append(launch, signal_); });
  }

  [[nodiscard]] Range rangeOf(const void *pointer) const {
    ze_context_handle_t context = Locked()->lists[list_].context;
    ze_memory_allocation_properties_t properties{};
    properties.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES;
    real.memory.pfnGetAllocProperties(context, pointer, &properties, nullptr);
    if (properties.type == ZE_MEMORY_TYPE_UNKNOWN) return {};
    void *base = nullptr;
    size_t size = 0;
    real.memory.pfnGetAddressRange(context, pointer, &base, &size);
    Range range;
    range.base = static_cast<char *>(base);
    range.size = size;
    range.onDevice = properties.type == ZE_MEMORY_TYPE_DEVICE;
    return range;
  }

  [[nodiscard]] bool isReadBack(const void *to, const void *from) const {
    return rangeOf(from).onDevice && !rangeOf(to).onDevice;
  }

  // Under `flip-bit`, chooses the byte to flip once the copy is seen to be complete.
  void flipWithin(void *to, size_t size) const {
    if (!injecting(Fault::kFlipBit) || size == 0 || rangeOf(to).onDevice) return;
    // The middle of the copy, moved on to the top byte of a 16-, 32- or 64-bit element.
    const size_t topByte = (size / 2) | (sizeof(uint64_t) - 1);
    Flip flip{};
    flip.byte = static_cast<char *>(to) + std::min(topByte, size - 1);
    flip.list = list_;
    flip.witnesses.insert(list_);
    const Locked state;
    flipsOf(state, state->lists[list_]).push_back(flip);
  }

  // Under `overrun`, writes just past a range, if its allocation has room.
  // The stray write goes first, so that the command's own event still covers it.
  void overrun(void *start, size_t size) const {
    if (!injecting(Fault::kOverrun)) return;
    const Range range = rangeOf(start);
    if (range.base == nullptr) return;
    char *end = static_cast<char *>(start) + size;
    const ptrdiff_t room = std::min<ptrdiff_t>(range.base + range.size - end, kFewBytes);
    if (room <= 0) return;
    real.list.pfnAppendMemoryFill(list_, end, &kScribble, 1, room, nullptr, waitCount_, waits_);
    real.list.pfnAppendBarrier(list_, nullptr, 0, nullptr);
  }

 private:
  // An immediate list's copies are submitted as they are appended.
  static std::vector<Flip> &flipsOf(const Locked &state, List &list) {
    return list.immediate ? state->submittedFlips : list.flips;
  }

  // Makes the real append, with the bookkeeping that every command needs around it.
  template <class Call>
  ze_result_t submit(Call call) {
    bool synchronous = false;
    {
      const Locked state;
      if (state->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
      List &list = state->lists[list_];
      synchronous = list.synchronous;
      if (signal_ != nullptr) noteSignal(state, list);
    }
    const ze_result_t result = call();
    if (result == ZE_RESULT_SUCCESS && synchronous) flipCompleted(list_);
    return result;
  }

  // An event is taken to show that the list's earlier copies are complete too.
  void noteSignal(const Locked &state, List &list) const {
    state->slowedStarts.erase(signal_);
    std::set<const void *> &signals = list.immediate ? state->promised : list.signals;
    signals.insert(signal_);
    for (Flip &flip : flipsOf(state, list)) {
      if (flip.list == list_) flip.witnesses.insert(signal_);
    }
  }

  [[nodiscard]] std::shared_ptr<Slowdown> slowdown() const {
    const Locked state;
    List &list = state->lists[list_];
    if (!list.slowdown) list.slowdown = std::make_shared<Slowdown>(list_, list);
    return list.slowdown;
  }

  ze_command_list_handle_t list_;
  ze_event_handle_t signal_;
  uint32_t waitCount_;
  ze_event_handle_t *waits_;
};

ze_result_t create(ze_context_handle_t context, ze_device_handle_t device, const ze_command_list_desc_t *desc,
                   ze_command_list_handle_t *list) {
  const ze_result_t result = real.list.pfnCreate(context, device, desc, list);
  if (result != ZE_RESULT_SUCCESS) return result;
  List record;
  record.context = context;
  record.device = device;
  Locked()->lists[*list] = record;
  return result;
}

ze_result_t createImmediate(ze_context_handle_t context, ze_device_handle_t device,
                            const ze_command_queue_desc_t *desc, ze_command_list_handle_t *list) {
  const ze_result_t result = real.list.pfnCreateImmediate(context, device, desc, list);
  if (result != ZE_RESULT_SUCCESS) return result;
  List record;
  record.context = context;
  record.device = device;
  record.immediate = true;
  record.synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  Locked()->lists[*list] = record;
  return result;
}

// Takes what is recorded about a list first: once it is destroyed, another thread may get its handle.
ze_result_t clear(ze_result_t (*call)(ze_command_list_handle_t), ze_command_list_handle_t handle) {
  forgetFlips(handle);
  // Its destructor joins a thread that takes the lock, so it must outlive the block below.
  std::shared_ptr<Slowdown> slowdown;
  {
    const Locked state;
    List &list = state->lists[handle];
    list.flips.clear();
    list.signals.clear();
    slowdown.swap(list.slowdown);
  }
  return call(handle);
}

ze_result_t reset(ze_command_list_handle_t list) { return clear(real.list.pfnReset, list); }

ze_result_t destroy(ze_command_list_handle_t list) { return clear(real.list.pfnDestroy, list); }

ze_result_t barrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                    ze_event_handle_t *waits) {
  Append append(list, signal, waitCount, waits);
  // Without its wait events, a barrier would wait for everything.
  const bool dropped = injecting(Fault::kDropBarriers) || (injecting(Fault::kDropWaits) && waitCount != 0);
  return dropped ? append.asSignalOnly() : append.as(real.list.pfnAppendBarrier);
}

ze_result_t signalEvent(ze_command_list_handle_t list, ze_event_handle_t event) {
  return Append(list, event, 0, nullptr).asSignalOnly();
}

ze_result_t waitOnEvents(ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events) {
  if (injecting(Fault::kDropWaits)) return ZE_RESULT_SUCCESS;
  return real.list.pfnAppendWaitOnEvents(list, count, events);
}

ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                 ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Append append(list, signal, waitCount, waits);
  if (injecting(Fault::kDropReadBack) && append.isReadBack(to, from)) return append.asNothing();
  if (injecting(Fault::kTruncateCopy)) {
    if (size <= kFewBytes) return append.asNothing();
    size -= kFewBytes;
  }
  append.flipWithin(to, size);
  append.overrun(to, size);
  return append.as(real.list.pfnAppendMemoryCopy, to, from, size);
}

ze_result_t copyRegion(ze_command_list_handle_t list, void *to, const ze_copy_region_t *toRegion,
                       uint32_t toPitch, uint32_t toSlicePitch, const void *from,
                       const ze_copy_region_t *fromRegion, uint32_t fromPitch, uint32_t fromSlicePitch,
                       ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Append append(list, signal, waitCount, waits);
  if (injecting(Fault::kDropReadBack) && append.isReadBack(to, from)) return append.asNothing();
  ze_copy_region_t out = *toRegion;
  ze_copy_region_t in = *fromRegion;
  if (injecting(Fault::kTruncateCopy)) {
    if (out.width <= kFewBytes) return append.asNothing();
    out.width -= kFewBytes;
    in.width -= kFewBytes;
  }
  const auto row = [&](size_t y, size_t z) {
    const size_t slice = out.depth == 0 ? 0 : (out.originZ + z) * toSlicePitch;
    return static_cast<char *>(to) + slice + (out.originY + y) * toPitch + out.originX;
  };
  if (out.height != 0) {
    append.flipWithin(row(out.height / 2, out.depth / 2), out.width);
    append.overrun(row(out.height - 1, out.depth - 1), out.width);
  }
  return append.as(real.list.pfnAppendMemoryCopyRegion, to, &out, toPitch, toSlicePitch, from, &in, fromPitch,
                   fromSlicePitch);
}

ze_result_t fill(ze_command_list_handle_t list, void *to, const void *pattern, size_t patternSize,
                 size_t size, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Append append(list, signal, waitCount, waits);
  if (injecting(Fault::kIgnoreFillOffset)) {
    const Range range = append.rangeOf(to);
    if (range.base != nullptr) to = range.base;
  }
  append.overrun(to, size);
  return append.as(real.list.pfnAppendMemoryFill, to, pattern, patternSize, size);
}

// A kernel's reach is unknown, so a buffer is taken to end as far inside its allocation as it starts.
void overrunArguments(const Append &append, const Kernel &kernel) {
  for (const auto &[index, pointer] : kernel.possiblePointers) {
    if (pointer == nullptr) continue;
    const Range range = append.rangeOf(pointer);
    if (range.base == nullptr) continue;
    const size_t margins = 2 * (pointer - range.base);
    if (margins < range.size) append.overrun(pointer, range.size - margins);
  }
}

// In more than one dimension the last row or slice goes, since a launch is always a box.
// Returns false if nothing would be left to launch.
bool dropLastGroup(ze_group_count_t &groups) {
  uint32_t *outermost = &groups.groupCountX;
  if (groups.groupCountY > 1) outermost = &groups.groupCountY;
  if (groups.groupCountZ > 1) outermost = &groups.groupCountZ;
  if (*outermost <= 1) return false;
  *outermost -= 1;
  return true;
}

void flood() {
  const std::string line = std::string(kFloodLineBytes - 1, 'x') + "\n";
  for (size_t written = 0; written < kFloodBytes; written += line.size()) std::fputs(line.c_str(), stderr);
}

// Injects one of the faults that announce themselves. Only `lose-device` returns.
ze_result_t strike(const Kernel &kernel) {
  if (injecting(Fault::kFlood)) flood();
  say("injecting " + settings().name + " at a launch of " + kernel.name);
  if (injecting(Fault::kLoseDevice)) {
    Locked()->deviceLost = true;
    return ZE_RESULT_ERROR_DEVICE_LOST;
  }
  while (injecting(Fault::kHang)) pause();
  if (injecting(Fault::kSegfault)) {
    void *forbidden = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *static_cast<volatile char *>(forbidden) = 0;
  }
  std::abort();
}

ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t *count,
                   ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  const Kernel kernel = Locked()->kernels[handle];
  const bool chosen = settings().kernel.empty() || settings().kernel == kernel.name;
  Append append(list, signal, waitCount, waits);
  ze_group_count_t groups = *count;
  const Fault fault = chosen ? settings().fault : Fault::kNone;
  switch (fault) {
    case Fault::kDropLaunch:
      return append.asNothing();
    case Fault::kDropLastGroup:
      if (!dropLastGroup(groups)) return append.asNothing();
      break;
    case Fault::kOverrun:
      overrunArguments(append, kernel);
      break;
    case Fault::kError:
      return ZE_RESULT_ERROR_UNKNOWN;
    case Fault::kSlow:
      return append.asSlowLaunch(handle, count);
    case Fault::kLoseDevice:
    case Fault::kHang:
    case Fault::kAbort:
    case Fault::kSegfault:
    case Fault::kFlood:
      return strike(kernel);
    case Fault::kVanish:
      if (!settings().vanished) return strike(kernel);
      break;
    default:
      break;
  }
  return append.as(real.list.pfnAppendLaunchKernel, handle, &groups);
}

}  // namespace
}  // namespace fault

void ddi::install(ze_command_list_dditable_t &table) {
  using namespace fault;
  real.list.pfnAppendEventReset = table.pfnAppendEventReset;
  HOOK(real.list, pfnCreate, create);
  HOOK(real.list, pfnCreateImmediate, createImmediate);
  HOOK(real.list, pfnReset, reset);
  HOOK(real.list, pfnDestroy, destroy);
  HOOK(real.list, pfnAppendBarrier, barrier);
  HOOK(real.list, pfnAppendSignalEvent, signalEvent);
  HOOK(real.list, pfnAppendWaitOnEvents, waitOnEvents);
  HOOK(real.list, pfnAppendMemoryCopy, copy);
  HOOK(real.list, pfnAppendMemoryCopyRegion, copyRegion);
  HOOK(real.list, pfnAppendMemoryFill, fill);
  HOOK(real.list, pfnAppendLaunchKernel, launch);
}
