#include "heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"
#include "getters.h"

namespace zeocl {
namespace {

// What new memory holds in strict mode, so that nothing can count on zeroes.
constexpr std::string_view kPoison = "\xCD";
constexpr size_t kMaxAlignment = size_t{1} << 30;

size_t pageSize() { return sysconf(_SC_PAGESIZE); }

size_t roundUp(size_t n, size_t multiple) { return (n + multiple - 1) / multiple * multiple; }

// Whether a descriptor's chain of extensions asks for more than the usual largest allocation.
bool relaxesLimit(const void *chain) {
  while (chain != nullptr) {
    const auto *link = static_cast<const ze_base_desc_t *>(chain);
    if (link->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC) {
      const auto *limits = static_cast<const ze_relaxed_allocation_limits_exp_desc_t *>(chain);
      return (limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
    }
    chain = link->pNext;
  }
  return false;
}

void *allocate(ze_context_handle_t context, ze_memory_type_t type, ze_device_handle_t device, bool relaxed,
               size_t size, size_t alignment) {
  Driver &driver = from<Context>(context).driver;
  Runtime &runtime = *driver.runtime;
  const uint64_t limit =
      relaxed ? runtime.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) : runtime.maxAllocation;
  require(size != 0 && size <= limit, ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  require(alignment == 0 || (isPowerOfTwo(alignment) && alignment <= kMaxAlignment),
          ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  const auto allocation = std::make_shared<Allocation>(runtime, type, device, size, alignment);
  driver.heap.add(allocation);
  return allocation->base;
}

void allocateHost(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,
                  size_t alignment, void **out) {
  void *&pointer = deref(out);
  const bool relaxed = relaxesLimit(deref(desc).pNext);
  pointer = allocate(context, ZE_MEMORY_TYPE_HOST, nullptr, relaxed, size, alignment);
}

void allocateDevice(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
                    size_t alignment, ze_device_handle_t device, void **out) {
  require(device != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  void *&pointer = deref(out);
  const bool relaxed = relaxesLimit(deref(desc).pNext);
  pointer = allocate(context, ZE_MEMORY_TYPE_DEVICE, device, relaxed, size, alignment);
}

void allocateShared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *deviceDesc,
                    const ze_host_mem_alloc_desc_t *hostDesc, size_t size, size_t alignment,
                    ze_device_handle_t device, void **out) {
  const bool relaxed = relaxesLimit(deref(deviceDesc).pNext) || relaxesLimit(deref(hostDesc).pNext);
  void *&pointer = deref(out);
  pointer = allocate(context, ZE_MEMORY_TYPE_SHARED, device, relaxed, size, alignment);
}

void freeMemory(ze_context_handle_t context, void *pointer) {
  from<Context>(context).driver.heap.free(pointer);
}

void getProperties(ze_context_handle_t context, const void *pointer, ze_memory_allocation_properties_t *out,
                   ze_device_handle_t *device) {
  const auto allocation = from<Context>(context).driver.heap.find(pointer);
  cleared(out);
  if (device != nullptr) *device = allocation ? allocation->device : nullptr;
  if (!allocation) return;
  out->type = allocation->type;
  out->id = allocation->id;
  out->pageSize = pageSize();
}

void getRange(ze_context_handle_t context, const void *pointer, void **base, size_t *size) {
  const auto allocation = from<Context>(context).driver.heap.find(pointer);
  require(allocation != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  if (base != nullptr) *base = allocation->base;
  if (size != nullptr) *size = allocation->size;
}

uint64_t newAllocationId() {
  static std::atomic<uint64_t> next{1};
  return next.fetch_add(1);
}

}  // namespace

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
  if (aligned && transport.fill(batch, block_, to, pattern, length)) return;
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

void Heap::free(const void *base) {
  const auto allocation = find(base);
  require(allocation && allocation->base == base, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  allocation->destroy("memory freed while in flight");
  const std::lock_guard lock(mutex_);
  byBase_.erase(base);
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
  return allocations;
}

}  // namespace zeocl

void ddi::install(ze_mem_dditable_t &table) {
  using namespace zeocl;
  table.pfnAllocHost = entry<allocateHost>;
  table.pfnAllocDevice = entry<allocateDevice>;
  table.pfnAllocShared = entry<allocateShared>;
  table.pfnFree = entry<freeMemory>;
  table.pfnGetAllocProperties = entry<getProperties>;
  table.pfnGetAddressRange = entry<getRange>;
}
