// What the integer instructions that count, find and move bits do in one lane.
#pragma once

#include <cstdint>

#include "common/bits.h"

namespace sim {

constexpr uint32_t kNoBitFound = UINT32_MAX;

inline uint32_t leadingZeros(uint32_t value) { return value == 0 ? 32 : __builtin_clz(value); }

inline uint32_t firstBitFromLow(uint32_t value) { return value == 0 ? kNoBitFound : __builtin_ctz(value); }

// For a negative number, it is the first bit that differs from the sign.
inline uint32_t firstBitFromHigh(int64_t value) {
  const auto bits = static_cast<uint32_t>(value < 0 ? ~value : value);
  return bits == 0 ? kNoBitFound : __builtin_clz(bits);
}

inline uint32_t reverseBits(uint32_t value) {
  uint32_t reversed = 0;
  for (unsigned bit = 0; bit < 32; bit++) reversed |= (value >> bit & 1) << (31 - bit);
  return reversed;
}

inline uint64_t rotateLeft(uint64_t value, uint64_t count, unsigned width) {
  const uint64_t bits = value & lowBits(width);
  return bits << (count % width) | bits >> (-count % width);
}

// The value comes extended by its own sign, which fills a field that reaches past bit 31.
inline uint64_t extractField(uint64_t width, uint64_t offset, int64_t value, bool isSigned) {
  const unsigned bits = width % 32;
  if (bits == 0) return 0;
  const uint64_t field = value >> (offset % 32);
  return isSigned ? signExtend(field, bits) : field & lowBits(bits);
}

inline uint64_t fieldMask(uint64_t width, uint64_t offset) { return lowBits(width % 32) << (offset % 32); }

inline uint32_t insertField(uint32_t mask, uint32_t field, uint32_t base) {
  return mask == 0 ? base : (field << __builtin_ctz(mask) & mask) | (base & ~mask);
}

// Bit n of the table is the result for the inputs a, b and c that are bits 0, 1 and 2 of n.
template <class Lane>
Lane booleanFunction(uint8_t table, Lane a, Lane b, Lane c) {
  const auto row = [table](unsigned n) { return Lane{0} - (table >> n & 1); };
  const auto choose = [](Lane by, Lane ifClear, Lane ifSet) { return (by & ifSet) | (~by & ifClear); };
  const Lane withoutC = choose(b, choose(a, row(0), row(1)), choose(a, row(2), row(3)));
  const Lane withC = choose(b, choose(a, row(4), row(5)), choose(a, row(6), row(7)));
  return choose(c, withoutC, withC);
}

// dotProduct sums the products of four pairs of bytes.
inline int64_t dotProduct(uint64_t left, bool leftSigned, uint64_t right, bool rightSigned) {
  const auto byte = [](uint64_t packed, unsigned shift, bool isSigned) {
    return isSigned ? signExtend(packed >> shift, 8) : static_cast<int64_t>(packed >> shift & 0xff);
  };
  int64_t sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += byte(left, shift, leftSigned) * byte(right, shift, rightSigned);
  return sum;
}

}  // namespace sim
