#include "streamer/walker.h"

#include <algorithm>

#include "common/stop.h"

namespace sim {
namespace {

// What both walkers have in the same place.
constexpr Field kPredicated{0, {8, 8}};
constexpr Field kPartitioned{0, {9, 9}};
constexpr Field kIndirectCounts{0, {10, 10}};
constexpr Field kIndirectDataOffset{3, {31, 6}};
constexpr Field kSimdSize{4, {31, 30}};

// And both interface descriptors.
constexpr size_t kDescriptorDwords = 8;
constexpr Field kKernelOffset{0, {31, 6}};
constexpr Field kKeepsDenormals{2, {19, 19}};

// Layout is where a walker and its interface descriptor have the rest.
struct Layout {
  std::array<unsigned, 3> firstGroupDwords;
  std::array<unsigned, 3> endGroupDwords;
  unsigned lastThreadLanesDword;
  Field bindingTableOffset;
  Field threads;
  Field localSize;
  Field roundingMode;
  Field barriers;
};

constexpr Layout kGpgpuWalkerLayout{{5, 8, 11},    {7, 10, 12},   13,           {4, {15, 5}}, {6, {9, 0}},
                                    {6, {20, 16}}, {6, {23, 22}}, {6, {21, 21}}};
constexpr Layout kComputeWalkerLayout{
    {10, 11, 12}, {7, 8, 9}, 5, {4, {20, 5}}, {5, {9, 0}}, {5, {20, 16}}, {5, {23, 22}}, {5, {30, 28}}};

// Only GPGPU_WALKER and its descriptor, which count data in registers.
constexpr Field kDescriptorIndex{1, {5, 0}};
constexpr Field kPerThreadRegisters{5, {31, 16}};
constexpr Field kCrossThreadRegisters{7, {7, 0}};

// Only COMPUTE_WALKER, in which the descriptor, the post-sync and the inline data follow each other.
constexpr Field kTileLayout{4, {21, 19}};
constexpr Field kWalkOrder{4, {24, 22}};
constexpr Field kEmitsInlineData{4, {25, 25}};
constexpr Field kEmittedAxes{4, {28, 26}};
constexpr Field kGeneratesLocalIds{4, {29, 29}};
constexpr std::array<Field, 3> kLastLocalId{{{6, {9, 0}}, {6, {19, 10}}, {6, {29, 20}}}};
constexpr size_t kPostSyncDwords = 5;
constexpr size_t kInlineDwords = 8;

// The axes in each walk order, the fastest first.
constexpr std::array<std::array<uint8_t, 3>, 6> kWalkOrders{
    {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {2, 0, 1}, {1, 2, 0}, {2, 1, 0}}};

constexpr std::array<uint32_t, 15> kLocalKiB{0, 1, 2, 4, 8, 16, 32, 64, 24, 48, 96, 128, 192, 256, 384};
constexpr unsigned kMostPayloadRegisters = 127;

using Bytes = std::vector<uint8_t>;

void append(Bytes &to, const void *from, size_t size) {
  const auto *bytes = static_cast<const uint8_t *>(from);
  to.insert(to.end(), bytes, bytes + size);
}

// Memory has the cross-thread data first, and registers the per-thread data.
Bytes loadedPayload(const Structure &descriptor, uint64_t data, unsigned thread, const Generation &generation,
                    Memory &memory) {
  const uint64_t perThread = uint64_t{descriptor[kPerThreadRegisters]} * generation.registerBytes;
  const uint64_t crossThread = uint64_t{descriptor[kCrossThreadRegisters]} * generation.registerBytes;
  if (perThread + crossThread > uint64_t{kMostPayloadRegisters} * generation.registerBytes) {
    throw DeviceFault("a thread's payload is larger than its registers");
  }
  Bytes payload(perThread + crossThread);
  memory.read(data + crossThread + thread * perThread, payload.data(), perThread);
  memory.read(data, payload.data() + perThread, crossThread);
  return payload;
}

void appendLocalIds(Bytes &payload, const Structure &walker, unsigned thread, unsigned width,
                    const Generation &generation) {
  if (walker.isSet(kTileLayout) || walker[kWalkOrder] >= kWalkOrders.size())
    throw NotModelled("tiled local IDs");
  const std::array<uint8_t, 3> &order = kWalkOrders[walker[kWalkOrder]];
  std::array<Lanes<uint16_t>, 3> ids{};
  for (unsigned lane = 0; lane < width; lane++) {
    unsigned item = thread * width + lane;
    for (const uint8_t axis : order) {
      const unsigned size = walker[kLastLocalId[axis]] + 1;
      ids[axis][lane] = item % size;
      item /= size;
    }
  }
  const size_t rowBytes = std::max<size_t>(generation.registerBytes, width * sizeof(uint16_t));
  for (unsigned axis = 0; walker[kEmittedAxes] >> axis != 0; axis++)
    append(payload, ids[axis].data(), rowBytes);
}

// Hardware gives the local IDs and some inline data. The kernel's prologue loads the rest.
Bytes emittedPayload(const Structure &walker, unsigned thread, unsigned width, const Generation &generation) {
  Bytes payload;
  if (walker.isSet(kGeneratesLocalIds) && walker.isSet(kEmittedAxes)) {
    appendLocalIds(payload, walker, thread, width, generation);
  }
  if (walker.isSet(kEmitsInlineData)) {
    const Structure inlineData = postSyncOf(walker, generation).from(kPostSyncDwords);
    for (size_t i = 0; i < kInlineDwords; i++) {
      const uint32_t dword = inlineData.dword(i);
      append(payload, &dword, sizeof dword);
    }
  }
  return payload;
}

}  // namespace

Launch launchOf(const Structure &walker, const ComputeState &state,
                const std::array<uint32_t, 3> &indirectCounts, const Generation &generation, Memory &memory) {
  if (walker.isSet(kPredicated) || walker.isSet(kPartitioned))
    throw NotModelled("a predicated or partitioned walker");
  std::array<uint32_t, kDescriptorDwords> loaded{};
  Structure descriptor = walker.from(generation.interfaceDescriptorDword);
  if (!generation.computeWalker) {
    const uint64_t table = state.heaps.dynamic + state.interfaceDescriptors;
    memory.read(table + walker[kDescriptorIndex] * sizeof loaded, loaded.data(), sizeof loaded);
    descriptor = Structure(loaded.data(), loaded.size());
  }
  const Layout &layout = generation.computeWalker ? kComputeWalkerLayout : kGpgpuWalkerLayout;
  const unsigned width = 8U << walker[kSimdSize];
  if (width > kMostLanes || descriptor[layout.localSize] >= kLocalKiB.size()) {
    throw DeviceFault("a walker with a reserved SIMD width or size of local memory");
  }

  Launch launch;
  launch.heaps = state.heaps;
  launch.scratch = state.scratch;
  launch.kernelOffset = descriptor.inPlace(kKernelOffset);
  launch.indirectDataOffset = walker.inPlace(kIndirectDataOffset);
  launch.bindingTableOffset = descriptor.inPlace(layout.bindingTableOffset);
  launch.bindingTable = (state.bindingTablePool != 0 ? state.bindingTablePool : state.heaps.surface) +
                        launch.bindingTableOffset;
  for (size_t axis = 0; axis < indirectCounts.size(); axis++) {
    launch.firstGroup[axis] = walker.dword(layout.firstGroupDwords[axis]);
    launch.endGroup[axis] =
        walker.isSet(kIndirectCounts) ? indirectCounts[axis] : walker.dword(layout.endGroupDwords[axis]);
  }
  launch.lanes = lowBits(width);
  launch.lastThreadLanes = launch.lanes & walker.dword(layout.lastThreadLanesDword);
  launch.localBytes = kLocalKiB[descriptor[layout.localSize]] * kKiB;
  launch.hasBarrier = descriptor.isSet(layout.barriers);
  launch.roundingMode = descriptor[layout.roundingMode];
  launch.keepsDenormals = descriptor.isSet(kKeepsDenormals);

  const uint64_t data = state.heaps.indirect + launch.indirectDataOffset;
  for (unsigned thread = 0; thread < descriptor[layout.threads]; thread++) {
    launch.payloads.push_back(generation.computeWalker
                                  ? emittedPayload(walker, thread, width, generation)
                                  : loadedPayload(descriptor, data, thread, generation, memory));
  }
  return launch;
}

Structure postSyncOf(const Structure &walker, const Generation &generation) {
  return walker.from(generation.interfaceDescriptorDword + kDescriptorDwords);
}

}  // namespace sim
