// Events and fences, and the one lock under which the host and the queues wait for each other.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>

#include "driver.h"

namespace zeocl {

using Clock = std::chrono::steady_clock;

// Monitor guards all events, fences and inboxes. It also knows whether the host is waiting, which is what
// strict mode holds work back for.
class Monitor {
 public:
  // Blocks the calling application thread until `done`, which runs under the lock.
  ze_result_t hostWait(const Driver &driver, uint64_t timeoutNs, const std::function<bool()> &done);

  // Whether the host is blocked on anything, or has polled in vain since a time. Needs the lock.
  [[nodiscard]] bool hostIsWaiting(Clock::time_point since) const;

  // Makes a change under the lock, and then wakes all who wait.
  template <class Change>
  void update(Change change) {
    {
      const std::lock_guard lock(mutex);
      change();
    }
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;

 private:
  std::list<const std::function<bool()> *> blocked_;  // What each blocked host thread waits for.
  Clock::time_point lastPoll_;
};

Monitor &monitor();

// Signal is the state of an event or a fence, guarded by the monitor.
struct Signal : Resource {
  explicit Signal(Driver &driver) : driver(driver) {}

  [[nodiscard]] ze_result_t hostWait(uint64_t timeoutNs) const {
    return monitor().hostWait(driver, timeoutNs, [this] { return isSet; });
  }

  Driver &driver;
  bool isSet = false;
  ze_kernel_timestamp_data_t times{};
};

// EventPool holds no storage. It exists so that its flags and its lifetime can be checked.
struct EventPool : Resource {
  using Handle = ze_event_pool_handle_t;

  EventPool(Driver &driver, const ze_event_pool_desc_t &desc)
      : driver(driver), flags(desc.flags), capacity(desc.count) {}

  Driver &driver;
  ze_event_pool_flags_t flags;
  uint32_t capacity;
  std::atomic<int> liveEvents{0};
};

struct Event : Signal {
  using Handle = ze_event_handle_t;

  explicit Event(std::shared_ptr<EventPool> from) : Signal(from->driver), pool(std::move(from)) {}

  std::shared_ptr<EventPool> pool;
};

}  // namespace zeocl
