// Floating-point arithmetic, done by the host's in the thread's rounding mode. Singles compute in float
// lanes. Doubles compute in double lanes, and so do halves, whose results then round only once.
#include <algorithm>
#include <cfenv>
#include <cmath>

#include "common/stop.h"
#include "eu/handlers.h"
#include "eu/math_unit.h"
#include "eu/operands.h"

namespace sim {
namespace {

// Rounding puts the host in a thread's rounding mode for as long as it lives.
class Rounding {
 public:
  explicit Rounding(const Thread &thread) : mode_(reg::kRoundingMode.of(thread.dword(reg::kControl))) {
    constexpr std::array<int, 4> kHostModes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    if (mode_ != 0) std::fesetround(kHostModes[mode_]);
  }
  Rounding(const Rounding &) = delete;
  Rounding &operator=(const Rounding &) = delete;
  ~Rounding() {
    if (mode_ != 0) std::fesetround(FE_TONEAREST);
  }

 private:
  uint32_t mode_;
};

// flushDenormals turns what is a denormal in the type into zero, unless cr0 says to keep it.
template <class Real>
void flushDenormals(const Thread &thread, Type type, unsigned count, Lanes<Real> &lanes) {
  Bits keep = reg::kKeepSingleDenormals;
  double leastNormal = 0x1p-126;
  if (type == Type::kHF) {
    keep = reg::kKeepHalfDenormals;
    leastNormal = 0x1p-14;
  } else if (type == Type::kDF) {
    keep = reg::kKeepDoubleDenormals;
    leastNormal = 0x1p-1022;
  }
  if (!isFloat(type) || keep.isSet(thread.dword(reg::kControl))) return;
  eachLane(count, [&](size_t i) {
    if (std::fabs(lanes[i]) < leastNormal) lanes[i] = std::copysign(Real{0}, lanes[i]);
  });
}

template <class Real>
struct FloatValues : Values<Real> {
  FloatValues(const Thread &thread, const Instruction &instruction) : Values<Real>(thread, instruction) {
    const auto &sources = instruction.sources;
    flushDenormals(thread, sources[0].type, this->count(), this->a);
    if (instruction.sourceCount > 1) flushDenormals(thread, sources[1].type, this->count(), this->b);
    if (instruction.sourceCount > 2) flushDenormals(thread, sources[2].type, this->count(), this->c);
  }
};

template <class Real>
void finish(Thread &thread, const Instruction &instruction, LaneMask lanes, Lanes<Real> &result) {
  const Operand &destination = instruction.destination;
  if (instruction.saturate && isFloat(destination.type)) {
    eachLane(instruction.laneCount,
             [&](size_t i) { result[i] = result[i] > 0 ? std::min(result[i], Real{1}) : 0; });
  }
  flushDenormals(thread, destination.type, instruction.laneCount, result);
  destination.write(thread, destination, lanes, &result);
  if (instruction.writesAccumulator) destination.write(thread, instruction.accumulator, lanes, &result);
  if (instruction.setsFlags() && instruction.condition != Condition::kEarlyOut) {
    flagDestination(thread, instruction, lanes);
  }
}

template <class Real>
LaneMask compareSources(const Instruction &instruction, const Values<Real> &values) {
  const auto first = [&](size_t i) { return values.a[i]; };
  const auto second = [&](size_t i) { return values.b[i]; };
  return compare(instruction.condition, values.count(), first, second);
}

// With a condition, sel is a minimum or a maximum: a number wins over a NaN, and -0 is below +0.
template <class Real>
LaneMask chosenBySel(const Thread &thread, const Instruction &instruction, const Values<Real> &values,
                     LaneMask lanes) {
  if (instruction.condition == Condition::kNone) return thread.predicated(instruction);
  const bool minimum =
      instruction.condition == Condition::kLess || instruction.condition == Condition::kLessOrEqual;
  const LaneMask holds = compareSources(instruction, values);
  return lanesWhere(lanes, [&](size_t i) {
    if (values.a[i] == 0 && values.b[i] == 0) return std::signbit(values.a[i]) == minimum;
    return hasLane(holds, i) || std::isnan(values.b[i]);
  });
}

// A tiny negative number's fraction would round to 1.
template <class Real>
Real fraction(Real value) {
  const Real rest = value - std::floor(value);
  return rest == 1 ? std::nextafter(Real{1}, Real{0}) : rest;
}

template <class Real>
void compute(const Thread &thread, const Instruction &instruction, Values<Real> &values, LaneMask lanes) {
  switch (instruction.opcode) {
    case Opcode::kAdd:
      return values.compute([](Real a, Real b) { return a + b; });
    case Opcode::kMul:
      return values.compute([](Real a, Real b) { return a * b; });
    case Opcode::kMad:
    case Opcode::kMadm:
      return values.compute([](Real a, Real b, Real c) { return std::fma(b, c, a); });
    case Opcode::kMac:
      return values.compute([](Real a, Real b, Real sum) { return std::fma(a, b, sum); });
    case Opcode::kFrc:
      return values.compute([](Real a) { return fraction(a); });
    case Opcode::kRndd:
      return values.compute([](Real a) { return std::floor(a); });
    case Opcode::kRndu:
      return values.compute([](Real a) { return std::ceil(a); });
    case Opcode::kRndz:
      return values.compute([](Real a) { return std::trunc(a); });
    case Opcode::kRnde:
      return values.compute([](Real a) { return static_cast<Real>(roundeven(a)); });
    case Opcode::kSel:
      return values.select(chosenBySel(thread, instruction, values, lanes));
    case Opcode::kCsel: {
      const auto third = [&](size_t i) { return values.c[i]; };
      return values.select(
          compare(instruction.condition, values.count(), third, [](size_t) { return Real{0}; }));
    }
    default:
      return values.compute([](Real a) { return a; });
  }
}

template <class Real>
void execute(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const Rounding rounding(thread);
  FloatValues<Real> values(thread, instruction);
  if (instruction.opcode == Opcode::kCmp) {
    return finishComparison(thread, instruction, lanes, compareSources(instruction, values));
  }
  compute(thread, instruction, values, lanes);
  finish(thread, instruction, lanes, values.result);
}

// The math unit takes no notice of the rounding mode.
void executeApproximation(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  FloatValues<double> values(thread, instruction);
  if (instruction.sourceCount == 1) values.b = {};
  values.compute([&](double a, double b) {
    return approximate(instruction.opcode, a, b, instruction.destination.type, thread.surroundings->mathSeed);
  });
  finish(thread, instruction, lanes, values.result);
}

void executeEstimate(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const Rounding rounding(thread);
  FloatValues<double> values(thread, instruction);
  const Type type = instruction.destination.type;
  LaneMask earlyOuts = 0;
  eachLane(values.count(), [&](size_t i) {
    const Estimate estimate = instruction.opcode == Opcode::kInvm
                                  ? estimateQuotient(values.a[i], values.b[i], type)
                                  : estimateRoot(values.a[i], type);
    values.result[i] = estimate.value;
    earlyOuts |= static_cast<LaneMask>(estimate.earlyOut) << i;
  });
  thread.setFlags(instruction, lanes, earlyOuts);
  finish(thread, instruction, lanes, values.result);
}

template <class Real>
void executeIntegerToFloat(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const Rounding rounding(thread);
  const Values<uint64_t> integers(thread, instruction);
  const bool isUnsigned = instruction.sources[0].type == Type::kUQ;
  Lanes<Real> result;
  eachLane(integers.count(), [&](size_t i) {
    const uint64_t value = integers.a[i];
    result[i] = isUnsigned ? static_cast<Real>(value) : static_cast<Real>(static_cast<int64_t>(value));
  });
  finish(thread, instruction, lanes, result);
}

template <class Real>
void prepareIn(Instruction &instruction, Handler handler) {
  chooseAccessors<Real>(instruction);
  instruction.execute = handler;
}

bool involves(const Instruction &instruction, Type type) {
  const auto *first = instruction.sources.begin();
  return instruction.destination.type == type ||
         std::any_of(first, first + instruction.sourceCount,
                     [=](const Operand &o) { return o.type == type; });
}

}  // namespace

void prepareFloat(Instruction &instruction) {
  const Opcode opcode = instruction.opcode;
  if (isOnlyForIntegers(opcode)) throw NotModelled("this instruction on floats");
  if (isApproximation(opcode)) {
    if (involves(instruction, Type::kBF)) throw NotModelled("the math unit on bfloat16");
    prepareIn<double>(instruction, executeApproximation);
  } else if (opcode == Opcode::kInvm || opcode == Opcode::kRsqtm) {
    if (instruction.condition != Condition::kEarlyOut)
      throw NotModelled("this instruction without an early out");
    prepareIn<double>(instruction, executeEstimate);
  } else if (involves(instruction, Type::kF) && !involves(instruction, Type::kDF)) {
    prepareIn<float>(instruction, execute<float>);
  } else {
    prepareIn<double>(instruction, execute<double>);
  }
}

void prepareIntegerToFloat(Instruction &instruction) {
  if (instruction.opcode != Opcode::kMov) throw NotModelled("this instruction from integers to a float");
  const bool single = instruction.destination.type == Type::kF;
  instruction.sources[0].read = readerOf<uint64_t>(instruction.sources[0]);
  instruction.destination.write =
      single ? writerOf<float>(instruction.destination) : writerOf<double>(instruction.destination);
  instruction.execute = single ? executeIntegerToFloat<float> : executeIntegerToFloat<double>;
}

}  // namespace sim
