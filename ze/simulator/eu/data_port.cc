// Messages to the legacy data ports: all memory on Tiger Lake, and on DG2 the prologue, spills and block I/O.
#include <optional>

#include "common/stop.h"
#include "eu/access.h"
#include "eu/send.h"

namespace sim {
namespace {

// The descriptor. What bits 13 to 8 mean depends on the message type.
constexpr Bits kBindingTableIndex{7, 0};
constexpr Bits kMessageType{18, 14};
constexpr Bits kHasHeader{19, 19};

constexpr Bits kBlockSize{10, 8};
constexpr Bits kA64BlockKind{12, 11};
constexpr Bits kByteIsSimd16{8, 8};
constexpr Bits kElementCount{11, 10};  // as a power of two
constexpr Bits kA64ElementKind{9, 8};
constexpr Bits kA64IsSimd16{12, 12};
constexpr Bits kDisabledComponents{11, 8};
constexpr Bits kUntypedSimd{13, 12};
constexpr Bits kAtomicOperation{11, 8};
constexpr Bits kFloatOperation{10, 8};
constexpr Bits kAtomicIsSimd8{12, 12};
constexpr Bits kA64AtomicIs64Bits{12, 12};
constexpr Bits kAtomicReturns{13, 13};

constexpr Bits kIsScratch{18, 18};
constexpr Bits kScratchIsStore{17, 17};
constexpr Bits kScratchHwords{13, 12};  // as a power of two
constexpr Bits kScratchOffset{11, 0};   // in hwords

// The header is one register. For scratch it is a copy of r0.
constexpr Field kBlockOffset{2, {31, 0}};
constexpr Field kHeaderScratchSize{3, {3, 0}};
constexpr Field kBufferBase{5, {31, 10}};

constexpr unsigned kHwordBytes = 32;
constexpr unsigned kOwordBytes = 16;
constexpr unsigned kSurfaceStateBytes = 64;
constexpr Bits kBindlessIndex{31, 12};  // in the extended descriptor before DG2, and from then:
constexpr Bits kBindlessOffset{31, 6};

enum Port0Type : uint32_t {
  kOwordBlockRead = 0x00,
  kDwordAlignedBlockRead = 0x01,
  kByteGather = 0x04,
  kMemoryFence = 0x07,
  kOwordBlockWrite = 0x08,
  kByteScatter = 0x0c,
};

enum Port1Type : uint32_t {
  kUntypedRead = 0x01,
  kUntypedAtomic = 0x02,
  kUntypedWordAtomic = 0x03,
  kUntypedWrite = 0x09,
  kA64Gather = 0x10,
  kA64UntypedRead = 0x11,
  kA64Atomic = 0x12,
  kA64WordAtomic = 0x13,
  kA64BlockRead = 0x14,
  kA64BlockWrite = 0x15,
  kA64UntypedWrite = 0x19,
  kA64Scatter = 0x1a,
  kUntypedFloatAtomic = 0x1b,
  kUntypedHalfAtomic = 0x1c,
  kA64FloatAtomic = 0x1d,
  kA64HalfAtomic = 0x1e,
};

enum A64BlockKind : uint32_t { kOwordAligned, kDwordAligned };
enum A64ElementKind : uint32_t { kBytes, kDwords, kQwords };
constexpr uint32_t kUntypedSimd16 = 1;

using A = AtomicOperation;
constexpr std::array<std::optional<A>, 16> kIntegerAtomics{
    std::nullopt,  A::kAnd,       A::kOr,          A::kXor,         A::kStore,
    A::kIncrement, A::kDecrement, A::kAdd,         A::kSubtract,    std::nullopt,
    A::kSignedMax, A::kSignedMin, A::kUnsignedMax, A::kUnsignedMin, A::kCompareExchange,
};
constexpr std::array<std::optional<A>, 8> kFloatAtomics{
    std::nullopt, A::kFloatMax, A::kFloatMin, A::kFloatCompareExchange, A::kFloatAdd, A::kFloatSubtract,
};

// DataPortMessage is one message. The ports see src0 and src1 as one payload: a header, addresses, and data.
class DataPortMessage {
 public:
  explicit DataPortMessage(const Send &send)
      : send_(send), descriptor_(send.descriptor), hasHeader_(kHasHeader.isSet(descriptor_)) {
    auto *bytes = reinterpret_cast<uint8_t *>(payload_.data());
    std::memcpy(bytes, send.address.data, send.address.bytes);
    std::memcpy(bytes + send.address.bytes, send.data.data, send.data.bytes);
    rest_ = {bytes, send.address.bytes + send.data.bytes};
    if (hasHeader_) take("header", around().generation.registerBytes);
  }

  // Unlike other blocks, scratch takes notice of which lanes are enabled.
  void deliverToScratch() {
    const Direction direction = storesIf(kScratchIsStore.isSet(descriptor_));
    const unsigned bytes = kHwordBytes << kScratchHwords.of(descriptor_);
    const uint64_t offset = uint64_t{kScratchOffset.of(descriptor_)} * kHwordBytes;
    uint8_t *registers = dataFor(direction, bytes);
    Surface memory = scratch();
    if (send_.lanes == send_.instruction.lanes) return moveBlock(direction, memory, offset, bytes, registers);
    for (unsigned done = 0; done < bytes; done += sizeof(uint32_t)) {
      const unsigned lane = done / sizeof(uint32_t) % send_.instruction.laneCount;
      if (hasLane(send_.lanes, lane))
        moveBlock(direction, memory, offset + done, sizeof(uint32_t), registers + done);
    }
  }

  void deliverToPort0() {
    const uint32_t type = kMessageType.of(descriptor_);
    switch (type) {
      case kOwordBlockRead:
      case kOwordBlockWrite:
        return block(storesIf(type == kOwordBlockWrite), surface(),
                     uint64_t{header()[kBlockOffset]} * kOwordBytes, kOwordBytes);
      case kDwordAlignedBlockRead:
        return block(Direction::kLoad, surface(), header()[kBlockOffset], sizeof(uint32_t));
      case kByteGather:
      case kByteScatter:
        takeAddresses(sizeof(uint32_t), kByteIsSimd16.isSet(descriptor_));
        return bytes(storesIf(type == kByteScatter), surface());
      case kMemoryFence:
        return fence();
      default:
        throw NotModelled("message " + hex(type) + " of data port 0");
    }
  }

  void deliverToPort1() {
    const uint32_t type = kMessageType.of(descriptor_);
    switch (type) {
      case kUntypedRead:
      case kUntypedWrite:
        return untyped(storesIf(type == kUntypedWrite), surface(), sizeof(uint32_t));
      case kA64UntypedRead:
      case kA64UntypedWrite:
        return untyped(storesIf(type == kA64UntypedWrite), stateless(), sizeof(uint64_t));
      case kA64Gather:
      case kA64Scatter:
        return scatteredA64(storesIf(type == kA64Scatter));
      case kA64BlockRead:
      case kA64BlockWrite:
        return blockA64(storesIf(type == kA64BlockWrite));
      case kUntypedAtomic:
      case kUntypedFloatAtomic:
        takeAddresses(sizeof(uint32_t), !kAtomicIsSimd8.isSet(descriptor_));
        return atomic(surface(), type == kUntypedFloatAtomic, sizeof(uint32_t));
      case kUntypedWordAtomic:
      case kUntypedHalfAtomic:
        takeAddresses(sizeof(uint32_t), !kAtomicIsSimd8.isSet(descriptor_));
        return atomic(surface(), type == kUntypedHalfAtomic, sizeof(uint16_t));
      case kA64WordAtomic:
      case kA64HalfAtomic:
        takeAddresses(sizeof(uint64_t), false);
        return atomic(stateless(), type == kA64HalfAtomic, sizeof(uint16_t));
      case kA64Atomic:
      case kA64FloatAtomic:
        takeAddresses(sizeof(uint64_t), false);
        return atomic(stateless(), type == kA64FloatAtomic,
                      kA64AtomicIs64Bits.isSet(descriptor_) ? sizeof(uint64_t) : sizeof(uint32_t));
      default:
        throw NotModelled("message " + hex(type) + " of data port 1");
    }
  }

 private:
  static Direction storesIf(bool stores) { return stores ? Direction::kStore : Direction::kLoad; }

  [[nodiscard]] const Surroundings &around() const { return *send_.thread.surroundings; }

  [[nodiscard]] Structure header() const {
    if (!hasHeader_) throw DeviceFault("a block message without a header");
    return {payload_.data(), kHwordBytes / sizeof(uint32_t)};
  }

  uint8_t *take(const char *part, unsigned bytes) {
    Send::requireAtLeast(part, rest_.bytes, bytes);
    uint8_t *taken = rest_.data;
    rest_ = {taken + bytes, rest_.bytes - bytes};
    return taken;
  }

  void takeAddresses(unsigned addressBytes, bool simd16) {
    width_ = simd16 ? 16 : 8;
    lanes_ = send_.lanes & lowBits(width_);
    addresses_ = readAddresses(take("address", width_ * addressBytes), addressBytes, width_);
  }

  // dataFor gives the registers that a load fills or a store empties. Nothing may go the other way.
  [[nodiscard]] uint8_t *dataFor(Direction direction, unsigned bytes) const {
    const bool loads = direction == Direction::kLoad;
    send_.requireExactly("response", send_.response.bytes, loads ? bytes : 0);
    send_.requireExactly("data", rest_.bytes, loads ? 0 : bytes);
    return loads ? send_.response.data : rest_.data;
  }

  [[nodiscard]] bool isStateless() const {
    const uint32_t index = kBindingTableIndex.of(descriptor_);
    return index == Surface::kStateless || index == Surface::kStatelessIncoherent;
  }

  [[nodiscard]] Surface stateless() const {
    if (!isStateless()) throw DeviceFault("a message with 64-bit addresses that names a surface");
    return Surface::flat(send_.thread, 0);
  }

  [[nodiscard]] Surface surface() const {
    const Heaps &heaps = around().launch.heaps;
    if (isStateless() && hasHeader_)
      return Surface::flat(send_.thread, heaps.general + header().inPlace(kBufferBase));
    const uint32_t index = kBindingTableIndex.of(descriptor_);
    if (index != Surface::kBindless) return Surface::bound(send_.thread, index);
    const uint32_t offset = around().generation.computeWalker
                                ? kBindlessOffset.inPlace(send_.extended)
                                : kBindlessIndex.of(send_.extended) * kSurfaceStateBytes;
    return Surface::described(send_.thread, heaps.bindless + offset);
  }

  [[nodiscard]] Surface scratch() const {
    const Heaps &heaps = around().launch.heaps;
    if (around().generation.computeWalker) {
      return Surface::described(send_.thread,
                                heaps.surface + uint64_t{header()[kBufferBase]} * kSurfaceStateBytes);
    }
    return Surface::bounded(send_.thread, heaps.general + header().inPlace(kBufferBase),
                            kKiB << header()[kHeaderScratchSize], "scratch");
  }

  void block(Direction direction, Surface memory, uint64_t address, unsigned alignment) {
    constexpr std::array<unsigned, 8> kOwords{1, 0, 2, 4, 8, 16};
    const unsigned bytes = kOwords[kBlockSize.of(descriptor_)] * kOwordBytes;
    if (bytes == 0) throw NotModelled("this block size");
    if (address % alignment != 0) throw DeviceFault("a misaligned block at " + hex(address));
    moveBlock(direction, memory, address, bytes, dataFor(direction, bytes));
  }

  void blockA64(Direction direction) {
    const uint32_t kind = kA64BlockKind.of(descriptor_);
    if (kind != kOwordAligned && kind != kDwordAligned) throw NotModelled("this kind of block");
    block(direction, stateless(), header().qword(0), kind == kOwordAligned ? kOwordBytes : sizeof(uint32_t));
  }

  void scattered(Direction direction, Surface &memory, unsigned elementBytes, uint64_t components) {
    const Elements elements{elementBytes, components, width_ * registerBytesOf(elementBytes), true};
    uint8_t *registers = dataFor(direction, __builtin_popcountll(components) * elements.rowBytes);
    moveScattered(direction, memory, addresses_, lanes_, elements, registers);
  }

  void bytes(Direction direction, Surface memory) {
    const unsigned count = 1U << kElementCount.of(descriptor_);
    if (count > sizeof(uint32_t)) throw NotModelled("more than four scattered bytes");
    scattered(direction, memory, count, 1);
  }

  // Intel's manuals require aligned addresses. That hardware drops the low bits of others is our assumption.
  void alignAddresses() {
    eachLane(width_, [&](size_t lane) { addresses_[lane] &= ~uint64_t{sizeof(uint32_t) - 1}; });
  }

  void untyped(Direction direction, Surface memory, unsigned addressBytes) {
    takeAddresses(addressBytes, kUntypedSimd.of(descriptor_) == kUntypedSimd16);
    alignAddresses();
    scattered(direction, memory, sizeof(uint32_t), kDisabledComponents.of(~descriptor_));
  }

  void scatteredA64(Direction direction) {
    takeAddresses(sizeof(uint64_t), kA64IsSimd16.isSet(descriptor_));
    const uint32_t kind = kA64ElementKind.of(descriptor_);
    Surface memory = stateless();
    if (kind == kBytes) return bytes(direction, memory);
    if (kind != kDwords && kind != kQwords) throw NotModelled("this kind of element");
    alignAddresses();
    const unsigned count = 1U << kElementCount.of(descriptor_);
    scattered(direction, memory, kind == kQwords ? sizeof(uint64_t) : sizeof(uint32_t), lowBits(count));
  }

  void atomic(Surface memory, bool onFloats, unsigned elementBytes) {
    const std::optional<A> operation = onFloats ? kFloatAtomics[kFloatOperation.of(descriptor_)]
                                                : kIntegerAtomics[kAtomicOperation.of(descriptor_)];
    if (!operation) throw NotModelled("this atomic operation");
    const unsigned rowBytes = width_ * registerBytesOf(elementBytes);
    Atomic atomic{*operation, elementBytes, take("data", operandCount(*operation) * rowBytes), rowBytes,
                  nullptr};
    if (kAtomicReturns.isSet(descriptor_) && send_.response.bytes != 0) {
      send_.requireExactly("response", send_.response.bytes, rowBytes);
      atomic.results = send_.response.data;
    }
    applyAtomic(send_.thread, memory, addresses_, lanes_, atomic);
  }

  static constexpr size_t kMostPayloadRegisters = 15 + 31;

  const Send &send_;
  uint32_t descriptor_;
  bool hasHeader_;
  std::array<uint32_t, kMostPayloadRegisters * reg::kLargestRegisterBytes / sizeof(uint32_t)> payload_;
  Payload rest_{};  // what has not been taken yet
  unsigned width_ = 0;
  LaneMask lanes_ = 0;
  Lanes<uint64_t> addresses_;
};

}  // namespace

void sendToDataPort(const Send &send) {
  const bool toPort0 = send.instruction.message.unit == Unit::kDataPort0;
  const bool scratch = toPort0 && kIsScratch.isSet(send.descriptor);
  if (!scratch && send.thread.surroundings->generation.registerBytes != kHwordBytes) {
    throw NotModelled("a legacy message with this GPU's wide registers");
  }
  DataPortMessage message(send);
  if (scratch) {
    message.deliverToScratch();
  } else if (toPort0) {
    message.deliverToPort0();
  } else {
    message.deliverToPort1();
  }
}

}  // namespace sim
