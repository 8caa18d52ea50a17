#include "eu/operands.h"

#include <cmath>
#include <limits>

#include "common/stop.h"
#include "eu/half.h"

namespace sim {
namespace {

template <class Lane, class Stored>
Lane widen(Stored value) {
  if constexpr (std::is_class_v<Stored>) {
    return value.value();
  } else {
    return static_cast<Lane>(value);  // NOLINT(bugprone-signed-char-misuse): bytes are numbers here
  }
}

template <class Stored, class Lane>
Stored narrow(Lane value) {
  if constexpr (std::is_class_v<Stored>) {
    return Stored::of(value);
  } else if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<Lane>) {
    using Limits = std::numeric_limits<Stored>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<Lane>(Limits::min())) return Limits::min();
    if (value >= std::ldexp(Lane{1}, Limits::digits)) return Limits::max();
    return static_cast<Stored>(value);
  } else {
    return static_cast<Stored>(value);
  }
}

// An address register of a disabled lane may hold anything, so an indirect address wraps around.
size_t indirectOffset(const Thread &thread, const Operand &operand, size_t lane) {
  const size_t row = operand.region == Region::kIndirectPerRow ? lane / operand.rowLanes : 0;
  const auto address = load<uint16_t>(&thread.registers[operand.offset + row * sizeof(uint16_t)]);
  return static_cast<size_t>(address + operand.displacement + operand.laneOffsets[lane]) % reg::kGeneralBytes;
}

template <class Lane>
void modify(const Operand &operand, unsigned count, Lanes<Lane> &lanes) {
  if constexpr (std::is_floating_point_v<Lane>) {
    if (operand.absolute) eachLane(count, [&](size_t i) { lanes[i] = std::fabs(lanes[i]); });
  } else {
    if (operand.absolute && isSignedInteger(operand.type)) {
      using Signed = std::make_signed_t<Lane>;
      eachLane(count, [&](size_t i) { lanes[i] = static_cast<Signed>(lanes[i]) < 0 ? -lanes[i] : lanes[i]; });
    }
    if (operand.invert) eachLane(count, [&](size_t i) { lanes[i] = ~lanes[i]; });
  }
  if (operand.negate) eachLane(count, [&](size_t i) { lanes[i] = -lanes[i]; });
}

template <class Lane, class Stored, Region kRegion>
void read(const Thread &thread, const Operand &operand, unsigned count, void *to) {
  auto &lanes = *static_cast<Lanes<Lane> *>(to);
  const uint8_t *start =
      operand.file == File::kImmediate ? operand.immediate.data() : &thread.registers[operand.offset];
  if constexpr (kRegion == Region::kScalar) {
    const Lane value = widen<Lane>(load<Stored>(start));
    eachLane(count, [&](size_t i) { lanes[i] = value; });
  } else if constexpr (kRegion == Region::kPacked) {
    eachPacked<Stored>(start, count, [&](size_t i, Stored value) { lanes[i] = widen<Lane>(value); });
  } else if constexpr (kRegion == Region::kStrided) {
    eachLane(count, [&](size_t i) { lanes[i] = widen<Lane>(load<Stored>(start + operand.laneOffsets[i])); });
  } else {
    eachLane(count, [&](size_t i) {
      lanes[i] = widen<Lane>(load<Stored>(&thread.registers[indirectOffset(thread, operand, i)]));
    });
  }
  if (operand.modified()) modify(operand, count, lanes);
}

template <class Lane, class Stored>
void write(Thread &thread, const Operand &operand, LaneMask mask, const void *from) {
  const auto &lanes = *static_cast<const Lanes<Lane> *>(from);
  if (operand.indirect()) {
    eachLaneIn(mask, [&](size_t i) {
      store(&thread.registers[indirectOffset(thread, operand, i)], narrow<Stored>(lanes[i]));
    });
    return;
  }
  uint8_t *start = &thread.registers[operand.offset];
  if (operand.region == Region::kPacked) {
    constexpr LaneMask kBatch = lowBits(kBatchLanes);
    for (size_t first = 0; first < kMostLanes && (mask >> first & kBatch) == kBatch; first += kBatchLanes) {
      std::array<Stored, kBatchLanes> batch;
      for (size_t i = 0; i < kBatchLanes; i++) batch[i] = narrow<Stored>(lanes[first + i]);
      store(start + first * sizeof(Stored), batch);
      mask &= ~(kBatch << first);
    }
  }
  eachLaneIn(mask, [&](size_t i) { store(start + operand.laneOffsets[i], narrow<Stored>(lanes[i])); });
}

// withIntegerType and withFloatType call choose with a value of the host's type for an operand's.
template <class Choose>
auto withIntegerType(Type type, Choose choose) {
  switch (type) {
    case Type::kUB:
      return choose(uint8_t{});
    case Type::kB:
      return choose(int8_t{});
    case Type::kUW:
      return choose(uint16_t{});
    case Type::kW:
      return choose(int16_t{});
    case Type::kUD:
      return choose(uint32_t{});
    case Type::kD:
      return choose(int32_t{});
    case Type::kUQ:
      return choose(uint64_t{});
    case Type::kQ:
      return choose(int64_t{});
    default:
      throw NotModelled("a float among integers");
  }
}

template <class Choose>
auto withFloatType(Type type, Choose choose) {
  switch (type) {
    case Type::kHF:
      return choose(Half{});
    case Type::kBF:
      return choose(BrainFloat{});
    case Type::kF:
      return choose(float{});
    case Type::kDF:
      return choose(double{});
    default:
      throw NotModelled("an integer among floats");
  }
}

template <class Lane>
void findShortcut(Operand &operand) {
  if (operand.file == File::kImmediate && operand.region == Region::kScalar) {
    static const Thread kAnyThread;
    Lanes<Lane> lanes;
    operand.read(kAnyThread, operand, 1, &lanes);
    store(operand.constant.data(), lanes[0]);
    operand.shortcut = Shortcut::kConstant;
  }
  const bool sameType =
      bytesOf(operand.type) == sizeof(Lane) && isFloat(operand.type) == std::is_floating_point_v<Lane>;
  if (!sameType || operand.modified() || operand.file == File::kImmediate) return;
  if (operand.region == Region::kPacked) operand.shortcut = Shortcut::kCopy;
  if (operand.region == Region::kScalar) operand.shortcut = Shortcut::kBroadcast;
}

template <class Lane>
LaneMask compareWithZero(const Thread &thread, const Instruction &instruction) {
  Lanes<Lane> written;
  readerOf<Lane>(instruction.destination)(thread, instruction.destination, instruction.laneCount, &written);
  if constexpr (std::is_integral_v<Lane>) {
    if (isSignedInteger(instruction.destination.type)) {
      const auto value = [&](size_t i) { return static_cast<int64_t>(written[i]); };
      return compare(instruction.condition, instruction.laneCount, value, [](size_t) { return int64_t{0}; });
    }
  }
  const auto value = [&](size_t i) { return written[i]; };
  return compare(instruction.condition, instruction.laneCount, value, [](size_t) { return Lane{0}; });
}

}  // namespace

template <class Lane>
Reader readerOf(const Operand &operand) {
  const auto choose = [&](auto stored) -> Reader {
    using Stored = decltype(stored);
    if (operand.region == Region::kScalar) return read<Lane, Stored, Region::kScalar>;
    if (operand.region == Region::kPacked) return read<Lane, Stored, Region::kPacked>;
    if (operand.region == Region::kStrided) return read<Lane, Stored, Region::kStrided>;
    return read<Lane, Stored, Region::kIndirect>;
  };
  if constexpr (std::is_integral_v<Lane>) {
    return withIntegerType(operand.type, choose);
  } else {
    return withFloatType(operand.type, choose);
  }
}

template <class Lane>
Writer writerOf(const Operand &operand) {
  const auto choose = [](auto stored) -> Writer { return write<Lane, decltype(stored)>; };
  if constexpr (std::is_floating_point_v<Lane>) {
    if (isFloat(operand.type)) return withFloatType(operand.type, choose);
  }
  return withIntegerType(operand.type, choose);
}

template <class Lane>
void chooseAccessors(Instruction &instruction) {
  for (size_t i = 0; i < instruction.sourceCount; i++) {
    instruction.sources[i].read = readerOf<Lane>(instruction.sources[i]);
    findShortcut<Lane>(instruction.sources[i]);
  }
  if (instruction.laneCount == 1 || instruction.destination.region == Region::kPacked) {
    findShortcut<Lane>(instruction.destination);
  }
  // A comparison writes bits, whatever it compares.
  const bool bits = instruction.opcode == Opcode::kCmp;
  instruction.destination.write =
      bits ? writerOf<uint64_t>(instruction.destination) : writerOf<Lane>(instruction.destination);
  instruction.accumulator.write = instruction.destination.write;
}

void finishComparison(Thread &thread, const Instruction &instruction, LaneMask lanes, LaneMask holds) {
  thread.setFlags(instruction, lanes, holds);
  const Operand &destination = instruction.destination;
  if (destination.file == File::kNull) return;
  Lanes<uint64_t> result;
  eachLane(instruction.laneCount, [&](size_t i) { result[i] = hasLane(holds, i) ? ~uint64_t{0} : 0; });
  destination.write(thread, destination, lanes, &result);
}

void flagDestination(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  const LaneMask holds = isFloat(instruction.destination.type)
                             ? compareWithZero<double>(thread, instruction)
                             : compareWithZero<uint64_t>(thread, instruction);
  thread.setFlags(instruction, lanes, holds);
}

template void chooseAccessors<uint32_t>(Instruction &);
template void chooseAccessors<uint64_t>(Instruction &);
template void chooseAccessors<float>(Instruction &);
template void chooseAccessors<double>(Instruction &);
template Reader readerOf<uint64_t>(const Operand &);
template Writer writerOf<float>(const Operand &);
template Writer writerOf<double>(const Operand &);

}  // namespace sim
