#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace sim {

// LongRun marks, while it lives, a launch that could use every core, or that hangs.
class LongRun {
 public:
  LongRun() {
    const std::lock_guard lock(waiters().mutex);
    count_++;
  }
  LongRun(const LongRun &) = delete;
  LongRun &operator=(const LongRun &) = delete;
  ~LongRun() {
    const std::lock_guard lock(waiters().mutex);
    count_--;
    waiters().ended.notify_all();
  }

  // sleepDuringAny sleeps a little while any GPU of the process is at one, and reports whether it did.
  // This must not allocate: an allocator yields while it holds its locks, as LeakSanitizer does at exit.
  // So it touches the waiters only once a run has made them.
  static bool sleepDuringAny() {
    if (count_ == 0) return false;
    std::unique_lock lock(waiters().mutex);
    waiters().ended.wait_for(lock, std::chrono::milliseconds(2), [] { return count_ == 0; });
    return true;
  }

 private:
  struct Waiters {
    std::mutex mutex;
    std::condition_variable ended;
  };

  static Waiters &waiters() {
    static auto *waiters = new Waiters();  // never destroyed, as launches may outlast main
    return *waiters;
  }

  static inline std::atomic<unsigned> count_{0};
};

}  // namespace sim
