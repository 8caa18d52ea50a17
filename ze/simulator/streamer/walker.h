// Turns a walker command, and the state that earlier commands have set, into a launch.
#pragma once

#include <array>

#include "common/bits.h"
#include "common/gpu.h"
#include "common/memory.h"
#include "eu/launch.h"

namespace sim {

// ComputeState is what a context keeps from one launch to the next.
struct ComputeState {
  Heaps heaps;
  Scratch scratch;
  uint64_t bindingTablePool = 0;      // 0 while binding tables are in the surface heap
  uint32_t interfaceDescriptors = 0;  // their offset in the dynamic heap, for GPGPU_WALKER
};

// The counts are those in the dispatch registers, which a walker may use in place of its own.
Launch launchOf(const Structure &walker, const ComputeState &state,
                const std::array<uint32_t, 3> &indirectCounts, const Generation &generation, Memory &memory);

// postSyncOf gives the part of a COMPUTE_WALKER that says what to write once it is done.
Structure postSyncOf(const Structure &walker, const Generation &generation);

}  // namespace sim
