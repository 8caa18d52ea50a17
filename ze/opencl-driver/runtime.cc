#include "runtime.h"

#include <ctime>
#include <sstream>
#include <tuple>

namespace zeocl {
namespace {

// Applications size their work by the limits. These are what an Intel GPU reports, and suit a CPU too.
constexpr size_t kMaxGroupSize = 1024;
constexpr cl_ulong kMaxCpuAllocation = cl_ulong{1} << 30;
constexpr cl_ulong kMaxGpuAllocation = cl_ulong{4} << 30;

// Reads a list such as "SPIR-V_1.0 SPIR-V_1.2". Gives 0 if it holds no SPIR-V.
uint32_t newestSpirv(const std::string &languages) {
  const std::string prefix = "SPIR-V_1.";
  uint32_t newest = 0;
  std::istringstream words(languages);
  for (std::string word; words >> word;) {
    if (word.rfind(prefix, 0) != 0) continue;
    const uint32_t minor = std::stoul(word.substr(prefix.size()));
    newest = std::max<uint32_t>(newest, ZE_MAKE_VERSION(1, minor));
  }
  return newest;
}

// PoCL lists thousands of sizes, where Level Zero has room for eight.
std::vector<uint32_t> usualSubgroupSizes(const Runtime &runtime) {
  if (!runtime.has("cl_intel_required_subgroup_size")) return {};
  std::vector<uint32_t> sizes;
  for (const size_t size : runtime.list<size_t>(CL_DEVICE_SUB_GROUP_SIZES_INTEL)) {
    if (size == 8 || size == 16 || size == 32) sizes.push_back(size);
  }
  return sizes;
}

}  // namespace

uint64_t hostTime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

uint64_t profilingTime(cl_event event, cl_profiling_info moment) {
  return queryValue<cl_ulong>(cl(event).clGetEventProfilingInfo, event, moment);
}

std::string runtimeName(cl_platform_id platform, cl_device_id device) {
  return queryText(cl(platform).clGetPlatformInfo, platform, CL_PLATFORM_NAME) + " " +
         queryText(cl(device).clGetDeviceInfo, device, CL_DRIVER_VERSION);
}

std::string binaryTarget(const Runtime &runtime) {
  return runtimeName(runtime.platform, runtime.device) + runtime.text(CL_DEVICE_NAME);
}

void Batch::finish() const {
  const auto turn = runtime.waitingTurn();
  check(cl(queue).clFinish(queue), "clFinish");
}

Runtime::Runtime(cl_platform_id platform, cl_device_id device) : platform(platform), device(device) {
  spirvVersion = newestSpirv(text(CL_DEVICE_IL_VERSION));
  if (spirvVersion == 0) throw Error(ZE_RESULT_ERROR_UNINITIALIZED, "takes no SPIR-V");
  maxGroupSize = std::min(info<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), kMaxGroupSize);
  const cl_ulong ourLimit = isCpu() ? kMaxCpuAllocation : kMaxGpuAllocation;
  maxAllocation = std::min(info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), ourLimit);
  subgroupSizes = usualSubgroupSizes(*this);

  cl_int status = CL_SUCCESS;
  context.reset(cl(device).clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  ownQueue_ = makeQueue();

  usm_ = has("cl_intel_unified_shared_memory") && environment("ZE_OPENCL_NO_USM") != "1";
  transport = usm_ ? makeUsmTransport(*this) : makeBufferTransport(*this);
  calibrateClock();
}

bool Runtime::has(const std::string &extension) const {
  // The spaces keep one name from matching the start of another.
  const std::string all = " " + text(CL_DEVICE_EXTENSIONS) + " ";
  return all.find(" " + extension + " ") != std::string::npos;
}

Owned<cl_command_queue> Runtime::makeQueue() const {
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_int status = CL_SUCCESS;
  Owned<cl_command_queue> queue(
      cl(device).clCreateCommandQueueWithProperties(context.get(), device, properties, &status));
  check(status, "clCreateCommandQueueWithProperties");
  return queue;
}

// PoCL's CUDA back end makes its CUDA context current when it creates a queue, but not a kernel.
void Runtime::adoptThread() const {
  if (!usm_) std::ignore = makeQueue();
}

// PoCL's CUDA back end completes commands in whichever thread waits, those of other queues too, and does
// not guard against two threads completing the same one.
std::unique_lock<std::mutex> Runtime::waitingTurn() {
  return usm_ ? std::unique_lock<std::mutex>() : std::unique_lock(waitMutex_);
}

// A command's time of queueing is a reading of the profiling clock that the host can bracket.
void Runtime::calibrateClock() {
  runNow([this](Batch &batch) {
    const uint64_t before = hostTime();
    batch.mark();
    const uint64_t after = hostTime();
    batch.finish();
    const uint64_t queued = profilingTime(batch.events.back().get(), CL_PROFILING_COMMAND_QUEUED);
    const bool sameClock = before <= queued && queued <= after;
    const uint64_t midway = before + (after - before) / 2;
    clockOffset_ = sameClock ? 0 : queued - midway;
  });
}

}  // namespace zeocl
