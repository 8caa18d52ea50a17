#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "common/gpu.h"
#include "eu/subslice.h"

namespace sim {

// ExecutionUnits are those of one GPU. Several command streamers may use them at once.
class ExecutionUnits {
 public:
  // A launch uses at most that many of the host's threads. With one, the seed decides all that happens.
  ExecutionUnits(const Gpu &gpu, Decoder &decoder, uint64_t seed, unsigned hostThreads);

  // reseed makes the launches that follow the same as those of new units with that seed.
  void reseed(uint64_t seed);

  // run returns when every group has ended. It throws DeviceFault, NotModelled or, once
  // `cancelled` is set, Cancelled.
  void run(const Launch &launch, const AddressSpace &space, const std::atomic<bool> &cancelled);

 private:
  class Run;

  // Subslices are lent whole, so that threads that live at the same time have different slots in scratch.
  Subslice *borrow(bool wait);
  void giveBack(Subslice *subslice);

  const Gpu &gpu_;
  Decoder &decoder_;
  std::atomic<uint64_t> seed_;
  unsigned hostThreads_;
  std::atomic<uint64_t> launches_{0};
  std::vector<Subslice> subslices_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Subslice *> idle_;
};

// hostThreads counts the processors that this process may use.
unsigned hostThreads();

}  // namespace sim
