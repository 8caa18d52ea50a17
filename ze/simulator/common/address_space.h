#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "common/bits.h"
#include "common/buffer.h"

namespace sim {

// Window is a range of addresses that lies in one piece in the host's memory.
struct Window {
  uint64_t start = 0;
  uint64_t size = 0;
  uint8_t *host = nullptr;

  [[nodiscard]] bool holds(uint64_t address, uint64_t bytes) const {
    const uint64_t offset = address - start;
    return offset < size && bytes <= size - offset;
  }
  [[nodiscard]] uint8_t *at(uint64_t address) const { return host + (address - start); }
};

// Mapping is a window that keeps its pages alive.
struct Mapping {
  Window window;
  std::shared_ptr<Buffer> buffer;
};

// AddressSpace is a GPU's page table. Any thread may use it.
class AddressSpace {
 public:
  // On i915 a binding ends with its buffer. On xe it keeps the buffer alive.
  enum class Hold { kWeak, kStrong };

  explicit AddressSpace(unsigned addressBits = kUsualAddressBits) : addressMask_(lowBits(addressBits)) {}

  // Addresses come both with and without their sign extended.
  [[nodiscard]] uint64_t withoutSign(uint64_t address) const { return address & addressMask_; }

  // bind replaces whatever was bound in the range.
  void bind(uint64_t address, uint64_t size, const std::shared_ptr<Buffer> &buffer, uint64_t offset,
            Hold hold);
  void unbind(uint64_t address, uint64_t size);
  [[nodiscard]] std::optional<Mapping> find(uint64_t address) const;

 private:
  struct Binding {
    Window window;
    std::weak_ptr<Buffer> buffer;
    std::shared_ptr<Buffer> held;
  };

  void cut(uint64_t start, uint64_t end);

  const uint64_t addressMask_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Binding> bindingsByEnd_;
};

}  // namespace sim
