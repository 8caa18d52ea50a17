// A launch on its way to the real driver.
#pragma once

#include "command.h"

namespace fault {

struct Launch : Command {
  using Command::Command;

  // A fault alters this copy of the kernel's group size and arguments, for this launch alone.
  Kernel kernel;
  ze_group_count_t groups{};
  // The call brought its own arguments. Their sizes are unknown, so `kernel` has only those that may be
  // pointers, and altering them has no effect.
  bool withArguments = false;
  ze_result_t refusal = ZE_RESULT_SUCCESS;  // What to return in place of a launch.
  bool flips = false;
  bool slow = false;
};

// The faults in arguments.cc and in crashes.cc.
void strikeArguments(Launch &launch);
void strikeWithCrash(Launch &launch);

// Makes a launch really take longer.
Work slowed(const Launch &launch, Work work);

}  // namespace fault
