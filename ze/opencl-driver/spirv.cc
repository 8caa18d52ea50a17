#include "spirv.h"

#include <climits>

#include "api.h"

namespace zeocl {
namespace {

// The header has the major version in a word's third byte, and the minor in its second.
uint32_t versionOf(const Code &code) {
  constexpr int kMajorShift = 16;
  constexpr int kMinorShift = 8;
  const uint32_t major = code.version >> kMajorShift;
  const uint32_t minor = code.version >> kMinorShift & UINT8_MAX;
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

// Type is how OpenCL C lays a type out, and how an argument of it is passed.
struct Type {
  size_t size = sizeof(void *);
  size_t alignment = sizeof(void *);
  size_t pointeeSize = 0;
  Parameter parameter{ArgumentKind::kValue, sizeof(void *)};
};

Type valueType(size_t size, size_t alignment) {
  Type type;
  type.size = size;
  type.alignment = std::max<size_t>(alignment, 1);
  type.parameter.size = size;
  return type;
}

Type imageType(const Instruction &instruction) {
  constexpr size_t kDimensions = 2;
  constexpr size_t kArrayed = 4;
  constexpr size_t kAccess = 8;
  const Words &words = instruction.operands;
  const bool isArray = words[kArrayed] != 0;
  Type type;
  Parameter &parameter = type.parameter;
  parameter.kind = ArgumentKind::kImage;
  parameter.writesImage = words.size() > kAccess && words[kAccess] != spv::AccessQualifierReadOnly;
  if (words[kDimensions] == spv::Dim1D)
    parameter.imageType = isArray ? ZE_IMAGE_TYPE_1DARRAY : ZE_IMAGE_TYPE_1D;
  if (words[kDimensions] == spv::Dim2D)
    parameter.imageType = isArray ? ZE_IMAGE_TYPE_2DARRAY : ZE_IMAGE_TYPE_2D;
  if (words[kDimensions] == spv::Dim3D) parameter.imageType = ZE_IMAGE_TYPE_3D;
  return type;
}

// Layout learns a module's types, in the order of their declarations.
class Layout {
 public:
  void read(const Instruction &instruction) {
    const Words &words = instruction.operands;
    const uint32_t id = instruction.result;
    switch (instruction.opcode) {
      case spv::OpDecorate:
        if (words[1] == spv::DecorationCPacked) packed_.insert(words[0]);
        break;
      case spv::OpConstant:
      case spv::OpSpecConstant:
        lengths_[id] = words[2];
        break;
      case spv::OpTypeBool:
        types_[id] = valueType(1, 1);
        break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
        types_[id] = valueType(words[1] / CHAR_BIT, words[1] / CHAR_BIT);
        break;
      case spv::OpTypeVector: {
        // A vector of 3 takes the room of 4.
        const size_t size = of(words[1]).size * (words[2] == 3 ? 4 : words[2]);
        types_[id] = valueType(size, size);
        break;
      }
      case spv::OpTypeArray:
        types_[id] = valueType(of(words[1]).size * lengths_[words[2]], of(words[1]).alignment);
        break;
      case spv::OpTypeStruct:
        types_[id] = structType(instruction);
        break;
      case spv::OpTypePointer:
        types_[id] = pointerType(words[1], of(words[2]));
        break;
      case spv::OpTypeImage:
        types_[id] = imageType(instruction);
        break;
      case spv::OpTypeSampler:
        types_[id].parameter.kind = ArgumentKind::kSampler;
        break;
      default:
        break;
    }
  }

  // A type that is not known yet is a pointer that was declared forward, or is opaque.
  const Type &of(uint32_t id) { return types_[id]; }

 private:
  Type structType(const Instruction &instruction) {
    const bool isPacked = packed_.count(instruction.result) != 0;
    size_t size = 0;
    size_t alignment = 1;
    for (const uint32_t member : instruction.uses) {
      const size_t memberAlignment = isPacked ? 1 : of(member).alignment;
      size = roundUp(size, memberAlignment) + of(member).size;
      alignment = std::max(alignment, memberAlignment);
    }
    return valueType(roundUp(size, alignment), alignment);
  }

  static Type pointerType(uint32_t storage, const Type &pointee) {
    Type type;
    type.pointeeSize = pointee.size;
    if (storage == spv::StorageClassFunction) {
      // This is how a structure is passed by value.
      type.parameter.size = pointee.size;
    } else {
      type.parameter.kind =
          storage == spv::StorageClassWorkgroup ? ArgumentKind::kLocal : ArgumentKind::kPointer;
    }
    return type;
  }

  std::map<uint32_t, Type> types_;
  std::map<uint32_t, uint32_t> lengths_;  // The low word of each constant.
  std::set<uint32_t> packed_;
};

struct Linkage {
  std::string name;
  uint32_t type = spv::LinkageTypeMax;
};

// Reader takes a module's instructions in order; SPIR-V declares each id that it needs before its use.
struct Reader {
  ModuleDescription module;
  Layout layout;
  std::map<uint32_t, KernelSignature> kernels;  // By function.
  std::map<uint32_t, Linkage> linkages;
  std::set<uint32_t> builtIns;
  std::set<uint32_t> readOnly;
  KernelSignature *current = nullptr;  // Null inside a function that is not a kernel.
  bool isOpenCl = false;

  void read(const Instruction &instruction) {
    const Words &words = instruction.operands;
    layout.read(instruction);
    switch (instruction.opcode) {
      case spv::OpCapability: {
        const char *extension = openclExtensionFor(words[0]);
        if (extension != nullptr) module.openclExtensions.emplace_back(extension);
        break;
      }
      case spv::OpMemoryModel:
        isOpenCl = words[0] == spv::AddressingModelPhysical64 && words[1] == spv::MemoryModelOpenCL;
        break;
      case spv::OpEntryPoint:
        kernels[words[1]].name = instruction.text(2);
        break;
      case spv::OpExecutionMode:
        if (words[1] == spv::ExecutionModeSubgroupSize) kernels[words[0]].requiredSubgroupSize = words[2];
        break;
      case spv::OpDecorate:
        readDecoration(instruction);
        break;
      case spv::OpGroupDecorate:
        if (readOnly.count(words[0]) != 0) readOnly.insert(words.begin(), words.end());
        break;
      case spv::OpVariable:
        readVariable(instruction);
        break;
      case spv::OpFunction:
        current = kernels.count(instruction.result) != 0 ? &kernels[instruction.result] : nullptr;
        break;
      case spv::OpFunctionParameter:
        if (current != nullptr) current->parameters.push_back(layout.of(instruction.type).parameter);
        break;
      default:
        break;
    }
  }

  void readDecoration(const Instruction &instruction) {
    const Words &words = instruction.operands;
    const uint32_t id = words[0];
    if (words[1] == spv::DecorationSpecId) module.constants[words[2]].push_back(id);
    if (words[1] == spv::DecorationLinkageAttributes) linkages[id] = {instruction.text(2), words.back()};
    if (words[1] == spv::DecorationBuiltIn) builtIns.insert(id);
    if (words[1] == spv::DecorationConstant) readOnly.insert(id);
  }

  void readVariable(const Instruction &instruction) {
    const uint32_t id = instruction.result;
    const uint32_t storage = instruction.operands[2];
    // Built-in variables are imports too, from the runtime.
    if (builtIns.count(id) != 0) linkages.erase(id);
    const Linkage linkage = linkages.count(id) != 0 ? linkages[id] : Linkage{};
    if (builtIns.count(id) != 0 || linkage.type == spv::LinkageTypeImport) return;
    if (storage == spv::StorageClassUniformConstant || readOnly.count(id) != 0) {
      if (!linkage.name.empty()) module.constantVariables.insert(linkage.name);
    } else if (storage == spv::StorageClassCrossWorkgroup) {
      module.variables.push_back({id, linkage.name, layout.of(instruction.type).pointeeSize});
    }
  }

  void sortSymbols(const Code &code) {
    std::set<uint32_t> used;
    for (const Instruction &instruction : code.instructions) {
      const spv::Op opcode = instruction.opcode;
      if (opcode == spv::OpName || opcode == spv::OpDecorate || opcode == spv::OpEntryPoint) continue;
      for (const uint32_t id : instruction.uses) {
        if (linkages.count(id) != 0) used.insert(id);
      }
    }
    for (const auto &[id, linkage] : linkages) {
      if (linkage.type != spv::LinkageTypeImport) {
        module.exports.insert(linkage.name);
      } else if (used.count(id) != 0) {
        module.imports.insert(linkage.name);
      }
    }
  }
};

}  // namespace

ModuleDescription describeSpirv(const Code &code) {
  Reader reader;
  for (const Instruction &instruction : code.instructions) reader.read(instruction);
  if (!reader.isOpenCl) {
    throw Error(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
                "invalid SPIR-V: want the OpenCL memory model with Physical64 addressing");
  }
  reader.sortSymbols(code);
  reader.module.version = versionOf(code);
  for (const auto &[function, kernel] : reader.kernels) reader.module.kernels.push_back(kernel);
  return reader.module;
}

}  // namespace zeocl
