#pragma once

#include "common/bits.h"
#include "common/gpu.h"
#include "common/memory.h"

namespace sim {

// blit carries out a command of the copy engine on linear memory. It throws DeviceFault or NotModelled.
void blit(const Structure &command, const Generation &generation, Memory &memory);

}  // namespace sim
