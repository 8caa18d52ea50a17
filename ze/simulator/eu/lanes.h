// A value for each SIMD lane, and the loops over them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/bits.h"

// A hot function is built twice, with all that it calls, and the dynamic linker picks AVX2's where there is
// one. That choice comes too early for the sanitizers, and clang cannot clone a template.
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SIM_HOT
#else
#define SIM_HOT __attribute__((flatten, target_clones("default", "avx2")))
#endif

namespace sim {

constexpr unsigned kMostLanes = 32;

// LaneMask has a bit for each lane.
using LaneMask = uint32_t;

template <class Lane>
using Lanes = std::array<Lane, kMostLanes>;

constexpr bool hasLane(LaneMask mask, unsigned lane) { return (mask >> lane & 1) != 0; }

// Lanes are computed in whole batches, whose fixed size lets the compiler use the host's vector instructions.
constexpr unsigned kBatchLanes = 8;

// eachLane visits the first lanes and, if they are several, the rest of their last batch.
template <class Visit>
void eachLane(unsigned count, Visit visit) {
  if (count == 1) {
    visit(size_t{0});
    return;
  }
  for (size_t first = 0; first < count; first += kBatchLanes) {
    for (size_t i = 0; i < kBatchLanes; i++) visit(first + i);
  }
}

// eachPacked is eachLane for values that lie side by side in bytes. It passes each lane's value too.
template <class Stored, class Visit>
void eachPacked(const uint8_t *bytes, unsigned count, Visit visit) {
  if (count == 1) return visit(size_t{0}, load<Stored>(bytes));
  for (size_t first = 0; first < count; first += kBatchLanes) {
    std::array<Stored, kBatchLanes> batch;
    for (size_t i = 0; i < kBatchLanes; i++) batch[i] = load<Stored>(bytes + (first + i) * sizeof(Stored));
    for (size_t i = 0; i < kBatchLanes; i++) visit(first + i, batch[i]);
  }
}

template <class Visit>
void eachLaneIn(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<size_t>(__builtin_ctz(mask)));
}

// lanesWhere gives those lanes of the mask for which the test holds.
template <class Test>
LaneMask lanesWhere(LaneMask mask, Test test) {
  LaneMask found = 0;
  eachLaneIn(mask, [&](size_t lane) { found |= static_cast<LaneMask>(test(lane)) << lane; });
  return found;
}

// firstLanesWhere is lanesWhere for a test that is cheap and safe in every lane that eachLane visits.
template <class Test>
LaneMask firstLanesWhere(unsigned count, Test test) {
  static constexpr Lanes<LaneMask> kBits = [] {
    Lanes<LaneMask> bits{};
    for (size_t lane = 0; lane < kMostLanes; lane++) bits[lane] = LaneMask{1} << lane;
    return bits;
  }();
  LaneMask found = 0;
  eachLane(count, [&](size_t lane) { found |= kBits[lane] & -static_cast<LaneMask>(test(lane)); });
  return found;
}

}  // namespace sim
