// How zetest's workers reach the counters, through cmd/zetest/internal/sim.
#include "common/counters.h"

extern "C" void zetest_sim_start_counting() { sim::Counters::start(); }

extern "C" void zetest_sim_stop_counting() { sim::Counters::stop(); }

// A name that no counter has reads as zero.
extern "C" uint64_t zetest_sim_read_counter(const char *name) {
  const std::optional<sim::Counter> counter = sim::Counters::named(name);
  return counter ? sim::Counters::read(*counter) : 0;
}
