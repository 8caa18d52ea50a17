// Messages to the load/store cache (LSC): global memory, local memory and scratch, from DG2 on.
#include <algorithm>

#include "common/stop.h"
#include "eu/access.h"
#include "eu/send.h"

namespace sim {
namespace {

// The descriptor.
constexpr Bits kOperation{5, 0};
constexpr Bits kAddressSize{8, 7};
constexpr Bits kDataSize{11, 9};
constexpr Bits kVectorSize{14, 12};
constexpr Bits kTransposed{15, 15};
constexpr Bits kComponentMask{15, 12};  // in place of those two, for the quad operations
constexpr Bits kAddressType{30, 29};

// The extended descriptor. Where the offset is depends on the address type.
constexpr Bits kExtendedTableIndex{31, 24};
constexpr Bits kSurfaceStateOffset{31, 6};
constexpr Bits kFlatOffset{31, 12};
constexpr Bits kBoundOffset{23, 12};
constexpr Bits kStateOffsetHigh{31, 19};
constexpr Bits kStateOffsetLow{15, 12};

enum Operation : uint32_t {
  kLoad = 0x00,
  kLoadQuad = 0x02,
  kStore = 0x04,
  kStoreQuad = 0x06,
  kFirstAtomic = 0x08,
  kStoreUncompressed = 0x1c,
  kFence = 0x1f,
};

using A = AtomicOperation;
constexpr std::array kAtomics{
    A::kIncrement,
    A::kDecrement,
    A::kLoad,
    A::kStore,
    A::kAdd,
    A::kSubtract,
    A::kSignedMin,
    A::kSignedMax,
    A::kUnsignedMin,
    A::kUnsignedMax,
    A::kCompareExchange,
    A::kFloatAdd,
    A::kFloatSubtract,
    A::kFloatMin,
    A::kFloatMax,
    A::kFloatCompareExchange,
    A::kAnd,
    A::kOr,
    A::kXor,
};

enum AddressSize : uint32_t { kA32 = 2, kA64 = 3 };
enum AddressType : uint32_t { kFlat, kBindlessState, kState, kBound };
enum DataSize : uint32_t { kD32 = 2, kD64 = 3, kD8InDword = 4, kD16InDword = 5 };
constexpr std::array<unsigned, 8> kVectorSizes{1, 2, 3, 4, 8, 16, 32, 64};

unsigned addressBytes(uint32_t descriptor) {
  const uint32_t size = kAddressSize.of(descriptor);
  if (size != kA32 && size != kA64) throw NotModelled("this address size");
  return size == kA64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

unsigned elementBytes(uint32_t descriptor) {
  switch (kDataSize.of(descriptor)) {
    case kD8InDword:
      return 1;
    case kD16InDword:
      return 2;
    case kD32:
      return 4;
    case kD64:
      return 8;
    default:
      throw NotModelled("this data size");
  }
}

int64_t addressOffset(const Send &send) {
  if (!send.thread.surroundings->generation.messageOffsets) return 0;
  const Descriptor &extended = send.instruction.message.extended;
  const uint32_t bits = extended.constant;
  const uint32_t type = kAddressType.of(send.descriptor);
  if (type == kFlat) return signExtend(kFlatOffset.of(bits), kFlatOffset.width());
  if (type == kBound) return signExtend(kBoundOffset.of(bits), kBoundOffset.width());
  if (!extended.registerOffset) return 0;  // the constant is the surface
  const uint32_t offset = kStateOffsetHigh.of(bits) << kStateOffsetLow.width() | kStateOffsetLow.of(bits);
  return signExtend(offset, kStateOffsetHigh.width() + kStateOffsetLow.width());
}

Surface surfaceOf(const Send &send) {
  Thread &thread = send.thread;
  const Heaps &heaps = thread.surroundings->launch.heaps;
  if (send.instruction.message.unit == Unit::kLocalMemory) return Surface::local(thread);
  switch (kAddressType.of(send.descriptor)) {
    case kFlat:
      return Surface::flat(thread, kAddressSize.of(send.descriptor) == kA64 ? 0 : heaps.general);
    case kBindlessState:
      return Surface::described(thread, heaps.bindless + kSurfaceStateOffset.inPlace(send.extended));
    case kState:
      return Surface::described(thread, heaps.surface + kSurfaceStateOffset.inPlace(send.extended));
    default:
      return Surface::bound(thread, kExtendedTableIndex.of(send.extended));
  }
}

Lanes<uint64_t> addressesOf(const Send &send) {
  const unsigned bytes = addressBytes(send.descriptor);
  Send::requireAtLeast("address", send.address.bytes, send.instruction.laneCount * bytes);
  return readAddresses(send.address.data, bytes, send.instruction.laneCount, addressOffset(send));
}

// rowBytes divides a payload into rows of whole registers, each with room for every lane.
unsigned rowBytes(const Send &send, const Payload &payload, unsigned rows) {
  const unsigned lanesBytes = send.instruction.laneCount * registerBytesOf(elementBytes(send.descriptor));
  const unsigned least = std::max(lanesBytes, send.thread.surroundings->generation.registerBytes);
  Send::requireAtLeast("data", payload.bytes, rows * least);
  return rows == 0 ? 0 : payload.bytes / rows;
}

void requireAligned(const Lanes<uint64_t> &addresses, LaneMask lanes, unsigned bytes) {
  uint64_t allBits = 0;
  eachLaneIn(lanes, [&](size_t lane) { allBits |= addresses[lane]; });
  if ((allBits & (bytes - 1)) != 0) throw DeviceFault("a vector or a block at a misaligned address");
}

void move(const Send &send, Direction direction, bool quad) {
  const Payload &payload = direction == Direction::kLoad ? send.response : send.data;
  if (direction == Direction::kLoad && payload.bytes == 0) return;  // a prefetch
  const unsigned bytes = elementBytes(send.descriptor);
  const unsigned vectorSize = kVectorSizes[kVectorSize.of(send.descriptor)];
  const uint64_t components = quad ? kComponentMask.of(send.descriptor) : lowBits(vectorSize);
  const bool block = !quad && kTransposed.isSet(send.descriptor);
  const Lanes<uint64_t> addresses = addressesOf(send);
  if (components != 1 || block) requireAligned(addresses, send.lanes, bytes);
  Surface surface = surfaceOf(send);
  if (block) {
    if (send.instruction.laneCount != 1 || bytes < sizeof(uint32_t)) {
      throw DeviceFault("a block message for several lanes, or of less than dwords");
    }
    send.requireExactly("data", payload.bytes, vectorSize * bytes);
    return moveBlock(direction, surface, addresses[0], vectorSize * bytes, payload.data);
  }
  const Elements elements{bytes, components, rowBytes(send, payload, __builtin_popcountll(components))};
  moveScattered(direction, surface, addresses, send.lanes, elements, payload.data);
}

void atomic(const Send &send, AtomicOperation operation) {
  Atomic atomic{operation, elementBytes(send.descriptor), send.data.data, 0, nullptr};
  atomic.rowBytes = rowBytes(send, send.data, operandCount(operation));
  if (send.response.bytes != 0) {
    Send::requireAtLeast("response", send.response.bytes,
                         send.instruction.laneCount * registerBytesOf(atomic.bytes));
    atomic.results = send.response.data;
  }
  Surface surface = surfaceOf(send);
  applyAtomic(send.thread, surface, addressesOf(send), send.lanes, atomic);
}

}  // namespace

void sendToLoadStoreCache(const Send &send) {
  const uint32_t operation = kOperation.of(send.descriptor);
  switch (operation) {
    case kLoad:
    case kLoadQuad:
      return move(send, Direction::kLoad, operation == kLoadQuad);
    case kStore:
    case kStoreQuad:
    case kStoreUncompressed:
      return move(send, Direction::kStore, operation == kStoreQuad);
    case kFence:
      return fence();
    default:
      if (operation < kFirstAtomic || operation - kFirstAtomic >= kAtomics.size()) {
        throw NotModelled("load/store operation " + hex(operation));
      }
      return atomic(send, kAtomics[operation - kFirstAtomic]);
  }
}

}  // namespace sim
