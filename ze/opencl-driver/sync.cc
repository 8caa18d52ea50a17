#include "sync.h"

namespace zeocl {
namespace {

// Longer timeouts, UINT64_MAX among them, would overflow the clock.
constexpr std::chrono::hours kCentury{100 * 365 * 24};
constexpr uint64_t kCenturyNs = std::chrono::nanoseconds(kCentury).count();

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

ze_result_t Monitor::awaitIdle(const Driver &driver, Resource &resource) {
  resource.awaited = true;
  return hostWait(driver, UINT64_MAX, [&] { return resource.inFlight == 0; });
}

bool Monitor::hostIsWaiting(Clock::time_point since) const {
  if (lastPoll_ >= since) return true;
  // A thread whose wait is over may not have woken yet.
  const auto stillWaits = [](const std::function<bool()> *done) { return !(*done)(); };
  return std::any_of(blocked_.begin(), blocked_.end(), stillWaits);
}

}  // namespace zeocl
