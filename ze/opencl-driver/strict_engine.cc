// Strict mode's schedule. Commands start in order, as the specification promises, but each is deferred for
// as long as nothing obliges it to finish, and the deferred ones run newest first.
#include "engine.h"

namespace zeocl {
namespace {

// How long work stays in flight when the host does not ask for it.
constexpr std::chrono::milliseconds kHold{200};

}  // namespace

void Engine::runOutOfOrder() {
  Jobs deferred;
  for (;;) {
    // Later commands may yet arrive, to overtake the deferred ones.
    if (!deferred.empty()) holdBack(deferred.front());
    Job job;
    const bool tookOne = take(job, /*block=*/deferred.empty());
    if (!tookOne) {
      if (deferred.empty()) return;
      runNewest(deferred);
      continue;
    }
    holdBack(job);
    while (job.command->awaitsEarlier && !deferred.empty()) runNewest(deferred);
    if (job.command->awaitsItsList) runSameList(*job.command, deferred);
    if (!satisfyWaits(job, deferred)) {
      abandon(job);
    } else if (job.command->work) {
      deferred.push_back(std::move(job));
    } else {
      retire(job);
    }
  }
}

// An in-order list has at most one deferred job. Those of the queue's other lists stay deferred.
void Engine::runSameList(const Command &command, Jobs &deferred) {
  const auto isOfTheList = [&](const Job &job) { return job.command->recording == command.recording; };
  const auto earlier = std::find_if(deferred.begin(), deferred.end(), isOfTheList);
  if (earlier == deferred.end()) return;
  std::rotate(earlier, earlier + 1, deferred.end());
  runNewest(deferred);
}

// Runs as few deferred jobs as will let a job start.
bool Engine::satisfyWaits(const Job &job, Jobs &deferred) {
  const auto &waits = job.command->waits;
  const auto isAwaited = [&](const Job &other) {
    return std::count(waits.begin(), waits.end(), other.command->signal) != 0;
  };
  while (!deferred.empty() && !canStart(job, /*block=*/false)) {
    // With no signaller here, the host or another queue may need any of these before it signals.
    const auto signaller = std::find_if(deferred.begin(), deferred.end(), isAwaited);
    if (signaller != deferred.end()) std::rotate(signaller, signaller + 1, deferred.end());
    runNewest(deferred);
  }
  return canStart(job, /*block=*/true);
}

// A host that goes on without waiting must find the work undone, however fast the device is.
void Engine::holdBack(const Job &job) const {
  std::unique_lock lock(monitor().mutex);
  monitor().changed.wait_until(lock, job.submitted + kHold,
                               [&] { return stopping_ || monitor().hostIsWaiting(job.submitted); });
}

// Runs the last deferred job to its end, with only the device memory open that it has a right to.
void Engine::runNewest(Jobs &deferred) {
  Job job = std::move(deferred.back());
  deferred.pop_back();
  holdBack(job);

  const Command &command = *job.command;
  Allocations reachable = command.memory;
  if (command.kernel) {
    const bool reachesAll = (command.indirectAccess & ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE) != 0;
    for (const auto &allocation : driver_.heap.all()) {
      if (reachesAll || allocation->resident) reachable.push_back(allocation);
    }
  }
  for (const auto &allocation : reachable) allocation->open();
  start(job);
  await(job);
  for (const auto &allocation : reachable) allocation->close();
  retire(job);
}

}  // namespace zeocl
