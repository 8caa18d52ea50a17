#pragma once

#include <cstdint>

#include "eu/thread.h"

namespace sim {

// Surface is the memory into which a message's addresses point.
//
// Hardware drops a write outside a surface and reads zeros there, which hides the bug. Here it is a
// DeviceFault.
class Surface {
 public:
  // The binding table indexes that stand for no entry.
  static constexpr uint32_t kBindless = 252;
  static constexpr uint32_t kStatelessIncoherent = 253;
  static constexpr uint32_t kLocal = 254;
  static constexpr uint32_t kStateless = 255;

  // flat is all of memory, with addresses that count from base.
  static Surface flat(const Thread &thread, uint64_t base);
  static Surface local(const Thread &thread);
  // described is the buffer, or the thread's part of scratch, that a surface state at that address describes.
  static Surface described(Thread &thread, uint64_t stateAddress);
  static Surface bound(Thread &thread, uint32_t bindingTableIndex);
  static Surface bounded(const Thread &thread, uint64_t base, uint64_t size, const char *name);

  // tryAt gives null for bytes that start in the surface but do not lie in one piece of it.
  uint8_t *tryAt(uint64_t address, uint64_t size) {
    const uint64_t offset = address & addressMask_;
    if (window_.holds(offset, size)) return window_.at(offset);
    moveWindow(offset);
    return window_.holds(offset, size) ? window_.at(offset) : nullptr;
  }

  uint8_t *at(uint64_t address, uint64_t size) {
    uint8_t *bytes = tryAt(address, size);
    if (bytes == nullptr) refuse(address & addressMask_, size);
    return bytes;
  }

 private:
  Surface(const Thread &thread, const char *name) : memory_(&thread.surroundings->memory), name_(name) {}

  void moveWindow(uint64_t offset);
  [[noreturn]] void refuse(uint64_t offset, uint64_t size) const;

  Memory *memory_;
  const char *name_;
  uint64_t base_ = 0;
  uint64_t size_ = UINT64_MAX;
  uint64_t addressMask_ = UINT64_MAX;
  Window window_;  // in the surface's own addresses
};

}  // namespace sim
