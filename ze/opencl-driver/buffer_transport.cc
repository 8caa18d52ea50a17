// Pointers through cl_ext_buffer_device_address, for PoCL's CUDA back end, which has no USM and whose SVM
// is managed memory. Device memory is a buffer with an address. Host and shared memory are pinned buffers
// that stay mapped. This leans on PoCL passing any address to the device as it is, which OpenCL does not
// promise, so other runtimes are refused.
#include "runtime.h"

namespace zeocl {
namespace {

// From the extension, which is newer than some distributions' headers.
constexpr cl_mem_properties kMemDevicePrivateAddress = 0x5000;
constexpr cl_mem_info kMemDeviceAddress = 0x5001;
using SetDevicePointer = cl_int (*)(cl_kernel, cl_uint, cl_ulong);

// The CUDA back end aborts on a longer one.
constexpr size_t kLongestPattern = 4;

class BufferTransport : public Transport {
 public:
  explicit BufferTransport(Runtime &runtime)
      : runtime_(runtime),
        api_(cl(runtime.device)),
        setDevicePointer_(
            extensionFunction<SetDevicePointer>(runtime.platform, "clSetKernelArgDevicePointerEXT")) {}

  Block allocate(ze_memory_type_t type, size_t size) override {
    return type == ZE_MEMORY_TYPE_DEVICE ? allocateOnDevice(size) : allocatePinned(size);
  }

  void copy(Batch &batch, void *to, const void *from, size_t size, bool touchesDevice) override {
    // CUDA copies from host to host in the calling thread.
    if (!touchesDevice) batch.finish();
    batch.enqueue("clEnqueueSVMMemcpy", api_.clEnqueueSVMMemcpy, CL_FALSE, to, from, size);
  }

  bool fill(Batch &batch, const Block &block, char *to, std::string_view pattern, size_t size) override {
    if (block.deviceBuffer == nullptr || pattern.size() > kLongestPattern) return false;
    const size_t offset = to - block.base;
    batch.enqueue("clEnqueueFillBuffer", api_.clEnqueueFillBuffer, block.deviceBuffer, pattern.data(),
                  pattern.size(), offset, size);
    return true;
  }

  void setPointer(cl_kernel kernel, cl_uint index, const void *pointer) override {
    check(setDevicePointer_(kernel, index, reinterpret_cast<cl_ulong>(pointer)),
          "clSetKernelArgDevicePointerEXT");
  }

  // Nothing here migrates, so everything is always resident.
  void setIndirectAccess(cl_kernel /*kernel*/, ze_kernel_indirect_access_flags_t /*flags*/) override {}

  [[nodiscard]] ze_memory_access_cap_flags_t capabilities(ze_memory_type_t type) const override {
    ze_memory_access_cap_flags_t flags = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    if (type == ZE_MEMORY_TYPE_DEVICE) flags |= ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    return flags;
  }

 private:
  [[nodiscard]] Block allocateOnDevice(size_t size) const {
    const cl_mem_properties properties[] = {kMemDevicePrivateAddress, CL_TRUE, 0};
    cl_mem buffer = api_.clCreateBufferWithProperties(runtime_.context.get(), properties, CL_MEM_READ_WRITE,
                                                      size, nullptr, nullptr);
    if (buffer == nullptr) return {};
    Block block;
    block.base = queryValue<char *>(api_.clGetMemObjectInfo, buffer, kMemDeviceAddress);
    block.deviceBuffer = buffer;
    block.owner = Owned<cl_mem>(buffer);
    return block;
  }

  Block allocatePinned(size_t size) {
    constexpr cl_mem_flags kPinned = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
    cl_mem created = api_.clCreateBuffer(runtime_.context.get(), kPinned, size, nullptr, nullptr);
    const std::shared_ptr<_cl_mem> buffer = Owned<cl_mem>(created);
    if (!buffer) return {};
    // The mapping is the storage itself. Asking to write would only make unmapping copy it onto itself.
    void *base = nullptr;
    runtime_.runNow([&](Batch &batch) {
      base = api_.clEnqueueMapBuffer(batch.queue, buffer.get(), CL_FALSE, CL_MAP_READ, 0, size, 0, nullptr,
                                     nullptr, nullptr);
    });
    if (base == nullptr) return {};
    const auto release = [this, buffer](void *mapped) { unmap(buffer.get(), mapped); };
    Block block;
    block.base = static_cast<char *>(base);
    block.owner = std::shared_ptr<void>(base, release);
    return block;
  }

  // This runs in a destructor, so it can only report a failure on stderr.
  void unmap(cl_mem buffer, void *mapped) noexcept {
    try {
      runtime_.runNow([&](Batch &batch) {
        batch.enqueue("clEnqueueUnmapMemObject", api_.clEnqueueUnmapMemObject, buffer, mapped);
      });
    } catch (const std::exception &) {
      currentFailure();
    }
  }

  Runtime &runtime_;
  const cl_icd_dispatch &api_;
  SetDevicePointer setDevicePointer_;
};

}  // namespace

std::unique_ptr<Transport> makeBufferTransport(Runtime &runtime) {
  const std::string vendor =
      queryText(cl(runtime.platform).clGetPlatformInfo, runtime.platform, CL_PLATFORM_ICD_SUFFIX_KHR);
  if (vendor != "POCL" || !runtime.has("cl_ext_buffer_device_address")) {
    throw Error(ZE_RESULT_ERROR_UNINITIALIZED, "has no unified shared memory");
  }
  return std::make_unique<BufferTransport>(runtime);
}

}  // namespace zeocl
