// Faults in how work is seen to complete: queues, fences and events.
#include <algorithm>

#include "slow.h"

namespace fault {
namespace {

constexpr char kFlippedBit = 0x40;

// Removes the submitted flips that `drop` picks.
template <class Predicate>
void dropFlips(const Locked &state, Predicate drop) {
  auto &flips = state->submittedFlips;
  flips.erase(std::remove_if(flips.begin(), flips.end(), drop), flips.end());
}

ze_result_t createQueue(ze_context_handle_t context, ze_device_handle_t device,
                        const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *queue) {
  const ze_result_t result = real.queue.pfnCreate(context, device, desc, queue);
  if (result != ZE_RESULT_SUCCESS) return result;
  Locked()->isSynchronous[*queue] = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  return result;
}

ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count, ze_command_list_handle_t *lists,
                    ze_fence_handle_t fence) {
  bool synchronous = false;
  {
    const Locked state;
    if (state->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
    synchronous = state->isSynchronous[queue];
    state->promised.insert(fence);
    for (uint32_t i = 0; i < count; i++) {
      const List &list = state->lists[lists[i]];
      state->promised.insert(list.signals.begin(), list.signals.end());
      for (Flip flip : list.flips) {
        flip.witnesses.insert({queue, fence});
        state->submittedFlips.push_back(flip);
      }
      if (list.slowdown) list.slowdown->expectExecution();
    }
  }
  const ze_result_t result = real.queue.pfnExecuteCommandLists(queue, count, lists, fence);
  if (result == ZE_RESULT_SUCCESS && synchronous) flipCompleted(queue);
  return result;
}

// Wraps a wait or a poll. One that succeeds is where `flip-bit` strikes.
template <class Handle, class... Timeout>
ze_result_t await(ze_result_t (*wait)(Handle, Timeout...), Handle witness, Timeout... timeout) {
  if (Locked()->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
  if (injecting(Fault::kSignalEarly) && Locked()->promised.count(witness) != 0) return ZE_RESULT_SUCCESS;
  const ze_result_t result = wait(witness, timeout...);
  if (result == ZE_RESULT_SUCCESS) flipCompleted(witness);
  return result;
}

// Wraps the reset or the destruction of an event or a fence, after which nothing known of it holds.
template <class Handle>
ze_result_t forget(ze_result_t (*call)(Handle), Handle handle) {
  Locked()->promised.erase(handle);
  Locked()->slowedStarts.erase(handle);
  return call(handle);
}

ze_result_t awaitQueue(ze_command_queue_handle_t queue, uint64_t timeoutNs) {
  return await(real.queue.pfnSynchronize, queue, timeoutNs);
}
ze_result_t awaitFence(ze_fence_handle_t fence, uint64_t timeoutNs) {
  return await(real.fence.pfnHostSynchronize, fence, timeoutNs);
}
ze_result_t queryFence(ze_fence_handle_t fence) { return await(real.fence.pfnQueryStatus, fence); }
ze_result_t resetFence(ze_fence_handle_t fence) { return forget(real.fence.pfnReset, fence); }
ze_result_t destroyFence(ze_fence_handle_t fence) { return forget(real.fence.pfnDestroy, fence); }
ze_result_t awaitEvent(ze_event_handle_t event, uint64_t timeoutNs) {
  return await(real.event.pfnHostSynchronize, event, timeoutNs);
}
ze_result_t queryEvent(ze_event_handle_t event) { return await(real.event.pfnQueryStatus, event); }
ze_result_t resetEvent(ze_event_handle_t event) { return forget(real.event.pfnHostReset, event); }
ze_result_t destroyEvent(ze_event_handle_t event) { return forget(real.event.pfnDestroy, event); }

// A slowed launch's event really fires after the delay, so only its start needs putting back.
ze_result_t queryTimestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *times) {
  const ze_result_t result = real.event.pfnQueryKernelTimestamp(event, times);
  const Locked state;
  const auto start = state->slowedStarts.find(event);
  if (result == ZE_RESULT_SUCCESS && start != state->slowedStarts.end()) {
    times->global.kernelStart = start->second;
    times->context = times->global;
  }
  return result;
}

// A flip must not strike memory that has been freed.
void forgetFlipsIn(ze_context_handle_t context, void *allocation) {
  size_t size = 0;
  if (real.memory.pfnGetAddressRange(context, allocation, nullptr, &size) != ZE_RESULT_SUCCESS) return;
  dropFlips(Locked(), [&](const Flip &flip) {
    // For a byte before the allocation, this wraps to a large number.
    const uintptr_t offset = reinterpret_cast<uintptr_t>(flip.byte) - reinterpret_cast<uintptr_t>(allocation);
    return offset < size;
  });
}

ze_result_t freeMemory(ze_context_handle_t context, void *pointer) {
  if (injecting(Fault::kFlipBit)) forgetFlipsIn(context, pointer);
  return real.memory.pfnFree(context, pointer);
}

}  // namespace

void flipCompleted(const void *witness) {
  const Locked state;
  const auto isComplete = [&](const Flip &flip) { return flip.witnesses.count(witness) != 0; };
  // A set, or two copies to one place would undo each other.
  std::set<char *> bytes;
  for (const Flip &flip : state->submittedFlips) {
    if (isComplete(flip)) bytes.insert(flip.byte);
  }
  dropFlips(state, isComplete);
  for (char *byte : bytes) *byte ^= kFlippedBit;
}

void forgetFlips(ze_command_list_handle_t list) {
  dropFlips(Locked(), [&](const Flip &flip) { return flip.list == list; });
}

}  // namespace fault

using namespace fault;

void ddi::install(ze_command_queue_dditable_t &table) {
  HOOK(real.queue, pfnCreate, createQueue);
  HOOK(real.queue, pfnExecuteCommandLists, execute);
  HOOK(real.queue, pfnSynchronize, awaitQueue);
}

void ddi::install(ze_fence_dditable_t &table) {
  HOOK(real.fence, pfnHostSynchronize, awaitFence);
  HOOK(real.fence, pfnQueryStatus, queryFence);
  HOOK(real.fence, pfnReset, resetFence);
  HOOK(real.fence, pfnDestroy, destroyFence);
}

void ddi::install(ze_event_pool_dditable_t &table) {
  real.pool.pfnCreate = table.pfnCreate;
  real.pool.pfnDestroy = table.pfnDestroy;
}

void ddi::install(ze_event_dditable_t &table) {
  real.event.pfnCreate = table.pfnCreate;
  real.event.pfnHostSignal = table.pfnHostSignal;
  HOOK(real.event, pfnHostSynchronize, awaitEvent);
  HOOK(real.event, pfnQueryStatus, queryEvent);
  HOOK(real.event, pfnHostReset, resetEvent);
  HOOK(real.event, pfnDestroy, destroyEvent);
  HOOK(real.event, pfnQueryKernelTimestamp, queryTimestamp);
}

void ddi::install(ze_mem_dditable_t &table) {
  real.memory.pfnGetAllocProperties = table.pfnGetAllocProperties;
  real.memory.pfnGetAddressRange = table.pfnGetAddressRange;
  HOOK(real.memory, pfnFree, freeMemory);
}
