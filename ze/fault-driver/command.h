// A command on its way to the real driver, as plain data that a fault can alter.
#pragma once

#include <functional>

#include "state.h"

namespace fault {

// Where Intel's driver starts to split a copy into parts.
constexpr size_t kSplitBytes = 4 * kMebibyte;
// Past all sizes at which that driver changes its ways.
constexpr size_t kHugeBytes = 16 * kMebibyte;
// How much a truncated copy loses, and an overrun writes.
constexpr uint32_t kFewBytes = 4;
constexpr size_t kWordBytes = 4;
// The longest pattern that a copy engine takes, and the unit of the fast fill in Intel's driver.
constexpr size_t kVectorBytes = 16;
// In the top byte of a float this is a bit of the exponent, so that no tolerance hides it.
constexpr char kFlippedBit = 0x40;

// Span is some bytes of any kind of memory.
struct Span {
  char *start = nullptr;
  size_t size = 0;
};

// Allocation is what a pointer points into. For pageable memory it is empty, and its type is unknown.
struct Allocation : Span {
  ze_memory_type_t type = ZE_MEMORY_TYPE_UNKNOWN;
};

// Events are what a command waits for, and what it signals.
struct Events {
  ze_event_handle_t signal = nullptr;
  std::vector<ze_event_handle_t> waits;
};

// Work appends a command to the real list, tied to the events that it is given.
using Work = std::function<ze_result_t(const Events &)>;

enum class Verb { kBarrier, kWait, kSignal, kCopy, kRegion, kFill, kImageCopy, kLaunch };

// Command is what every command has. Its life is that of the call that appends it.
struct Command {
  // The faults in ordering strike here.
  Command(Verb verb, ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
          const ze_event_handle_t *waits);

  [[nodiscard]] Allocation allocationOf(const void *pointer) const;
  [[nodiscard]] bool isPageable(const void *pointer) const;
  // Whether a copy goes from device memory to any other.
  [[nodiscard]] bool isReadBack(const void *to, const void *from) const;

  // Calls one of the real driver's appends, with these arguments between the list and the events.
  template <class Call, class... Args>
  ze_result_t call(const Events &tied, Call append, Args... args) const {
    std::vector<ze_event_handle_t> waits = tied.waits;
    return append(list, args..., tied.signal, waits.size(), waits.empty() ? nullptr : waits.data());
  }
  // Appends a barrier, which waits for all earlier commands if it has no events to wait for.
  [[nodiscard]] ze_result_t barrier(const Events &tied = {}) const;

  // Appends the command, with the bookkeeping that all need.
  [[nodiscard]] ze_result_t submit(const Work &work) const;

  // Writes just past some bytes, if their allocation has room.
  void overrun(Span written) const;

  Verb verb;
  ze_command_list_handle_t list;
  ListKind on;
  size_t position = 0;  // How many commands the list has had before this one.
  Events events;
  bool idle = false;  // The events behave, but no work is done.
};

// Makes the calls in turn, up to the first that fails.
ze_result_t inTurn(std::initializer_list<std::function<ze_result_t()>> calls);

bool isMultiple(const void *address, size_t alignment);

// Each of these is in the file of its name.
void strikeOrdering(Command &command);
void hookOrdering(ze_command_list_dditable_t &table);
void hookCopies(ze_command_list_dditable_t &table);
void hookRegions(ze_command_list_dditable_t &table);
void hookFills(ze_command_list_dditable_t &table);
void hookImageCopies(ze_command_list_dditable_t &table);
void hookLaunches(ze_command_list_dditable_t &table);

}  // namespace fault
