// Lets the host act between two commands of a list. The list waits at a gate, which a thread opens once it
// has acted.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "command.h"

namespace fault {

// Interludes serves one command list, until that is reset or destroyed.
class Interludes {
 public:
  // Cue appends a command that signals the event.
  using Cue = std::function<ze_result_t(ze_event_handle_t)>;
  // Act is what the host does at each execution. It gets the cue's event, which has timestamps.
  using Act = std::function<void(ze_event_handle_t)>;

  static std::shared_ptr<Interludes> of(const Command &command);

  explicit Interludes(const Command &command);
  ~Interludes();

  // Later commands start only once the cue is complete and the host has acted.
  ze_result_t append(const Cue &cue, Act act);
  // Call this before each execution of a regular list.
  void expectExecution();
  // Host memory that lasts as long as this does. Null if there is none to be had.
  char *allocate(size_t size);

 private:
  // Gate holds the list back after one cue.
  struct Gate {
    ze_event_pool_handle_t pool = nullptr;
    ze_event_handle_t reached = nullptr;  // The cue signals this.
    ze_event_handle_t open = nullptr;     // The thread signals this, after the act.
    Act act;
  };

  ze_result_t createEvents(Gate &gate) const;
  void expect(const Gate &gate);
  void run();
  void serve(const Gate &gate);

  ze_command_list_handle_t list_;
  ListKind kind_;
  std::vector<Gate> gates_;
  std::vector<void *> allocations_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Gate> expected_;  // The gates of submitted commands, oldest first.
  std::atomic<bool> stopping_{false};
  std::thread thread_;
};

}  // namespace fault
