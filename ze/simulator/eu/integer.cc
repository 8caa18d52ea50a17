// Integer arithmetic. In 64-bit lanes every result of narrower sources is exact until it is written. Most
// instructions only need its low 32 bits, and run faster in 32-bit lanes.
#include <algorithm>

#include "common/stop.h"
#include "eu/bit_operations.h"
#include "eu/handlers.h"
#include "eu/operands.h"

namespace sim {
namespace {

using Wide = uint64_t;
using Exact = __int128;

// exactly gives the number that a lane stands for. Only a 64-bit type leaves any doubt.
Exact exactly(const Operand &source, Wide lane) {
  if (source.type == Type::kUQ) return source.negate ? -Exact{-lane} : Exact{lane};
  return static_cast<int64_t>(lane);
}

bool hasWideSource(const Instruction &instruction) {
  const auto *first = instruction.sources.begin();
  return std::any_of(first, first + instruction.sourceCount,
                     [](const Operand &o) { return bytesOf(o.type) == 8; });
}

// wraps tells the operations that computeWrapping knows. Their low bits need no higher bits of a source.
bool wraps(const Instruction &instruction) {
  switch (instruction.opcode) {
    case Opcode::kMov:
    case Opcode::kNot:
    case Opcode::kAnd:
    case Opcode::kOr:
    case Opcode::kXor:
    case Opcode::kBfn:
    case Opcode::kAdd:
    case Opcode::kAdd3:
    case Opcode::kMul:
    case Opcode::kMad:
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kMac:
    case Opcode::kMacl:
      return true;
    default:
      return instruction.opcode == Opcode::kSel && instruction.condition == Condition::kNone;
  }
}

unsigned shiftCountMask(const Instruction &instruction) {
  return bytesOf(instruction.destination.type) == 8 || bytesOf(instruction.sources[0].type) == 8 ? 63 : 31;
}

template <class Lane, unsigned kCount>
void computeWrapping(const Thread &thread, const Instruction &instruction, Values<Lane, kCount> &values) {
  switch (instruction.opcode) {
    case Opcode::kNot:
      return values.compute([](Lane a) { return ~a; });
    case Opcode::kAnd:
      return values.compute([](Lane a, Lane b) { return a & b; });
    case Opcode::kOr:
      return values.compute([](Lane a, Lane b) { return a | b; });
    case Opcode::kXor:
      return values.compute([](Lane a, Lane b) { return a ^ b; });
    case Opcode::kBfn:
      return values.compute([table = instruction.truthTable](Lane a, Lane b, Lane c) {
        return booleanFunction(table, a, b, c);
      });
    case Opcode::kAdd:
      return values.compute([](Lane a, Lane b) { return a + b; });
    case Opcode::kAdd3:
      return values.compute([](Lane a, Lane b, Lane c) { return a + b + c; });
    case Opcode::kMul:
      return values.compute([](Lane a, Lane b) { return a * b; });
    case Opcode::kMad:
      return values.compute([](Lane a, Lane b, Lane c) { return a + b * c; });
    case Opcode::kMac:
      return values.compute([](Lane a, Lane b, Lane sum) { return sum + a * b; });
    case Opcode::kMach:
    case Opcode::kMacl:
      // These finish a 32-bit multiplication, of which a mul has left the part with src1's low word.
      return values.compute([](Lane a, Lane b, Lane partial) { return partial + a * (b >> 16 << 16); });
    case Opcode::kShl:
      return values.compute([most = shiftCountMask(instruction)](Lane a, Lane b) { return a << (b & most); });
    case Opcode::kShr: {
      const auto ownBits = static_cast<Lane>(lowBits(bitsOf(instruction.sources[0].type)));
      const unsigned most = shiftCountMask(instruction);
      return values.compute([=](Lane a, Lane b) { return (a & ownBits) >> (b & most); });
    }
    case Opcode::kSel:
      return values.select(thread.predicated(instruction));
    default:
      return values.compute([](Lane a) { return a; });
  }
}

template <class Lane, unsigned kCount>
SIM_HOT void executeWrapping(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  Values<Lane, kCount> values(thread, instruction);
  computeWrapping(thread, instruction, values);
  values.write(thread, instruction.destination, lanes);
  if (instruction.setsFlags()) flagDestination(thread, instruction, lanes);
}

// This is for sources that Number, a 32-bit type, holds exactly.
template <class Number, unsigned kCount>
SIM_HOT void executeNarrowComparison(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const Values<uint32_t, kCount> values(thread, instruction);
  const auto first = [&](size_t i) { return static_cast<Number>(values.a[i]); };
  const auto second = [&](size_t i) { return static_cast<Number>(values.b[i]); };
  finishComparison(thread, instruction, lanes, compare(instruction.condition, values.count(), first, second));
}

LaneMask compareSources(const Instruction &instruction, const Values<Wide> &values) {
  const auto first = [&](size_t i) { return exactly(instruction.sources[0], values.a[i]); };
  const auto second = [&](size_t i) { return exactly(instruction.sources[1], values.b[i]); };
  return compare(instruction.condition, values.count(), first, second);
}

void executeComparison(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const Values<Wide> values(thread, instruction);
  finishComparison(thread, instruction, lanes, compareSources(instruction, values));
}

void writeAccumulator(Thread &thread, const Operand &accumulator, LaneMask lanes, const Lanes<Wide> &values) {
  if (bytesOf(accumulator.type) != sizeof(uint32_t))
    return accumulator.write(thread, accumulator, lanes, &values);
  const size_t start = accumulator.offset;
  eachLaneIn(lanes, [&](size_t i) {
    const size_t offset = start + accumulator.laneOffsets[i];
    thread.setDword(offset, values[i]);
    thread.setDword(offset + reg::kAccumulatorBytes, values[i] >> 32);
  });
}

// Every 32-bit multiplication begins so.
template <unsigned kCount>
SIM_HOT void executeProductToAccumulator(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  Values<Wide, kCount> values(thread, instruction);
  values.compute([](Wide a, Wide b) { return a * b; });
  const Operand &accumulator = instruction.destination;
  if (lanes != lowBits(values.count())) return writeAccumulator(thread, accumulator, lanes, values.result);
  uint8_t *low = &thread.registers[accumulator.offset];
  uint8_t *high = low + reg::kAccumulatorBytes;
  eachLane(values.count(), [&](size_t i) { store<uint32_t>(low + i * sizeof(uint32_t), values.result[i]); });
  eachLane(values.count(),
           [&](size_t i) { store<uint32_t>(high + i * sizeof(uint32_t), values.result[i] >> 32); });
}

bool isProductToAccumulator(const Instruction &instruction) {
  const Operand &destination = instruction.destination;
  const bool wholeBatches = instruction.laneCount % kBatchLanes == 0 && destination.region == Region::kPacked;
  return instruction.opcode == Opcode::kMul && destination.file == File::kAccumulator &&
         bytesOf(destination.type) == sizeof(uint32_t) && (instruction.laneCount == 1 || wholeBatches) &&
         !instruction.saturate && !instruction.setsFlags() && !instruction.writesAccumulator;
}

// A source that is the accumulator has been read as dwords. This gives it its upper halves.
void widenAccumulator(const Thread &thread, const Operand &accumulator, unsigned count, Lanes<Wide> &values) {
  if (bytesOf(accumulator.type) != sizeof(uint32_t)) return;
  eachLane(count, [&](size_t i) {
    const Wide high = thread.dword(accumulator.offset + accumulator.laneOffsets[i] + reg::kAccumulatorBytes);
    values[i] = high << 32 | static_cast<uint32_t>(values[i]);
  });
}

// Division by zero gives the number furthest from zero on the dividend's side.
Wide divide(const Instruction &instruction, int64_t dividend, int64_t divisor) {
  if (divisor != 0) return instruction.opcode == Opcode::kQuotient ? dividend / divisor : dividend % divisor;
  if (!isSignedInteger(instruction.destination.type)) return UINT32_MAX;
  return dividend < 0 ? INT32_MIN : INT32_MAX;
}

int64_t withSign(Wide lane) { return static_cast<int64_t>(lane); }

void computeBits(const Instruction &instruction, Values<Wide> &values) {
  const unsigned width = bitsOf(instruction.sources[0].type);
  switch (instruction.opcode) {
    case Opcode::kAsr:
      if (instruction.sources[0].type == Type::kUQ)
        return values.compute([](Wide a, Wide b) { return a >> (b % 64); });
      return values.compute(
          [most = shiftCountMask(instruction)](Wide a, Wide b) { return withSign(a) >> (b & most); });
    case Opcode::kRol:
      return values.compute([=](Wide a, Wide b) { return rotateLeft(a, b, width); });
    case Opcode::kRor:
      return values.compute([=](Wide a, Wide b) { return rotateLeft(a, -b, width); });
    case Opcode::kLzd:
      return values.compute([](Wide a) { return leadingZeros(a); });
    case Opcode::kFbl:
      return values.compute([](Wide a) { return firstBitFromLow(a); });
    case Opcode::kFbh:
      return values.compute([](Wide a) { return firstBitFromHigh(withSign(a)); });
    case Opcode::kCbit:
      return values.compute([=](Wide a) { return __builtin_popcountll(a & lowBits(width)); });
    case Opcode::kBfrev:
      return values.compute([](Wide a) { return reverseBits(a); });
    case Opcode::kBfe:
      return values.compute(
          [isSigned = isSignedInteger(instruction.destination.type)](Wide a, Wide b, Wide c) {
            return extractField(a, b, withSign(c), isSigned);
          });
    case Opcode::kBfi1:
      return values.compute([](Wide a, Wide b) { return fieldMask(a, b); });
    default:
      return values.compute([](Wide a, Wide b, Wide c) { return insertField(a, b, c); });
  }
}

void computeWide(const Thread &thread, const Instruction &instruction, Values<Wide> &values) {
  if (readsAccumulator(instruction.opcode))
    widenAccumulator(thread, instruction.accumulator, values.count(), values.c);
  if (wraps(instruction) || instruction.opcode == Opcode::kMach)
    return computeWrapping(thread, instruction, values);
  switch (instruction.opcode) {
    case Opcode::kSel:
      return values.select(compareSources(instruction, values));
    case Opcode::kCsel: {
      const auto third = [&](size_t i) { return exactly(instruction.sources[2], values.c[i]); };
      return values.select(
          compare(instruction.condition, values.count(), third, [](size_t) { return Exact{0}; }));
    }
    case Opcode::kAvg:
      return values.compute([](Wide a, Wide b) { return withSign(a + b + 1) >> 1; });
    case Opcode::kAddc:
      return values.compute([](Wide a, Wide b) { return (a & UINT32_MAX) + (b & UINT32_MAX); });
    case Opcode::kSubb:
      return values.compute([](Wide a, Wide b) { return (a & UINT32_MAX) - (b & UINT32_MAX); });
    case Opcode::kDp4a:
      return values.compute([&sources = instruction.sources](Wide sum, Wide b, Wide c) {
        return sum + dotProduct(b, isSignedInteger(sources[1].type), c, isSignedInteger(sources[2].type));
      });
    case Opcode::kQuotient:
    case Opcode::kRemainder:
      return values.compute([&](Wide a, Wide b) { return divide(instruction, withSign(a), withSign(b)); });
    default:
      return computeBits(instruction, values);
  }
}

void saturate(const Instruction &instruction, Values<Wide> &values) {
  const Type type = instruction.destination.type;
  const Exact most = lowBits(isSignedInteger(type) ? bitsOf(type) - 1 : bitsOf(type));
  const Exact least = isSignedInteger(type) ? -most - 1 : 0;
  const auto &sources = instruction.sources;
  eachLane(values.count(), [&](size_t i) {
    Exact exact = withSign(values.result[i]);
    if (instruction.opcode == Opcode::kMov) exact = exactly(sources[0], values.a[i]);
    if (instruction.opcode == Opcode::kAdd)
      exact = exactly(sources[0], values.a[i]) + exactly(sources[1], values.b[i]);
    values.result[i] = static_cast<Wide>(std::clamp(exact, least, most));
  });
}

SIM_HOT void executeWide(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  Values<Wide> values(thread, instruction);
  computeWide(thread, instruction, values);
  if (instruction.opcode == Opcode::kAddc || instruction.opcode == Opcode::kSubb) {
    eachLane(values.count(), [&](size_t i) { values.c[i] = values.result[i] >> 32 & 1; });
    writeAccumulator(thread, instruction.accumulator, lanes, values.c);
  } else if (instruction.writesAccumulator) {
    writeAccumulator(thread, instruction.accumulator, lanes, values.result);
  }
  if (instruction.opcode == Opcode::kMach)
    eachLane(values.count(), [&](size_t i) { values.result[i] >>= 32; });
  if (instruction.saturate) saturate(instruction, values);

  if (instruction.destination.file == File::kAccumulator) {
    writeAccumulator(thread, instruction.destination, lanes, values.result);
  } else {
    values.write(thread, instruction.destination, lanes);
  }
  if (instruction.setsFlags()) flagDestination(thread, instruction, lanes);
}

// holdsExactly reports whether every value of a source, as it is modified, is one of a 32-bit type's.
bool holdsExactly(Type type, const Operand &source) {
  if (source.modified() || bytesOf(source.type) > bytesOf(type)) return false;
  if (isSignedInteger(source.type)) return isSignedInteger(type);
  return source.type == type || bytesOf(source.type) < bytesOf(type);
}

template <class Number>
bool prepareNarrowComparison(Instruction &instruction, Type type) {
  if (!holdsExactly(type, instruction.sources[0]) || !holdsExactly(type, instruction.sources[1]))
    return false;
  chooseAccessors<uint32_t>(instruction);
  instruction.execute = withLaneCount(
      instruction, [](auto count) -> Handler { return executeNarrowComparison<Number, count>; });
  return true;
}

void prepareComparison(Instruction &instruction) {
  if (prepareNarrowComparison<int32_t>(instruction, Type::kD)) return;
  if (prepareNarrowComparison<uint32_t>(instruction, Type::kUD)) return;
  chooseAccessors<Wide>(instruction);
  instruction.execute = executeComparison;
}

template <class Lane>
void prepareWrapping(Instruction &instruction) {
  chooseAccessors<Lane>(instruction);
  instruction.execute =
      withLaneCount(instruction, [](auto count) -> Handler { return executeWrapping<Lane, count>; });
}

}  // namespace

void prepareInteger(Instruction &instruction) {
  const Opcode opcode = instruction.opcode;
  if (isOnlyForFloats(opcode)) throw NotModelled("this instruction on integers");
  const bool saturatesExactly = opcode == Opcode::kMov || opcode == Opcode::kAdd;
  const bool divides = opcode == Opcode::kQuotient || opcode == Opcode::kRemainder;
  if (hasWideSource(instruction) && (divides || (instruction.saturate && !saturatesExactly))) {
    throw NotModelled("this instruction on 64-bit integers");
  }
  const Operand &destination = instruction.destination;
  const bool onlyWrites =
      destination.file != File::kAccumulator && !instruction.writesAccumulator && !instruction.saturate;
  if (opcode == Opcode::kCmp) {
    prepareComparison(instruction);
  } else if (isProductToAccumulator(instruction)) {
    chooseAccessors<Wide>(instruction);
    instruction.execute =
        withLaneCount(instruction, [](auto count) -> Handler { return executeProductToAccumulator<count>; });
  } else if (!wraps(instruction) || !onlyWrites) {
    chooseAccessors<Wide>(instruction);
    instruction.execute = executeWide;
  } else if (bytesOf(destination.type) == sizeof(Wide) || hasWideSource(instruction)) {
    prepareWrapping<Wide>(instruction);
  } else {
    prepareWrapping<uint32_t>(instruction);
  }
}

}  // namespace sim
