#include "common/address_space.h"

namespace sim {

void AddressSpace::bind(uint64_t address, uint64_t size, const std::shared_ptr<Buffer> &buffer,
                        uint64_t offset, Hold hold) {
  const uint64_t start = withoutSign(address);
  const Binding binding{
      {start, size, buffer->data() + offset}, buffer, hold == Hold::kStrong ? buffer : nullptr};
  const std::lock_guard lock(mutex_);
  cut(start, start + size);
  bindingsByEnd_[start + size] = binding;
}

void AddressSpace::unbind(uint64_t address, uint64_t size) {
  const uint64_t start = withoutSign(address);
  const std::lock_guard lock(mutex_);
  cut(start, start + size);
}

std::optional<Mapping> AddressSpace::find(uint64_t address) const {
  const std::lock_guard lock(mutex_);
  const auto found = bindingsByEnd_.upper_bound(address);
  if (found == bindingsByEnd_.end() || found->second.window.start > address) return std::nullopt;
  Mapping mapping{found->second.window, found->second.buffer.lock()};
  if (mapping.buffer == nullptr) return std::nullopt;
  return mapping;
}

// cut removes a range, and keeps the parts of bindings that reach out of it.
void AddressSpace::cut(uint64_t start, uint64_t end) {
  auto next = bindingsByEnd_.upper_bound(start);
  while (next != bindingsByEnd_.end() && next->second.window.start < end) {
    const uint64_t oldEnd = next->first;
    Binding binding = std::move(next->second);
    const Window old = binding.window;
    next = bindingsByEnd_.erase(next);
    if (old.start < start) {
      binding.window = {old.start, start - old.start, old.host};
      bindingsByEnd_[start] = binding;
    }
    if (oldEnd > end) {
      binding.window = {end, oldEnd - end, old.at(end)};
      bindingsByEnd_[oldEnd] = binding;
    }
  }
}

}  // namespace sim
