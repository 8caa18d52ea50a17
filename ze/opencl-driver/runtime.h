// One OpenCL device, with the context that everything on it shares.
#pragma once

#include <mutex>

#include "opencl.h"

namespace zeocl {

class Runtime;

// Batch is what one Level Zero command enqueues on an in-order queue.
struct Batch {
  Batch(Runtime &runtime, cl_command_queue queue) : runtime(runtime), queue(queue) {}

  Runtime &runtime;
  cl_command_queue queue;
  std::vector<Owned<cl_event>> events;

  // Makes a clEnqueue call with the queue before these arguments, and keeps its event.
  template <class Enqueue, class... Args>
  void enqueue(const char *name, Enqueue call, Args... args) {
    cl_event event = nullptr;
    check(call(queue, args..., 0, nullptr, &event), name);
    events.emplace_back(event);
  }

  // Enqueues a command that does nothing, and so only tells the time.
  void mark() { enqueue("clEnqueueMarkerWithWaitList", cl(queue).clEnqueueMarkerWithWaitList); }

  // Waits for everything on the queue, earlier batches included.
  void finish() const;
};

// Block is memory from the runtime, which gets it back when the last copy of `owner` goes.
struct Block {
  char *base = nullptr;
  cl_mem deviceBuffer = nullptr;  // Only for device memory without USM.
  bool isVariable = false;  // Part of a program, which the runtime can copy but does not know as memory.
  std::shared_ptr<void> owner;
};

// Transport is one way to get pointers out of OpenCL, and to use them.
class Transport {
 public:
  virtual ~Transport() = default;
  // The block is empty when memory has run out.
  virtual Block allocate(ze_memory_type_t type, size_t size) = 0;
  virtual void copy(Batch &batch, void *to, const void *from, size_t size, bool touchesDevice) = 0;
  // Returns false, having enqueued nothing, for a fill that the runtime cannot do.
  virtual bool fill(Batch &batch, const Block &block, char *to, std::string_view pattern, size_t size) = 0;
  virtual void setPointer(cl_kernel kernel, cl_uint index, const void *pointer) = 0;
  virtual void setIndirectAccess(cl_kernel kernel, ze_kernel_indirect_access_flags_t flags) = 0;
  [[nodiscard]] virtual ze_memory_access_cap_flags_t capabilities(ze_memory_type_t type) const = 0;
};

std::unique_ptr<Transport> makeUsmTransport(Runtime &runtime);
std::unique_ptr<Transport> makeBufferTransport(Runtime &runtime);

// The least that OpenCL aligns memory to, and the longest pattern it fills with: a long16.
constexpr size_t kLargestType = 128;

class Runtime {
 public:
  // Throws, with the rest of a sentence about the runtime, if the device cannot serve.
  Runtime(cl_platform_id platform, cl_device_id device);

  // These three ask the device for a value, an array or a string.
  template <class T>
  [[nodiscard]] T info(cl_device_info name) const {
    return queryValue<T>(cl(device).clGetDeviceInfo, device, name);
  }
  template <class T>
  [[nodiscard]] std::vector<T> list(cl_device_info name) const {
    return queryList<T>(cl(device).clGetDeviceInfo, device, name);
  }
  [[nodiscard]] std::string text(cl_device_info name) const {
    return queryText(cl(device).clGetDeviceInfo, device, name);
  }
  [[nodiscard]] bool has(const std::string &extension) const;
  [[nodiscard]] bool isCpu() const {
    return (info<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  }
  [[nodiscard]] bool hasImages() const { return info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != 0; }
  [[nodiscard]] Owned<cl_command_queue> makeQueue() const;

  // Call this before creating a kernel on an application thread.
  void adoptThread() const;

  // Hold this while waiting for the runtime.
  std::unique_lock<std::mutex> waitingTurn();

  // Runs work to completion on a queue of the driver's own.
  template <class Work>
  void runNow(Work work) {
    const std::lock_guard lock(ownQueueMutex_);
    Batch batch(*this, ownQueue_.get());
    work(batch);
    batch.finish();
  }

  // Nanoseconds on the clock of the runtime's profiling times.
  [[nodiscard]] uint64_t deviceTime(uint64_t hostTime) const { return hostTime + clockOffset_; }

  cl_platform_id platform;
  cl_device_id device;
  Owned<cl_context> context;
  std::unique_ptr<Transport> transport;
  uint32_t spirvVersion = 0;  // The newest that it takes, as ZE_MAKE_VERSION makes it.
  uint32_t maxGroupSize = 0;
  uint64_t maxAllocation = 0;
  std::vector<uint32_t> subgroupSizes;

 private:
  void calibrateClock();

  bool usm_ = false;
  std::mutex waitMutex_;
  std::mutex ownQueueMutex_;
  Owned<cl_command_queue> ownQueue_;
  uint64_t clockOffset_ = 0;  // The runtime's clock less the host's, which may wrap.
};

constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;

// Nanoseconds on a clock that is never adjusted.
uint64_t hostTime();

// When a command reached a stage, on the runtime's clock.
uint64_t profilingTime(cl_event event, cl_profiling_info moment);

// Such as "Portable Computing Language 7.1".
std::string runtimeName(cl_platform_id platform, cl_device_id device);

// Names a runtime together with its device. A native binary is good only for the same pair.
std::string binaryTarget(const Runtime &runtime);

// Every usable device of the type that the environment asks for. Throws, saying why, if there is none.
std::vector<std::unique_ptr<Runtime>> discoverRuntimes();

}  // namespace zeocl
