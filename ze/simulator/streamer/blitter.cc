#include "streamer/blitter.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/stop.h"

namespace sim {
namespace {

constexpr Field kBlitOpcode{0, {28, 22}};
enum BlitOpcode : uint32_t {
  kBlockCopy = 0x41,
  kFastColorFill = 0x44,
  kMemoryCopy = 0x5a,
  kMemorySet = 0x5b
};

// XY_BLOCK_COPY_BLT and XY_FAST_COLOR_BLT, which count in pixels.
namespace xy {
constexpr Field kColorDepth{0, {21, 19}};
constexpr std::array<unsigned, 8> kPixelBytes{1, 2, 4, 8, 12, 16};
constexpr Field kRight{3, {15, 0}};
constexpr Field kBottom{3, {31, 16}};
constexpr unsigned kColorDword = 7;

struct Side {
  Field pitch;
  Field tiling;
  Field left;
  Field top;
  Address base;
};
constexpr Side kDestination{{1, {17, 0}}, {1, {31, 30}}, {2, {15, 0}}, {2, {31, 16}}, {4, 0}};
constexpr Side kSource{{8, {17, 0}}, {8, {31, 30}}, {7, {15, 0}}, {7, {31, 16}}, {9, 0}};
}  // namespace xy

// MEM_COPY and MEM_SET, which count in bytes, and hold each size less one.
namespace mem {
constexpr Field kIsMatrix{0, {17, 17}};
constexpr Field kCopyCountsPages{0, {19, 19}};
constexpr unsigned kPageBytes = 256;
constexpr Field kWidth{1, {23, 0}};
constexpr Field kHeight{2, {17, 0}};
constexpr Field kCopySourcePitch{3, {17, 0}};
constexpr Field kCopyDestinationPitch{4, {17, 0}};
constexpr Address kCopySource{5, 0};
constexpr Address kCopyDestination{7, 0};
constexpr Field kSetMode{0, {20, 19}};
constexpr Field kSetPitch{3, {17, 0}};
constexpr Address kSetDestination{4, 0};
constexpr Field kSetByte{6, {31, 24}};
}  // namespace mem

struct Rows {
  uint64_t start;
  uint64_t pitch;

  [[nodiscard]] uint64_t at(uint64_t row) const { return start + row * pitch; }
};

struct Extent {
  uint64_t rowBytes;
  uint64_t rows;
};

void copy(Memory &memory, Rows to, Rows from, Extent extent) {
  for (uint64_t row = 0; row < extent.rows; row++) memory.copy(to.at(row), from.at(row), extent.rowBytes);
}

void fill(Memory &memory, Rows to, Extent extent, const void *pattern, unsigned patternBytes) {
  std::vector<uint8_t> line(extent.rowBytes);
  for (size_t done = 0; done < line.size(); done += patternBytes)
    std::memcpy(&line[done], pattern, patternBytes);
  for (uint64_t row = 0; row < extent.rows; row++) memory.write(to.at(row), line.data(), line.size());
}

void blitPixels(const Structure &command, const Generation &generation, Memory &memory) {
  const uint64_t pixelBytes = xy::kPixelBytes[command[xy::kColorDepth]];
  if (pixelBytes == 0) throw DeviceFault("a blit with a reserved color depth");
  const auto rowsOf = [&](const xy::Side &side) {
    if (command.isSet(side.tiling)) throw NotModelled("a blit of a tiled image");
    const uint64_t pitch = command[side.pitch] + generation.blitPitchBias;
    return Rows{command[side.base] + command[side.top] * pitch + command[side.left] * pixelBytes, pitch};
  };
  const uint32_t left = command[xy::kDestination.left];
  const uint32_t top = command[xy::kDestination.top];
  const Extent extent{(std::max(command[xy::kRight], left) - left) * pixelBytes,
                      std::max(command[xy::kBottom], top) - top};
  if (command[kBlitOpcode] == kBlockCopy)
    return copy(memory, rowsOf(xy::kDestination), rowsOf(xy::kSource), extent);
  const std::array<uint64_t, 2> color{command.qword(xy::kColorDword), command.qword(xy::kColorDword + 2)};
  fill(memory, rowsOf(xy::kDestination), extent, color.data(), pixelBytes);
}

void blitBytes(const Structure &command, Memory &memory) {
  Extent extent{command[mem::kWidth] + 1, command.isSet(mem::kIsMatrix) ? command[mem::kHeight] + 1 : 1};
  if (command[kBlitOpcode] == kMemoryCopy) {
    if (command.isSet(mem::kCopyCountsPages)) extent.rowBytes *= mem::kPageBytes;
    const Rows to{command[mem::kCopyDestination], command[mem::kCopyDestinationPitch] + 1};
    const Rows from{command[mem::kCopySource], command[mem::kCopySourcePitch] + 1};
    return copy(memory, to, from, extent);
  }
  if (command.isSet(mem::kSetMode)) throw NotModelled("a MEM_SET that does not count bytes");
  const uint8_t byte = command[mem::kSetByte];
  fill(memory, {command[mem::kSetDestination], command[mem::kSetPitch] + 1}, extent, &byte, 1);
}

}  // namespace

void blit(const Structure &command, const Generation &generation, Memory &memory) {
  switch (command[kBlitOpcode]) {
    case kBlockCopy:
    case kFastColorFill:
      return blitPixels(command, generation, memory);
    case kMemoryCopy:
    case kMemorySet:
      return blitBytes(command, memory);
    default:
      throw NotModelled("blitter command " + hex(command[kBlitOpcode]));
  }
}

}  // namespace sim
