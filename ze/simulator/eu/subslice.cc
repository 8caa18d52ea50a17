#include "eu/subslice.h"

#include <algorithm>

#include "common/stop.h"

namespace sim {
namespace {

// Enough company for a thread to meet races, and little enough to stay in the host's cache.
constexpr size_t kFewestGroups = 2;
constexpr size_t kFewestThreads = 8;

// A turn lasts for 1, 2, 4 and so on to 512 messages and branches. Short ones find races, and long ones are
// fast.
constexpr uint32_t kTurnLengths = 10;

// Spoiling registers costs more than a short kernel does. A launch's first thread in each slot gets fresh
// garbage, and later only one in this many. The others get what the last thread left, as on hardware.
constexpr uint32_t kThreadsPerSpoiling = 64;

}  // namespace

Grid::Grid(const Launch &launch) : first_(launch.firstGroup) {
  for (size_t axis = 0; axis < counts_.size(); axis++) {
    counts_[axis] = std::max(launch.endGroup[axis], first_[axis]) - first_[axis];
    if (__builtin_mul_overflow(size_, counts_[axis], &size_))
      throw DeviceFault("more groups than could ever run");
  }
}

std::optional<std::array<uint32_t, 3>> Grid::take() {
  uint64_t index = next_++;
  if (index >= size_) return std::nullopt;
  std::array<uint32_t, 3> id = first_;
  for (size_t axis = 0; axis < id.size(); axis++) {
    id[axis] += index % counts_[axis];
    index /= counts_[axis];
  }
  return id;
}

void Subslice::begin(Surroundings &surroundings, Grid &grid) {
  const unsigned threads = surroundings.launch.threadsPerGroup();
  if (threads == 0 || threads > threads_.size()) {
    throw DeviceFault("a group of " + std::to_string(threads) + " threads, where a subslice holds 1 to " +
                      std::to_string(threads_.size()));
  }
  surroundings_ = &surroundings;
  grid_ = &grid;
  slotsUsed_ = 0;
  live_.clear();
  groups_.clear();
  freeSlots_.clear();
  for (size_t slot = threads_.size(); slot > 0; slot--) freeSlots_.push_back(slot - 1);
  admitGroups();
}

Thread &Subslice::threadFor(unsigned slot) {
  if (threads_[slot] == nullptr) threads_[slot] = std::make_unique<Thread>();
  Random &random = surroundings_->random;
  if (slot >= slotsUsed_ || random.below(kThreadsPerSpoiling) == 0) {
    threads_[slot]->spoilRegisters(surroundings_->generation, random);
  }
  slotsUsed_ = std::max(slotsUsed_, slot + 1);
  return *threads_[slot];
}

void Subslice::admitGroups() {
  const Launch &launch = surroundings_->launch;
  const unsigned threads = launch.threadsPerGroup();
  while (freeSlots_.size() >= threads && (groups_.size() < kFewestGroups || live_.size() < kFewestThreads)) {
    const std::optional<std::array<uint32_t, 3>> id = grid_->take();
    if (!id) return;
    Group &group = groups_.emplace_back();
    group.id = *id;
    group.liveThreads = threads;
    group.localMemory.resize(launch.localBytes);
    surroundings_->random.spoil(group.localMemory.data(), group.localMemory.size());
    for (unsigned index = 0; index < threads; index++) {
      const unsigned slot = freeSlots_.back();
      freeSlots_.pop_back();
      Thread &thread = threadFor(slot);
      thread.start(*surroundings_, group, index, firstSlot_ + slot);
      live_.push_back(&thread);
    }
  }
}

bool Subslice::step() {
  if (live_.empty()) return false;
  Random &random = surroundings_->random;
  size_t index = random.below(live_.size());
  for (size_t tried = 1; !live_[index]->canRun(); tried++) {
    if (tried == live_.size())
      throw DeviceFault("threads wait at a barrier that the rest of their group never reaches");
    index = index + 1 == live_.size() ? 0 : index + 1;
  }
  live_[index]->run(1U << random.below(kTurnLengths));
  if (live_[index]->state == Thread::State::kEnded) retire(index);
  return true;
}

void Subslice::retire(size_t liveIndex) {
  const Thread &thread = *live_[liveIndex];
  live_[liveIndex] = live_.back();
  live_.pop_back();
  freeSlots_.push_back(thread.slot - firstSlot_);
  thread.group->liveThreads--;
  if (thread.group->liveThreads != 0) return;
  groups_.remove_if([](const Group &group) { return group.liveThreads == 0; });
  admitGroups();
}

}  // namespace sim
