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
}

Engine::~Engine() {
  monitor().update([this] { stopping_ = true; });
  arrived_.notify_one();
  thread_.join();
}

ze_result_t Engine::submit(const Commands &commands) {
  driver_.requireAlive();
  {
    const std::lock_guard lock(monitor().mutex);
    const auto now = Clock::now();
    for (const auto &command : commands) {
      command->forEachResource([](Resource &resource) { resource.inFlight++; });
      Job &job = inbox_.emplace_back();
      job.command = command;
      job.submitted = now;
    }
    unfinished_ += commands.size();
  }
  arrived_.notify_one();
  return synchronous_ ? synchronize(UINT64_MAX) : ZE_RESULT_SUCCESS;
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
    if (canStart(*job.command, /*block=*/true)) {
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
bool Engine::canStart(const Command &command, bool block) const {
  if (command.waits.empty()) return true;
  const auto signalled = [&] {
    return std::all_of(command.waits.begin(), command.waits.end(),
                       [](const auto &event) { return event->isSet; });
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
  command.forEachResource([](Resource &resource) { resource.inFlight--; });
  if (command.reset) command.reset->isSet = false;
  if (command.signal) {
    command.signal->isSet = true;
    command.signal->times = times;
  }
  unfinished_--;
  const bool idle = unfinished_ == 0;
  lock.unlock();
  if (idle || command.signal) monitor().changed.notify_all();
}

// Drops a job that can never start. Its event stays unset.
void Engine::abandon(Job &job) {
  monitor().update([&] {
    job.command->forEachResource([](Resource &resource) { resource.inFlight--; });
    unfinished_--;
  });
}

// The call that submitted the work has returned, so this is the only way left to report its failure.
void Engine::loseDevice() {
  currentFailure();
  monitor().update([this] { driver_.lost = true; });
}

}  // namespace zeocl
