// Faults in submissions, and in how the host sees work complete: queues, lists, fences and events.
#include <algorithm>

#include "clocks.h"
#include "flip_bit.h"
#include "interlude.h"

namespace fault {
namespace {

constexpr size_t kFewLists = 8;

// The lists that one call submits.
using Submission = std::vector<ze_command_list_handle_t>;

void keepFirst(Submission &lists, size_t count) { lists.resize(std::min(lists.size(), count)); }

const Faults<Submission> kSubmissionFaults = {
    {"first-list-only", [](Submission &lists) { keepFirst(lists, 1); }},
    {"first-8-lists-only", [](Submission &lists) { keepFirst(lists, kFewLists); }},
};

// Wait is the host's wait for an object, or its poll of one.
struct Wait {
  enum class On { kQueue, kList, kFence, kEvent };

  On on;
  const void *object;
  bool returnsAtOnce = false;  // With success.

  [[nodiscard]] bool isPromised() const { return Locked()->promised.count(object) != 0; }
};

const Faults<Wait> kWaitFaults = {
    {"signal-early", [](Wait &wait) { wait.returnsAtOnce = wait.isPromised(); }},
    {"event-signals-early",
     [](Wait &wait) { wait.returnsAtOnce = wait.on == Wait::On::kEvent && wait.isPromised(); }},
    {"queue-wait-early", [](Wait &wait) { wait.returnsAtOnce = wait.on == Wait::On::kQueue; }},
    {"list-wait-early", [](Wait &wait) { wait.returnsAtOnce = wait.on == Wait::On::kList; }},
    {"reused-event-stays-signalled",
     [](Wait &wait) {
       wait.returnsAtOnce = wait.on == Wait::On::kEvent && Locked()->reused.count(wait.object) != 0;
     }},
};

const bool kHostIgnoresResets = offer("host-ignores-event-reset");

ze_result_t createQueue(ze_context_handle_t context, ze_device_handle_t device,
                        const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *queue) {
  const ze_result_t result = real.queue.pfnCreate(context, device, desc, queue);
  if (result != ZE_RESULT_SUCCESS) return result;
  Locked()->isSynchronous[*queue] = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  return result;
}

ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count, ze_command_list_handle_t *handles,
                    ze_fence_handle_t fence) {
  Submission lists(handles, handles + count);
  kSubmissionFaults.strike(lists);
  bool synchronous = false;
  {
    const Locked state;
    if (state->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
    synchronous = state->isSynchronous[queue];
    for (ze_command_list_handle_t handle : lists) {
      const List &list = state->lists[handle];
      // The fence of a staging copy is left sound, or a test could not even set up its data.
      if (list.commands > list.stagingCopies) state->promise(fence);
      for (const void *signal : list.signals) state->promise(signal);
      for (Flip flip : list.flips) {
        flip.witnesses.insert({queue, fence});
        state->submittedFlips.push_back(flip);
      }
      if (list.interludes) list.interludes->expectExecution();
    }
  }
  const ze_result_t result = real.queue.pfnExecuteCommandLists(queue, lists.size(), lists.data(), fence);
  if (result == ZE_RESULT_SUCCESS && synchronous) flipCompleted(queue);
  return result;
}

// Wraps a wait or a poll. One that succeeds is where `flip-bit` strikes.
template <class Handle, class... Timeout>
ze_result_t await(Wait::On on, ze_result_t (*call)(Handle, Timeout...), Handle object, Timeout... timeout) {
  if (Locked()->deviceLost) return ZE_RESULT_ERROR_DEVICE_LOST;
  Wait wait{on, object};
  kWaitFaults.strike(wait);
  if (wait.returnsAtOnce) return ZE_RESULT_SUCCESS;
  const ze_result_t result = call(object, timeout...);
  if (result == ZE_RESULT_SUCCESS) flipCompleted(object);
  return result;
}

// Wraps the reset or the destruction of an event or a fence.
template <class Handle>
ze_result_t forget(ze_result_t (*call)(Handle), Handle handle) {
  Locked()->forget(handle);
  return call(handle);
}

ze_result_t awaitQueue(ze_command_queue_handle_t queue, uint64_t timeoutNs) {
  return await(Wait::On::kQueue, real.queue.pfnSynchronize, queue, timeoutNs);
}
ze_result_t awaitList(ze_command_list_handle_t list, uint64_t timeoutNs) {
  return await(Wait::On::kList, real.listWait.pfn, list, timeoutNs);
}
ze_result_t awaitFence(ze_fence_handle_t fence, uint64_t timeoutNs) {
  return await(Wait::On::kFence, real.fence.pfnHostSynchronize, fence, timeoutNs);
}
ze_result_t queryFence(ze_fence_handle_t fence) {
  return await(Wait::On::kFence, real.fence.pfnQueryStatus, fence);
}
ze_result_t resetFence(ze_fence_handle_t fence) { return forget(real.fence.pfnReset, fence); }
ze_result_t destroyFence(ze_fence_handle_t fence) { return forget(real.fence.pfnDestroy, fence); }
ze_result_t awaitEvent(ze_event_handle_t event, uint64_t timeoutNs) {
  return await(Wait::On::kEvent, real.event.pfnHostSynchronize, event, timeoutNs);
}
ze_result_t queryEvent(ze_event_handle_t event) {
  return await(Wait::On::kEvent, real.event.pfnQueryStatus, event);
}
ze_result_t resetEvent(ze_event_handle_t event) {
  return kHostIgnoresResets ? ZE_RESULT_SUCCESS : forget(real.event.pfnHostReset, event);
}
ze_result_t destroyEvent(ze_event_handle_t event) { return forget(real.event.pfnDestroy, event); }

}  // namespace
}  // namespace fault

using namespace fault;

void ddi::install(ze_command_queue_dditable_t &table) {
  HOOK(real.queue, pfnCreate, createQueue);
  HOOK(real.queue, pfnExecuteCommandLists, execute);
  HOOK(real.queue, pfnSynchronize, awaitQueue);
}

void ddi::install(newer::zeCommandListHostSynchronize &table) { HOOK(real.listWait, pfn, awaitList); }

void ddi::install(ze_fence_dditable_t &table) {
  HOOK(real.fence, pfnHostSynchronize, awaitFence);
  HOOK(real.fence, pfnQueryStatus, queryFence);
  HOOK(real.fence, pfnReset, resetFence);
  HOOK(real.fence, pfnDestroy, destroyFence);
}

void ddi::install(ze_event_pool_dditable_t &table) {
  KEEP(real.pool, pfnCreate);
  KEEP(real.pool, pfnDestroy);
}

void ddi::install(ze_event_dditable_t &table) {
  KEEP(real.event, pfnCreate);
  KEEP(real.event, pfnHostSignal);
  HOOK(real.event, pfnHostSynchronize, awaitEvent);
  HOOK(real.event, pfnQueryStatus, queryEvent);
  HOOK(real.event, pfnHostReset, resetEvent);
  HOOK(real.event, pfnDestroy, destroyEvent);
  HOOK(real.event, pfnQueryKernelTimestamp, queryKernelTimestamp);
}
