#include "common/counters.h"

#include <utility>

namespace sim {
namespace {

constexpr std::pair<std::string_view, Counter> kNames[] = {
    {"fp16", Counter::kHalfOperations},
    {"fp32", Counter::kSingleOperations},
    {"fp64", Counter::kDoubleOperations},
    {"integer", Counter::kIntegerOperations},
    {"matrix-fp16", Counter::kMatrixHalfOperations},
    {"matrix-bf16", Counter::kMatrixBrainFloatOperations},
    {"matrix-int8", Counter::kMatrixByteOperations},
    {"loaded", Counter::kBytesLoaded},
    {"stored", Counter::kBytesStored},
    {"blitted", Counter::kBytesBlitted},
    {"launches", Counter::kLaunches},
};

}  // namespace

void Counters::start() {
  for (std::atomic<uint64_t> &count : counts_) count = 0;
  on_ = true;
}

std::optional<Counter> Counters::named(std::string_view name) {
  for (const auto &[known, counter] : kNames) {
    if (known == name) return counter;
  }
  return std::nullopt;
}

}  // namespace sim
