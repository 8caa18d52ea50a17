// Intel's driver waits for a GPU by spinning on sched_yield. Here the GPU's work needs that core.
#include <sys/syscall.h>
#include <unistd.h>

#include "eu/long_run.h"

extern "C" int hookYield() __asm__("sched_yield");

int hookYield() { return sim::LongRun::sleepDuringAny() ? 0 : static_cast<int>(syscall(SYS_sched_yield)); }
