#include "sync.h"

#include "getters.h"

namespace zeocl {
namespace {

// Longer timeouts, UINT64_MAX among them, would overflow the clock.
constexpr std::chrono::hours kCentury{100 * 365 * 24};
constexpr uint64_t kCenturyNs = std::chrono::nanoseconds(kCentury).count();

void createPool(ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t /*count*/,
                ze_device_handle_t * /*devices*/, ze_event_pool_handle_t *out) {
  require(deref(desc).count != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  require((desc->flags & ZE_EVENT_POOL_FLAG_IPC) == 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  auto &pool = deref(out);
  pool = publish(std::make_shared<EventPool>(from<Context>(context).driver, *desc));
}

void destroyPool(ze_event_pool_handle_t handle) {
  auto &pool = from<EventPool>(handle);
  strictlyRequire(pool.liveEvents == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                  "event pool destroyed before its events");
  pool.destroy("event pool destroyed while in flight");
}

void create(ze_event_pool_handle_t handle, const ze_event_desc_t *desc, ze_event_handle_t *out) {
  const auto pool = share<EventPool>(handle);
  require(deref(desc).index < pool->capacity, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  auto &event = deref(out);
  event = publish(std::make_shared<Event>(pool));
  pool->liveEvents++;
}

void destroy(ze_event_handle_t handle) {
  const auto event = share<Event>(handle);
  event->destroy("event destroyed while in flight");
  event->pool->liveEvents--;
}

// The event behind a handle, which strict mode requires to be host-visible.
Event &seenFromHost(ze_event_handle_t handle) {
  auto &event = from<Event>(handle);
  strictlyRequire((event.pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0,
                  ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                  "the host used an event whose pool is not host-visible");
  return event;
}

void hostSignal(ze_event_handle_t handle) {
  Event &event = seenFromHost(handle);
  const uint64_t now = event.driver.runtime->deviceTime(hostTime());
  monitor().update([&] {
    event.isSet = true;
    event.times = {now, now};
  });
}

void hostReset(ze_event_handle_t handle) {
  auto &event = from<Event>(handle);
  const std::lock_guard lock(monitor().mutex);
  event.isSet = false;
}

ze_result_t synchronize(ze_event_handle_t event, uint64_t timeoutNs) {
  return seenFromHost(event).hostWait(timeoutNs);
}

ze_result_t query(ze_event_handle_t event) { return synchronize(event, 0); }

ze_result_t queryTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *out) {
  const auto &event = from<Event>(handle);
  strictlyRequire((event.pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0,
                  ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                  "timestamps read from an event whose pool has none");
  const ze_result_t status = event.hostWait(0);
  const std::lock_guard lock(monitor().mutex);
  if (status == ZE_RESULT_SUCCESS) deref(out) = {event.times, event.times};
  return status;
}

}  // namespace

// Never destroyed: queue threads may outlive main.
Monitor &monitor() {
  static auto *const only = new Monitor;
  return *only;
}

ze_result_t Monitor::hostWait(const Driver &driver, uint64_t timeoutNs, const std::function<bool()> &done) {
  std::unique_lock lock(mutex);
  if (!done()) {
    const auto waiter = blocked_.insert(blocked_.end(), &done);
    if (strictMode()) changed.notify_all();
    if (timeoutNs != 0) {
      const std::chrono::nanoseconds timeout(std::min(timeoutNs, kCenturyNs));
      changed.wait_for(lock, timeout, [&] { return driver.lost || done(); });
    }
    blocked_.erase(waiter);
  }
  if (driver.lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  if (done()) return ZE_RESULT_SUCCESS;
  lastPoll_ = Clock::now();
  return ZE_RESULT_NOT_READY;
}

bool Monitor::hostIsWaiting(Clock::time_point since) const {
  if (lastPoll_ >= since) return true;
  // A thread whose wait is over may not have woken yet.
  const auto stillWaits = [](const std::function<bool()> *done) { return !(*done)(); };
  return std::any_of(blocked_.begin(), blocked_.end(), stillWaits);
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_event_pool_dditable_t &table) {
  table.pfnCreate = entry<createPool>;
  table.pfnDestroy = entry<destroyPool>;
}

void ddi::install(ze_event_dditable_t &table) {
  table.pfnCreate = entry<create>;
  table.pfnDestroy = entry<destroy>;
  table.pfnHostSignal = entry<hostSignal>;
  table.pfnHostSynchronize = entry<synchronize>;
  table.pfnQueryStatus = entry<query>;
  table.pfnHostReset = entry<hostReset>;
  table.pfnQueryKernelTimestamp = entry<queryTimestamp>;
}
