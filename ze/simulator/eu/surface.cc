#include "eu/surface.h"

#include <algorithm>

#include "common/stop.h"

namespace sim {
namespace {

// RENDER_SURFACE_STATE. A buffer's size less one is spread over the width, the height and the depth.
constexpr Field kSurfaceType{0, {31, 29}};
constexpr Field kWidth{2, {6, 0}};
constexpr Field kHeight{2, {29, 16}};
constexpr Field kPitch{3, {17, 0}};
constexpr Field kDepth{3, {31, 21}};
constexpr Address kBaseAddress{8, 0};
constexpr size_t kStateDwords = 10;

enum SurfaceType : uint32_t { kBuffer = 4, kScratch = 6, kNull = 7 };

constexpr Bits kBindingTableEntry{31, 6};
constexpr uint32_t kBindingTableEntries = 240;

// The compiler sets a bit above these in local pointers, to tell them from null.
constexpr unsigned kLocalAddressBits = 28;

uint64_t entriesOf(const Structure &state) {
  const uint64_t depthAndHeight = uint64_t{state[kDepth]} << kHeight.bits.width() | state[kHeight];
  return (depthAndHeight << kWidth.bits.width() | state[kWidth]) + 1;
}

// Scratch holds garbage, but only threads that use it pay for that.
void spoilAtFirstUse(Thread &thread, uint64_t address, uint64_t size) {
  std::vector<uint64_t> &used = thread.scratchInUse;
  if (std::find(used.begin(), used.end(), address) != used.end()) return;
  used.push_back(address);
  thread.surroundings->random.spoil(thread.surroundings->memory.at(address, size), size);
}

}  // namespace

Surface Surface::flat(const Thread &thread, uint64_t base) {
  return bounded(thread, base, UINT64_MAX, "memory");
}

Surface Surface::bounded(const Thread &thread, uint64_t base, uint64_t size, const char *name) {
  Surface surface(thread, name);
  surface.base_ = base;
  surface.size_ = size;
  return surface;
}

Surface Surface::local(const Thread &thread) {
  std::vector<uint8_t> &memory = thread.group->localMemory;
  Surface surface = bounded(thread, 0, memory.size(), "local memory");
  surface.addressMask_ = lowBits(kLocalAddressBits);
  surface.window_ = {0, memory.size(), memory.data()};
  return surface;
}

Surface Surface::described(Thread &thread, uint64_t stateAddress) {
  const auto dwords = load<std::array<uint32_t, kStateDwords>>(
      thread.surroundings->memory.at(stateAddress, 4 * kStateDwords));
  const Structure state(dwords.data(), dwords.size());
  switch (state[kSurfaceType]) {
    case kBuffer:
      return bounded(thread, state[kBaseAddress], entriesOf(state), "a buffer");
    case kScratch: {
      const uint64_t pitch = state[kPitch] + 1;
      const uint64_t base = state[kBaseAddress] + pitch * thread.slot;
      spoilAtFirstUse(thread, base, pitch);
      return bounded(thread, base, pitch, "scratch");
    }
    case kNull:
      return bounded(thread, 0, 0, "a null buffer");
    default:
      throw NotModelled("a surface that is an image");
  }
}

Surface Surface::bound(Thread &thread, uint32_t bindingTableIndex) {
  const Launch &launch = thread.surroundings->launch;
  if (bindingTableIndex == kLocal) return local(thread);
  if (bindingTableIndex == kStateless || bindingTableIndex == kStatelessIncoherent) {
    return flat(thread, launch.heaps.general);
  }
  if (bindingTableIndex >= kBindingTableEntries) {
    throw NotModelled("binding table index " + std::to_string(bindingTableIndex));
  }
  const uint64_t entryAddress = launch.bindingTable + sizeof(uint32_t) * bindingTableIndex;
  const auto entry = load<uint32_t>(thread.surroundings->memory.at(entryAddress, sizeof(uint32_t)));
  return described(thread, launch.heaps.surface + kBindingTableEntry.inPlace(entry));
}

void Surface::moveWindow(uint64_t offset) {
  if (offset >= size_) refuse(offset, 1);
  if (window_.holds(offset, 1)) return;
  const uint64_t address = base_ + offset;
  const Window mapped = memory_->window(address);
  const uint64_t before = std::min(address - mapped.start, offset);
  const uint64_t after = std::min(mapped.size - (address - mapped.start), size_ - offset);
  window_ = {offset - before, before + after, mapped.at(address) - before};
}

void Surface::refuse(uint64_t offset, uint64_t size) const {
  if (offset >= size_ || size > size_ - offset) {
    throw DeviceFault("an access at offset " + std::to_string(offset) + " leaves " + name_ + " of " +
                      std::to_string(size_) + " bytes");
  }
  memory_->window(base_ + offset + size - 1);  // which faults if nothing is there
  throw NotModelled("an access that spans two mappings");
}

}  // namespace sim
