#include "heap.h"

#include <sys/mman.h>
#include <unistd.h>

namespace zeocl {
namespace {

uint64_t newAllocationId() {
  static std::atomic<uint64_t> next{1};
  return next.fetch_add(1);
}

}  // namespace

size_t pageSize() { return sysconf(_SC_PAGESIZE); }

Allocation::Allocation(Runtime &runtime, ze_memory_type_t type, ze_device_handle_t device, size_t size,
                       size_t alignment)
    : type(type), device(device), id(newAllocationId()), size(size) {
  if (strictMode() && type == ZE_MEMORY_TYPE_DEVICE && runtime.isCpu()) {
    alignment = std::max(alignment, pageSize());
    guardedBytes_ = roundUp(size, pageSize());
  }
  alignment = std::max(alignment, kLargestType);
  // A block is aligned to kLargestType already, so the next multiple of the alignment is at most this far on.
  const size_t slack = alignment - kLargestType;
  block_ = runtime.transport->allocate(type, std::max(size, guardedBytes_) + slack);
  const ze_result_t outOfMemory =
      type == ZE_MEMORY_TYPE_HOST ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  require(block_.base != nullptr, outOfMemory);
  const auto address = reinterpret_cast<uintptr_t>(block_.base);
  base = block_.base + (roundUp(address, alignment) - address);
  if (strictMode()) runtime.runNow([this](Batch &batch) { fill(batch, base, kPoison, this->size); });
  protect(PROT_NONE);
}

Allocation::Allocation(Block block, ze_device_handle_t device, size_t size)
    : type(ZE_MEMORY_TYPE_DEVICE),
      device(device),
      id(newAllocationId()),
      base(block.base),
      size(size),
      block_(std::move(block)) {}

Allocation::~Allocation() { protect(PROT_READ | PROT_WRITE); }

void Allocation::protect(int access) const {
  if (guardedBytes_ == 0) return;
  if (mprotect(base, guardedBytes_, access) != 0) say("strict mode: mprotect failed");
}

void Allocation::open() {
  const std::lock_guard lock(openMutex_);
  if (openings_ == 0) protect(PROT_READ | PROT_WRITE);
  openings_++;
}

void Allocation::close() {
  const std::lock_guard lock(openMutex_);
  openings_--;
  if (openings_ == 0) protect(PROT_NONE);
}

void Allocation::fill(Batch &batch, char *to, std::string_view pattern, size_t length) const {
  Transport &transport = *batch.runtime.transport;
  const bool aligned = reinterpret_cast<uintptr_t>(to) % pattern.size() == 0 && length % pattern.size() == 0;
  if (aligned && !isVariable() && transport.fill(batch, block_, to, pattern, length)) return;
  // Write the pattern once, then keep doubling what is there.
  const bool onDevice = type == ZE_MEMORY_TYPE_DEVICE;
  transport.copy(batch, to, pattern.data(), std::min(pattern.size(), length), onDevice);
  for (size_t done = pattern.size(); done < length; done *= 2) {
    transport.copy(batch, to + done, to, std::min(done, length - done), onDevice);
  }
}

void Heap::add(const std::shared_ptr<Allocation> &allocation) {
  const std::lock_guard lock(mutex_);
  byBase_[allocation->base] = allocation;
}

void Heap::remove(const std::shared_ptr<Allocation> &allocation) {
  allocation->destroyed = true;
  const std::lock_guard lock(mutex_);
  byBase_.erase(allocation->base);
  const auto isGone = [](const auto &old) { return old.expired(); };
  leaving_.erase(std::remove_if(leaving_.begin(), leaving_.end(), isGone), leaving_.end());
  if (allocation->inFlight != 0) leaving_.push_back(allocation);
}

std::shared_ptr<Allocation> Heap::find(const void *pointer) {
  const std::lock_guard lock(mutex_);
  const auto after = byBase_.upper_bound(pointer);
  if (after == byBase_.begin()) return nullptr;
  const auto &candidate = std::prev(after)->second;
  const bool isInside = std::less<>()(pointer, candidate->base + candidate->size);
  return isInside ? candidate : nullptr;
}

std::shared_ptr<Allocation> Heap::findRange(const void *pointer, size_t size) {
  auto allocation = find(pointer);
  if (allocation) {
    const size_t offset = static_cast<const char *>(pointer) - allocation->base;
    require(size <= allocation->size - offset, ZE_RESULT_ERROR_INVALID_SIZE);
  }
  return allocation;
}

Allocations Heap::all() {
  const std::lock_guard lock(mutex_);
  Allocations allocations;
  for (const auto &[base, allocation] : byBase_) allocations.push_back(allocation);
  for (const auto &old : leaving_) {
    auto allocation = old.lock();
    if (allocation && allocation->inFlight != 0) allocations.push_back(std::move(allocation));
  }
  return allocations;
}

}  // namespace zeocl
