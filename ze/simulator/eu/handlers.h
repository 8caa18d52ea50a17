// The families of instruction. Each sets the handler of one of its own, or throws NotModelled.
#pragma once

#include "eu/instruction.h"

namespace sim {

void prepareInteger(Instruction &instruction);
void prepareFloat(Instruction &instruction);
void prepareIntegerToFloat(Instruction &instruction);
void prepareMatrix(Instruction &instruction, const Generation &generation);
void prepareBranch(Instruction &instruction);
void prepareSend(Instruction &instruction, const Generation &generation);

void waitAtBarrier(Thread &thread, const Instruction &instruction, LaneMask lanes);

}  // namespace sim
