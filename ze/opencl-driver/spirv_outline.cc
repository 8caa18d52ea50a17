#include "spirv_outline.h"

#include "api.h"

namespace zeocl {
namespace {

Outline::Section sectionOf(spv::Op opcode) {
  switch (opcode) {
    case spv::OpCapability:
      return Outline::kCapabilities;
    case spv::OpExtension:
      return Outline::kExtensions;
    case spv::OpExtInstImport:
      return Outline::kInstructionSets;
    case spv::OpMemoryModel:
      return Outline::kMemoryModel;
    case spv::OpEntryPoint:
      return Outline::kEntryPoints;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId:
      return Outline::kExecutionModes;
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension:
      return Outline::kSources;
    case spv::OpName:
    case spv::OpMemberName:
    case spv::OpModuleProcessed:
      return Outline::kNames;
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateString:
    case spv::OpDecorationGroup:
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate:
      return Outline::kAnnotations;
    default:
      return Outline::kGlobals;
  }
}

// An entry point must list the built-in variables that it uses, and from SPIR-V 1.4 all variables.
// It may list more than it uses.
Words interfaceOf(const Outline &outline) {
  constexpr uint32_t kVersion14 = 0x10400;
  Words variables;
  for (const Instruction &global : outline.sections[Outline::kGlobals]) {
    if (global.opcode != spv::OpVariable) continue;
    const bool isListed = outline.version >= kVersion14 || global.operands[2] == spv::StorageClassInput;
    if (isListed) variables.push_back(global.operands[1]);
  }
  return variables;
}

bool hasBody(const Instructions &function) {
  const auto isLabel = [](const Instruction &instruction) { return instruction.opcode == spv::OpLabel; };
  return std::any_of(function.begin(), function.end(), isLabel);
}

}  // namespace

Outline::Outline(const Code &code) : version(code.version), generator(code.generator), bound(code.bound) {
  for (const Instruction &instruction : code.instructions) {
    if (instruction.opcode == spv::OpFunction) functions.emplace_back();
    Instructions &into = functions.empty() ? sections[sectionOf(instruction.opcode)] : functions.back();
    into.push_back(instruction);
  }
}

Code Outline::join() const {
  Code code;
  code.version = version;
  code.generator = generator;
  code.bound = bound;
  Instructions &all = code.instructions;
  for (const Instructions &section : sections) all.insert(all.end(), section.begin(), section.end());
  const Words interface = interfaceOf(*this);
  for (Instruction &instruction : all) {
    if (instruction.opcode != spv::OpEntryPoint) continue;
    Words &words = instruction.operands;
    words.resize(2 + encodeText(instruction.text(2)).size());
    words.insert(words.end(), interface.begin(), interface.end());
  }
  // Declarations come before definitions.
  for (const bool defined : {false, true}) {
    for (const Instructions &function : functions) {
      if (hasBody(function) == defined) all.insert(all.end(), function.begin(), function.end());
    }
  }
  // Only parsing finds the ids in the instructions that are new.
  return Code::parse(code.bytes());
}

void Outline::forget(const std::set<uint32_t> &ids) {
  const auto isForgotten = [&](uint32_t id) { return ids.count(id) != 0; };
  for (const Section section : {kNames, kAnnotations}) {
    eraseIf(sections[section],
            [&](const Instruction &note) { return !note.uses.empty() && isForgotten(note.uses[0]); });
  }
  for (Instruction &note : sections[kAnnotations]) {
    if (note.opcode != spv::OpGroupDecorate) continue;
    // All of its operands are ids.
    eraseIf(note.operands, isForgotten);
    note.uses = note.operands;
    note.idPlaces.resize(note.operands.size());
  }
}

}  // namespace zeocl
