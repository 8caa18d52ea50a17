// Intel's driver waits for a GPU by spinning on sched_yield. Here the GPU's work needs that core.
#include <sys/syscall.h>
#include <unistd.h>

#include "eu/execution_units.h"

extern "C" int hookYield() __asm__("sched_yield");

int hookYield() { return sim::ExecutionUnits::standAside() ? 0 : static_cast<int>(syscall(SYS_sched_yield)); }
