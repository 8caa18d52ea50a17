#include "list.h"

#include "event.h"
#include "getters.h"
#include "module.h"

namespace zeocl {
namespace {

void createList(ze_context_handle_t /*context*/, ze_device_handle_t device,
                const ze_command_list_desc_t *desc, ze_command_list_handle_t *out) {
  auto &handle = deref(out);
  auto list = std::make_unique<CommandList>(from<Device>(device), deref(desc).commandQueueGroupOrdinal);
  list->inOrder = (desc->flags & GOZE_COMMAND_LIST_FLAG_IN_ORDER) != 0;
  handle = handleOf(*list.release());
}

// Copy offload is a hint, and OpenCL chooses the engine for a copy itself.
void createImmediate(ze_context_handle_t /*context*/, ze_device_handle_t device,
                     const ze_command_queue_desc_t *desc, ze_command_list_handle_t *out) {
  auto &handle = deref(out);
  auto list = std::make_unique<CommandList>(from<Device>(device), deref(desc).ordinal);
  list->inOrder = (desc->flags & GOZE_COMMAND_QUEUE_FLAG_IN_ORDER) != 0;
  list->immediate = std::make_unique<Engine>(list->device, *desc);
  handle = handleOf(*list.release());
}

// The list behind a handle, which strict mode requires to have nothing in flight.
CommandList &idleList(ze_command_list_handle_t handle, const char *mistake) {
  auto &list = from<CommandList>(handle);
  list.recording->requireIdle(mistake);
  if (list.immediate) list.immediate->requireIdle(mistake);
  return list;
}

void destroyList(ze_command_list_handle_t list) {
  delete &idleList(list, "command list destroyed while in flight");
}

void closeList(ze_command_list_handle_t list) { from<CommandList>(list).closed = true; }

void reset(ze_command_list_handle_t handle) {
  CommandList &list = idleList(handle, "command list reset while in flight");
  list.commands.clear();
  list.closed = false;
}

ze_result_t synchronizeList(ze_command_list_handle_t handle, uint64_t timeoutNs) {
  const auto &list = from<CommandList>(handle);
  require(list.immediate != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return list.immediate->synchronize(timeoutNs);
}

void requireCanSignal(const CommandList &list, const EventKind &kind) {
  if (!kind.isCounterBased()) return;
  const bool suitsList = list.immediate ? kind.countsImmediate : kind.countsRegular;
  require(list.inOrder && suitsList, ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

ze_result_t appendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                          ze_event_handle_t *waits) {
  Command command;
  command.awaitsEarlier = waitCount == 0;
  return append(list, std::move(command), signal, waitCount, waits);
}

ze_result_t appendRangesBarrier(ze_command_list_handle_t list, uint32_t /*count*/, const size_t * /*sizes*/,
                                const void ** /*ranges*/, ze_event_handle_t signal, uint32_t waitCount,
                                ze_event_handle_t *waits) {
  return appendBarrier(list, signal, waitCount, waits);
}

ze_result_t appendSignal(ze_command_list_handle_t list, ze_event_handle_t event) {
  require(event != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return append(list, {}, event, 0, nullptr);
}

ze_result_t appendWait(ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events) {
  return append(list, {}, nullptr, count, events);
}

ze_result_t appendReset(ze_command_list_handle_t list, ze_event_handle_t event) {
  require(!from<Event>(event).kind.isCounterBased(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  Command command;
  command.reset = share<Event>(event);
  return append(list, std::move(command), nullptr, 0, nullptr);
}

ze_result_t appendLaunch(ze_command_list_handle_t handle, ze_kernel_handle_t kernelHandle,
                         const ze_group_count_t *count, ze_event_handle_t signal, uint32_t waitCount,
                         ze_event_handle_t *waits) {
  const auto &list = from<CommandList>(handle);
  const auto kernel = share<Kernel>(kernelHandle);
  strictlyRequire(list.group.computes, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                  "kernel launched on a copy-only list");
  list.device.requireReaches(kernel->module->device,
                             "kernel launched on a device that its module was not built for");
  const Extent groups{deref(count).groupCountX, count->groupCountY, count->groupCountZ};
  Command command;
  command.memory = kernel->checkLaunch();
  command.objects = kernel->objects(list.device);
  command.kernel = kernel;
  command.indirectAccess = kernel->state.indirectAccess;
  const bool isEmpty = std::count(groups.begin(), groups.end(), 0) != 0;
  if (!isEmpty) {
    command.work = [kernel, groups, captured = kernel->state](Batch &batch) {
      kernel->launch(batch, captured, groups);
    };
  }
  return append(handle, std::move(command), signal, waitCount, waits);
}

ze_result_t appendLaunchWithArguments(ze_command_list_handle_t list, ze_kernel_handle_t handle,
                                      ze_group_count_t count, _ze_group_size_t size, void **arguments,
                                      const void *extensions, ze_event_handle_t signal, uint32_t waitCount,
                                      ze_event_handle_t *waits) {
  openList(list);  // A closed list must leave the kernel as it was.
  require(extensions == nullptr, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  auto &kernel = from<Kernel>(handle);
  kernel.setGroupSize({size.groupSizeX, size.groupSizeY, size.groupSizeZ});
  kernel.setArguments(arguments);
  return appendLaunch(list, handle, &count, signal, waitCount, waits);
}

}  // namespace

CommandList &openList(ze_command_list_handle_t handle) {
  auto &list = from<CommandList>(handle);
  if (list.closed && !list.immediate) {
    throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT, "command appended to a closed list");
  }
  return list;
}

ze_result_t append(ze_command_list_handle_t handle, Command &&command, ze_event_handle_t signal,
                   uint32_t waitCount, ze_event_handle_t *waits) {
  CommandList &list = openList(handle);
  require(waitCount == 0 || waits != nullptr, ZE_RESULT_ERROR_INVALID_SIZE);
  // The waits come first: a command may wait for the counter-based event that it signals anew.
  for (uint32_t i = 0; i < waitCount; i++) command.waits.push_back(from<Event>(waits[i]).current());
  if (signal != nullptr) {
    auto &event = from<Event>(signal);
    requireCanSignal(list, event.kind);
    command.signal = event.next();
  }
  command.awaitsItsList = list.inOrder;
  if (list.immediate) return list.immediate->submit({std::make_shared<Command>(std::move(command))});
  command.recording = list.recording;
  list.commands.push_back(std::make_shared<Command>(std::move(command)));
  return ZE_RESULT_SUCCESS;
}

bool touch(Command &command, ze_command_list_handle_t list, const void *pointer, size_t size) {
  require(pointer != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  const auto allocation = from<CommandList>(list).device.driver.heap.findRange(pointer, size);
  if (allocation) command.memory.push_back(allocation);
  return allocation && allocation->type == ZE_MEMORY_TYPE_DEVICE;
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(newer::zeCommandListHostSynchronize &table) { table.pfn = entry<synchronizeList>; }

void ddi::install(newer::zeCommandListAppendLaunchKernelWithArguments &table) {
  table.pfn = entry<appendLaunchWithArguments>;
}

void ddi::install(ze_command_list_dditable_t &table) {
  table.pfnCreate = entry<createList>;
  table.pfnCreateImmediate = entry<createImmediate>;
  table.pfnDestroy = entry<destroyList>;
  table.pfnClose = entry<closeList>;
  table.pfnReset = entry<reset>;
  table.pfnAppendBarrier = entry<appendBarrier>;
  table.pfnAppendMemoryRangesBarrier = entry<appendRangesBarrier>;
  table.pfnAppendSignalEvent = entry<appendSignal>;
  table.pfnAppendWaitOnEvents = entry<appendWait>;
  table.pfnAppendEventReset = entry<appendReset>;
  table.pfnAppendLaunchKernel = entry<appendLaunch>;
  installMemoryCommands(table);
  installImageCommands(table);
}
