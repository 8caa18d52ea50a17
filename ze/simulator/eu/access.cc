#include "eu/access.h"

#include <xmmintrin.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "common/counters.h"
#include "common/stop.h"
#include "eu/half.h"

namespace sim {
namespace {

constexpr uint32_t kUndefinedBytes = 0xa7c3e5d9;

Counter counterOf(Direction direction) {
  return direction == Direction::kLoad ? Counter::kBytesLoaded : Counter::kBytesStored;
}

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

template <class Element, Direction kDirection>
void moveElement(uint8_t *memory, uint8_t *slot, InRegister<Element> rest) {
  if constexpr (kDirection == Direction::kLoad) {
    store<InRegister<Element>>(slot, rest | load<Element>(memory));
  } else {
    store(memory, load<Element>(slot));
  }
}

template <class Element, Direction kDirection>
void moveRows(Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes, const Elements elements,
              uint8_t *row) {
  using Slot = InRegister<Element>;
  const Slot rest = elements.leavesGarbage ? kUndefinedBytes & ~lowBits(8 * sizeof(Element)) : 0;
  if (elements.components == 0) return;
  const uint64_t span = (64 - __builtin_clzll(elements.components)) * sizeof(Element);
  Lanes<uint8_t *> memory;
  eachLaneIn(lanes, [&](size_t lane) { memory[lane] = surface.at(addresses[lane], span); });
  for (uint64_t left = elements.components; left != 0; left &= left - 1) {
    const uint64_t offset = __builtin_ctzll(left) * sizeof(Element);
    eachLaneIn(lanes, [=, &memory](size_t lane) {
      moveElement<Element, kDirection>(memory[lane] + offset, row + lane * sizeof(Slot), rest);
    });
    row += elements.rowBytes;
  }
}

// Most of the bytes that kernels move are four dwords a lane, with the lanes side by side in memory.
// That is a transposition, which the host does with vector instructions.
constexpr size_t kQuad = 4;
using Quad = std::array<uint32_t, kQuad>;

bool areConsecutiveQuads(const Lanes<uint64_t> &addresses, LaneMask lanes, const Elements &elements) {
  const unsigned count = __builtin_ctzll(uint64_t{lanes} + 1);
  const bool wholeBatches = count != 0 && lanes == lowBits(count) && count % kBatchLanes == 0;
  if (!wholeBatches || elements.bytes != sizeof(uint32_t) || elements.components != lowBits(kQuad))
    return false;
  uint64_t differences = 0;
  eachLane(count, [&](size_t lane) { differences |= addresses[lane] - addresses[0] - lane * sizeof(Quad); });
  return differences == 0;
}

// transpose moves a square of dwords, whose rows are the given numbers of bytes apart.
void transpose(uint8_t *to, size_t toPitch, const uint8_t *from, size_t fromPitch) {
  __m128 rows[kQuad];
  for (size_t row = 0; row < kQuad; row++) rows[row] = load<__m128>(from + row * fromPitch);
  _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
  for (size_t row = 0; row < kQuad; row++) store(to + row * toPitch, rows[row]);
}

void moveQuads(Direction direction, uint8_t *memory, size_t laneCount, uint8_t *registers, size_t rowBytes) {
  // Threads run in no order that the host's prefetcher could follow, but one will soon want what comes next.
  constexpr size_t kAhead = 4 * kKiB;
  for (size_t lane = 0; lane < laneCount; lane += kQuad) {
    uint8_t *inMemory = memory + lane * sizeof(Quad);
    uint8_t *inRegisters = registers + lane * sizeof(uint32_t);
    __builtin_prefetch(inMemory + kAhead);
    if (direction == Direction::kLoad) {
      transpose(inRegisters, rowBytes, inMemory, sizeof(Quad));
    } else {
      transpose(inMemory, sizeof(Quad), inRegisters, rowBytes);
    }
  }
}

// numberIn gives the floating-point value that has these bits. A float holds every half exactly.
float numberIn(uint16_t bits) { return Half{bits}.value(); }
float numberIn(uint32_t bits) { return load<float>(&bits); }
double numberIn(uint64_t bits) { return load<double>(&bits); }

template <class Element>
Element combineFloats(AtomicOperation operation, Element old, Element first, Element second) {
  if constexpr (sizeof(Element) < sizeof(Half)) {
    throw NotModelled("a floating-point atomic operation on bytes");
  } else {
    const auto value = numberIn(old);
    const auto operand = numberIn(first);
    if (operation == AtomicOperation::kFloatCompareExchange) return value == operand ? second : old;
    auto result = value + operand;
    if (operation == AtomicOperation::kFloatSubtract) result = value - operand;
    if (operation == AtomicOperation::kFloatMin) result = std::fmin(value, operand);
    if (operation == AtomicOperation::kFloatMax) result = std::fmax(value, operand);
    // A float has over twice the precision of a half, so rounding a sum twice does no harm.
    if constexpr (sizeof(Element) == sizeof(Half)) return Half::of(result).bits;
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

// It is atomic on the host too, against other groups and against the host's own threads. It reports whether
// memory changed.
template <class Element>
bool applyInLane(Surface &surface, uint64_t address, size_t lane, const Atomic &atomic) {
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
  Element updated = 0;
  do {
    updated = combine(atomic.operation, old, operands[0], operands[1]);
  } while (updated != old &&
           !__atomic_compare_exchange_n(cell, &old, updated, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  if (atomic.results != nullptr) store<Slot>(atomic.results + lane * sizeof(Slot), old);
  return updated != old;
}

}  // namespace

SIM_HOT Lanes<uint64_t> readAddresses(const uint8_t *payload, unsigned addressBytes, unsigned count,
                                      int64_t offset) {
  Lanes<uint64_t> addresses;
  const auto readAs = [&](auto zero) {
    using Stored = decltype(zero);
    eachPacked<Stored>(payload, count, [&](size_t lane, Stored address) {
      addresses[lane] = static_cast<Stored>(address + offset);
    });
  };
  if (addressBytes == sizeof(uint64_t)) {
    readAs(uint64_t{});
  } else {
    readAs(uint32_t{});
  }
  return addresses;
}

SIM_HOT void moveScattered(Direction direction, Surface &surface, const Lanes<uint64_t> &addresses,
                           LaneMask lanes, const Elements &elements, uint8_t *registers) {
  if (Counters::on()) {
    const uint64_t laneCount = __builtin_popcount(lanes);
    const uint64_t componentCount = __builtin_popcountll(elements.components);
    Counters::add(counterOf(direction), laneCount * componentCount * elements.bytes);
  }
  if (areConsecutiveQuads(addresses, lanes, elements)) {
    const size_t count = __builtin_popcount(lanes);
    uint8_t *memory = surface.tryAt(addresses[0], count * sizeof(Quad));
    if (memory != nullptr) return moveQuads(direction, memory, count, registers, elements.rowBytes);
  }
  withElementType(elements.bytes, [&](auto element) {
    using Element = decltype(element);
    const auto move = direction == Direction::kLoad ? moveRows<Element, Direction::kLoad>
                                                    : moveRows<Element, Direction::kStore>;
    move(surface, addresses, lanes, elements, registers);
  });
}

void moveBlock(Direction direction, Surface &surface, uint64_t address, unsigned bytes, uint8_t *registers) {
  Counters::add(counterOf(direction), bytes);
  uint8_t *memory = surface.at(address, bytes);
  const uint8_t *from = direction == Direction::kLoad ? memory : registers;
  uint8_t *to = direction == Direction::kLoad ? registers : memory;
  // memcpy may write a dword twice, which another group could see as a lock that is released twice.
  for (unsigned done = 0; done < bytes; done += sizeof(uint32_t))
    store(to + done, load<uint32_t>(from + done));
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

void applyAtomic(Thread &thread, Surface &surface, const Lanes<uint64_t> &addresses, LaneMask lanes,
                 const Atomic &atomic) {
  withElementType(atomic.bytes, [&](auto element) {
    const LaneMask changed = lanesWhere(lanes, [&](size_t lane) {
      return applyInLane<decltype(element)>(surface, addresses[lane], lane, atomic);
    });
    if (changed == 0) thread.state = Thread::State::kSpinning;
  });
}

}  // namespace sim
