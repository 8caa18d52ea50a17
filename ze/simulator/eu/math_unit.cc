#include "eu/math_unit.h"

#include <algorithm>
#include <cmath>

#include "common/bits.h"
#include "common/random.h"

namespace sim {
namespace {

double trueValue(Opcode function, double a, double b) {
  switch (function) {
    case Opcode::kInv:
      return 1 / a;
    case Opcode::kLog:
      return std::log2(a);
    case Opcode::kExp:
      return std::exp2(a);
    case Opcode::kSqrt:
      return std::sqrt(a);
    case Opcode::kRsqrt:
      return 1 / std::sqrt(a);
    case Opcode::kSin:
      return std::sin(a);
    case Opcode::kCos:
      return std::cos(a);
    case Opcode::kPow:
      return std::pow(std::fabs(a), b);
    default:
      return a / b;
  }
}

// lastPlace gives the exponent of the last bit that the type has for a number of this size.
int lastPlace(double value, Type type) {
  const int leastExponent = type == Type::kHF ? -14 : -126;
  const int fractionBits = type == Type::kHF ? 10 : 23;
  return std::max(std::ilogb(value), leastExponent) - fractionBits;
}

// Hardware refines with a wider exponent than the type's. Where that could matter we take the early out.
bool moderate(double value, Type type) {
  const double limit = type == Type::kDF ? 0x1p200 : 0x1p20;
  return std::fabs(value) < limit && std::fabs(value) > 1 / limit;
}

}  // namespace

double approximate(Opcode function, double a, double b, Type type, uint64_t seed) {
  constexpr int kLastPlaceOfSine = -11;
  const double value = trueValue(function, a, b);
  if (type == Type::kDF || !std::isnormal(value)) return value;
  const bool sine = function == Opcode::kSin || function == Opcode::kCos;
  const int place = sine ? std::max(kLastPlaceOfSine, lastPlace(value, type)) : lastPlace(value, type);
  const double units = std::ldexp(std::fabs(value), -place);
  // What is far below the smallest denormal is zero, as an underflowing exp must be.
  const bool up = units >= 0.5 && (scramble(load<uint64_t>(&units) ^ seed) & 1) != 0;
  return std::copysign(std::ldexp(up ? std::ceil(units) : std::floor(units), place), value);
}

Estimate estimateQuotient(double dividend, double divisor, Type type) {
  if (moderate(dividend, type) && moderate(divisor, type)) return {1 / divisor, false};
  return {dividend / divisor, true};
}

Estimate estimateRoot(double radicand, Type type) {
  if (moderate(radicand, type) && radicand > 0) return {1 / std::sqrt(radicand), false};
  return {std::sqrt(radicand), true};
}

}  // namespace sim
