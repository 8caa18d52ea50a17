// Faults in what drivers, devices, modules and kernels report or accept.
#include <algorithm>
#include <cstring>
#include <utility>

#include "fault.h"

namespace fault {
namespace {

constexpr uint32_t kPhantomSpillBytes = 4096;
constexpr uint64_t kWrongTimerFactor = 10;

// A driver that answers the DDI-handles extension here would be called directly, past every hook.
ze_result_t getDriverProperties(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
  void *chain = std::exchange(properties->pNext, nullptr);
  const ze_result_t result = real.driver.pfnGetProperties(driver, properties);
  properties->pNext = chain;
  return result;
}

// Empty if the wrapped driver cannot list them.
std::vector<ze_device_handle_t> realDevices(ze_driver_handle_t driver) {
  uint32_t count = 0;
  if (real.device.pfnGet(driver, &count, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::vector<ze_device_handle_t> devices(count);
  if (real.device.pfnGet(driver, &count, devices.data()) != ZE_RESULT_SUCCESS) return {};
  return devices;
}

// The first device of the whole library, which may have several driver handles. Null if it has none.
ze_device_handle_t firstDevice() {
  uint32_t count = 0;
  if (real.driver.pfnGet(&count, nullptr) != ZE_RESULT_SUCCESS) return nullptr;
  std::vector<ze_driver_handle_t> drivers(count);
  if (real.driver.pfnGet(&count, drivers.data()) != ZE_RESULT_SUCCESS) return nullptr;
  for (ze_driver_handle_t driver : drivers) {
    const std::vector<ze_device_handle_t> devices = realDevices(driver);
    if (!devices.empty()) return devices.front();
  }
  return nullptr;
}

// Once the first device has vanished, this answers for the driver handle that had it.
ze_result_t getDevices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out) {
  if (!settings().vanished) return real.device.pfnGet(driver, count, out);
  std::vector<ze_device_handle_t> devices = realDevices(driver);
  if (devices.empty() || devices.front() != firstDevice()) return real.device.pfnGet(driver, count, out);
  devices.erase(devices.begin());
  if (*count == 0 || out == nullptr) {
    *count = devices.size();
    return ZE_RESULT_SUCCESS;
  }
  *count = std::min<size_t>(*count, devices.size());
  std::copy_n(devices.begin(), *count, out);
  return ZE_RESULT_SUCCESS;
}

ze_result_t getMemoryProperties(ze_device_handle_t device, uint32_t *count,
                                ze_device_memory_properties_t *properties) {
  if (injecting(Fault::kFailQuery) && device == firstDevice()) return ZE_RESULT_ERROR_UNKNOWN;
  return real.device.pfnGetMemoryProperties(device, count, properties);
}

ze_result_t getDeviceProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
  const ze_result_t result = real.device.pfnGetProperties(device, properties);
  if (result == ZE_RESULT_SUCCESS && injecting(Fault::kWrongTimer))
    properties->timerResolution *= kWrongTimerFactor;
  return result;
}

ze_result_t getComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t *properties) {
  const ze_result_t result = real.device.pfnGetComputeProperties(device, properties);
  if (result == ZE_RESULT_SUCCESS && injecting(Fault::kWrongGroupLimit)) {
    properties->maxTotalGroupSize *= 2;
    properties->maxGroupSizeX *= 2;
    properties->maxGroupSizeY *= 2;
    properties->maxGroupSizeZ *= 2;
  }
  return result;
}

ze_result_t getDeviceStatus(ze_device_handle_t device) {
  return Locked()->deviceLost ? ZE_RESULT_ERROR_DEVICE_LOST : real.device.pfnGetStatus(device);
}

ze_result_t getContextStatus(ze_context_handle_t context) {
  return Locked()->deviceLost ? ZE_RESULT_ERROR_DEVICE_LOST : real.context.pfnGetStatus(context);
}

ze_result_t createModule(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,
                         ze_module_handle_t *module, ze_module_build_log_handle_t *log) {
  ze_module_desc_t altered = *desc;
  if (injecting(Fault::kIgnoreSpecConstants)) altered.pConstants = nullptr;
  return real.module.pfnCreate(context, device, &altered, module, log);
}

ze_result_t createKernel(ze_module_handle_t module, const ze_kernel_desc_t *desc,
                         ze_kernel_handle_t *kernel) {
  const ze_result_t result = real.kernel.pfnCreate(module, desc, kernel);
  if (result == ZE_RESULT_SUCCESS) Locked()->kernels[*kernel] = {desc->pKernelName, {}};
  return result;
}

ze_result_t setArgument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void *value) {
  if (injecting(Fault::kOverrun)) {
    char *pointer = nullptr;
    if (value != nullptr && size == sizeof pointer) std::memcpy(&pointer, value, size);
    Locked()->kernels[kernel].possiblePointers[index] = pointer;
  }
  return real.kernel.pfnSetArgumentValue(kernel, index, size, value);
}

ze_result_t getKernelProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t *properties) {
  const ze_result_t result = real.kernel.pfnGetProperties(kernel, properties);
  if (result != ZE_RESULT_SUCCESS) return result;
  if (injecting(Fault::kWrongSubgroupSize)) {
    properties->requiredSubgroupSize *= 2;
    properties->maxSubgroupSize *= 2;
  }
  if (injecting(Fault::kPhantomSpill))
    properties->spillMemSize = std::max(properties->spillMemSize, kPhantomSpillBytes);
  if (injecting(Fault::kHideSpill)) properties->spillMemSize = 0;
  return result;
}

}  // namespace
}  // namespace fault

using namespace fault;

void ddi::install(ze_driver_dditable_t &table) {
  real.driver.pfnGet = table.pfnGet;
  HOOK(real.driver, pfnGetProperties, getDriverProperties);
}

void ddi::install(ze_device_dditable_t &table) {
  HOOK(real.device, pfnGet, getDevices);
  HOOK(real.device, pfnGetMemoryProperties, getMemoryProperties);
  HOOK(real.device, pfnGetProperties, getDeviceProperties);
  HOOK(real.device, pfnGetComputeProperties, getComputeProperties);
  HOOK(real.device, pfnGetStatus, getDeviceStatus);
}

void ddi::install(ze_context_dditable_t &table) { HOOK(real.context, pfnGetStatus, getContextStatus); }

void ddi::install(ze_module_dditable_t &table) { HOOK(real.module, pfnCreate, createModule); }

void ddi::install(ze_module_build_log_dditable_t & /*table*/) {}

void ddi::install(ze_kernel_dditable_t &table) {
  HOOK(real.kernel, pfnCreate, createKernel);
  HOOK(real.kernel, pfnSetArgumentValue, setArgument);
  HOOK(real.kernel, pfnGetProperties, getKernelProperties);
}
