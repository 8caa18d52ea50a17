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
  bool awaitsEarlier = false;                            // A barrier without wait events, or a fence.
  bool awaitsItsList = false;                            // A command of an in-order list.
  ze_kernel_indirect_access_flags_t indirectAccess = 0;  // What a launch declared.
  Allocations memory;                                    // What it names directly.
  std::vector<std::shared_ptr<Resource>> objects;        // Images, samplers and linked modules.
  std::shared_ptr<Resource> kernel;
  std::shared_ptr<Resource> recording;  // Stands for the regular list that holds the command.

  // Visits all that must not be destroyed while the command is in flight.
  template <class Visit>
  void forEachResource(Visit visit) const {
    for (const auto &event : waits) visit(*event);
    for (const auto &allocation : memory) visit(*allocation);
    for (const auto &object : objects) visit(*object);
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
  std::vector<uint64_t> turns;          // What each of its waits is for.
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

  // Makes an allocation count as in flight until the launches that could follow a pointer to it have ended.
  static void holdForLaunches(Driver &driver, const std::shared_ptr<Allocation> &allocation);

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
  void runSameList(const Command &command, Jobs &deferred);
  bool satisfyWaits(const Job &job, Jobs &deferred);

  // The steps in the life of a job, which both schedules use.
  void admit(const std::shared_ptr<const Command> &command, Clock::time_point now);
  bool take(Job &job, bool block);
  [[nodiscard]] bool canStart(const Job &job, bool block) const;
  void start(Job &job);
  void await(const Job &job);
  void retire(Job &job);
  void abandon(Job &job);
  bool release(const Command &command);
  void loseDevice();

  Driver &driver_;
  const bool synchronous_;
  Owned<cl_command_queue> queue_;
  std::condition_variable arrived_;  // For the inbox.
  // The monitor guards these.
  Jobs inbox_;
  size_t unfinished_ = 0;        // Jobs submitted, and neither retired nor abandoned.
  size_t launches_ = 0;          // Those of them that are launches,
  size_t indirectLaunches_ = 0;  // and those that also declared indirect access.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace zeocl
