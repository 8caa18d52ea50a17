// Intel's driver waits for a GPU by spinning on sched_yield. Here the GPU's work needs that core.
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "eu/execution_units.h"

extern "C" int hookYield() __asm__("sched_yield");

int hookYield() {
  if (!sim::ExecutionUnits::anyBusy()) return static_cast<int>(syscall(SYS_sched_yield));
  constexpr timespec kNap{0, 100'000};
  // As a system call, since sched_yield is no point at which a thread may be cancelled.
  syscall(SYS_nanosleep, &kNap, nullptr);
  return 0;
}
