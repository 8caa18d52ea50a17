// Makes kernels really take longer. Each launch is followed by a wait on a gate, which a thread opens once
// the extra time has passed.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "fault.h"

namespace fault {

// Slowdown serves one command list, until that is reset or destroyed.
class Slowdown {
 public:
  Slowdown(ze_command_list_handle_t handle, const List &list);
  ~Slowdown();

  // `launch` appends the kernel, signalling the event it is given.
  ze_result_t append(const std::function<ze_result_t(ze_event_handle_t)> &launch, ze_event_handle_t signal);
  // Call this before each execution of a regular list.
  void expectExecution();

 private:
  // Gate holds the list back after one launch.
  struct Gate {
    ze_event_pool_handle_t pool = nullptr;
    ze_event_handle_t finished = nullptr;  // The kernel signals this.
    ze_event_handle_t open = nullptr;      // The thread signals this, after the delay.
    ze_event_handle_t signal = nullptr;    // The application's event for the launch, if it has one.
  };

  ze_result_t createEvents(Gate &gate) const;
  void expect(const Gate &gate);
  void run();
  void delay(const Gate &gate);

  ze_command_list_handle_t list_;
  ze_context_handle_t context_;
  bool immediate_;
  ze_device_properties_t device_{};
  std::vector<Gate> gates_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Gate> expected_;  // The gates of submitted launches, oldest first.
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace fault
