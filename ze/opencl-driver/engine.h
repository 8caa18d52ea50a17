// An engine is the thread behind a queue or an immediate list. It waits for events itself and hands OpenCL
// only what can run, so a command may wait for an event that nothing has promised to signal yet.
#pragma once

#include <deque>
#include <thread>

#include "sync.h"

namespace zeocl {

// How many commands OpenCL gets at once: enough to keep a device busy, and few enough that the first
// one's event is not signalled late.
constexpr size_t kMaxAhead = 64;

// Command is one append to a list. It never changes afterwards, so all executions share it.
struct Command {
  std::function<void(Batch &)> work;  // Empty for a command that only synchronises.
  std::vector<std::shared_ptr<Signal>> waits;
  std::shared_ptr<Signal> signal;
  std::shared_ptr<Signal> reset;
  bool awaitsEarlier = false;           // A barrier without wait events, or a fence.
  bool reachesAllDeviceMemory = false;  // A launch that declared indirect access.
  Allocations memory;                   // What it names directly.
  std::shared_ptr<Resource> kernel;
  std::shared_ptr<Resource> recording;  // Stands for the regular list that holds the command.

  // Visits all that must not be destroyed while the command is in flight.
  template <class Visit>
  void forEachResource(Visit visit) const {
    for (const auto &event : waits) visit(*event);
    for (const auto &allocation : memory) visit(*allocation);
    if (signal) visit(*signal);
    if (reset) visit(*reset);
    if (kernel) visit(*kernel);
    if (recording) visit(*recording);
  }
};

using Commands = std::vector<std::shared_ptr<const Command>>;

// Job is one execution of a command.
struct Job {
  std::shared_ptr<const Command> command;
  Clock::time_point submitted;
  std::vector<Owned<cl_event>> events;  // Of what it has enqueued, once it has started.
};

class Engine {
 public:
  Engine(const Device &device, const ze_command_queue_desc_t &desc);
  // Runs what can still run, and abandons the rest.
  ~Engine();

  // In synchronous mode, this also waits.
  ze_result_t submit(const Commands &commands);
  ze_result_t synchronize(uint64_t timeoutNs);
  void requireIdle(const char *mistake) const;

  const Device &device;
  const uint32_t ordinal;

 private:
  using Jobs = std::deque<Job>;

  // The usual schedule.
  void runInOrder();
  void completeSome(Jobs &started);

  // Strict mode's schedule, in strict_engine.cc.
  void runOutOfOrder();
  void holdBack(const Job &job) const;
  void runNewest(Jobs &deferred);
  bool satisfyWaits(const Command &command, Jobs &deferred);

  // The steps in the life of a job, which both schedules use.
  bool take(Job &job, bool block);
  [[nodiscard]] bool canStart(const Command &command, bool block) const;
  void start(Job &job);
  void await(const Job &job);
  void retire(Job &job);
  void abandon(Job &job);
  void loseDevice();

  Driver &driver_;
  const bool synchronous_;
  Owned<cl_command_queue> queue_;
  std::condition_variable arrived_;  // For the inbox.
  // The monitor guards these three.
  Jobs inbox_;
  size_t unfinished_ = 0;  // Jobs submitted, and neither retired nor abandoned.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace zeocl
