// What the command streamer gives the execution units.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "eu/lanes.h"

namespace sim {

// Heaps are the base addresses from which commands and messages count their offsets.
struct Heaps {
  uint64_t general = 0;
  uint64_t surface = 0;
  uint64_t dynamic = 0;
  uint64_t indirect = 0;
  uint64_t instruction = 0;
  uint64_t bindless = 0;
};

// Scratch is where threads spill.
struct Scratch {
  // With COMPUTE_WALKER, this says where the scratch surface's state is. Before, it is scratch's own offset.
  uint32_t pointer = 0;
  // Before COMPUTE_WALKER, each thread has 1 KiB times two to this power.
  uint32_t sizeExponent = 0;
};

// Launch is one walker command: a grid of groups that all run one kernel.
struct Launch {
  Heaps heaps;
  Scratch scratch;
  uint32_t kernelOffset = 0;        // in the instruction heap
  uint32_t indirectDataOffset = 0;  // from which the kernel loads the rest of its arguments
  uint32_t bindingTableOffset = 0;
  uint64_t bindingTable = 0;

  std::array<uint32_t, 3> firstGroup{};
  std::array<uint32_t, 3> endGroup{1, 1, 1};
  LaneMask lanes = 0;
  LaneMask lastThreadLanes = 0;
  uint32_t localBytes = 0;
  bool hasBarrier = false;
  uint32_t roundingMode = 0;
  bool keepsDenormals = false;

  // For each thread of a group, what its registers hold from r1 on.
  std::vector<std::vector<uint8_t>> payloads;

  [[nodiscard]] unsigned threadsPerGroup() const { return payloads.size(); }
};

}  // namespace sim
