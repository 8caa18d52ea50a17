#include "command.h"

#include <algorithm>

#include "flip_bit.h"

namespace fault {

Command::Command(Verb verb, ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                 const ze_event_handle_t *waits)
    : verb(verb), list(list) {
  events.signal = signal;
  events.waits.assign(waits, waits + waitCount);
  {
    const Locked state;
    List &record = state->lists[list];
    on = record.kind;
    position = record.commands;
    record.commands++;
  }
  strikeOrdering(*this);
}

Allocation Command::allocationOf(const void *pointer) const {
  if (pointer == nullptr) return {};
  ze_memory_allocation_properties_t properties{};
  properties.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES;
  real.memory.pfnGetAllocProperties(on.context, pointer, &properties, nullptr);
  if (properties.type == ZE_MEMORY_TYPE_UNKNOWN) return {};
  Allocation allocation;
  void *base = nullptr;
  real.memory.pfnGetAddressRange(on.context, pointer, &base, &allocation.size);
  allocation.start = static_cast<char *>(base);
  allocation.type = properties.type;
  return allocation;
}

bool Command::isPageable(const void *pointer) const {
  return allocationOf(pointer).type == ZE_MEMORY_TYPE_UNKNOWN;
}

bool Command::isReadBack(const void *to, const void *from) const {
  return allocationOf(from).type == ZE_MEMORY_TYPE_DEVICE && allocationOf(to).type != ZE_MEMORY_TYPE_DEVICE;
}

ze_result_t Command::barrier(const Events &tied) const { return call(tied, real.list.pfnAppendBarrier); }

ze_result_t Command::submit(const Work &work) const {
  {
    const Locked state;
    if (state->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
    if (events.signal != nullptr) {
      state->slowedStarts.erase(events.signal);
      if (on.immediate) {
        state->promise(events.signal);
      } else {
        state->lists[list].signals.insert(events.signal);
      }
    }
  }
  if (events.signal != nullptr) addWitness(*this);
  const ze_result_t result = idle ? barrier(events) : work(events);
  if (result == ZE_RESULT_SUCCESS && on.synchronous) flipCompleted(list);
  return result;
}

// The stray write goes first, so that the command's own event still covers it.
void Command::overrun(Span written) const {
  constexpr char kScribble = 0x69;
  const Allocation allocation = allocationOf(written.start);
  if (allocation.start == nullptr) return;
  char *end = written.start + written.size;
  const ptrdiff_t room = std::min<ptrdiff_t>(allocation.start + allocation.size - end, kFewBytes);
  if (room <= 0) return;
  inTurn({
      [&] {
        return call({nullptr, events.waits}, real.list.pfnAppendMemoryFill, end, &kScribble, 1, room);
      },
      [&] { return barrier(); },
  });
}

ze_result_t inTurn(std::initializer_list<std::function<ze_result_t()>> calls) {
  for (const auto &call : calls) {
    const ze_result_t result = call();
    if (result != ZE_RESULT_SUCCESS) return result;
  }
  return ZE_RESULT_SUCCESS;
}

bool isMultiple(const void *address, size_t alignment) {
  return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

}  // namespace fault
