// What zetest's workers call, through cmd/zetest/internal/sim.
#include "device/machine.h"

// Go's own system calls go past the hooks, so it is told of the tree.
extern "C" size_t zetest_sim_describe_tree(const char **description) {
  static const auto *text = new std::string(sim::Machine::get().tree().describe());
  *description = text->data();
  return text->size();
}

extern "C" void zetest_sim_reseed(uint32_t seed) { sim::Machine::get().reseed(seed); }
