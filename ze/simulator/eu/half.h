// The 16-bit floating types, which the host does not have.
#pragma once

#include <cstdint>

namespace sim {

// Half is an IEEE 754 binary16 number.
struct Half {
  uint16_t bits;

  // of rounds in the host's current rounding mode.
  static Half of(double value);
  [[nodiscard]] float value() const;
};

// BrainFloat is a bfloat16: the upper half of a float.
struct BrainFloat {
  uint16_t bits;

  // of always rounds to the nearest, as hardware does.
  static BrainFloat of(double value);
  [[nodiscard]] float value() const;
};

}  // namespace sim
