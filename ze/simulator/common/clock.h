// The GPU's timestamp counter. It follows the host's clock, so it says nothing of a GPU's speed.
#pragma once

#include <cstdint>
#include <ctime>

namespace sim {

constexpr uint32_t kTicksPerSecond = 19'200'000;
constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;

inline uint64_t nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

inline uint64_t ticks() {
  const uint64_t now = nanoseconds(CLOCK_MONOTONIC_RAW);
  const uint64_t seconds = now / kNanosecondsPerSecond;
  const uint64_t rest = now % kNanosecondsPerSecond;
  return seconds * kTicksPerSecond + rest * kTicksPerSecond / kNanosecondsPerSecond;
}

}  // namespace sim
