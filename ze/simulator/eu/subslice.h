#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "eu/thread.h"

namespace sim {

// Grid hands out a launch's groups, in order, to the subslices that run it.
class Grid {
 public:
  explicit Grid(const Launch &launch);

  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] bool exhausted() const { return next_ >= size_; }
  std::optional<std::array<uint32_t, 3>> take();

 private:
  std::array<uint32_t, 3> first_;
  std::array<uint64_t, 3> counts_{};
  uint64_t size_ = 1;
  std::atomic<uint64_t> next_{0};
};

// Subslice holds a few groups at a time, and interleaves their threads at random. One host thread runs it.
class Subslice {
 public:
  Subslice(unsigned firstSlot, unsigned slots) : firstSlot_(firstSlot), threads_(slots) {}

  // begin drops what an earlier launch may have left.
  void begin(Surroundings &surroundings, Grid &grid);

  // step gives one thread a turn, and reports whether there is more to do.
  bool step();

 private:
  Thread &threadFor(unsigned slot);
  void admitGroups();
  void retire(size_t liveIndex);

  unsigned firstSlot_;
  std::vector<std::unique_ptr<Thread>> threads_;  // by slot, made when first needed
  std::vector<unsigned> freeSlots_;
  std::vector<Thread *> live_;
  std::list<Group> groups_;
  unsigned slotsUsed_ = 0;  // in this launch; a slot is first used only after all those below it
  Surroundings *surroundings_ = nullptr;
  Grid *grid_ = nullptr;
};

}  // namespace sim
