// Counts of the work that the simulated GPUs of this process execute, against which a benchmark's claim is
// held. Counting is off until it is asked for.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sim {

enum class Counter : uint8_t {
  // Additions and multiplications, in each enabled lane.
  kHalfOperations,
  kSingleOperations,
  kDoubleOperations,
  kIntegerOperations,
  // The same on the matrix engine.
  kMatrixHalfOperations,
  kMatrixBrainFloatOperations,
  kMatrixByteOperations,
  // What the messages of kernels move, and what the blitter copies.
  kBytesLoaded,
  kBytesStored,
  kBytesBlitted,
  kLaunches,
};

class Counters {
 public:
  // start sets every count to zero. A launch that is under way counts only in part.
  static void start();
  static void stop() { on_ = false; }
  static bool on() { return on_.load(std::memory_order_relaxed); }

  static void add(Counter counter, uint64_t amount) {
    if (on()) counts_[static_cast<size_t>(counter)] += amount;
  }

  static uint64_t read(Counter counter) { return counts_[static_cast<size_t>(counter)]; }

  // named finds a counter by the name that cmd/zetest/internal/sim has for it.
  static std::optional<Counter> named(std::string_view name);

 private:
  static constexpr size_t kCount = static_cast<size_t>(Counter::kLaunches) + 1;

  static inline std::atomic<bool> on_{false};
  static inline std::array<std::atomic<uint64_t>, kCount> counts_{};
};

}  // namespace sim
