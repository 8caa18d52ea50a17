#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "device/settings.h"
#include "eu/execution_units.h"

namespace sim {

// Device is one simulated GPU: what all the files that are open on it share.
struct Device {
  Device(const Settings &settings, Decoder &decoder)
      : gpu(*settings.gpu), fault(settings.fault), units(gpu, decoder, settings.seed, hostThreads()) {}

  const Gpu &gpu;
  const Fault fault;
  ExecutionUnits units;
  std::atomic<uint64_t> usedMemory{0};

  // jobEnded is notified, under the mutex, after a job has let go of its buffers.
  std::mutex mutex;
  std::condition_variable jobEnded;
};

}  // namespace sim
