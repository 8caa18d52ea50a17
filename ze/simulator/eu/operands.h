// Moves operands between registers and lanes. An instruction computes in one of four lane types: uint32_t
// and uint64_t hold integers, extended by their own sign, and float and double hold the floating types.
#pragma once

#include <type_traits>

#include "eu/instruction.h"
#include "eu/thread.h"

namespace sim {

// chooseAccessors sets the readers and writers of an instruction that computes in Lane. Its sources must be
// of Lane's kind. So must its destination, except that floating lanes convert to integers, with saturation.
template <class Lane>
void chooseAccessors(Instruction &instruction);

template <class Lane>
Reader readerOf(const Operand &operand);

template <class Lane>
Writer writerOf(const Operand &operand);

constexpr unsigned kAnyCount = 0;

// withLaneCount passes choose an instruction's number of lanes as a constant, or kAnyCount for a rare one.
template <class Choose>
Handler withLaneCount(const Instruction &instruction, Choose choose) {
  if (instruction.laneCount == 1) return choose(std::integral_constant<unsigned, 1>{});
  if (instruction.laneCount == 8) return choose(std::integral_constant<unsigned, 8>{});
  if (instruction.laneCount == 16) return choose(std::integral_constant<unsigned, 16>{});
  return choose(std::integral_constant<unsigned, kAnyCount>{});
}

// Values are an instruction's sources and its result. A constant count of lanes unrolls every loop.
template <class LaneType, unsigned kCount = kAnyCount>
struct Values {
  using Lane = LaneType;

  Values(const Thread &thread, const Instruction &instruction) : laneCount(instruction.laneCount) {
    const auto &sources = instruction.sources;
    read(thread, sources[0], a);
    if (instruction.sourceCount > 1) read(thread, sources[1], b);
    if (instruction.sourceCount > 2) read(thread, sources[2], c);
  }

  // The commonest operands are read without a call.
  void read(const Thread &thread, const Operand &source, Lanes<Lane> &lanes) const {
    if (source.shortcut == Shortcut::kCopy) {
      eachPacked<Lane>(&thread.registers[source.offset], count(),
                       [&](size_t i, Lane value) { lanes[i] = value; });
    } else if (source.shortcut == Shortcut::kConstant) {
      eachLane(count(), [&, value = load<Lane>(source.constant.data())](size_t i) { lanes[i] = value; });
    } else if (source.shortcut == Shortcut::kBroadcast) {
      eachLane(count(),
               [&, value = load<Lane>(&thread.registers[source.offset])](size_t i) { lanes[i] = value; });
    } else {
      source.read(thread, source, count(), &lanes);
    }
  }

  // compute sets each lane of the result by a function of the first one, two or three sources.
  template <class Function>
  void compute(Function function) {
    eachLane(count(), [&](size_t i) {
      if constexpr (std::is_invocable_v<Function, Lane>) {
        result[i] = function(a[i]);
      } else if constexpr (std::is_invocable_v<Function, Lane, Lane>) {
        result[i] = function(a[i], b[i]);
      } else {
        result[i] = function(a[i], b[i], c[i]);
      }
    });
  }

  // select takes the first source in the given lanes, and the second in the others.
  void select(LaneMask first) {
    eachLane(count(), [&](size_t i) { result[i] = hasLane(first, i) ? a[i] : b[i]; });
  }

  void write(Thread &thread, const Operand &to, LaneMask lanes) const {
    uint8_t *start = &thread.registers[to.offset];
    if (to.shortcut == Shortcut::kBroadcast) {
      store(start, result[0]);
    } else if (to.shortcut == Shortcut::kCopy && count() % kBatchLanes == 0 && lanes == lowBits(count())) {
      eachLane(count(), [&](size_t i) { store(start + i * sizeof(Lane), result[i]); });
    } else {
      to.write(thread, to, lanes, &result);
    }
  }

  [[nodiscard]] unsigned count() const { return kCount == kAnyCount ? laneCount : kCount; }

  unsigned laneCount;
  Lanes<Lane> a;
  Lanes<Lane> b;
  Lanes<Lane> c;
  Lanes<Lane> result;
};

// compare gives those of the first lanes in which the condition holds between left(lane) and right(lane).
template <class Left, class Right>
LaneMask compare(Condition condition, unsigned count, Left left, Right right) {
  switch (condition) {
    case Condition::kEqual:
      return firstLanesWhere(count, [&](size_t i) { return left(i) == right(i); });
    case Condition::kNotEqual:
      return firstLanesWhere(count, [&](size_t i) { return left(i) != right(i); });
    case Condition::kGreater:
      return firstLanesWhere(count, [&](size_t i) { return left(i) > right(i); });
    case Condition::kGreaterOrEqual:
      return firstLanesWhere(count, [&](size_t i) { return left(i) >= right(i); });
    case Condition::kLess:
      return firstLanesWhere(count, [&](size_t i) { return left(i) < right(i); });
    case Condition::kLessOrEqual:
      return firstLanesWhere(count, [&](size_t i) { return left(i) <= right(i); });
    case Condition::kUnordered:
      return firstLanesWhere(count, [&](size_t i) { return !(left(i) <= right(i) || left(i) > right(i)); });
    default:
      return 0;
  }
}

// finishComparison ends a cmp: the lanes where it holds get their flag set, and all ones in the destination.
void finishComparison(Thread &thread, const Instruction &instruction, LaneMask lanes, LaneMask holds);

// flagDestination applies a condition to what an instruction has just written, against zero.
void flagDestination(Thread &thread, const Instruction &instruction, LaneMask lanes);

}  // namespace sim
