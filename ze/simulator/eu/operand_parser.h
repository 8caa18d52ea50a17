#pragma once

#include <string_view>

#include "eu/instruction.h"

namespace sim {

// These read one operand of an instruction whose lane count is known, or throw NotModelled.
// parseSource also needs its destination.
Operand parseDestination(std::string_view text, const Instruction &instruction, const Generation &generation);
Operand parseSource(std::string_view text, const Instruction &instruction, const Generation &generation);

// parseRegister reads a bare register, as a message or a branch names it.
Operand parseRegister(std::string_view text, const Generation &generation);

}  // namespace sim
