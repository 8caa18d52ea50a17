#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "device/device.h"
#include "streamer/streamer.h"

namespace sim {

// Job is one submission.
struct Job {
  // UserFence is a value to write at a GPU address once the batch has run.
  struct UserFence {
    uint64_t address;
    uint64_t value;
  };

  std::shared_ptr<AddressSpace> space;
  uint64_t batch = 0;
  std::vector<std::shared_ptr<Buffer>> buffers;  // busy until the job ends
  std::vector<UserFence> fences;
};

// Context is an i915 context or an xe exec queue. A host thread of its own runs its jobs in order.
//
// A job that faults bans the context, as a reset does: its jobs end undone, and it takes no more.
class Context {
 public:
  explicit Context(Device &device);
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  // Destroying a context cancels its jobs.
  ~Context();

  // submit reports whether the job was accepted.
  bool submit(Job job);

  [[nodiscard]] bool banned() const { return banned_; }

 private:
  void serve();
  void run(const Job &job);
  void injectFault(Streamer::Work work);

  Device &device_;
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> banned_{false};
  Streamer streamer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  std::thread thread_;
};

}  // namespace sim
