// The calls that allocate, free and describe memory.
#include "engine.h"
#include "getters.h"

namespace zeocl {
namespace {

constexpr size_t kMaxAlignment = size_t{1} << 30;

// Whether a descriptor's chain of extensions asks for more than the usual largest allocation.
bool relaxesLimit(const void *chain) {
  const auto *limits = findExtension<const ze_relaxed_allocation_limits_exp_desc_t>(
      chain, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  return limits != nullptr && (limits->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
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

ze_result_t freeWith(ze_context_handle_t context, ze_driver_memory_free_policy_ext_flags_t policy,
                     void *pointer) {
  Driver &driver = from<Context>(context).driver;
  const auto allocation = driver.heap.find(pointer);
  require(allocation && allocation->base == pointer && !allocation->isVariable(),
          ZE_RESULT_ERROR_INVALID_ARGUMENT);
  if (policy == 0) {
    allocation->requireIdle("memory freed while in flight");
  } else {
    Engine::holdForLaunches(driver, allocation);
  }
  driver.heap.remove(allocation);
  const bool blocks = (policy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE) != 0;
  return blocks ? monitor().awaitIdle(driver, *allocation) : ZE_RESULT_SUCCESS;
}

ze_result_t freeMemory(ze_context_handle_t context, void *pointer) { return freeWith(context, 0, pointer); }

ze_result_t freeByPolicy(ze_context_handle_t context, const ze_memory_free_ext_desc_t *desc, void *pointer) {
  require((deref(desc).freePolicy & ~kFreePolicies) == 0, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  return freeWith(context, desc->freePolicy, pointer);
}

void getAllocationProperties(ze_context_handle_t context, const void *pointer,
                             ze_memory_allocation_properties_t *out, ze_device_handle_t *device) {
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

}  // namespace
}  // namespace zeocl

void ddi::install(ze_mem_dditable_t &table) {
  using namespace zeocl;
  table.pfnAllocHost = entry<allocateHost>;
  table.pfnAllocDevice = entry<allocateDevice>;
  table.pfnAllocShared = entry<allocateShared>;
  table.pfnFree = entry<freeMemory>;
  table.pfnFreeExt = entry<freeByPolicy>;
  table.pfnGetAllocProperties = entry<getAllocationProperties>;
  table.pfnGetAddressRange = entry<getRange>;
}
