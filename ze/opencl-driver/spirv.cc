#include "spirv.h"

#include <spirv-tools/libspirv.h>

#include <climits>
#include <spirv/unified1/spirv.hpp>

#include "api.h"

namespace zeocl {
namespace {

// The header's second word has the major version in its third byte, and the minor in its second.
uint32_t versionOf(const std::vector<uint32_t> &words) {
  constexpr int kMajorShift = 16;
  constexpr int kMinorShift = 8;
  const uint32_t major = words[1] >> kMajorShift;
  const uint32_t minor = words[1] >> kMinorShift & UINT8_MAX;
  return ZE_MAKE_VERSION(major, minor);
}

// Null for a capability that is not worth checking before a build.
const char *openclExtensionFor(uint32_t capability) {
  switch (capability) {
    case spv::CapabilityFloat16:
      return "cl_khr_fp16";
    case spv::CapabilityFloat64:
      return "cl_khr_fp64";
    case spv::CapabilityInt64Atomics:
      return "cl_khr_int64_base_atomics";
    case spv::CapabilitySubgroupShuffleINTEL:
    case spv::CapabilitySubgroupBufferBlockIOINTEL:
      return "cl_intel_subgroups";
    default:
      return nullptr;
  }
}

// Reader takes a module's instructions in order; SPIR-V declares each id that it needs before its use.
struct Reader {
  ModuleDescription module;
  std::map<uint32_t, KernelSignature> kernels;  // By function.
  std::map<uint32_t, ArgumentKind> pointerTypes;
  std::map<uint32_t, size_t> scalarSizes;
  std::map<uint32_t, uint32_t> specIds;  // The number by which the application sets each constant.
  KernelSignature *current = nullptr;    // Null inside a function that is not a kernel.
  bool isOpenCl = false;

  void read(const spv_parsed_instruction_t &instruction) {
    const auto word = [&](int operand) { return instruction.words[instruction.operands[operand].offset]; };
    const auto text = [&](int operand) {
      return reinterpret_cast<const char *>(instruction.words + instruction.operands[operand].offset);
    };
    const uint32_t id = instruction.result_id;
    switch (instruction.opcode) {
      case spv::OpCapability: {
        const char *extension = openclExtensionFor(word(0));
        if (extension != nullptr) module.openclExtensions.emplace_back(extension);
        break;
      }
      case spv::OpMemoryModel:
        isOpenCl = word(0) == spv::AddressingModelPhysical64 && word(1) == spv::MemoryModelOpenCL;
        break;
      case spv::OpEntryPoint: {
        const uint32_t function = word(1);
        kernels[function].name = text(2);
        break;
      }
      case spv::OpExecutionMode: {
        const uint32_t function = word(0);
        if (word(1) == spv::ExecutionModeSubgroupSize) kernels[function].requiredSubgroupSize = word(2);
        break;
      }
      case spv::OpDecorate: {
        const uint32_t target = word(0);
        if (word(1) == spv::DecorationSpecId) specIds[target] = word(2);
        break;
      }
      case spv::OpTypeBool:
        scalarSizes[id] = 1;
        break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: {
        const uint32_t bits = word(1);
        scalarSizes[id] = bits / CHAR_BIT;
        break;
      }
      case spv::OpTypePointer: {
        const uint32_t storage = word(1);
        // A structure passed by value is a pointer to function storage.
        if (storage == spv::StorageClassFunction) break;
        pointerTypes[id] =
            storage == spv::StorageClassWorkgroup ? ArgumentKind::kLocal : ArgumentKind::kPointer;
        break;
      }
      case spv::OpSpecConstant:
      case spv::OpSpecConstantTrue:
      case spv::OpSpecConstantFalse:
        if (specIds.count(id) != 0) module.constantSizes[specIds[id]] = scalarSizes[instruction.type_id];
        break;
      case spv::OpFunction:
        current = kernels.count(id) != 0 ? &kernels[id] : nullptr;
        break;
      case spv::OpFunctionParameter:
        if (current != nullptr) current->arguments.push_back(kindOf(instruction.type_id));
        break;
      default:
        break;
    }
  }

  [[nodiscard]] ArgumentKind kindOf(uint32_t type) const {
    const auto found = pointerTypes.find(type);
    return found != pointerTypes.end() ? found->second : ArgumentKind::kValue;
  }
};

[[noreturn]] void refuse(const std::string &why) {
  throw Error(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "invalid SPIR-V: " + why);
}

}  // namespace

ModuleDescription describeSpirv(const std::vector<uint32_t> &words) {
  if (words.empty() || words[0] != spv::MagicNumber) refuse("wrong magic number");
  const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);

  // Runtimes end the process on a malformed module, so none may reach them.
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t verdict = spvValidateBinary(context.get(), words.data(), words.size(), &diagnostic);
  const std::string complaint = diagnostic != nullptr ? diagnostic->error : "rejected by the validator";
  spvDiagnosticDestroy(diagnostic);
  // Some compilers declare a capability without its extension, which drivers overlook; ze_peak has one.
  if (verdict != SPV_SUCCESS && verdict != SPV_ERROR_MISSING_EXTENSION) refuse(complaint);

  Reader reader;
  const auto onInstruction = [](void *state, const spv_parsed_instruction_t *instruction) {
    static_cast<Reader *>(state)->read(*instruction);
    return SPV_SUCCESS;
  };
  const spv_result_t parsed =
      spvBinaryParse(context.get(), &reader, words.data(), words.size(), nullptr, onInstruction, nullptr);
  if (parsed != SPV_SUCCESS) refuse(complaint);
  if (!reader.isOpenCl) refuse("want the OpenCL memory model with Physical64 addressing");
  reader.module.version = versionOf(words);
  for (const auto &[function, kernel] : reader.kernels) reader.module.kernels.push_back(kernel);
  return reader.module;
}

}  // namespace zeocl
