// Initialisation, drivers and contexts.
#include "driver.h"

#include "event.h"
#include "getters.h"

namespace zeocl {
namespace {

// That of the newest call that the driver has. docs/drivers.md lists the calls that it leaves out.
constexpr uint32_t kApiVersion = ZE_MAKE_VERSION(1, 14);

// Where Intel's driver puts these in its version number, and so where applications look.
constexpr int kVersionMajorShift = 24;
constexpr int kVersionMinorShift = 16;

// Strict mode shows more devices than there are, so that programs meet a second device and sub-devices.
constexpr uint32_t kStrictDevices = 2;
constexpr uint32_t kStrictSubDevices = 2;

// GPU_ONLY is how every application starts, so it brings in a CPU device too.
void init(ze_init_flags_t flags) {
  require(flags != ZE_INIT_FLAG_VPU_ONLY && !drivers().empty(), ZE_RESULT_ERROR_UNINITIALIZED);
}

void getDrivers(uint32_t *count, ze_driver_handle_t *out) {
  enumerate(drivers().size(), count, out, [](auto &handle, size_t i) { handle = handleOf(*drivers()[i]); });
}

void initDrivers(uint32_t *count, ze_driver_handle_t *out, _ze_init_driver_type_desc_t *desc) {
  const uint32_t types = deref(reinterpret_cast<const goze_word_desc_t *>(desc)).value;
  require(types != 0, ZE_RESULT_ERROR_INVALID_ENUMERATION);
  require((types & GOZE_INIT_DRIVER_TYPE_FLAG_GPU) != 0, ZE_RESULT_ERROR_UNINITIALIZED);
  init(ZE_INIT_FLAG_GPU_ONLY);
  getDrivers(count, out);
}

void getApiVersion(ze_driver_handle_t /*driver*/, ze_api_version_t *version) {
  std::memcpy(&deref(version), &kApiVersion, sizeof kApiVersion);
}

std::string nameOf(const Driver &driver) {
  return runtimeName(driver.runtime->platform, driver.runtime->device);
}

void getDriverProperties(ze_driver_handle_t handle, ze_driver_properties_t *out) {
  const Driver &driver = from<Driver>(handle);
  auto &properties = cleared(out);
  makeUuid(nameOf(driver) + std::to_string(driver.index), properties.uuid.id);
  properties.driverVersion = ZE_MAJOR_VERSION(kApiVersion) << kVersionMajorShift |
                             ZE_MINOR_VERSION(kApiVersion) << kVersionMinorShift;
  auto *freeing = findExtension<ze_driver_memory_free_ext_properties_t>(
      properties.pNext, ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES);
  if (freeing != nullptr) freeing->freePolicies = kFreePolicies;
}

void getExtensions(ze_driver_handle_t driver, uint32_t *count, ze_driver_extension_properties_t *out) {
  const Runtime &runtime = *from<Driver>(driver).runtime;
  std::vector<const char *> extensions = {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                                          ZE_MEMORY_FREE_POLICIES_EXT_NAME,
                                          ZE_MODULE_PROGRAM_EXP_NAME,
                                          GOZE_EVENT_POOL_COUNTER_BASED_EXP_NAME,
                                          GOZE_INTEL_COUNTER_EVENTS_NAME,
                                          GOZE_INTEL_COPY_OFFLOAD_NAME,
                                          GOZE_INTEL_DOT_PRODUCTS_NAME};
  if (runtime.has("cl_ext_float_atomics")) extensions.push_back(ZE_FLOAT_ATOMICS_EXT_NAME);
  enumerate(extensions.size(), count, out, [&](auto &extension, size_t i) {
    copyText(extensions[i], extension.name, sizeof extension.name);
    extension.version = ZE_MAKE_VERSION(1, 0);
  });
}

// For a call that bypasses the loader, where a careless caller passes the loader's wrapper of the handle.
[[noreturn]] void refuseForeignHandle() {
  throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT,
              "an extension function was given a handle that is not this driver's own; "
              "translate it with zelLoaderTranslateHandle");
}

const Driver &ownDriver(ze_driver_handle_t handle) {
  for (const auto &driver : drivers()) {
    if (handleOf(*driver) == handle) return *driver;
  }
  refuseForeignHandle();
}

bool isAmong(ze_device_handle_t handle, const std::vector<std::unique_ptr<Device>> &devices) {
  const auto isIt = [&](const auto &device) { return handleOf(*device) == handle; };
  const auto hasIt = [&](const auto &device) {
    return isIt(device) || std::any_of(device->subDevices.begin(), device->subDevices.end(), isIt);
  };
  return std::any_of(devices.begin(), devices.end(), hasIt);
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
  if (wanted == "zeIntelGetDriverVersionString") {
    const goze_intel_version_string_t function = entry<getVersionString>;
    deref(address) = reinterpret_cast<void *>(function);
  } else if (wanted == "zexCounterBasedEventCreate2") {
    const goze_intel_create_counter_event_t function = entry<createCounterEvent>;
    deref(address) = reinterpret_cast<void *>(function);
  } else {
    throw Error(ZE_RESULT_ERROR_INVALID_ARGUMENT);
  }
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

ze_context_handle_t getDefaultContext(ze_driver_handle_t driver) {
  return driver != nullptr ? handleOf(from<Driver>(driver).defaultContext) : nullptr;
}

void destroyContext(ze_context_handle_t handle) {
  const auto &context = from<Context>(handle);
  require(&context != &context.driver.defaultContext, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  delete &context;
}

void getContextStatus(ze_context_handle_t context) { from<Context>(context).driver.requireAlive(); }

// Residency matters only to strict mode, where it lets a kernel follow a pointer to the allocation.
template <bool Resident>
void setResidence(ze_context_handle_t context, ze_device_handle_t /*device*/, void *pointer, size_t size) {
  const auto allocation = from<Context>(context).driver.heap.findRange(pointer, size);
  require(allocation != nullptr, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  allocation->resident = Resident;
}

// A kernel reaches an image only as an argument, so the residence of one changes nothing.
void setImageResidence(ze_context_handle_t /*context*/, ze_device_handle_t /*device*/,
                       ze_image_handle_t image) {
  require(image != nullptr, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}

// With a parent, these are its sub-devices.
void addDevices(Driver &driver, Device *parent, uint32_t count) {
  auto &siblings = parent != nullptr ? parent->subDevices : driver.devices;
  for (uint32_t i = 0; i < count; i++) {
    siblings.push_back(std::make_unique<Device>(driver, parent, i));
  }
}

}  // namespace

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

Driver &ownerOf(ze_context_handle_t context, ze_device_handle_t device) {
  for (const auto &driver : drivers()) {
    if (isAmong(device, driver->devices) && &from<Context>(context).driver == driver.get()) return *driver;
  }
  refuseForeignHandle();
}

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

void ddi::install(newer::zeInitDrivers &table) { table.pfn = entry<initDrivers>; }

void ddi::install(newer::zeDriverGetDefaultContext &table) { table.pfn = getDefaultContext; }

void ddi::install(ze_driver_dditable_t &table) {
  table.pfnGet = entry<getDrivers>;
  table.pfnGetApiVersion = entry<getApiVersion>;
  table.pfnGetProperties = entry<getDriverProperties>;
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
  table.pfnMakeImageResident = entry<setImageResidence>;
  table.pfnEvictImage = entry<setImageResidence>;
}
