#include "eu/half.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "common/bits.h"

namespace sim {
namespace {

constexpr Bits kSign{15, 15};
constexpr Bits kExponent{14, 10};
constexpr Bits kFraction{9, 0};
constexpr int kFractionBits = 10;
constexpr int kLeastExponent = -14;
constexpr uint32_t kLargest = 0x7bff;
constexpr uint32_t kInfinity = 0x7c00;
constexpr uint32_t kQuietNan = 0x7e00;

bool overflowsToInfinity(bool negative) {
  const int mode = std::fegetround();
  return mode == FE_TONEAREST || mode == (negative ? FE_DOWNWARD : FE_UPWARD);
}

uint32_t magnitudeOf(double value) {
  if (std::isnan(value)) return kQuietNan;
  if (std::isinf(value)) return kInfinity;
  const int exponent = std::max(std::ilogb(value), kLeastExponent);
  const auto significand =
      static_cast<uint32_t>(std::fabs(std::rint(std::ldexp(value, kFractionBits - exponent))));
  // The significand's leading one adds the last step to the exponent, and so does a carry from rounding.
  const uint32_t magnitude = ((exponent - kLeastExponent) << kFractionBits) + significand;
  if (magnitude <= kLargest) return magnitude;
  return overflowsToInfinity(value < 0) ? kInfinity : kLargest;
}

}  // namespace

Half Half::of(double value) {
  return {static_cast<uint16_t>(kSign.holding(std::signbit(value) ? 1 : 0) | magnitudeOf(value))};
}

float Half::value() const {
  const uint32_t exponent = kExponent.of(bits);
  const uint32_t fraction = kFraction.of(bits);
  float magnitude = 0;
  if (exponent == kExponent.of(kInfinity)) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  } else {
    const uint64_t units =
        exponent == 0 ? fraction : uint64_t{fraction | 1U << kFractionBits} << (exponent - 1);
    magnitude = static_cast<float>(units) * 0x1p-24F;
  }
  return kSign.isSet(bits) ? -magnitude : magnitude;
}

BrainFloat BrainFloat::of(double value) {
  constexpr uint32_t kQuiet = 0x40;
  const auto single = static_cast<float>(value);
  const auto all = load<uint32_t>(&single);
  const uint32_t upper = all >> 16;
  if (std::isnan(single)) return {static_cast<uint16_t>(upper | kQuiet)};
  const uint32_t justUnderHalf = lowBits(15);
  return {static_cast<uint16_t>((all + justUnderHalf + (upper & 1)) >> 16)};
}

float BrainFloat::value() const {
  const uint32_t all = uint32_t{bits} << 16;
  return load<float>(&all);
}

}  // namespace sim
