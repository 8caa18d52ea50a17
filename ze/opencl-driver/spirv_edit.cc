#include "spirv_edit.h"

#include <climits>

#include "api.h"

namespace zeocl {
namespace {

Instruction &definitionOf(Code &code, uint32_t id) {
  const auto defines = [&](const Instruction &instruction) { return instruction.result == id; };
  const auto found = std::find_if(code.instructions.begin(), code.instructions.end(), defines);
  require(found != code.instructions.end(), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  return *found;
}

}  // namespace

void specialize(Code &code, uint32_t id, const void *value) {
  Instruction &constant = definitionOf(code, id);
  const auto *bytes = &deref(static_cast<const uint8_t *>(value));
  if (constant.opcode == spv::OpSpecConstantTrue || constant.opcode == spv::OpSpecConstantFalse) {
    constant.opcode = *bytes != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    return;
  }
  require(constant.opcode == spv::OpSpecConstant, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  const uint32_t bits = definitionOf(code, constant.type).operands[1];
  // The literal follows the type and the result. One that is narrower than a word has zeroes above it.
  constant.operands[2] = 0;
  std::memcpy(&constant.operands[2], bytes, bits / CHAR_BIT);
}

}  // namespace zeocl
