// The state of events and fences, and the one lock under which the host and the queues wait for each other.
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

  // Blocks the calling application thread until no submitted command uses a resource.
  ze_result_t awaitIdle(const Driver &driver, Resource &resource);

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

  // A wait takes a turn when it is submitted, and is over when the signal has reached that turn.
  // Only a counted signal has more than one: there is a turn for each execution of its command.
  [[nodiscard]] uint64_t turn() const { return std::max<uint64_t>(submissions, 1); }
  [[nodiscard]] bool hasReached(uint64_t turn) const { return counted ? completions >= turn : isSet; }

  [[nodiscard]] ze_result_t hostWait(uint64_t timeoutNs) const {
    return monitor().hostWait(driver, timeoutNs, [this] { return hasReached(turn()); });
  }

  Driver &driver;
  bool isSet = false;
  bool counted = false;  // It stands for one append that signals a counter-based event, and is never reset.
  uint64_t submissions = 0;
  uint64_t completions = 0;
  ze_kernel_timestamp_data_t times{};
};

}  // namespace zeocl
