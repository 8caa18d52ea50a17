// Command queues and their fences.
#include "getters.h"
#include "list.h"

namespace zeocl {
namespace {

// Queue is an engine that the application holds a handle to.
struct Queue : Engine {
  using Handle = ze_command_queue_handle_t;
  using Engine::Engine;
};

struct Fence : Signal {
  using Handle = ze_fence_handle_t;

  explicit Fence(const Queue &queue) : Signal(queue.device.driver), queue(&queue) {}

  const Queue *queue;
};

void createQueue(ze_context_handle_t /*context*/, ze_device_handle_t device,
                 const ze_command_queue_desc_t *desc, ze_command_queue_handle_t *out) {
  auto &handle = deref(out);
  handle = handleOf(*new Queue(from<Device>(device), deref(desc)));
}

void destroyQueue(ze_command_queue_handle_t handle) {
  const auto &queue = from<Queue>(handle);
  queue.requireIdle("queue destroyed while in flight");
  delete &queue;
}

// Throws if the list may not run on the queue.
void checkExecutable(const CommandList &list, const Queue &queue) {
  require(!list.immediate && list.ordinal == queue.ordinal, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  require(&list.device.driver == &queue.device.driver, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  if (!list.closed)
    throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT, "command list executed before it was closed");
  if (!strictMode()) return;
  strictlyRequire(&list.device == &queue.device, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                  "command list executed on another device");
  list.recording->requireIdle("command list resubmitted while in flight");
  for (const auto &command : list.commands) {
    command->forEachResource([](const Resource &resource) {
      strictlyRequire(!resource.destroyed, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                      "command list uses memory or an object that is gone");
    });
  }
}

ze_result_t execute(ze_command_queue_handle_t handle, uint32_t count, ze_command_list_handle_t *lists,
                    ze_fence_handle_t fenceHandle) {
  auto &queue = from<Queue>(handle);
  require(count != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  require(lists != nullptr, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  Commands commands;
  for (uint32_t i = 0; i < count; i++) {
    const auto &list = from<CommandList>(lists[i]);
    checkExecutable(list, queue);
    commands.insert(commands.end(), list.commands.begin(), list.commands.end());
  }
  if (fenceHandle != nullptr) {
    const auto fence = share<Fence>(fenceHandle);
    require(fence->queue == &queue, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
    fence->requireIdle("fence resubmitted while in flight");
    const auto signalFence = std::make_shared<Command>();
    signalFence->awaitsEarlier = true;
    signalFence->signal = fence;
    commands.push_back(signalFence);
  }
  return queue.submit(commands);
}

ze_result_t synchronizeQueue(ze_command_queue_handle_t queue, uint64_t timeoutNs) {
  return from<Queue>(queue).synchronize(timeoutNs);
}

void createFence(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc, ze_fence_handle_t *out) {
  const auto fence = std::make_shared<Fence>(from<Queue>(queue));
  fence->isSet = (deref(desc).flags & ZE_FENCE_FLAG_SIGNALED) != 0;
  auto &handle = deref(out);
  handle = publish(fence);
}

void destroyFence(ze_fence_handle_t fence) { from<Fence>(fence).destroy("fence destroyed while in flight"); }

ze_result_t synchronizeFence(ze_fence_handle_t fence, uint64_t timeoutNs) {
  return from<Fence>(fence).hostWait(timeoutNs);
}

ze_result_t queryFence(ze_fence_handle_t fence) { return synchronizeFence(fence, 0); }

void resetFence(ze_fence_handle_t handle) {
  auto &fence = from<Fence>(handle);
  const std::lock_guard lock(monitor().mutex);
  fence.requireIdle("fence reset while in flight");
  fence.isSet = false;
}

}  // namespace
}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_command_queue_dditable_t &table) {
  table.pfnCreate = entry<createQueue>;
  table.pfnDestroy = entry<destroyQueue>;
  table.pfnExecuteCommandLists = entry<execute>;
  table.pfnSynchronize = entry<synchronizeQueue>;
}

void ddi::install(ze_fence_dditable_t &table) {
  table.pfnCreate = entry<createFence>;
  table.pfnDestroy = entry<destroyFence>;
  table.pfnHostSynchronize = entry<synchronizeFence>;
  table.pfnQueryStatus = entry<queryFence>;
  table.pfnReset = entry<resetFence>;
}
