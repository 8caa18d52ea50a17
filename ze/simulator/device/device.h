#pragma once

#include <atomic>

#include "device/settings.h"
#include "eu/execution_units.h"

namespace sim {

// Device is one simulated GPU: what all the files that are open on it share.
struct Device {
  Device(const Settings &settings, Decoder &decoder)
      : gpu(*settings.gpu), fault(settings.fault), units(gpu, decoder, settings.seed, hostThreads()) {}

  [[nodiscard]] std::shared_ptr<AddressSpace> newSpace() const {
    return std::make_shared<AddressSpace>(gpu.generation.addressBits);
  }

  const Gpu &gpu;
  const Fault fault;
  ExecutionUnits units;
  std::atomic<uint64_t> usedMemory{0};
};

}  // namespace sim
