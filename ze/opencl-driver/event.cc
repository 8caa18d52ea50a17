#include "event.h"

#include "getters.h"

namespace zeocl {
namespace {

// The pool extension and Intel's own give the two flags the same values. Neither flag means immediate.
void makeCounterBased(EventKind &kind, uint32_t flags) {
  kind.countsRegular = (flags & GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE) != 0;
  kind.countsImmediate =
      (flags & GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE) != 0 || !kind.countsRegular;
}

void createPool(ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t /*count*/,
                ze_device_handle_t * /*devices*/, ze_event_pool_handle_t *out) {
  constexpr ze_event_pool_flags_t kKnown =
      ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  require(deref(desc).count != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  require((desc->flags & ~kKnown) == 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  EventKind kind;
  kind.hostVisible = (desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0;
  kind.hasTimestamps = (desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0;
  const auto *counters = findExtension<const goze_word_desc_t>(
      desc->pNext, GOZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
  if (counters != nullptr) makeCounterBased(kind, counters->value);
  auto &pool = deref(out);
  pool = publish(std::make_shared<EventPool>(from<Context>(context).driver, kind, desc->count));
}

void destroyPool(ze_event_pool_handle_t handle) {
  auto &pool = from<EventPool>(handle);
  strictlyRequire(pool.liveEvents == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                  "event pool destroyed before its events");
  pool.destroy("event pool destroyed while in flight");
}

void createIn(const std::shared_ptr<EventPool> &pool, ze_event_handle_t *out) {
  auto &event = deref(out);
  event = publish(std::make_shared<Event>(pool));
  pool->liveEvents++;
}

void createEvent(ze_event_pool_handle_t handle, const ze_event_desc_t *desc, ze_event_handle_t *out) {
  const auto pool = share<EventPool>(handle);
  require(deref(desc).index < pool->capacity, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  createIn(pool, out);
}

void destroyEvent(ze_event_handle_t handle) {
  const auto event = share<Event>(handle);
  event->destroy("event destroyed while in flight");
  event->pool->liveEvents--;
}

void requireHostVisible(const Event &event) {
  strictlyRequire(event.kind.hostVisible, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                  "the host used an event whose pool is not host-visible");
}

// The event behind a handle, for the host to change. The result is Intel's.
Event &ordinaryEvent(ze_event_handle_t handle) {
  auto &event = from<Event>(handle);
  require(!event.kind.isCounterBased(), ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  return event;
}

void hostSignal(ze_event_handle_t handle) {
  Event &event = ordinaryEvent(handle);
  requireHostVisible(event);
  const uint64_t now = event.driver.runtime->deviceTime(hostTime());
  monitor().update([&] {
    event.isSet = true;
    event.times = {now, now};
  });
}

void hostReset(ze_event_handle_t handle) {
  Event &event = ordinaryEvent(handle);
  const std::lock_guard lock(monitor().mutex);
  event.isSet = false;
}

ze_result_t synchronizeEvent(ze_event_handle_t handle, uint64_t timeoutNs) {
  const auto &event = from<Event>(handle);
  requireHostVisible(event);
  return event.current()->hostWait(timeoutNs);
}

ze_result_t query(ze_event_handle_t event) { return synchronizeEvent(event, 0); }

ze_result_t queryTimestamp(ze_event_handle_t handle, ze_kernel_timestamp_result_t *out) {
  const auto &event = from<Event>(handle);
  strictlyRequire(event.kind.hasTimestamps, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
                  "timestamps read from an event whose pool has none");
  const auto signal = event.current();
  const ze_result_t status = signal->hostWait(0);
  const std::lock_guard lock(monitor().mutex);
  if (status == ZE_RESULT_SUCCESS) deref(out) = {signal->times, signal->times};
  return status;
}

}  // namespace

Event::Event(std::shared_ptr<EventPool> from)
    : Signal(from->driver), pool(std::move(from)), kind(pool->kind) {
  if (!kind.isCounterBased()) return;
  // Until an append signals it, there is nothing to wait for.
  latest_ = std::make_shared<Signal>(driver);
  latest_->isSet = true;
}

std::shared_ptr<Signal> Event::current() const {
  if (!kind.isCounterBased()) return std::static_pointer_cast<Signal>(application);
  const std::lock_guard lock(monitor().mutex);
  return latest_;
}

std::shared_ptr<Signal> Event::next() {
  if (!kind.isCounterBased()) return current();
  auto signal = std::make_shared<Signal>(driver);
  signal->counted = true;
  const std::lock_guard lock(monitor().mutex);
  latest_ = signal;
  return signal;
}

void createCounterEvent(ze_context_handle_t context, ze_device_handle_t device,
                        const goze_intel_counter_event_desc_t *desc, ze_event_handle_t *out) {
  constexpr uint32_t kDefault = GOZE_INTEL_COUNTER_EVENT_FLAG_IMMEDIATE |
                                GOZE_INTEL_COUNTER_EVENT_FLAG_NON_IMMEDIATE |
                                GOZE_INTEL_COUNTER_EVENT_FLAG_HOST_VISIBLE;
  constexpr uint32_t kKnown = kDefault | GOZE_INTEL_COUNTER_EVENT_FLAG_KERNEL_TIMESTAMP;
  Driver &driver = ownerOf(context, device);
  const uint32_t flags = desc != nullptr ? desc->flags : kDefault;
  // The other flags, and the extensions, share the counter with other processes or with the application.
  require((flags & ~kKnown) == 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  require(desc == nullptr || desc->pNext == nullptr, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  EventKind kind;
  kind.hostVisible = (flags & GOZE_INTEL_COUNTER_EVENT_FLAG_HOST_VISIBLE) != 0;
  kind.hasTimestamps = (flags & GOZE_INTEL_COUNTER_EVENT_FLAG_KERNEL_TIMESTAMP) != 0;
  makeCounterBased(kind, flags);
  createIn(std::make_shared<EventPool>(driver, kind, 1), out);
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_event_pool_dditable_t &table) {
  table.pfnCreate = entry<createPool>;
  table.pfnDestroy = entry<destroyPool>;
}

void ddi::install(ze_event_dditable_t &table) {
  table.pfnCreate = entry<createEvent>;
  table.pfnDestroy = entry<destroyEvent>;
  table.pfnHostSignal = entry<hostSignal>;
  table.pfnHostSynchronize = entry<synchronizeEvent>;
  table.pfnQueryStatus = entry<query>;
  table.pfnHostReset = entry<hostReset>;
  table.pfnQueryKernelTimestamp = entry<queryTimestamp>;
}
