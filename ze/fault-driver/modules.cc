// Faults in modules and in what kernels report, and the record of each kernel that launches need.
#include <algorithm>

#include "state.h"

namespace fault {
namespace {

constexpr uint32_t kPhantomSpillBytes = 4096;

const bool kIgnoresConstants = offer("ignore-spec-constants");
const bool kLinkDoesNothing = offer("link-does-nothing");
const bool kHidesImports = offer("hide-imports");
const bool kWrongVariableSize = offer("wrong-variable-size");
const bool kWrongKernelName = offer("wrong-kernel-name");

const Faults<ze_kernel_properties_t> kPropertyFaults = {
    {"wrong-subgroup-size",
     [](ze_kernel_properties_t &kernel) {
       kernel.requiredSubgroupSize *= 2;
       kernel.maxSubgroupSize *= 2;
     }},
    {"phantom-spill",
     [](ze_kernel_properties_t &kernel) {
       kernel.spillMemSize = std::max(kernel.spillMemSize, kPhantomSpillBytes);
     }},
    {"hide-spill", [](ze_kernel_properties_t &kernel) { kernel.spillMemSize = 0; }},
};

ze_result_t createModule(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,
                         ze_module_handle_t *module, ze_module_build_log_handle_t *log) {
  ze_module_desc_t altered = *desc;
  if (kIgnoresConstants) altered.pConstants = nullptr;
  return real.module.pfnCreate(context, device, &altered, module, log);
}

ze_result_t linkModules(uint32_t count, ze_module_handle_t *modules, ze_module_build_log_handle_t *log) {
  if (!kLinkDoesNothing) return real.module.pfnDynamicLink(count, modules, log);
  if (log != nullptr) *log = nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t getModuleProperties(ze_module_handle_t module, ze_module_properties_t *properties) {
  const ze_result_t result = real.module.pfnGetProperties(module, properties);
  if (result == ZE_RESULT_SUCCESS && kHidesImports) properties->flags &= ~ZE_MODULE_PROPERTY_FLAG_IMPORTS;
  return result;
}

ze_result_t getVariable(ze_module_handle_t module, const char *name, size_t *size, void **pointer) {
  const ze_result_t result = real.module.pfnGetGlobalPointer(module, name, size, pointer);
  if (result == ZE_RESULT_SUCCESS && kWrongVariableSize && size != nullptr) *size /= 2;
  return result;
}

ze_result_t getKernelName(ze_kernel_handle_t kernel, size_t *size, char *name) {
  const ze_result_t result = real.kernel.pfnGetName(kernel, size, name);
  if (result == ZE_RESULT_SUCCESS && kWrongKernelName && name != nullptr) name[0] = '?';
  return result;
}

ze_result_t createKernel(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                         ze_kernel_handle_t *handle) {
  const ze_result_t result = real.kernel.pfnCreate(module, desc, handle);
  if (result != ZE_RESULT_SUCCESS) return result;
  Kernel kernel;
  kernel.name = desc->pKernelName;
  Locked()->kernels[*handle] = kernel;
  return result;
}

ze_result_t setGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  const ze_result_t result = real.kernel.pfnSetGroupSize(kernel, x, y, z);
  if (result == ZE_RESULT_SUCCESS) Locked()->kernels[kernel].groupSize = {x, y, z};
  return result;
}

ze_result_t setArgument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void *value) {
  const ze_result_t result = real.kernel.pfnSetArgumentValue(kernel, index, size, value);
  if (result != ZE_RESULT_SUCCESS) return result;
  Argument argument;
  argument.size = size;
  const auto *bytes = static_cast<const char *>(value);
  if (bytes != nullptr) argument.bytes.assign(bytes, bytes + size);
  Locked()->kernels[kernel].arguments[index] = argument;
  return result;
}

ze_result_t getKernelProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t *properties) {
  const ze_result_t result = real.kernel.pfnGetProperties(kernel, properties);
  if (result == ZE_RESULT_SUCCESS) kPropertyFaults.strike(*properties);
  return result;
}

}  // namespace
}  // namespace fault

using namespace fault;

void ddi::install(ze_module_dditable_t &table) {
  HOOK(real.module, pfnCreate, createModule);
  HOOK(real.module, pfnDynamicLink, linkModules);
  HOOK(real.module, pfnGetProperties, getModuleProperties);
  HOOK(real.module, pfnGetGlobalPointer, getVariable);
}

void ddi::install(ze_kernel_dditable_t &table) {
  HOOK(real.kernel, pfnCreate, createKernel);
  HOOK(real.kernel, pfnGetName, getKernelName);
  HOOK(real.kernel, pfnSetGroupSize, setGroupSize);
  HOOK(real.kernel, pfnSetArgumentValue, setArgument);
  HOOK(real.kernel, pfnGetProperties, getKernelProperties);
}
