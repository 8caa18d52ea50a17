// What the memory messages of every generation come down to: scattered, block and atomic accesses.
#pragma once

#include <cstdint>

#include "eu/lanes.h"
#include "eu/surface.h"

namespace sim {

enum class Direction { kLoad, kStore };

// Elements says what each lane moves. In memory its components are side by side. In
// registers, each component that is present has a row, in which the lanes are side by side.
struct Elements {
  unsigned bytes;       // of one component in memory; in a register it takes at least a dword
  uint64_t components;  // a bit for each one that is present
  unsigned rowBytes;
  // Whether a load of less than a dword leaves the rest of it undefined, rather than zero.
  bool leavesGarbage = false;
};

// registerBytesOf is how much of a row an element of that size takes.
constexpr unsigned registerBytesOf(unsigned bytes) { return bytes < 4 ? 4 : bytes; }

// readAddresses takes the addresses from a payload. One of 32 bits wraps around when the offset is added.
Lanes<uint64_t> readAddresses(const uint8_t *payload, unsigned addressBytes, unsigned count,
                              int64_t offset = 0);

void moveScattered(Direction direction, Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes,
                   const Elements &elements, uint8_t *registers);

// moveBlock moves consecutive dwords.
void moveBlock(Direction direction, Surface &surface, uint64_t address, unsigned bytes, uint8_t *registers);

// clang-format off
enum class AtomicOperation {
  kIncrement, kDecrement, kLoad, kStore, kAdd, kSubtract, kSignedMin, kSignedMax, kUnsignedMin, kUnsignedMax,
  kCompareExchange, kAnd, kOr, kXor, kFloatAdd, kFloatSubtract, kFloatMin, kFloatMax, kFloatCompareExchange,
};
// clang-format on

unsigned operandCount(AtomicOperation operation);

// Atomic is an atomic operation for each lane. Operands and results are rows, as for Elements.
struct Atomic {
  AtomicOperation operation;
  unsigned bytes;
  const uint8_t *operands;
  unsigned rowBytes;
  uint8_t *results;  // null if the old values are not wanted
};

// A thread whose operation changes nothing is likely waiting for a lock, so that ends its turn.
void applyAtomic(Thread &thread, Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes,
                 const Atomic &atomic);

}  // namespace sim
