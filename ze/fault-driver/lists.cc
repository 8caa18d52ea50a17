// The life of command lists, and faults in how they are made.
#include <utility>

#include "flip_bit.h"

namespace fault {
namespace {

const bool kIgnoresInOrder = offer("ignore-in-order");
const bool kIgnoresSynchronous = offer("ignore-synchronous");

bool isCopyEngine(ze_device_handle_t device, uint32_t ordinal) {
  ze_command_queue_group_properties_t blank{};
  blank.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  uint32_t count = ordinal + 1;
  std::vector<ze_command_queue_group_properties_t> groups(count, blank);
  real.device.pfnGetCommandQueueGroupProperties(device, &count, groups.data());
  return (groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) == 0;
}

bool offloadsCopies(const ze_command_queue_desc_t &desc) {
  const auto *hint = static_cast<const goze_intel_copy_offload_desc_t *>(desc.pNext);
  const bool byHint = hint != nullptr && hint->stype == GOZE_INTEL_STRUCTURE_TYPE_COPY_OFFLOAD;
  return byHint || (desc.flags & GOZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT) != 0;
}

// Starts the record of a list afresh.
void remember(ze_command_list_handle_t handle, const ListKind &kind) {
  List record;
  record.kind = kind;
  Locked()->lists[handle] = record;
}

ze_result_t createList(ze_context_handle_t context, ze_device_handle_t device,
                       const ze_command_list_desc_t *desc, ze_command_list_handle_t *list) {
  ze_command_list_desc_t altered = *desc;
  if (kIgnoresInOrder) altered.flags &= ~GOZE_COMMAND_LIST_FLAG_IN_ORDER;
  const ze_result_t result = real.list.pfnCreate(context, device, &altered, list);
  if (result != ZE_RESULT_SUCCESS) return result;
  ListKind kind;
  kind.context = context;
  kind.device = device;
  kind.inOrder = (desc->flags & GOZE_COMMAND_LIST_FLAG_IN_ORDER) != 0;
  kind.onCopyEngine = isCopyEngine(device, desc->commandQueueGroupOrdinal);
  remember(*list, kind);
  return result;
}

ze_result_t createImmediate(ze_context_handle_t context, ze_device_handle_t device,
                            const ze_command_queue_desc_t *desc, ze_command_list_handle_t *list) {
  ze_command_queue_desc_t altered = *desc;
  if (kIgnoresInOrder) altered.flags &= ~GOZE_COMMAND_QUEUE_FLAG_IN_ORDER;
  if (kIgnoresSynchronous) altered.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  const ze_result_t result = real.list.pfnCreateImmediate(context, device, &altered, list);
  if (result != ZE_RESULT_SUCCESS) return result;
  ListKind kind;
  kind.context = context;
  kind.device = device;
  kind.immediate = true;
  kind.synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  kind.inOrder = (desc->flags & GOZE_COMMAND_QUEUE_FLAG_IN_ORDER) != 0;
  kind.offloadsCopies = offloadsCopies(*desc);
  kind.onCopyEngine = isCopyEngine(device, desc->ordinal);
  remember(*list, kind);
  return result;
}

// Takes what is recorded about a list first: once it is destroyed, another thread may get its handle.
ze_result_t clear(ze_result_t (*call)(ze_command_list_handle_t), ze_command_list_handle_t handle) {
  forgetFlips(handle);
  // Its interludes join a thread that takes the lock, so it must outlive the block below.
  List old;
  {
    const Locked state;
    List &list = state->lists[handle];
    old = std::exchange(list, {});
    list.kind = old.kind;
  }
  return call(handle);
}

ze_result_t resetList(ze_command_list_handle_t list) { return clear(real.list.pfnReset, list); }

ze_result_t destroyList(ze_command_list_handle_t list) { return clear(real.list.pfnDestroy, list); }

}  // namespace
}  // namespace fault

void ddi::install(ze_command_list_dditable_t &table) {
  using namespace fault;
  HOOK(real.list, pfnCreate, createList);
  HOOK(real.list, pfnCreateImmediate, createImmediate);
  HOOK(real.list, pfnReset, resetList);
  HOOK(real.list, pfnDestroy, destroyList);
  hookOrdering(table);
  hookCopies(table);
  hookRegions(table);
  hookFills(table);
  hookImageCopies(table);
  hookLaunches(table);
}
