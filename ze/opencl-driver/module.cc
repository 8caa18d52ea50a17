// Building modules, and saving them as native binaries.
#include "module.h"

#include <map>
#include <sstream>

#include "build_lock.h"
#include "getters.h"
#include "spirv_edit.h"

namespace zeocl {
namespace {

struct BuildLog {
  using Handle = ze_module_build_log_handle_t;

  std::string text;
};

// A native binary is this header, the SPIR-V (for the kernels' signatures), then the runtime's binary.
// A module that has imports, or nothing to run, has no binary.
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
      {"-library-compilation", ""},
      {"-ze-take-global-address", ""},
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

// A runtime's own complaint about these, if it makes one, does not name the cause.
void requireSupport(const Runtime &runtime, const ModuleDescription &needs) {
  if (needs.version > runtime.spirvVersion)
    failBuild("the module's SPIR-V version is too new for the runtime");
  for (const std::string &extension : needs.openclExtensions) {
    if (!runtime.has(extension)) failBuild("the module needs " + extension + ", which the runtime lacks");
  }
}

void specialize(Code &code, const ze_module_constants_t &constants) {
  const auto declared = describeSpirv(code).constants;
  for (uint32_t i = 0; i < constants.numConstants; i++) {
    const uint32_t number = constants.pConstantIds[i];
    const auto ids = declared.find(number);
    if (ids == declared.end())
      failBuild("the module has no specialization constant " + std::to_string(number));
    for (const uint32_t id : ids->second) specialize(code, id, constants.pConstantValues[i]);
  }
}

std::string_view inputOf(const uint8_t *bytes, size_t size) {
  require(size != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  return {reinterpret_cast<const char *>(&deref(bytes)), size};
}

// Reads one SPIR-V input, and adds its flags to the module's options.
Code readPart(Module &module, std::string_view input, const char *flags,
              const ze_module_constants_t *constants, std::string &log) {
  Code code = validSpirv(input);
  if (constants != nullptr) specialize(code, *constants);
  if (flags != nullptr) module.options += translateFlags(flags, log);
  return code;
}

// The driver's own edits are validated too, since they can join parts that disagree.
void requireValid(const Code &code) {
  const std::string complaint = code.complaint();
  if (!complaint.empty()) failBuild("the linked module is invalid: " + complaint);
}

Code readProgram(Module &module, const ze_module_program_exp_desc_t &program, std::string &log) {
  require(program.count != 0, ZE_RESULT_ERROR_INVALID_SIZE);
  require(program.pInputModules != nullptr && program.inputSizes != nullptr,
          ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  std::vector<Code> parts;
  for (uint32_t i = 0; i < program.count; i++) {
    const std::string_view input = inputOf(program.pInputModules[i], program.inputSizes[i]);
    const char *flags = program.pBuildFlags != nullptr ? program.pBuildFlags[i] : nullptr;
    const auto *constants = program.pConstants != nullptr ? program.pConstants[i] : nullptr;
    parts.push_back(readPart(module, input, flags, constants, log));
  }
  Code whole = link(parts, Redefinition::kFails);
  requireValid(whole);
  return whole;
}

void describe(Module &module, const Code &code) {
  module.spirv = code.bytes();
  module.description = describeSpirv(code);
  requireSupport(module.runtime, module.description);
}

void buildProgram(Module &module, Owned<cl_program> created, std::string &log) {
  cl_program program = created.get();
  cl_device_id device = module.runtime.device;
  const cl_int status =
      cl(program).clBuildProgram(program, 1, &device, module.options.c_str(), nullptr, nullptr);
  log += queryText(cl(program).clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
  if (status != CL_SUCCESS) failBuild("the build failed with OpenCL error " + std::to_string(status));
  module.program = std::move(created);
}

// PoCL 7.1 lists a module's specialization constants with strtok, and crashes if two threads meet there.
Owned<cl_program> createProgram(cl_context context, const std::string &spirv) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(cl(context).clCreateProgramWithIL(context, spirv.data(), spirv.size(), &status));
  if (status != CL_SUCCESS)
    failBuild("the runtime refused the module with OpenCL error " + std::to_string(status));
  return program;
}

void buildSpirv(Module &module, const std::string &spirv, std::string &log) {
  buildProgram(module, createProgram(module.runtime.context.get(), spirv), log);
}

void loadNative(Module &module, std::string_view input, std::string &log) {
  Runtime &runtime = module.runtime;
  NativeHeader header{};
  input.copy(reinterpret_cast<char *>(&header), sizeof header);
  const bool hasAllParts = input.size() > sizeof header && header.spirvBytes <= input.size() - sizeof header;
  const bool isIntact =
      hasAllParts && header.checksum == checksum(runtime, input.substr(sizeof header.checksum));
  if (!isIntact) {
    throw Error(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the native binary is damaged, or for another device");
  }
  const Code code = validSpirv(input.substr(sizeof header, header.spirvBytes));
  describe(module, code);
  input.remove_prefix(sizeof header + header.spirvBytes);
  if (input.empty()) return compileAlone(module, code, log);
  const auto *binary = reinterpret_cast<const unsigned char *>(input.data());
  const size_t size = input.size();
  cl_int status = CL_SUCCESS;
  cl_context context = runtime.context.get();
  Owned<cl_program> program(
      cl(context).clCreateProgramWithBinary(context, 1, &runtime.device, &size, &binary, nullptr, &status));
  if (status != CL_SUCCESS)
    throw Error(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "the runtime refused its binary");
  buildProgram(module, std::move(program), log);
  adoptProgram(module);
}

void build(Module &module, const ze_module_desc_t &desc, std::string &log) {
  const auto *program = findExtension<const ze_module_program_exp_desc_t>(
      desc.pNext, ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC);
  if (desc.format == ZE_MODULE_FORMAT_NATIVE) {
    require(program == nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
    return loadNative(module, inputOf(desc.pInputModule, desc.inputSize), log);
  }
  const Code code = program != nullptr ? readProgram(module, *program, log)
                                       : readPart(module, inputOf(desc.pInputModule, desc.inputSize),
                                                  desc.pBuildFlags, desc.pConstants, log);
  describe(module, code);
  compileAlone(module, code, log);
}

// Does work that writes a log. The reason for a failure goes there too, and not to stderr.
template <class Work>
ze_result_t withLog(ze_module_build_log_handle_t *out, Work work) {
  auto log = std::make_unique<BuildLog>();
  ze_result_t result = ZE_RESULT_SUCCESS;
  try {
    work(log->text);
  } catch (const Error &error) {
    log->text += error.what();
    result = error.result;
  }
  if (out != nullptr) *out = handleOf(*log.release());
  return result;
}

ze_result_t createModule(ze_context_handle_t /*context*/, ze_device_handle_t device,
                         const ze_module_desc_t *desc, ze_module_handle_t *out,
                         ze_module_build_log_handle_t *logOut) {
  const auto module = std::make_shared<Module>(from<Device>(device));
  deref(out) = nullptr;
  return withLog(logOut, [&](std::string &log) {
    build(*module, deref(desc), log);
    *out = publish(module);
  });
}

ze_result_t dynamicLink(uint32_t count, ze_module_handle_t *handles, ze_module_build_log_handle_t *logOut) {
  Modules modules;
  for (uint32_t i = 0; i < count; i++) modules.push_back(share<Module>((&deref(handles))[i]));
  const ze_result_t result = withLog(logOut, [&](std::string &log) { linkModules(modules, log); });
  return result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE ? ZE_RESULT_ERROR_MODULE_LINK_FAILURE : result;
}

void destroyModule(ze_module_handle_t handle) {
  const auto module = share<Module>(handle);
  strictlyRequire(module->liveKernels == 0, ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                  "module destroyed before its kernels");
  for (const auto &variable : module->variables)
    variable->requireIdle("module destroyed while a variable is in flight");
  module->destroy("module destroyed while in flight");
  for (const auto &variable : module->variables) module->device.driver.heap.remove(variable);
  module->libraries.clear();
}

void getGlobalPointer(ze_module_handle_t handle, const char *name, size_t *size, void **pointer) {
  const auto &module = from<Module>(handle);
  const std::string wanted = &deref(name);
  if (module.description.constantVariables.count(wanted) != 0) {
    throw Error(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                wanted + " is constant, and so has no address that lasts");
  }
  const auto &declared = module.description.variables;
  const auto hasName = [&](const Variable &variable) { return variable.name == wanted; };
  const auto found = std::find_if(declared.begin(), declared.end(), hasName);
  require(!wanted.empty() && found != declared.end(), ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
  require(module.isLinked, ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
  const Allocation &variable = *module.variables[found - declared.begin()];
  if (size != nullptr) *size = variable.size;
  if (pointer != nullptr) *pointer = variable.base;
}

std::string runtimeBinary(cl_program program) {
  const auto size = queryValue<size_t>(cl(program).clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  require(size != 0, ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  std::string binary(size, 0);
  char *data = binary.data();
  check(cl(program).clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr),
        "clGetProgramInfo");
  return binary;
}

std::string nativeBinary(const Module &module) {
  // The checksum covers all that follows it, so it is written last.
  NativeHeader header{};
  header.spirvBytes = module.spirv.size();
  std::string whole(reinterpret_cast<const char *>(&header), sizeof header);
  whole.append(reinterpret_cast<const char *>(module.spirv.data()), header.spirvBytes);
  if (module.program && !module.hasImports) whole.append(runtimeBinary(module.program.get()));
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

void getModuleProperties(ze_module_handle_t module, ze_module_properties_t *out) {
  cleared(out).flags = from<Module>(module).hasImports ? ZE_MODULE_PROPERTY_FLAG_IMPORTS : 0;
}

void destroyLog(ze_module_build_log_handle_t log) { delete &from<BuildLog>(log); }

void getLog(ze_module_build_log_handle_t log, size_t *size, char *out) {
  returnText(from<BuildLog>(log).text, size, out);
}

}  // namespace

Owned<cl_kernel> Module::newKernel(const std::string &name) const {
  runtime.adoptThread();
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> kernel(cl(runtime.device).clCreateKernel(program.get(), name.c_str(), &status));
  check(status, "clCreateKernel");
  return kernel;
}

void compile(Module &module, const Code &code, const Words &borrowed, std::string &log) {
  Words own;
  for (const Variable &variable : module.description.variables) own.push_back(variable.id);
  if (own.empty() && borrowed.empty()) {
    if (module.hasImports) requireValid(code);
    if (!module.description.kernels.empty()) buildSpirv(module, code.bytes(), log);
    return;
  }
  const Code edited = withVariablesKernel(code, own, borrowed);
  requireValid(edited);
  const BuildLock lock(module.runtime);
  buildSpirv(module, edited.bytes(), log);
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(ze_module_dditable_t &table) {
  table.pfnCreate = entry<createModule>;
  table.pfnDestroy = entry<destroyModule>;
  table.pfnDynamicLink = entry<dynamicLink>;
  table.pfnGetGlobalPointer = entry<getGlobalPointer>;
  table.pfnGetNativeBinary = entry<getNativeBinary>;
  table.pfnGetKernelNames = entry<getKernelNames>;
  table.pfnGetProperties = entry<getModuleProperties>;
}

void ddi::install(ze_module_build_log_dditable_t &table) {
  table.pfnDestroy = entry<destroyLog>;
  table.pfnGetString = entry<getLog>;
}
