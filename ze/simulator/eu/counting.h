// What an instruction adds to the counters.
#pragma once

#include "eu/instruction.h"

namespace sim {

// countsOperations reports whether the instruction adds or multiplies. One with a single lane does not count,
// since it keeps the thread's books, such as the counter of a loop.
bool countsOperations(const Instruction &instruction);

// countOperations runs as a step of its own before such an instruction, so it costs nothing while it is off.
void countOperations(Thread &thread, const Instruction &instruction, LaneMask lanes);

}  // namespace sim
