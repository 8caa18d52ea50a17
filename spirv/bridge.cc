// Being C++, this file also makes cgo link with the C++ runtime that SPIRV-Tools needs.

#include "bridge.h"

// Defined in parse.go.
extern "C" void spirvVisit(uintptr_t visitor, const uint32_t *words, uint16_t count, uint16_t opcode,
                           uint32_t result_type, uint32_t result);

spv_result_t spirv_parse(spv_const_context context, const uint32_t *words, size_t count, uintptr_t visitor,
                         spv_diagnostic *diagnostic) {
  const auto visit = [](void *handle, const spv_parsed_instruction_t *in) {
    spirvVisit(*static_cast<uintptr_t *>(handle), in->words, in->num_words, in->opcode, in->type_id,
               in->result_id);
    return SPV_SUCCESS;
  };
  return spvBinaryParse(context, &visitor, words, count, nullptr, visit, diagnostic);
}

spv_result_t spirv_validate(spv_const_context context, spv_const_validator_options options,
                            const uint32_t *words, size_t count, spv_diagnostic *diagnostic) {
  spv_const_binary_t binary{words, count};
  return spvValidateWithOptions(context, options, &binary, diagnostic);
}
