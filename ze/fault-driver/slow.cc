// Makes kernels really take longer: after each, the list waits for a share of the time that it took.
#include <chrono>

#include "interlude.h"
#include "launch.h"

namespace fault {
namespace {

// A sleep overshoots by about this much, which would swamp a short kernel's share.
constexpr std::chrono::microseconds kSleepSlack{100};

// Sleeps for most of the time, and spins for the rest.
void linger(std::chrono::duration<double> time) {
  const auto until = std::chrono::steady_clock::now() + time;
  std::this_thread::sleep_for(time - kSleepSlack);
  while (std::chrono::steady_clock::now() < until) std::this_thread::yield();
}

// The act that follows a launch. `signal` is the application's event for the launch, if it has one.
Interludes::Act delay(ze_device_handle_t handle, ze_event_handle_t signal) {
  ze_device_properties_t device{};
  device.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  real.device.pfnGetProperties(handle, &device);
  const uint64_t mask = UINT64_MAX >> (64 - device.kernelTimestampValidBits);
  const auto ticksPerSecond = static_cast<double>(device.timerResolution);
  return [=](ze_event_handle_t finished) {
    ze_kernel_timestamp_result_t times{};
    real.event.pfnQueryKernelTimestamp(finished, &times);
    const uint64_t ticks = (times.global.kernelEnd - times.global.kernelStart) & mask;
    const double seconds = static_cast<double>(ticks) / ticksPerSecond;
    linger(std::chrono::duration<double>(settings().slowdown * seconds));
    if (signal != nullptr) Locked()->slowedStarts[signal] = times.global.kernelStart;
  };
}

}  // namespace

Work slowed(const Launch &launch, Work work) {
  return [&launch, work = std::move(work)](const Events &events) {
    const auto cue = [&](ze_event_handle_t finished) { return work({finished, events.waits}); };
    return inTurn({
        [&] { return Interludes::of(launch)->append(cue, delay(launch.on.device, events.signal)); },
        [&] {
          return launch.barrier({events.signal, {}});
        },
    });
  };
}

}  // namespace fault
