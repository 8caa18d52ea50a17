// The one table of simulated GPUs, and of what differs between their generations.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sim {

// Generation is how an architecture behaves, where they are not all alike.
struct Generation {
  uint32_t igaPlatform = 0;
  unsigned registerBytes = 0;
  unsigned threadsPerEu = 0;
  // Intel's driver counts on PVC's 57. With 48, it aborts on addresses that it has sign-extended itself.
  unsigned addressBits = 0;
  unsigned copyEngines = 0;
  // The bits of sr0.0 that the compiler drops when it makes a thread's number of the rest.
  uint32_t reservedStateBits = 0;

  // Kernels start by COMPUTE_WALKER and find scratch by a surface, not by GPGPU_WALKER and an offset.
  bool computeWalker = false;
  // Where the interface descriptor begins in COMPUTE_WALKER.
  unsigned interfaceDescriptorDword = 0;
  // The size of each of the four timestamps that a walker writes.
  unsigned timestampBytes = 0;
  // What to add to a pitch field of the XY blitter commands.
  unsigned blitPitchBias = 0;

  bool matrixEngine = false;
  bool legacyDataPorts = false;
  // A load or store message has a signed address offset in its extended descriptor.
  bool messageOffsets = false;
  // mach gives the high half even without AccWrEn, as macl is there for the low one.
  bool machIsAlwaysHigh = false;
  // A jmpi through a register counts from the next instruction.
  bool jumpsFromNext = false;
};

enum class KernelDriver { kI915, kXe };

// Gpu is one product.
struct Gpu {
  std::string_view name;
  Generation generation;
  KernelDriver kernelDriver = KernelDriver::kI915;
  uint16_t deviceId = 0;
  uint8_t revision = 0;
  // The graphics IP version, which only xe reports.
  uint16_t architecture = 0;
  uint16_t release = 0;

  unsigned slices = 0;
  unsigned subslices = 0;  // in all; Intel also says dual subslice, or Xe-core
  unsigned eusPerSubslice = 0;
  unsigned computeEngines = 0;
  bool renderEngine = true;
  unsigned clockMhz = 0;
  uint64_t memoryBytes = 0;  // 0 for an integrated GPU

  [[nodiscard]] bool discrete() const { return memoryBytes != 0; }
  [[nodiscard]] unsigned threadsPerSubslice() const { return eusPerSubslice * generation.threadsPerEu; }
};

const std::vector<Gpu> &allGpus();

// findGpu gives null for a name that is not in the table.
const Gpu *findGpu(std::string_view name);

}  // namespace sim
