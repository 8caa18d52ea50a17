#include "eu/access.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "common/stop.h"

namespace sim {
namespace {

constexpr uint32_t kUndefinedBytes = 0xa7c3e5d9;

// withElementType calls visit with an unsigned integer of that many bytes.
template <class Visit>
void withElementType(unsigned bytes, Visit visit) {
  if (bytes == 1) return visit(uint8_t{});
  if (bytes == 2) return visit(uint16_t{});
  if (bytes == 4) return visit(uint32_t{});
  visit(uint64_t{});
}

template <class Element>
using InRegister = std::conditional_t<sizeof(Element) == sizeof(uint64_t), uint64_t, uint32_t>;

template <class Element>
void moveRows(Direction direction, Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes,
              const Elements &elements, uint8_t *row) {
  using Slot = InRegister<Element>;
  const Slot rest = elements.leavesGarbage ? kUndefinedBytes & ~lowBits(8 * sizeof(Element)) : 0;
  for (uint64_t left = elements.components; left != 0; left &= left - 1) {
    const uint64_t offset = __builtin_ctzll(left) * sizeof(Element);
    const auto memory = [&](size_t lane) { return surface.at(addresses[lane] + offset, sizeof(Element)); };
    if (direction == Direction::kLoad) {
      eachLaneIn(lanes, [&](size_t lane) { store<Slot>(row + lane * sizeof(Slot), rest | load<Element>(memory(lane))); });
    } else {
      eachLaneIn(lanes, [&](size_t lane) { store(memory(lane), load<Element>(row + lane * sizeof(Slot))); });
    }
    row += elements.rowBytes;
  }
}

template <class Element>
Element combineFloats(AtomicOperation operation, Element old, Element first, Element second) {
  if constexpr (sizeof(Element) < sizeof(float)) {
    throw NotModelled("an atomic operation on halves");
  } else {
    using Real = std::conditional_t<sizeof(Element) == sizeof(float), float, double>;
    const auto value = load<Real>(&old);
    const auto operand = load<Real>(&first);
    if (operation == AtomicOperation::kFloatCompareExchange) return value == operand ? second : old;
    Real result = value + operand;
    if (operation == AtomicOperation::kFloatSubtract) result = value - operand;
    if (operation == AtomicOperation::kFloatMin) result = std::fmin(value, operand);
    if (operation == AtomicOperation::kFloatMax) result = std::fmax(value, operand);
    return load<Element>(&result);
  }
}

template <class Element>
Element combine(AtomicOperation operation, Element old, Element first, Element second) {
  using Signed = std::make_signed_t<Element>;
  switch (operation) {
    case AtomicOperation::kIncrement:
      return old + 1;
    case AtomicOperation::kDecrement:
      return old - 1;
    case AtomicOperation::kLoad:
      return old;
    case AtomicOperation::kStore:
      return first;
    case AtomicOperation::kAdd:
      return old + first;
    case AtomicOperation::kSubtract:
      return old - first;
    case AtomicOperation::kSignedMin:
      return std::min(static_cast<Signed>(old), static_cast<Signed>(first));
    case AtomicOperation::kSignedMax:
      return std::max(static_cast<Signed>(old), static_cast<Signed>(first));
    case AtomicOperation::kUnsignedMin:
      return std::min(old, first);
    case AtomicOperation::kUnsignedMax:
      return std::max(old, first);
    case AtomicOperation::kCompareExchange:
      return old == first ? second : old;
    case AtomicOperation::kAnd:
      return old & first;
    case AtomicOperation::kOr:
      return old | first;
    case AtomicOperation::kXor:
      return old ^ first;
    default:
      return combineFloats(operation, old, first, second);
  }
}

// It is atomic on the host too, against other groups and against the host's own threads.
template <class Element>
void applyInLane(Surface &surface, uint64_t address, size_t lane, const Atomic &atomic) {
  using Slot = InRegister<Element>;
  uint8_t *memory = surface.at(address, sizeof(Element));
  if (reinterpret_cast<uintptr_t>(memory) % sizeof(Element) != 0) {
    throw DeviceFault("a misaligned atomic operation at " + hex(address));
  }
  std::array<Element, 2> operands{};
  for (size_t i = 0; i < operandCount(atomic.operation); i++) {
    operands[i] = load<Element>(atomic.operands + i * atomic.rowBytes + lane * sizeof(Slot));
  }
  auto *cell = reinterpret_cast<Element *>(memory);
  Element old = __atomic_load_n(cell, __ATOMIC_SEQ_CST);
  while (!__atomic_compare_exchange_n(cell, &old, combine(atomic.operation, old, operands[0], operands[1]), false,
                                      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  if (atomic.results != nullptr) store<Slot>(atomic.results + lane * sizeof(Slot), old);
}

}  // namespace

Lanes<uint64_t> readAddresses(const uint8_t *payload, unsigned addressBytes, LaneMask lanes, int64_t offset) {
  Lanes<uint64_t> addresses;
  if (addressBytes == sizeof(uint64_t)) {
    eachLaneIn(lanes, [&](size_t i) { addresses[i] = load<uint64_t>(payload + i * sizeof(uint64_t)) + offset; });
  } else {
    const auto narrowOffset = static_cast<uint32_t>(offset);
    eachLaneIn(lanes, [&](size_t i) { addresses[i] = load<uint32_t>(payload + i * sizeof(uint32_t)) + narrowOffset; });
  }
  return addresses;
}

void moveScattered(Direction direction, Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes,
                   const Elements &elements, uint8_t *registers) {
  withElementType(elements.bytes, [&](auto element) {
    moveRows<decltype(element)>(direction, surface, addresses, lanes, elements, registers);
  });
}

void moveBlock(Direction direction, Surface &surface, uint64_t address, unsigned bytes, uint8_t *registers) {
  for (unsigned done = 0; done < bytes; done += sizeof(uint32_t)) {
    uint8_t *memory = surface.at(address + done, sizeof(uint32_t));
    if (direction == Direction::kLoad) {
      store(registers + done, load<uint32_t>(memory));
    } else {
      store(memory, load<uint32_t>(registers + done));
    }
  }
}

unsigned operandCount(AtomicOperation operation) {
  switch (operation) {
    case AtomicOperation::kIncrement:
    case AtomicOperation::kDecrement:
    case AtomicOperation::kLoad:
      return 0;
    case AtomicOperation::kCompareExchange:
    case AtomicOperation::kFloatCompareExchange:
      return 2;
    default:
      return 1;
  }
}

void applyAtomic(Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes, const Atomic &atomic) {
  withElementType(atomic.bytes, [&](auto element) {
    eachLaneIn(lanes, [&](size_t lane) { applyInLane<decltype(element)>(surface, addresses[lane], lane, atomic); });
  });
}

}  // namespace sim
