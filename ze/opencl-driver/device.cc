// Devices and their properties.
#include "driver.h"
#include "getters.h"
#include "image.h"

namespace zeocl {
namespace {

constexpr QueueGroup kComputeGroup{/*computes=*/true, /*maxFillPattern=*/kLargestType, /*queues=*/4};
constexpr QueueGroup kCopyGroup{/*computes=*/false, /*maxFillPattern=*/4, /*queues=*/1};
constexpr QueueGroup kQueueGroups[] = {kComputeGroup, kCopyGroup};

constexpr uint32_t kTimestampBits = 64;

// The copy-only group exists only to be tested against.
size_t queueGroupCount() { return strictMode() ? std::size(kQueueGroups) : 1; }

Runtime &runtimeOf(ze_device_handle_t device) { return *from<Device>(device).driver.runtime; }

void listDevices(const std::vector<std::unique_ptr<Device>> &devices, uint32_t *count,
                 ze_device_handle_t *out) {
  enumerate(devices.size(), count, out, [&](auto &handle, size_t i) { handle = handleOf(*devices[i]); });
}

void getDevices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *out) {
  listDevices(from<Driver>(driver).devices, count, out);
}

void getSubDevices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *out) {
  listDevices(from<Device>(device).subDevices, count, out);
}

void getRoot(ze_device_handle_t handle, ze_device_handle_t *out) {
  Device *parent = from<Device>(handle).parent;
  deref(out) = parent != nullptr ? handleOf(*parent) : nullptr;
}

void getDeviceProperties(ze_device_handle_t handle, ze_device_properties_t *out) {
  const Device &device = from<Device>(handle);
  const Runtime &runtime = runtimeOf(handle);
  auto &properties = cleared(out);
  properties.type = runtime.isCpu() ? ZE_DEVICE_TYPE_CPU : ZE_DEVICE_TYPE_GPU;
  properties.vendorId = runtime.info<cl_uint>(CL_DEVICE_VENDOR_ID);
  if (runtime.info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0)
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  if (runtime.info<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT) != 0)
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_ECC;
  properties.coreClockRate = runtime.info<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  properties.maxMemAllocSize = runtime.maxAllocation;
  properties.maxHardwareContexts = kComputeGroup.queues;

  // Applications size their work by the EU count, so each compute unit counts as one. OpenCL does not tell
  // their width, which stays 0 so that no theoretical peak can be computed.
  properties.numSlices = 1;
  properties.numSubslicesPerSlice = runtime.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  properties.numEUsPerSubslice = 1;
  properties.numThreadsPerEU = 1;

  // A tick is a nanosecond. The older structure asks for nanoseconds a tick.
  const bool wantsTicksPerSecond = properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  properties.timerResolution = wantsTicksPerSecond ? kNanosecondsPerSecond : 1;
  properties.timestampValidBits = kTimestampBits;
  properties.kernelTimestampValidBits = kTimestampBits;

  copyText(runtime.text(CL_DEVICE_NAME), properties.name, sizeof properties.name);
  device.identify(properties.uuid.id);
  if (device.parent != nullptr) {
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
    properties.subdeviceId = device.index;
  }
}

void getComputeProperties(ze_device_handle_t device, ze_device_compute_properties_t *out) {
  const Runtime &runtime = runtimeOf(device);
  const auto extents = runtime.list<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  auto &properties = cleared(out);
  properties.maxTotalGroupSize = runtime.maxGroupSize;
  properties.maxGroupSizeX = std::min<size_t>(extents.at(0), runtime.maxGroupSize);
  properties.maxGroupSizeY = std::min<size_t>(extents.at(1), runtime.maxGroupSize);
  properties.maxGroupSizeZ = std::min<size_t>(extents.at(2), runtime.maxGroupSize);
  // OpenCL has no query for these; they are CUDA's, the tightest known.
  properties.maxGroupCountX = INT32_MAX;
  properties.maxGroupCountY = UINT16_MAX;
  properties.maxGroupCountZ = UINT16_MAX;
  properties.maxSharedLocalMemory = runtime.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  properties.numSubGroupSizes = runtime.subgroupSizes.size();
  std::copy(runtime.subgroupSizes.begin(), runtime.subgroupSizes.end(), properties.subGroupSizes);
}

// Translates what OpenCL says of one floating-point type.
ze_device_fp_flags_t floatFlags(const Runtime &runtime, cl_device_info query) {
  constexpr std::pair<cl_device_fp_config, ze_device_fp_flags_t> kFlags[] = {
      {CL_FP_DENORM, ZE_DEVICE_FP_FLAG_DENORM},
      {CL_FP_INF_NAN, ZE_DEVICE_FP_FLAG_INF_NAN},
      {CL_FP_ROUND_TO_NEAREST, ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST},
      {CL_FP_ROUND_TO_ZERO, ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO},
      {CL_FP_ROUND_TO_INF, ZE_DEVICE_FP_FLAG_ROUND_TO_INF},
      {CL_FP_FMA, ZE_DEVICE_FP_FLAG_FMA},
      {CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT},
      {CL_FP_SOFT_FLOAT, ZE_DEVICE_FP_FLAG_SOFT_FLOAT}};
  const auto config = runtime.info<cl_device_fp_config>(query);
  ze_device_fp_flags_t flags = 0;
  for (const auto &[theirs, ours] : kFlags) {
    if ((config & theirs) != 0) flags |= ours;
  }
  return flags;
}

bool hasDotProducts(const Runtime &runtime) { return runtime.has("cl_khr_integer_dot_product"); }

void describeFloatAtomics(const Runtime &runtime, ze_float_atomic_ext_properties_t &properties) {
  // From cl_ext_float_atomics, which is newer than some distributions' headers. Its flags have Level Zero's
  // values.
  constexpr cl_device_info kSingle = 0x4231;
  constexpr cl_device_info kDouble = 0x4232;
  constexpr cl_device_info kHalf = 0x4233;
  properties.fp16Flags = runtime.info<cl_bitfield>(kHalf);
  properties.fp32Flags = runtime.info<cl_bitfield>(kSingle);
  properties.fp64Flags = runtime.info<cl_bitfield>(kDouble);

  // That extension leaves out what OpenCL has without it.
  constexpr ze_device_fp_atomic_ext_flags_t kLoadStore =
      ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE;
  properties.fp32Flags |= kLoadStore;
  if (runtime.has("cl_khr_fp64") && runtime.has("cl_khr_int64_base_atomics") &&
      runtime.has("cl_khr_int64_extended_atomics")) {
    properties.fp64Flags |= kLoadStore;
  }
}

// Intel's flags for DP4A and DPAS.
uint32_t productFlags(const Runtime &runtime) {
  constexpr uint32_t kDp4a = ZE_BIT(0);
  uint32_t flags = hasDotProducts(runtime) ? kDp4a : 0;
  if (runtime.has("cl_intel_subgroup_matrix_multiply_accumulate")) flags |= GOZE_INTEL_DOT_PRODUCTS_FLAG_DPAS;
  return flags;
}

void getDeviceModuleProperties(ze_device_handle_t device, ze_device_module_properties_t *out) {
  const Runtime &runtime = runtimeOf(device);
  auto &properties = cleared(out);
  properties.spirvVersionSupported = runtime.spirvVersion;
  properties.fp32flags = floatFlags(runtime, CL_DEVICE_SINGLE_FP_CONFIG);
  if (runtime.has("cl_khr_fp16")) {
    properties.flags |= ZE_DEVICE_MODULE_FLAG_FP16;
    properties.fp16flags = floatFlags(runtime, CL_DEVICE_HALF_FP_CONFIG);
  }
  if (runtime.has("cl_khr_fp64")) {
    properties.flags |= ZE_DEVICE_MODULE_FLAG_FP64;
    properties.fp64flags = floatFlags(runtime, CL_DEVICE_DOUBLE_FP_CONFIG);
  }
  if (runtime.has("cl_khr_int64_base_atomics") && runtime.has("cl_khr_int64_extended_atomics")) {
    properties.flags |= ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  }
  if (hasDotProducts(runtime)) properties.flags |= ZE_DEVICE_MODULE_FLAG_DP4A;
  properties.maxArgumentsSize = runtime.info<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  properties.printfBufferSize = runtime.info<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE);
  makeUuid(binaryTarget(runtime), properties.nativeKernelSupported.id);

  auto *atomics = findExtension<ze_float_atomic_ext_properties_t>(
      properties.pNext, ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
  if (atomics != nullptr) describeFloatAtomics(runtime, *atomics);
  auto *products = findExtension<goze_word_desc_t>(properties.pNext, GOZE_INTEL_STRUCTURE_TYPE_DOT_PRODUCTS);
  if (products != nullptr) products->value = productFlags(runtime);
}

void getQueueGroups(ze_device_handle_t /*device*/, uint32_t *count,
                    ze_command_queue_group_properties_t *out) {
  enumerate(queueGroupCount(), count, out, [](auto &properties, size_t i) {
    const QueueGroup group = queueGroup(i);
    cleared(&properties);
    properties.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (group.computes) properties.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    properties.maxMemoryFillPatternSize = group.maxFillPattern;
    properties.numQueues = group.queues;
  });
}

void getDeviceMemoryProperties(ze_device_handle_t device, uint32_t *count,
                               ze_device_memory_properties_t *out) {
  enumerate(1, count, out, [&](ze_device_memory_properties_t &properties, size_t /*i*/) {
    cleared(&properties);
    properties.totalSize = runtimeOf(device).info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
    copyText("global", properties.name, sizeof properties.name);
  });
}

void getMemoryAccess(ze_device_handle_t device, ze_device_memory_access_properties_t *out) {
  const Transport &transport = *runtimeOf(device).transport;
  auto &properties = cleared(out);
  properties.hostAllocCapabilities = transport.capabilities(ZE_MEMORY_TYPE_HOST);
  properties.deviceAllocCapabilities = transport.capabilities(ZE_MEMORY_TYPE_DEVICE);
  properties.sharedSingleDeviceAllocCapabilities = transport.capabilities(ZE_MEMORY_TYPE_SHARED);
}

void getCaches(ze_device_handle_t device, uint32_t *count, ze_device_cache_properties_t *out) {
  const auto size = runtimeOf(device).info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  const size_t caches = size != 0 ? 1 : 0;
  enumerate(caches, count, out, [&](auto &properties, size_t /*i*/) {
    cleared(&properties);
    properties.cacheSize = size;
  });
}

void getDeviceImageProperties(ze_device_handle_t device, ze_device_image_properties_t *out) {
  auto limits = imageLimits(runtimeOf(device));
  limits.stype = deref(out).stype;
  limits.pNext = out->pNext;
  *out = limits;
}

void canAccessPeer(ze_device_handle_t device, ze_device_handle_t peer, ze_bool_t *can) {
  deref(can) = static_cast<ze_bool_t>(&runtimeOf(device) == &runtimeOf(peer));
}

void getStatus(ze_device_handle_t device) { from<Device>(device).driver.requireAlive(); }

void getTimestamps(ze_device_handle_t device, uint64_t *onHost, uint64_t *onDevice) {
  deref(onHost) = hostTime();
  deref(onDevice) = runtimeOf(device).deviceTime(*onHost);
}

}  // namespace

void Device::requireReaches(const Device &owner, const char *mistake) const {
  require(&owner.driver == &driver, ZE_RESULT_ERROR_INVALID_ARGUMENT);
  strictlyRequire(&owner == this || &owner == parent, ZE_RESULT_ERROR_INVALID_ARGUMENT, mistake);
}

void Device::identify(uint8_t (&uuid)[ZE_MAX_DEVICE_UUID_SIZE]) const {
  std::string place = std::to_string(driver.index) + "." + std::to_string(root().index);
  if (parent != nullptr) place += "." + std::to_string(index);
  makeUuid(driver.runtime->text(CL_DEVICE_NAME) + " " + place, uuid);
}

QueueGroup queueGroup(uint32_t ordinal) {
  require(ordinal < queueGroupCount(), ZE_RESULT_ERROR_INVALID_ARGUMENT);
  return kQueueGroups[ordinal];
}

}  // namespace zeocl

using namespace zeocl;

void ddi::install(newer::zeDeviceGetRootDevice &table) { table.pfn = entry<getRoot>; }

void ddi::install(ze_device_dditable_t &table) {
  table.pfnGet = entry<getDevices>;
  table.pfnGetSubDevices = entry<getSubDevices>;
  table.pfnGetProperties = entry<getDeviceProperties>;
  table.pfnGetComputeProperties = entry<getComputeProperties>;
  table.pfnGetModuleProperties = entry<getDeviceModuleProperties>;
  table.pfnGetCommandQueueGroupProperties = entry<getQueueGroups>;
  table.pfnGetMemoryProperties = entry<getDeviceMemoryProperties>;
  table.pfnGetMemoryAccessProperties = entry<getMemoryAccess>;
  table.pfnGetCacheProperties = entry<getCaches>;
  table.pfnGetImageProperties = entry<getDeviceImageProperties>;
  table.pfnCanAccessPeer = entry<canAccessPeer>;
  table.pfnGetStatus = entry<getStatus>;
  table.pfnGetGlobalTimestamps = entry<getTimestamps>;
}
