// Faults in what drivers and devices report.
#include <algorithm>
#include <utility>

#include "clocks.h"
#include "residency.h"
#include "state.h"

namespace fault {
namespace {

const bool kFailQuery = offer("fail-query");
const bool kWrongTimer = offer("wrong-timer");
const bool kWrongGroupLimit = offer("wrong-group-limit");
const bool kWrongRoot = offer("wrong-root-device");
const bool kFreshDefaultContexts = offer("fresh-default-contexts");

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
  if (kFailQuery && device == firstDevice()) return ZE_RESULT_ERROR_UNKNOWN;
  return real.device.pfnGetMemoryProperties(device, count, properties);
}

ze_result_t getDeviceProperties(ze_device_handle_t device, ze_device_properties_t *properties) {
  const ze_result_t result = real.device.pfnGetProperties(device, properties);
  if (result == ZE_RESULT_SUCCESS && kWrongTimer) properties->timerResolution *= kWrongTimerFactor;
  return result;
}

ze_result_t getComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t *properties) {
  const ze_result_t result = real.device.pfnGetComputeProperties(device, properties);
  if (result == ZE_RESULT_SUCCESS && kWrongGroupLimit) {
    properties->maxTotalGroupSize *= 2;
    properties->maxGroupSizeX *= 2;
    properties->maxGroupSizeY *= 2;
    properties->maxGroupSizeZ *= 2;
  }
  return result;
}

ze_result_t getRootDevice(ze_device_handle_t device, ze_device_handle_t *root) {
  const ze_result_t result = real.rootDevice.pfn(device, root);
  if (result == ZE_RESULT_SUCCESS && kWrongRoot) *root = device;
  return result;
}

ze_context_handle_t getDefaultContext(ze_driver_handle_t driver) {
  if (!kFreshDefaultContexts) return real.defaultContext.pfn(driver);
  ze_context_desc_t desc{};
  desc.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC;
  ze_context_handle_t context = nullptr;
  real.context.pfnCreate(driver, &desc, &context);
  return context;
}

ze_result_t getDeviceStatus(ze_device_handle_t device) {
  return Locked()->deviceLost ? ZE_RESULT_ERROR_DEVICE_LOST : real.device.pfnGetStatus(device);
}

ze_result_t getContextStatus(ze_context_handle_t context) {
  return Locked()->deviceLost ? ZE_RESULT_ERROR_DEVICE_LOST : real.context.pfnGetStatus(context);
}

}  // namespace
}  // namespace fault

using namespace fault;

void ddi::install(ze_driver_dditable_t &table) {
  KEEP(real.driver, pfnGet);
  HOOK(real.driver, pfnGetProperties, getDriverProperties);
}

void ddi::install(ze_device_dditable_t &table) {
  KEEP(real.device, pfnGetCommandQueueGroupProperties);
  HOOK(real.device, pfnGet, getDevices);
  HOOK(real.device, pfnGetGlobalTimestamps, getGlobalTimestamps);
  HOOK(real.device, pfnGetMemoryProperties, getMemoryProperties);
  HOOK(real.device, pfnGetProperties, getDeviceProperties);
  HOOK(real.device, pfnGetComputeProperties, getComputeProperties);
  HOOK(real.device, pfnGetStatus, getDeviceStatus);
}

void ddi::install(ze_context_dditable_t &table) {
  KEEP(real.context, pfnCreate);
  HOOK(real.context, pfnGetStatus, getContextStatus);
  hookResidency(table);
}

void ddi::install(newer::zeDeviceGetRootDevice &table) { HOOK(real.rootDevice, pfn, getRootDevice); }

void ddi::install(newer::zeDriverGetDefaultContext &table) {
  HOOK(real.defaultContext, pfn, getDefaultContext);
}
