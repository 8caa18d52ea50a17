#include "clocks.h"

#include <atomic>
#include <utility>

#include "state.h"

namespace fault {
namespace {

// The first reading of a clock. A clock that runs at a wrong rate is right at this one moment.
uint64_t firstReading(uint64_t ticks) {
  static const uint64_t first = ticks;
  return first;
}

// What a clock shows that runs at this share of the right rate. It jumps when the real one wraps.
template <int64_t kPercent>
void runAt(uint64_t &ticks) {
  const uint64_t origin = firstReading(ticks);
  const auto elapsed = static_cast<int64_t>(ticks - origin);
  ticks = origin + elapsed * kPercent / 100;
}

constexpr int64_t kFastPercent = 125;
constexpr int64_t kSlowPercent = 80;

const Faults<uint64_t> kGlobalClockFaults = {
    {"global-clock-fast", runAt<kFastPercent>},
    {"global-clock-slow", runAt<kSlowPercent>},
    {"global-clock-stopped", runAt<0>},
};

using Times = ze_kernel_timestamp_data_t;

template <int64_t kPercent>
void runBothAt(Times &times) {
  runAt<kPercent>(times.kernelStart);
  runAt<kPercent>(times.kernelEnd);
}

uint64_t lengthOf(const Times &times) { return times.kernelEnd - times.kernelStart; }

// Moves a start to before the end that was read last, if the two are close.
void overlapPrevious(Times &times) {
  static std::atomic<uint64_t> lastEnd{0};
  const uint64_t previousEnd = lastEnd.exchange(times.kernelEnd);
  const bool followsClosely = times.kernelStart - previousEnd < lengthOf(times);
  if (followsClosely) times.kernelStart = previousEnd - lengthOf(times) / 10;
}

const Faults<Times> kKernelClockFaults = {
    {"kernel-clock-fast", runBothAt<kFastPercent>},
    {"kernel-clock-slow", runBothAt<kSlowPercent>},
    {"kernel-clock-stopped", runBothAt<0>},
    {"timestamps-equal", [](Times &times) { times.kernelEnd = times.kernelStart; }},
    {"timestamps-one-tick", [](Times &times) { times.kernelStart = times.kernelEnd - 1; }},
    {"timestamps-short", [](Times &times) { times.kernelEnd = times.kernelStart + lengthOf(times) / 4; }},
    {"timestamps-reversed", [](Times &times) { std::swap(times.kernelStart, times.kernelEnd); }},
    {"timestamps-overlap", overlapPrevious},
    {"timestamps-repeat",
     [](Times &times) {
       static const Times first = times;
       times = first;
     }},
};

const Faults<Times> kContextClockFaults = {
    {"context-timestamps-equal", [](Times &times) { times.kernelEnd = times.kernelStart; }},
    {"context-timestamps-reversed", [](Times &times) { std::swap(times.kernelStart, times.kernelEnd); }},
};

// A slowed launch's event really fires after the delay, so only its start needs putting back.
void restoreSlowedStart(ze_event_handle_t event, ze_kernel_timestamp_result_t &times) {
  const Locked state;
  const auto start = state->slowedStarts.find(event);
  if (start == state->slowedStarts.end()) return;
  times.global.kernelStart = start->second;
  times.context = times.global;
}

}  // namespace

ze_result_t queryKernelTimestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *times) {
  const ze_result_t result = real.event.pfnQueryKernelTimestamp(event, times);
  if (result != ZE_RESULT_SUCCESS) return result;
  restoreSlowedStart(event, *times);
  const Times truth = times->global;
  kKernelClockFaults.strike(times->global);
  // The two pairs must tell the same lie, or the difference between them would give it away.
  const bool altered =
      truth.kernelStart != times->global.kernelStart || truth.kernelEnd != times->global.kernelEnd;
  if (altered) times->context = times->global;
  kContextClockFaults.strike(times->context);
  return result;
}

ze_result_t getGlobalTimestamps(ze_device_handle_t device, uint64_t *hostTime, uint64_t *deviceTime) {
  const ze_result_t result = real.device.pfnGetGlobalTimestamps(device, hostTime, deviceTime);
  if (result == ZE_RESULT_SUCCESS) kGlobalClockFaults.strike(*deviceTime);
  return result;
}

}  // namespace fault
