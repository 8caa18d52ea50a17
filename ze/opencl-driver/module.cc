// Building modules, and saving them as native binaries.
#include "module.h"

#include <map>
#include <sstream>

#include "getters.h"
#include "spirv_edit.h"

namespace zeocl {
namespace {

struct BuildLog {
  using Handle = ze_module_build_log_handle_t;

  std::string text;
};

// A native binary is this header, the SPIR-V (for the kernels' signatures), then the runtime's binary.
struct NativeHeader {
  uint64_t checksum;
  uint64_t spirvBytes;
};

// Runtimes trust their binaries, so one that is damaged or from another runtime must not reach them.
uint64_t checksum(const Runtime &runtime, std::string_view afterChecksum) {
  return std::hash<std::string_view>()(afterChecksum) ^ std::hash<std::string>()(binaryTarget(runtime));
}

[[noreturn]] void failBuild(const std::string &why) {
  throw Error(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, why);
}

// Turns Level Zero's build flags into OpenCL's. An unknown one is dropped, with a warning in the log.
std::string translateFlags(std::string flags, std::string &log) {
  // A flag with an empty translation is accepted, and has no effect.
  const std::map<std::string_view, std::string> translations = {
      {"-ze-opt-disable", "-cl-opt-disable"},
      {"-ze-opt-level=0", "-cl-opt-disable"},
      {"-ze-opt-level=1", ""},
      {"-ze-opt-level=2", ""},
      {"-ze-opt-greater-than-4GB-buffer-required", ""},
      {"-ze-opt-large-register-file", ""},
      {"-ze-opt-has-buffer-offset-arg", ""},
      {"-ze-fp32-correctly-rounded-divide-sqrt", "-cl-fp32-correctly-rounded-divide-sqrt"},
      {"-g", "-g"}};
  std::replace(flags.begin(), flags.end(), ',', ' ');
  std::istringstream words(flags);
  std::string options;
  for (std::string word; words >> word;) {
    const auto known = translations.find(word);
    if (known == translations.end()) {
      log += "warning: ignoring unknown build flag " + word + "\n";
      continue;
    }
    const std::string &translation = known->second;
    if (!translation.empty()) options += translation + " ";
  }
  return options;
}

// Keeps an aligned copy of the SPIR-V, and its description.
void readSpirv(Module &module, std::string_view bytes) {
  const Code code = validSpirv(bytes);
  module.spirv = code.bytes();
  module.description = describeSpirv(code);
}

// A runtime's own complaint about these, if it makes one, does not name the cause.
void requireSupport(const Runtime &runtime, const ModuleDescription &needs) {
  if (needs.version > runtime.spirvVersion)
    failBuild("the module's SPIR-V version is too new for the runtime");
  for (const std::string &extension : needs.openclExtensions) {
    if (!runtime.has(extension)) failBuild("the module needs " + extension + ", which the runtime lacks");
  }
}

void specialize(Module &module, const ze_module_constants_t &constants) {
  Code code = Code::parse(module.spirv);
  for (uint32_t i = 0; i < constants.numConstants; i++) {
    const uint32_t number = constants.pConstantIds[i];
    const auto ids = module.description.constants.find(number);
    if (ids == module.description.constants.end()) {
      failBuild("the module has no specialization constant " + std::to_string(number));
    }
    for (const uint32_t id : ids->second) specialize(code, id, constants.pConstantValues[i]);
  }
  module.spirv = code.bytes();
}

void loadSpirv(Module &module, std::string_view input, const ze_module_constants_t *constants) {
  readSpirv(module, input);
  requireSupport(module.runtime, module.description);
  if (constants != nullptr) specialize(module, *constants);
  cl_context context = module.runtime.context.get();
  cl_int status = CL_SUCCESS;
  module.program.reset(
      cl(context).clCreateProgramWithIL(context, module.spirv.data(), module.spirv.size(), &status));
  if (status != CL_SUCCESS)
    failBuild("the runtime refused the module with OpenCL error " + std::to_string(status));
}

void loadNative(Module &module, std::string_view input) {
  Runtime &runtime = module.runtime;
  NativeHeader header{};
  input.copy(reinterpret_cast<char *>(&header), sizeof header);
  const bool hasAllParts = input.size() > sizeof header && header.spirvBytes < input.size() - sizeof header;
  const bool isIntact =
      hasAllParts && header.checksum == checksum(runtime, input.substr(sizeof header.checksum));
  if (!isIntact) {
    throw Error(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the native binary is damaged, or for another device");
  }
  readSpirv(module, input.substr(sizeof header, header.spirvBytes));
  input.remove_prefix(sizeof header + header.spirvBytes);
  const auto *binary = reinterpret_cast<const unsigned char *>(input.data());
  const size_t size = input.size();
  cl_int status = CL_SUCCESS;
  cl_context context = runtime.context.get();
  module.program.reset(
      cl(context).clCreateProgramWithBinary(context, 1, &runtime.device, &size, &binary, nullptr, &status));
  if (status != CL_SUCCESS)
    throw Error(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the runtime refused its binary");
}

void build(Module &module, const ze_module_desc_t &desc, std::string &log) {
  require(desc.inputSize != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  const std::string_view input(reinterpret_cast<const char *>(&deref(desc.pInputModule)), desc.inputSize);
  std::string options;
  if (desc.format == ZE_MODULE_FORMAT_NATIVE) {
    loadNative(module, input);
  } else {
    loadSpirv(module, input, desc.pConstants);
    options = translateFlags(desc.pBuildFlags != nullptr ? desc.pBuildFlags : "", log);
  }
  cl_program program = module.program.get();
  cl_device_id device = module.runtime.device;
  const cl_int status = cl(program).clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  log += queryText(cl(program).clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  if (status != CL_SUCCESS) failBuild("the build failed with OpenCL error " + std::to_string(status));
}

ze_result_t create(ze_context_handle_t /*context*/, ze_device_handle_t device, const ze_module_desc_t *desc,
                   ze_module_handle_t *out, ze_module_build_log_handle_t *logOut) {
  const auto module = std::make_shared<Module>(from<Device>(device));
  auto log = std::make_unique<BuildLog>();
  ze_result_t result = ZE_RESULT_SUCCESS;
  deref(out) = nullptr;
  try {
    build(*module, deref(desc), log->text);
    *out = publish(module);
  } catch (const Error &error) {
    log->text += error.what();
    result = error.result;
  }
  if (logOut != nullptr) *logOut = handleOf(*log.release());
  return result;
}

void destroy(ze_module_handle_t handle) {
  auto &module = from<Module>(handle);
  strictlyRequire(module.liveKernels == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                  "module destroyed before its kernels");
  module.destroy("module destroyed while in flight");
}

std::string nativeBinary(const Module &module) {
  cl_program program = module.program.get();
  const auto size = queryValue<size_t>(cl(program).clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  require(size != 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  std::string binary(size, 0);
  char *data = binary.data();
  check(cl(program).clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr),
        "clGetProgramInfo");

  // The checksum covers all that follows it, so it is written last.
  NativeHeader header{};
  header.spirvBytes = module.spirv.size();
  std::string whole(reinterpret_cast<const char *>(&header), sizeof header);
  whole.append(reinterpret_cast<const char *>(module.spirv.data()), header.spirvBytes);
  whole.append(binary);
  const uint64_t sum = checksum(module.runtime, std::string_view(whole).substr(sizeof header.checksum));
  std::memcpy(whole.data(), &sum, sizeof sum);
  return whole;
}

void getNativeBinary(ze_module_handle_t module, size_t *size, uint8_t *out) {
  const std::string binary = nativeBinary(from<Module>(module));
  if (out != nullptr) {
    require(deref(size) >= binary.size(), ZE_RESULT_ERROR_INVALID_SIZE);
    std::copy(binary.begin(), binary.end(), out);
  }
  deref(size) = binary.size();
}

void getKernelNames(ze_module_handle_t module, uint32_t *count, const char **out) {
  const auto &kernels = from<Module>(module).description.kernels;
  enumerate(kernels.size(), count, out, [&](const char *&name, size_t i) { name = kernels[i].name.c_str(); });
}

// A module with imports does not build, so there is never a flag to set.
void getProperties(ze_module_handle_t /*module*/, ze_module_properties_t *out) { cleared(out); }

void destroyLog(ze_module_build_log_handle_t log) { delete &from<BuildLog>(log); }

void getLog(ze_module_build_log_handle_t log, size_t *size, char *out) {
  returnText(from<BuildLog>(log).text, size, out);
}

}  // namespace
}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_module_dditable_t &table) {
  table.pfnCreate = entry<create>;
  table.pfnDestroy = entry<destroy>;
  table.pfnGetNativeBinary = entry<getNativeBinary>;
  table.pfnGetKernelNames = entry<getKernelNames>;
  table.pfnGetProperties = entry<getProperties>;
}

void ddi::install(ze_module_build_log_dditable_t &table) {
  table.pfnDestroy = entry<destroyLog>;
  table.pfnGetString = entry<getLog>;
}
