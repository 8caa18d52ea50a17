// Pointers through cl_intel_unified_shared_memory, which mirrors Level Zero's own model.
#include <sys/mman.h>

#include "runtime.h"

// Declares a member that holds the runtime's function of that name.
#define EXTENSION(name) \
  decltype(&::name) const name = extensionFunction<decltype(&::name)>(runtime_.platform, #name)

namespace zeocl {
namespace {

// As a GPU's memory has. It spares a large buffer most of its page faults and TLB misses.
void preferLargePages(char *base, size_t size) {
  constexpr size_t kLargePage = size_t{2} << 20;
  const size_t toFirstBoundary = -reinterpret_cast<uintptr_t>(base) % kLargePage;
  if (size < toFirstBoundary + kLargePage) return;
  const size_t wholePages = (size - toFirstBoundary) / kLargePage;
  madvise(base + toFirstBoundary, wholePages * kLargePage, MADV_HUGEPAGE);
}

class UsmTransport : public Transport {
 public:
  explicit UsmTransport(Runtime &runtime) : runtime_(runtime) {}

  Block allocate(ze_memory_type_t type, size_t size) override {
    void *base = takeSpare(size);
    if (base == nullptr) base = allocateNew(type, size);
    if (base == nullptr) return {};
    if (onCpu_) preferLargePages(static_cast<char *>(base), size);
    cl_context context = runtime_.context.get();
    const auto release = [this, context, size](void *memory) {
      if (!keepSpare(memory, size)) clMemFreeINTEL(context, memory);
    };
    Block block;
    block.base = static_cast<char *>(base);
    block.owner = std::shared_ptr<void>(base, release);
    return block;
  }

  void copy(Batch &batch, void *to, const void *from, size_t size, bool /*touchesDevice*/) override {
    batch.enqueue("clEnqueueMemcpyINTEL", clEnqueueMemcpyINTEL, CL_FALSE, to, from, size);
  }

  bool fill(Batch &batch, const Block & /*block*/, char *to, std::string_view pattern, size_t size) override {
    batch.enqueue("clEnqueueMemFillINTEL", clEnqueueMemFillINTEL, to, pattern.data(), pattern.size(), size);
    return true;
  }

  void setPointer(cl_kernel kernel, cl_uint index, const void *pointer) override {
    check(clSetKernelArgMemPointerINTEL(kernel, index, pointer), "clSetKernelArgMemPointerINTEL");
  }

  void setIndirectAccess(cl_kernel kernel, ze_kernel_indirect_access_flags_t flags) override {
    // A CPU reaches all memory anyway, and PoCL would walk its allocations unlocked at each launch.
    if (onCpu_) return;
    const auto allow = [&](cl_kernel_exec_info kind, ze_kernel_indirect_access_flags_t flag) {
      const cl_bool allowed = (flags & flag) != 0 ? CL_TRUE : CL_FALSE;
      check(cl(kernel).clSetKernelExecInfo(kernel, kind, sizeof allowed, &allowed), "clSetKernelExecInfo");
    };
    allow(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST);
    allow(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE);
    allow(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  }

  // The two APIs give these four flags the same values.
  [[nodiscard]] ze_memory_access_cap_flags_t capabilities(ze_memory_type_t type) const override {
    if (type == ZE_MEMORY_TYPE_HOST) return runtime_.info<cl_bitfield>(CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL);
    if (type == ZE_MEMORY_TYPE_DEVICE)
      return runtime_.info<cl_bitfield>(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL);
    return runtime_.info<cl_bitfield>(CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL);
  }

 private:
  [[nodiscard]] void *allocateNew(ze_memory_type_t type, size_t size) const {
    cl_context context = runtime_.context.get();
    switch (type) {
      case ZE_MEMORY_TYPE_HOST:
        return clHostMemAllocINTEL(context, nullptr, size, kLargestType, nullptr);
      case ZE_MEMORY_TYPE_DEVICE:
        return clDeviceMemAllocINTEL(context, runtime_.device, nullptr, size, kLargestType, nullptr);
      default:
        return clSharedMemAllocINTEL(context, runtime_.device, nullptr, size, kLargestType, nullptr);
    }
  }

  // On a CPU all types of memory are alike, and the kernel takes longer to clear a large block
  // than a copy takes to fill it. So a few freed blocks of the latest large size are used again.
  static constexpr size_t kSmallestSpare = size_t{64} << 20;
  static constexpr size_t kLargestSpare = size_t{1} << 30;
  static constexpr size_t kMostSpares = 4;

  // Null if there is none. Asking for another large size frees the spares of the one before.
  void *takeSpare(size_t size) {
    if (!onCpu_ || size < kSmallestSpare) return nullptr;
    const std::lock_guard lock(sparesMutex_);
    if (size != spareSize_) {
      for (void *spare : spares_) clMemFreeINTEL(runtime_.context.get(), spare);
      spares_.clear();
      spareSize_ = size;
    }
    if (spares_.empty()) return nullptr;
    void *spare = spares_.back();
    spares_.pop_back();
    return spare;
  }

  // Returns false if the caller must free the memory after all.
  bool keepSpare(void *memory, size_t size) {
    const std::lock_guard lock(sparesMutex_);
    if (size != spareSize_ || size > kLargestSpare || spares_.size() == kMostSpares) return false;
    spares_.push_back(memory);
    return true;
  }

  std::mutex sparesMutex_;
  std::vector<void *> spares_;
  size_t spareSize_ = 0;
  Runtime &runtime_;
  bool onCpu_ = runtime_.isCpu();
  EXTENSION(clHostMemAllocINTEL);
  EXTENSION(clDeviceMemAllocINTEL);
  EXTENSION(clSharedMemAllocINTEL);
  EXTENSION(clMemFreeINTEL);
  EXTENSION(clEnqueueMemcpyINTEL);
  EXTENSION(clEnqueueMemFillINTEL);
  EXTENSION(clSetKernelArgMemPointerINTEL);
};

}  // namespace

std::unique_ptr<Transport> makeUsmTransport(Runtime &runtime) {
  return std::make_unique<UsmTransport>(runtime);
}

}  // namespace zeocl
