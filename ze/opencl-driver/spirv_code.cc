#include "spirv_code.h"

#include <spirv-tools/libspirv.h>

#include <set>

#include "api.h"

namespace zeocl {
namespace {

using ToolsContext = std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)>;

ToolsContext toolsContext() { return {spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy}; }

[[noreturn]] void refuse(const std::string &why) {
  throw Error(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "invalid SPIR-V: " + why);
}

// Takes the text out of a diagnostic, which may be null, and destroys it.
std::string consume(spv_diagnostic diagnostic) {
  std::string text = diagnostic != nullptr ? diagnostic->error : "rejected by SPIRV-Tools";
  spvDiagnosticDestroy(diagnostic);
  return text;
}

bool isId(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
         type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

Words encode(const Code &code) {
  Words words{spv::MagicNumber, code.version, code.generator, code.bound, 0};
  for (const Instruction &instruction : code.instructions) {
    const uint32_t length = instruction.operands.size() + 1;
    words.push_back(length << spv::WordCountShift | instruction.opcode);
    words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return words;
}

// Empty if the validator's message names none.
std::string firstExtensionIn(const std::string &message) {
  const size_t start = message.find("SPV_");
  if (start == std::string::npos) return "";
  return message.substr(start, message.find_first_of(" \n", start) - start);
}

Code withExtensions(Code code, const std::set<std::string> &extensions) {
  const auto isCapability = [](const Instruction &one) { return one.opcode == spv::OpCapability; };
  auto &all = code.instructions;
  for (const std::string &name : extensions) {
    all.emplace(std::find_if_not(all.begin(), all.end(), isCapability), spv::OpExtension, encodeText(name));
  }
  return code;
}

spv_result_t onHeader(void *state, spv_endianness_t /*order*/, uint32_t /*magic*/, uint32_t version,
                      uint32_t generator, uint32_t bound, uint32_t /*reserved*/) {
  auto &code = *static_cast<Code *>(state);
  code.version = version;
  code.generator = generator;
  code.bound = bound;
  return SPV_SUCCESS;
}

spv_result_t onInstruction(void *state, const spv_parsed_instruction_t *parsed) {
  Instruction &instruction = static_cast<Code *>(state)->instructions.emplace_back(
      static_cast<spv::Op>(parsed->opcode), Words(parsed->words + 1, parsed->words + parsed->num_words));
  instruction.type = parsed->type_id;
  instruction.result = parsed->result_id;
  for (size_t i = 0; i < parsed->num_operands; i++) {
    const spv_parsed_operand_t &operand = parsed->operands[i];
    if (operand.type == SPV_OPERAND_TYPE_ID) instruction.uses.push_back(parsed->words[operand.offset]);
    if (isId(operand.type)) instruction.idPlaces.push_back(operand.offset - 1);
  }
  return SPV_SUCCESS;
}

}  // namespace

Words encodeText(const std::string &text) {
  Words words(text.size() / sizeof(uint32_t) + 1);
  text.copy(reinterpret_cast<char *>(words.data()), text.size());
  return words;
}

Code Code::parse(std::string_view bytes) {
  if (bytes.size() % sizeof(uint32_t) != 0) refuse("the size is not a multiple of 4");
  Words words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char *>(words.data()), bytes.size());
  if (words.empty() || words[0] != spv::MagicNumber) refuse("wrong magic number");
  Code code;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvBinaryParse(toolsContext().get(), &code, words.data(), words.size(),
                                             onHeader, onInstruction, &diagnostic);
  const std::string why = consume(diagnostic);
  if (result != SPV_SUCCESS) refuse(why);
  return code;
}

std::string Code::bytes() const {
  const Words words = encode(*this);
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint32_t)};
}

// Some compilers declare a capability without its extension, which drivers overlook; ze_peak has one.
// The validator stops there, so it gets a copy with the extension, and goes on to the rest of the module.
std::string Code::complaint() const {
  Words words = encode(*this);
  std::set<std::string> added;
  for (;;) {
    spv_diagnostic diagnostic = nullptr;
    const spv_result_t verdict =
        spvValidateBinary(toolsContext().get(), words.data(), words.size(), &diagnostic);
    std::string why = consume(diagnostic);
    if (verdict == SPV_SUCCESS) return "";
    const std::string extension = verdict == SPV_ERROR_MISSING_EXTENSION ? firstExtensionIn(why) : "";
    if (extension.empty() || !added.insert(extension).second) return why;
    words = encode(withExtensions(*this, added));
  }
}

Code validSpirv(std::string_view bytes) {
  Code code = Code::parse(bytes);
  if (code.complaint().empty()) return code;
  mendControlFlow(code);
  dropAliasingHints(code);
  const std::string complaint = code.complaint();
  if (!complaint.empty()) refuse(complaint);
  // Mending leaves out of date what parsing found in the operands.
  return Code::parse(code.bytes());
}

}  // namespace zeocl
