// Faults in what the driver says of allocations and of free memory.
#include "flip_bit.h"

namespace fault {
namespace {

const bool kWrongKind = offer("wrong-allocation-kind");
const bool kWrongRange = offer("wrong-allocation-range");
const bool kWrongFreeMemory = offer("wrong-free-memory");

ze_result_t getAllocation(ze_context_handle_t context, const void *pointer,
                          ze_memory_allocation_properties_t *properties, ze_device_handle_t *device) {
  const ze_result_t result = real.memory.pfnGetAllocProperties(context, pointer, properties, device);
  const bool lies = result == ZE_RESULT_SUCCESS && kWrongKind && properties->type == ZE_MEMORY_TYPE_HOST;
  if (lies) properties->type = ZE_MEMORY_TYPE_SHARED;
  return result;
}

// The lie is right for a pointer to the start of an allocation.
ze_result_t getRange(ze_context_handle_t context, const void *pointer, void **base, size_t *size) {
  const ze_result_t result = real.memory.pfnGetAddressRange(context, pointer, base, size);
  if (result == ZE_RESULT_SUCCESS && kWrongRange && base != nullptr) *base = const_cast<void *>(pointer);
  return result;
}

ze_result_t getMemoryState(zes_mem_handle_t memory, zes_mem_state_t *state) {
  const ze_result_t result = real.sysmanMemory.pfnGetState(memory, state);
  if (result == ZE_RESULT_SUCCESS && kWrongFreeMemory) state->free += state->size;
  return result;
}

ze_result_t freeMemory(ze_context_handle_t context, void *pointer) {
  forgetFlipsIn(context, pointer);
  return real.memory.pfnFree(context, pointer);
}

ze_result_t freeByPolicy(ze_context_handle_t context, const ze_memory_free_ext_desc_t *policy,
                         void *pointer) {
  forgetFlipsIn(context, pointer);
  return real.memory.pfnFreeExt(context, policy, pointer);
}

}  // namespace
}  // namespace fault

using namespace fault;

void ddi::install(ze_mem_dditable_t &table) {
  KEEP(real.memory, pfnAllocHost);
  HOOK(real.memory, pfnGetAllocProperties, getAllocation);
  HOOK(real.memory, pfnGetAddressRange, getRange);
  HOOK(real.memory, pfnFree, freeMemory);
  HOOK(real.memory, pfnFreeExt, freeByPolicy);
}

void ddi::install(zes_memory_dditable_t &table) { HOOK(real.sysmanMemory, pfnGetState, getMemoryState); }
