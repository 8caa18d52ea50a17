#include "common/gpu.h"

#include "common/bits.h"

namespace sim {
namespace {

constexpr uint32_t igaXe(uint32_t major, uint32_t minor) { return major << 24 | minor; }

// Each generation is the one before it, but for what it lists.

Generation xeLp() {
  Generation g;
  g.igaPlatform = igaXe(1, 0);
  g.registerBytes = 32;
  g.threadsPerEu = 7;
  g.copyEngines = 1;
  g.addressBits = kUsualAddressBits;
  g.reservedStateBits = 1U << 3 | 1U << 6;
  g.timestampBytes = 4;
  g.legacyDataPorts = true;
  g.jumpsFromNext = true;
  return g;
}

Generation xeLpg() {
  Generation g = xeLp();
  g.igaPlatform = igaXe(1, 2);
  g.threadsPerEu = 8;
  g.computeWalker = true;
  g.interfaceDescriptorDword = 18;
  g.blitPitchBias = 1;
  return g;
}

Generation xeHpg() {
  Generation g = xeLpg();
  g.matrixEngine = true;
  return g;
}

Generation xeHpc() {
  Generation g = xeHpg();
  g.igaPlatform = igaXe(1, 4);
  g.registerBytes = 64;
  g.addressBits = kMostAddressBits;
  g.copyEngines = 9;  // The main one and eight for links, over which the driver splits a large copy.
  g.reservedStateBits = 1U << 3 | 1U << 6 | 1U << 7;
  g.machIsAlwaysHigh = true;
  g.jumpsFromNext = false;
  return g;
}

Generation xe2() {
  Generation g = xeHpc();
  g.igaPlatform = igaXe(2, 0);
  g.addressBits = kUsualAddressBits;
  g.copyEngines = 1;
  g.reservedStateBits = 1U << 3 | 1U << 7 | 1U << 10;
  g.interfaceDescriptorDword = 19;
  g.timestampBytes = 8;
  g.legacyDataPorts = false;
  g.messageOffsets = true;
  return g;
}

constexpr KernelDriver kI915 = KernelDriver::kI915;
constexpr KernelDriver kXe = KernelDriver::kXe;

}  // namespace

const std::vector<Gpu> &allGpus() {
  // Never destroyed, since the driver still calls in while the process exits.
  // clang-format off
  static const auto *gpus = new std::vector<Gpu>{
    // name   generation driver device  rev. IP      slices subslices EUs compute render MHz   memory
    {"tgllp", xeLp(),    kI915, 0x9a49, 1,   12, 0,  1,     6,        16, 0,      true,  1300, 0},
    {"dg2",   xeHpg(),   kI915, 0x56a0, 8,   12, 55, 8,     32,       16, 4,      true,  2400, 16 * kGiB},
    {"pvc",   xeHpc(),   kI915, 0x0bda, 47,  12, 60, 4,     56,       8,  4,      false, 1550, 48 * kGiB},
    {"mtl",   xeLpg(),   kI915, 0x7d55, 8,   12, 71, 2,     8,        16, 1,      true,  2250, 0},
    {"lnl",   xe2(),     kXe,   0x64a0, 4,   20, 4,  2,     8,        8,  1,      true,  1950, 0},
    {"bmg",   xe2(),     kXe,   0xe20b, 0,   20, 1,  5,     20,       8,  1,      true,  2850, 12 * kGiB},
  };
  // clang-format on
  return *gpus;
}

const Gpu *findGpu(std::string_view name) {
  for (const Gpu &gpu : allGpus()) {
    if (gpu.name == name) return &gpu;
  }
  return nullptr;
}

}  // namespace sim
