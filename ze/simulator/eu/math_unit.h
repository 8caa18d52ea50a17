// The math unit: the functions that hardware only approximates, and the start of an IEEE division or root.
#pragma once

#include <cstdint>

#include "eu/instruction.h"

namespace sim {

// approximate gives a function's value with as much error as Intel's math library must bear. A result
// that the type holds exactly is exact. Any other is one of the type's two numbers on either side of it,
// chosen by the seed and the value; a sine or cosine is only within 2^-11. The host must round to nearest.
double approximate(Opcode function, double a, double b, Type type, uint64_t seed);

// Estimate is what math.invm and math.rsqtm give.
struct Estimate {
  double value;
  bool earlyOut;  // the value is the final quotient or root, not a reciprocal for madm to refine
};

Estimate estimateQuotient(double dividend, double divisor, Type type);
Estimate estimateRoot(double radicand, Type type);

}  // namespace sim
