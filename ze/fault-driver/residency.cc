#include "residency.h"

namespace fault {
namespace {

const bool kIgnoresResidency = offer("ignore-residency");
const bool kEvictionZeroes = offer("eviction-zeroes");

ze_result_t makeResident(ze_context_handle_t context, ze_device_handle_t device, void *memory, size_t size) {
  if (kIgnoresResidency) return ZE_RESULT_SUCCESS;
  return real.context.pfnMakeMemoryResident(context, device, memory, size);
}

void zeroNow(ze_context_handle_t context, ze_device_handle_t device, void *memory, size_t size) {
  ze_command_queue_desc_t desc{};
  desc.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
  desc.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  ze_command_list_handle_t list = nullptr;
  if (real.list.pfnCreateImmediate(context, device, &desc, &list) != ZE_RESULT_SUCCESS) return;
  constexpr char kZero = 0;
  real.list.pfnAppendMemoryFill(list, memory, &kZero, sizeof kZero, size, nullptr, 0, nullptr);
  real.list.pfnDestroy(list);
}

ze_result_t evict(ze_context_handle_t context, ze_device_handle_t device, void *memory, size_t size) {
  if (kEvictionZeroes) zeroNow(context, device, memory, size);
  return real.context.pfnEvictMemory(context, device, memory, size);
}

}  // namespace

void hookResidency(ze_context_dditable_t &table) {
  HOOK(real.context, pfnMakeMemoryResident, makeResident);
  HOOK(real.context, pfnEvictMemory, evict);
}

}  // namespace fault
