// What the driver must know of a SPIR-V module, and cannot ask OpenCL.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace zeocl {

// How an argument is set: as bytes, as a pointer to global memory, or as a size of local memory.
enum class ArgumentKind { kValue, kPointer, kLocal };

struct KernelSignature {
  std::string name;
  std::vector<ArgumentKind> arguments;
  uint32_t requiredSubgroupSize = 0;  // 0 if the compiler may choose.
};

struct ModuleDescription {
  uint32_t version = 0;  // As ZE_MAKE_VERSION makes it.
  std::vector<KernelSignature> kernels;
  std::map<uint32_t, size_t> constantSizes;   // In bytes, by the ID of each specialization constant.
  std::vector<std::string> openclExtensions;  // Those that its capabilities need.
};

// Throws the validator's message for a module that is not valid.
ModuleDescription describeSpirv(const std::vector<uint32_t> &words);

}  // namespace zeocl
