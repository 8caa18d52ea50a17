// As much of Sysman as tells free memory. Its handles for drivers, devices and memory are the core's objects.
#include "driver.h"
#include "getters.h"

namespace zeocl {
namespace {

void initSysman(uint32_t /*flags*/) { require(!drivers().empty(), ZE_RESULT_ERROR_UNINITIALIZED); }

void getSysmanDrivers(uint32_t *count, zes_driver_handle_t *out) {
  enumerate(drivers().size(), count, out, [](auto &handle, size_t i) { handle = handleOf(*drivers()[i]); });
}

bool hasUuid(const Device &device, const _zes_uuid_t &wanted) {
  _zes_uuid_t uuid{};
  device.identify(uuid.id);
  return std::memcmp(uuid.id, wanted.id, sizeof uuid.id) == 0;
}

// Null if there is none.
Device *findDevice(const Driver &driver, const _zes_uuid_t &uuid) {
  for (const auto &device : driver.devices) {
    if (hasUuid(*device, uuid)) return device.get();
    for (const auto &subDevice : device->subDevices) {
      if (hasUuid(*subDevice, uuid)) return subDevice.get();
    }
  }
  return nullptr;
}

// Sysman has no handles for sub-devices: it names one by its parent and its index.
void getDeviceByUuid(zes_driver_handle_t driver, _zes_uuid_t uuid, zes_device_handle_t *out,
                     ze_bool_t *onSubDevice, uint32_t *subDeviceId) {
  Device *device = findDevice(from<Driver>(driver), uuid);
  require(device != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  const bool isSubDevice = device->parent != nullptr;
  deref(out) = handleOf(isSubDevice ? *device->parent : *device);
  deref(onSubDevice) = static_cast<ze_bool_t>(isSubDevice);
  deref(subDeviceId) = isSubDevice ? device->index : 0;
}

// All of a driver's devices share one memory.
void getMemories(zes_device_handle_t device, uint32_t *count, zes_mem_handle_t *out) {
  Driver &driver = from<Device>(device).driver;
  enumerate(1, count, out,
            [&](auto &handle, size_t /*i*/) { handle = reinterpret_cast<zes_mem_handle_t>(&driver); });
}

Driver &driverOf(zes_mem_handle_t memory) { return from<Driver>(reinterpret_cast<Driver::Handle>(memory)); }

void getMemoryProperties(zes_mem_handle_t memory, zes_mem_properties_t *out) {
  constexpr int32_t kUnknown = -1;
  const Runtime &runtime = *driverOf(memory).runtime;
  const bool isHostMemory = runtime.info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  auto &properties = cleared(out);
  properties.type = ZES_MEM_TYPE_DDR;  // OpenCL does not tell, and no value stands for that.
  properties.location = isHostMemory ? ZES_MEM_LOC_SYSTEM : ZES_MEM_LOC_DEVICE;
  properties.physicalSize = runtime.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  properties.busWidth = kUnknown;
  properties.numChannels = kUnknown;
}

// OpenCL does not tell what other processes hold, so only this one's allocations count.
void getMemoryState(zes_mem_handle_t memory, zes_mem_state_t *out) {
  Driver &driver = driverOf(memory);
  uint64_t used = 0;
  for (const auto &allocation : driver.heap.all()) {
    if (allocation->type != ZE_MEMORY_TYPE_HOST) used += allocation->size;
  }
  auto &state = cleared(out);
  state.health = ZES_MEM_HEALTH_UNKNOWN;
  state.size = driver.runtime->info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  state.free = state.size - std::min(used, state.size);
}

}  // namespace
}  // namespace zeocl

using namespace zeocl;

void ddi::install(newer::zesInit &table) { table.pfn = entry<initSysman>; }

void ddi::install(newer::zesDriverGet &table) { table.pfn = entry<getSysmanDrivers>; }

void ddi::install(newer::zesDriverGetDeviceByUuidExp &table) { table.pfn = entry<getDeviceByUuid>; }

void ddi::install(zes_device_dditable_t &table) { table.pfnEnumMemoryModules = entry<getMemories>; }

void ddi::install(zes_memory_dditable_t &table) {
  table.pfnGetProperties = entry<getMemoryProperties>;
  table.pfnGetState = entry<getMemoryState>;
}
