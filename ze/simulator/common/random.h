// The simulator's one source of chance: thread order, garbage, and the math unit's error.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sim {

// scramble is SplitMix64's finalizer: every bit of the input moves every bit of the output.
constexpr uint64_t scramble(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// Random is SplitMix64, which is cheap enough to draw from at every switch of thread.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    return scramble(state_);
  }

  uint32_t below(uint32_t limit) { return ((next() >> 32) * limit) >> 32; }

  // spoil overwrites bytes with garbage.
  void spoil(uint8_t *bytes, size_t size);

 private:
  uint64_t state_;
};

}  // namespace sim
