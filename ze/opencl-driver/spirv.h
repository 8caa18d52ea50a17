// What the driver must know of a SPIR-V module, and cannot ask OpenCL.
#pragma once

#include <level_zero/ze_api.h>

#include <map>
#include <set>

#include "spirv_code.h"

namespace zeocl {

// How an argument is set: as bytes, as a pointer to global memory, as a size of local memory, or as a handle.
enum class ArgumentKind { kValue, kPointer, kLocal, kImage, kSampler };

struct Parameter {
  ArgumentKind kind = ArgumentKind::kValue;
  size_t size = 0;  // Of what the application passes.
  ze_image_type_t imageType = ZE_IMAGE_TYPE_BUFFER;
  bool writesImage = false;
};

struct KernelSignature {
  std::string name;
  std::vector<Parameter> parameters;
  uint32_t requiredSubgroupSize = 0;  // 0 if the compiler may choose.
};

// Variable is one at the scope of a module, in global memory, that is not constant.
struct Variable {
  uint32_t id = 0;
  std::string name;  // Empty unless it has linkage.
  size_t size = 0;
};

struct ModuleDescription {
  uint32_t version = 0;  // As ZE_MAKE_VERSION makes it.
  std::vector<KernelSignature> kernels;
  std::map<uint32_t, std::vector<uint32_t>> constants;  // By the number that the application sets them by.
  std::vector<std::string> openclExtensions;            // Those that its capabilities need.
  std::vector<Variable> variables;                      // Those that it defines.
  std::set<std::string> constantVariables;              // Those with linkage that are constant.
  // These two name functions and variables alike.
  std::set<std::string> imports;  // Only those that it uses, and no built-in variable.
  std::set<std::string> exports;
};

// Throws for a module that is not for OpenCL. The code must be valid.
ModuleDescription describeSpirv(const Code &code);

}  // namespace zeocl
