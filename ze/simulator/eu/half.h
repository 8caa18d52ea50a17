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

}  // namespace sim
