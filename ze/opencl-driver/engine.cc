#include "engine.h"

namespace zeocl {

Engine::Engine(const Device &device, const ze_command_queue_desc_t &desc)
    : device(device),
      ordinal(desc.ordinal),
      driver_(device.driver),
      synchronous_(desc.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS),
      queue_(driver_.runtime->makeQueue()) {
  require(desc.index < queueGroup(ordinal).queues, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  const auto schedule = strictMode() ? &Engine::runOutOfOrder : &Engine::runInOrder;
  thread_ = std::thread(schedule, this);
  const std::lock_guard lock(monitor().mutex);
  driver_.engines.insert(this);
}

Engine::~Engine() {
  monitor().update([this] {
    stopping_ = true;
    driver_.engines.erase(this);
  });
  arrived_.notify_one();
  thread_.join();
}

ze_result_t Engine::submit(const Commands &commands) {
  driver_.requireAlive();
  {
    const std::lock_guard lock(monitor().mutex);
    const auto now = Clock::now();
    for (const auto &command : commands) admit(command, now);
  }
  arrived_.notify_one();
  return synchronous_ ? synchronize(UINT64_MAX) : ZE_RESULT_SUCCESS;
}

// Puts a command in the inbox, under the lock.
void Engine::admit(const std::shared_ptr<const Command> &command, Clock::time_point now) {
  Job &job = inbox_.emplace_back();
  job.command = command;
  job.submitted = now;
  for (const auto &signal : command->waits) job.turns.push_back(signal->turn());
  if (command->signal) command->signal->submissions++;
  command->forEachResource([](Resource &resource) { resource.inFlight++; });
  if (command->kernel) launches_++;
  if (command->indirectAccess != 0) indirectLaunches_++;
  unfinished_++;
}

void Engine::holdForLaunches(Driver &driver, const std::shared_ptr<Allocation> &allocation) {
  const auto hold = std::make_shared<Command>();
  hold->awaitsEarlier = true;
  hold->memory = {allocation};
  const std::lock_guard lock(monitor().mutex);
  for (Engine *engine : driver.engines) {
    const size_t couldReachIt = allocation->resident ? engine->launches_ : engine->indirectLaunches_;
    if (couldReachIt == 0) continue;
    engine->admit(hold, Clock::now());
    engine->arrived_.notify_one();
  }
}

ze_result_t Engine::synchronize(uint64_t timeoutNs) {
  return monitor().hostWait(driver_, timeoutNs, [this] { return unfinished_ == 0; });
}

void Engine::requireIdle(const char *mistake) const {
  const std::lock_guard lock(monitor().mutex);
  strictlyRequire(unfinished_ == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE, mistake);
}

// The OpenCL queue is in order, so barriers cost nothing and jobs are enqueued ahead of the device.
void Engine::runInOrder() {
  Jobs started;
  for (;;) {
    Job job;
    const bool hasRoom = started.size() < kMaxAhead;
    const bool tookOne = hasRoom && take(job, /*block=*/started.empty());
    if (!tookOne) {
      if (started.empty()) return;
      completeSome(started);
      continue;
    }
    // A job already started may be the one that signals, or resets, an awaited event.
    while (!job.command->waits.empty() && !started.empty()) completeSome(started);
    if (canStart(job, /*block=*/true)) {
      start(job);
      started.push_back(std::move(job));
    } else {
      abandon(job);
    }
  }
}

// Completes jobs up to the first that somebody may be waiting for, sleeping only once.
void Engine::completeSome(Jobs &started) {
  const auto signals = [](const Job &job) { return job.command->signal != nullptr; };
  const auto enqueuedWork = [](const Job &job) { return !job.events.empty(); };
  auto end = std::find_if(started.begin(), started.end(), signals);
  if (end != started.end()) ++end;
  const auto last = std::find_if(std::make_reverse_iterator(end), started.rend(), enqueuedWork);
  if (last != started.rend()) await(*last);
  std::for_each(started.begin(), end, [this](Job &job) { retire(job); });
  started.erase(started.begin(), end);
}

// Takes the oldest job from the inbox. A blocking call fails only when the engine is stopping.
bool Engine::take(Job &job, bool block) {
  std::unique_lock lock(monitor().mutex);
  if (block) arrived_.wait(lock, [this] { return stopping_ || !inbox_.empty(); });
  if (inbox_.empty()) return false;
  job = std::move(inbox_.front());
  inbox_.pop_front();
  return true;
}

// Whether all events that a command waits for are set.
// A blocking call fails only when the engine is stopping or the device is lost.
bool Engine::canStart(const Job &job, bool block) const {
  const auto &waits = job.command->waits;
  if (waits.empty()) return true;
  const auto signalled = [&] {
    return std::equal(waits.begin(), waits.end(), job.turns.begin(),
                      [](const auto &signal, uint64_t turn) { return signal->hasReached(turn); });
  };
  std::unique_lock lock(monitor().mutex);
  if (block) monitor().changed.wait(lock, [&] { return stopping_ || driver_.lost || signalled(); });
  return signalled();
}

// Hands the job's work to OpenCL, without waiting for it.
void Engine::start(Job &job) {
  if (!job.command->work || driver_.lost) return;
  Batch batch(*driver_.runtime, queue_.get());
  try {
    job.command->work(batch);
  } catch (const std::exception &) {
    loseDevice();
  }
  job.events = std::move(batch.events);
}

void Engine::await(const Job &job) {
  if (job.events.empty()) return;
  try {
    cl_event last = job.events.back().get();
    const auto turn = driver_.runtime->waitingTurn();
    check(cl(last).clWaitForEvents(1, &last), "clWaitForEvents");
  } catch (const std::exception &) {
    loseDevice();
  }
}

// Shows the host and the other engines that a job is complete.
void Engine::retire(Job &job) {
  const Command &command = *job.command;
  ze_kernel_timestamp_data_t times{};
  if (command.signal && job.events.empty()) {
    times.kernelStart = driver_.runtime->deviceTime(hostTime());
    times.kernelEnd = times.kernelStart;
  } else if (command.signal) {
    times.kernelStart = profilingTime(job.events.front().get(), CL_PROFILING_COMMAND_START);
    times.kernelEnd = profilingTime(job.events.back().get(), CL_PROFILING_COMMAND_END);
  }
  job.events.clear();

  std::unique_lock lock(monitor().mutex);
  const bool endsAWait = release(command);
  if (command.reset) command.reset->isSet = false;
  if (command.signal) {
    command.signal->isSet = true;
    command.signal->completions++;
    command.signal->times = times;
  }
  lock.unlock();
  if (endsAWait || command.signal) monitor().changed.notify_all();
}

// Drops a job that can never start. Its event stays unset.
void Engine::abandon(Job &job) {
  monitor().update([&] { release(*job.command); });
}

// Undoes admit, under the lock. Tells whether the engine, or something that the host awaits, is now idle.
bool Engine::release(const Command &command) {
  bool endsAWait = false;
  command.forEachResource([&](Resource &resource) {
    resource.inFlight--;
    if (resource.awaited) endsAWait = true;
  });
  if (command.kernel) launches_--;
  if (command.indirectAccess != 0) indirectLaunches_--;
  unfinished_--;
  return endsAWait || unfinished_ == 0;
}

// The call that submitted the work has returned, so this is the only way left to report its failure.
void Engine::loseDevice() {
  currentFailure();
  monitor().update([this] { driver_.lost = true; });
}

}  // namespace zeocl
