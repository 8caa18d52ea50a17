#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace sim {

// PendingJobs counts jobs that have been submitted and have not ended, for threads that wait until there is
// none.
class PendingJobs {
 public:
  void add() {
    const std::lock_guard lock(mutex_);
    count_++;
  }

  void remove() {
    const std::lock_guard lock(mutex_);
    count_--;
    removed_.notify_all();
  }

  void awaitNone() {
    std::unique_lock lock(mutex_);
    removed_.wait(lock, [this] { return count_ == 0; });
  }

  // awaitNoneFor gives false if the time runs out first.
  bool awaitNoneFor(std::chrono::nanoseconds timeout) {
    std::unique_lock lock(mutex_);
    return removed_.wait_for(lock, timeout, [this] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable removed_;
  int count_ = 0;
};

}  // namespace sim
