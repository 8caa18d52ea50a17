// Initialisation, drivers and contexts.
#include "driver.h"

#include "getters.h"

namespace zeocl {
namespace {

constexpr ze_api_version_t kApiVersion = ZE_API_VERSION_1_4;

// Where Intel's driver puts these in its version number, and so where applications look.
constexpr int kVersionMajorShift = 24;
constexpr int kVersionMinorShift = 16;

// Strict mode shows more devices than there are, so that programs meet a second device and sub-devices.
constexpr uint32_t kStrictDevices = 2;
constexpr uint32_t kStrictSubDevices = 2;

// Never destroyed: queue threads may outlive main.
const std::vector<std::unique_ptr<Driver>> &drivers() {
  static const auto *const all = [] {
    auto *opened = new std::vector<std::unique_ptr<Driver>>;
    try {
      for (auto &runtime : discoverRuntimes()) {
        opened->push_back(std::make_unique<Driver>(std::move(runtime), opened->size()));
      }
    } catch (const std::exception &) {
      currentFailure();  // Says why there is no driver.
    }
    return opened;
  }();
  return *all;
}

// GPU_ONLY is how every application starts, so it brings in a CPU device too.
void init(ze_init_flags_t flags) {
  require(flags != ZE_INIT_FLAG_VPU_ONLY && !drivers().empty(), ZE_RESULT_ERROR_UNINITIALIZED);
}

void getDrivers(uint32_t *count, ze_driver_handle_t *out) {
  enumerate(drivers().size(), count, out, [](auto &handle, size_t i) { handle = handleOf(*drivers()[i]); });
}

void getApiVersion(ze_driver_handle_t /*driver*/, ze_api_version_t *version) { deref(version) = kApiVersion; }

std::string nameOf(const Driver &driver) {
  return runtimeName(driver.runtime->platform, driver.runtime->device);
}

void getProperties(ze_driver_handle_t handle, ze_driver_properties_t *out) {
  const Driver &driver = from<Driver>(handle);
  auto &properties = cleared(out);
  makeUuid(nameOf(driver) + std::to_string(driver.index), properties.uuid.id);
  properties.driverVersion = ZE_MAJOR_VERSION(kApiVersion) << kVersionMajorShift |
                             ZE_MINOR_VERSION(kApiVersion) << kVersionMinorShift;
}

void getExtensions(ze_driver_handle_t /*driver*/, uint32_t *count, ze_driver_extension_properties_t *out) {
  enumerate(1, count, out, [](auto &extension, size_t /*i*/) {
    copyText(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, extension.name, sizeof extension.name);
    extension.version = ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0;
  });
}

// For a call that bypasses the loader, where a careless caller passes the loader's wrapper of the handle.
const Driver &ownDriver(ze_driver_handle_t handle) {
  for (const auto &driver : drivers()) {
    if (handleOf(*driver) == handle) return *driver;
  }
  throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT,
              "an extension function was given a handle that is not this driver's own; "
              "translate it with zelLoaderTranslateHandle");
}

// As in Intel's driver, no NUL is counted or written.
void getVersionString(ze_driver_handle_t handle, char *out, size_t *size) {
  const std::string major = std::to_string(ZE_MAJOR_VERSION(kApiVersion));
  const std::string minor = std::to_string(ZE_MINOR_VERSION(kApiVersion));
  const std::string text = major + "." + minor + ".0 (" + nameOf(ownDriver(handle)) + ")";
  if (deref(size) == 0 || out == nullptr) {
    *size = text.size();
  } else {
    *size = text.copy(out, *size);
  }
}

void getExtensionFunction(ze_driver_handle_t /*driver*/, const char *name, void **address) {
  const std::string_view wanted = &deref(name);
  require(wanted == "zeIntelGetDriverVersionString", ZE_RESULT_ERROR_INVALID_ARGUMENT);
  deref(address) = reinterpret_cast<void *>(entry<getVersionString>);
}

void createContext(ze_driver_handle_t driver, const ze_context_desc_t * /*desc*/, ze_context_handle_t *out) {
  auto &handle = deref(out);
  handle = handleOf(*new Context{from<Driver>(driver)});
}

// Every context serves all of its driver's devices, so the list of them is not needed.
void createContextFor(ze_driver_handle_t driver, const ze_context_desc_t *desc, uint32_t /*count*/,
                      ze_device_handle_t * /*devices*/, ze_context_handle_t *out) {
  createContext(driver, desc, out);
}

void destroyContext(ze_context_handle_t context) { delete &from<Context>(context); }

void getContextStatus(ze_context_handle_t context) { from<Context>(context).driver.requireAlive(); }

// Residency matters only to strict mode, where it lets a kernel follow a pointer to the allocation.
template <bool Resident>
void setResidence(ze_context_handle_t context, ze_device_handle_t /*device*/, void *pointer, size_t size) {
  const auto allocation = from<Context>(context).driver.heap.findRange(pointer, size);
  require(allocation != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  allocation->resident = Resident;
}

// With a parent, these are its sub-devices.
void addDevices(Driver &driver, Device *parent, uint32_t count) {
  auto &siblings = parent != nullptr ? parent->subDevices : driver.devices;
  for (uint32_t i = 0; i < count; i++) {
    siblings.push_back(std::make_unique<Device>(driver, parent, i));
  }
}

}  // namespace

Driver::Driver(std::unique_ptr<Runtime> opened, uint32_t index) : runtime(std::move(opened)), index(index) {
  addDevices(*this, nullptr, strictMode() ? kStrictDevices : 1);
  if (strictMode()) addDevices(*this, devices.back().get(), kStrictSubDevices);
}

void makeUuid(const std::string &identity, uint8_t (&uuid)[ZE_MAX_DEVICE_UUID_SIZE]) {
  const std::hash<std::string> hash;
  const uint64_t halves[] = {hash(identity), hash(identity + "'")};
  std::memcpy(uuid, halves, sizeof uuid);
}

}  // namespace zeocl

using namespace zeocl;

// The loader answers UNSUPPORTED_FEATURE for every slot left empty.
ze_result_t ddi::prepare(const char * /*getter*/, ze_api_version_t /*version*/, void * /*table*/) {
  return ZE_RESULT_SUCCESS;
}

void ddi::install(ze_global_dditable_t &table) { table.pfnInit = entry<init>; }

void ddi::install(ze_driver_dditable_t &table) {
  table.pfnGet = entry<getDrivers>;
  table.pfnGetApiVersion = entry<getApiVersion>;
  table.pfnGetProperties = entry<getProperties>;
  table.pfnGetExtensionProperties = entry<getExtensions>;
  table.pfnGetExtensionFunctionAddress = entry<getExtensionFunction>;
}

void ddi::install(ze_context_dditable_t &table) {
  table.pfnCreate = entry<createContext>;
  table.pfnCreateEx = entry<createContextFor>;
  table.pfnDestroy = entry<destroyContext>;
  table.pfnGetStatus = entry<getContextStatus>;
  table.pfnMakeMemoryResident = entry<setResidence<true>>;
  table.pfnEvictMemory = entry<setResidence<false>>;
}
