// The calls of Linux's i915 driver that Intel's compute driver makes.
#include <libdrm/i915_drm.h>

#include <algorithm>

#include "common/clock.h"
#include "device/drm_file.h"

namespace sim {
namespace {

constexpr int kMmapOffsetVersion = 4;

// A context's address space is a parameter, which may be set after it is made.
struct I915Context {
  explicit I915Context(Device &device) : context(device), space(device.newSpace()) {}

  Context context;
  std::shared_ptr<AddressSpace> space;
};

template <class Visit>
void eachExtension(uint64_t first, Visit visit) {
  for (uint64_t next = first; next != 0; next = pointer<i915_user_extension>(next)->next_extension) {
    visit(pointer<i915_user_extension>(next)->name, next);
  }
}

unsigned maskBytes(unsigned bits) { return roundUp(bits, 8) / 8; }

void addMask(Reply &reply, unsigned bits) {
  for (unsigned byte = 0; byte < maskBytes(bits); byte++) reply.add<uint8_t>(lowBits(bits) >> (8 * byte));
}

class I915File final : public DrmFile {
 public:
  using DrmFile::DrmFile;

 private:
  [[nodiscard]] std::string_view driverName() const override { return "i915"; }

  template <class Argument>
  void with(void (I915File::*call)(Argument &), void *argument) {
    (this->*call)(*static_cast<Argument *>(argument));
  }

  void callDriver(unsigned number, void *argument) override {
    switch (number) {
      case DRM_I915_GETPARAM:
        return with(&I915File::getParameter, argument);
      case DRM_I915_QUERY:
        return with(&I915File::query, argument);
      case DRM_I915_REG_READ:
        static_cast<drm_i915_reg_read *>(argument)->val = ticks();
        return;
      case DRM_I915_GEM_VM_CREATE:
        static_cast<drm_i915_gem_vm_control *>(argument)->vm_id = spaces_.add(device_.newSpace());
        return;
      case DRM_I915_GEM_VM_DESTROY:
        return spaces_.remove(static_cast<drm_i915_gem_vm_control *>(argument)->vm_id);
      case DRM_I915_GEM_CONTEXT_CREATE:
        return with(&I915File::createContext, argument);
      case DRM_I915_GEM_CONTEXT_DESTROY:
        return contexts_.remove(static_cast<drm_i915_gem_context_destroy *>(argument)->ctx_id);
      case DRM_I915_GEM_CONTEXT_GETPARAM:
        return with(&I915File::getContextParameter, argument);
      case DRM_I915_GEM_CONTEXT_SETPARAM:
        return with(&I915File::setContextParameter, argument);
      case DRM_I915_GET_RESET_STATS:
        return with(&I915File::getResetStatistics, argument);
      case DRM_I915_GEM_CREATE:
        return with(&I915File::create, argument);
      case DRM_I915_GEM_CREATE_EXT:
        return with(&I915File::createInRegion, argument);
      case DRM_I915_GEM_USERPTR:
        return with(&I915File::borrow, argument);
      case DRM_I915_GEM_MMAP_GTT:
        return with(&I915File::getMmapOffset, argument);
      case DRM_I915_GEM_SET_DOMAIN:
        return;  // there are no caches to keep coherent
      case DRM_I915_GEM_EXECBUFFER2:
        return with(&I915File::execute, argument);
      case DRM_I915_GEM_WAIT:
        return with(&I915File::wait, argument);
      default:
        refuse(EINVAL);
    }
  }

  [[nodiscard]] int parameter(int name) const {
    switch (name) {
      case I915_PARAM_CHIPSET_ID:
        return device_.gpu.deviceId;
      case I915_PARAM_REVISION:
        return device_.gpu.revision;
      case I915_PARAM_HAS_EXEC_SOFTPIN:
        return 1;
      case I915_PARAM_HAS_SCHEDULER:
        return I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY | I915_SCHEDULER_CAP_PREEMPTION;
      case I915_PARAM_MMAP_GTT_VERSION:
        return kMmapOffsetVersion;
      case I915_PARAM_CS_TIMESTAMP_FREQUENCY:
        return kTicksPerSecond;
      default:
        refuse(EINVAL);
    }
  }

  void getParameter(drm_i915_getparam &request) { *request.value = parameter(request.param); }

  // Since DG2 the kernel reports one slice that holds every subslice.
  [[nodiscard]] Reply topology() const {
    const Gpu &gpu = device_.gpu;
    drm_i915_query_topology_info info{};
    info.max_slices = 1;
    info.max_subslices = gpu.subslices;
    info.max_eus_per_subslice = gpu.eusPerSubslice;
    info.subslice_offset = maskBytes(info.max_slices);
    info.subslice_stride = maskBytes(gpu.subslices);
    info.eu_offset = info.subslice_offset + info.subslice_stride;
    info.eu_stride = maskBytes(gpu.eusPerSubslice);
    Reply reply;
    reply.add(info);
    addMask(reply, info.max_slices);
    addMask(reply, gpu.subslices);
    for (unsigned i = 0; i < gpu.subslices; i++) addMask(reply, gpu.eusPerSubslice);
    return reply;
  }

  [[nodiscard]] Reply engineList() const {
    drm_i915_query_engine_info list{};
    list.num_engines = engines().size();
    Reply reply;
    reply.add(list);
    for (const Engine &engine : engines()) {
      drm_i915_engine_info info{};
      info.engine = {engine.engineClass, engine.instance};
      reply.add(info);
    }
    return reply;
  }

  [[nodiscard]] Reply memoryRegions() const {
    Reply reply;
    const auto addRegion = [&](uint16_t memoryClass, uint64_t size, uint64_t used) {
      drm_i915_memory_region_info info{};
      info.region.memory_class = memoryClass;
      info.probed_size = size;
      info.probed_cpu_visible_size = size;
      info.unallocated_size = size - std::min(used, size);
      info.unallocated_cpu_visible_size = info.unallocated_size;
      reply.add(info);
    };
    drm_i915_query_memory_regions list{};
    list.num_regions = device_.gpu.discrete() ? 2 : 1;
    reply.add(list);
    addRegion(I915_MEMORY_CLASS_SYSTEM, systemMemoryBytes(), 0);
    if (device_.gpu.discrete())
      addRegion(I915_MEMORY_CLASS_DEVICE, device_.gpu.memoryBytes, device_.usedMemory);
    return reply;
  }

  [[nodiscard]] std::optional<Reply> answer(uint64_t query) const {
    switch (query) {
      case DRM_I915_QUERY_TOPOLOGY_INFO:
      case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
        return topology();
      case DRM_I915_QUERY_ENGINE_INFO:
        return engineList();
      case DRM_I915_QUERY_MEMORY_REGIONS:
        return memoryRegions();
      case DRM_I915_QUERY_HWCONFIG_BLOB:
        return device_.gpu.generation.computeWalker ? std::optional(hardwareConfiguration()) : std::nullopt;
      default:
        return std::nullopt;
    }
  }

  void query(drm_i915_query &request) {
    for (size_t i = 0; i < request.num_items; i++) {
      drm_i915_query_item &item = pointer<drm_i915_query_item>(request.items_ptr)[i];
      const std::optional<Reply> reply = answer(item.query_id);
      if (reply) reply->copyTo(item.data_ptr, item.length);
      item.length = reply ? static_cast<int32_t>(reply->size()) : -EINVAL;
    }
  }

  void createContext(drm_i915_gem_context_create_ext &request) {
    request.ctx_id = contexts_.add(std::make_shared<I915Context>(device_));
    if ((request.flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS) == 0) return;
    eachExtension(request.extensions, [&](uint32_t name, uint64_t extension) {
      if (name != I915_CONTEXT_CREATE_EXT_SETPARAM) refuse(EINVAL);
      drm_i915_gem_context_param parameter =
          pointer<drm_i915_gem_context_create_ext_setparam>(extension)->param;
      parameter.ctx_id = request.ctx_id;
      setContextParameter(parameter);
    });
  }

  void getContextParameter(drm_i915_gem_context_param &request) {
    switch (request.param) {
      case I915_CONTEXT_PARAM_GTT_SIZE:
        request.value = uint64_t{1} << device_.gpu.generation.addressBits;
        break;
      case I915_CONTEXT_PARAM_PERSISTENCE:
        request.value = 1;
        break;
      case I915_CONTEXT_PARAM_VM:
        request.value = spaces_.share(contexts_.get(request.ctx_id)->space);
        break;
      default:
        refuse(EINVAL);
    }
  }

  // Every engine runs every command, so the other parameters change nothing.
  void setContextParameter(drm_i915_gem_context_param &request) {
    if (request.param > I915_CONTEXT_PARAM_PERSISTENCE) refuse(EINVAL);
    if (request.param == I915_CONTEXT_PARAM_VM)
      contexts_.get(request.ctx_id)->space = spaces_.get(request.value);
  }

  void getResetStatistics(drm_i915_reset_stats &request) {
    request.batch_active = contexts_.get(request.ctx_id)->context.banned() ? 1 : 0;
    request.batch_pending = 0;
  }

  void create(drm_i915_gem_create &request) { request.handle = createBuffer(request.size, false); }

  void createInRegion(drm_i915_gem_create_ext &request) {
    bool inDeviceMemory = false;
    eachExtension(request.extensions, [&](uint32_t name, uint64_t extension) {
      if (name == kSetCachingExtension && !device_.gpu.discrete() && device_.gpu.generation.computeWalker)
        return;
      if (name != I915_GEM_CREATE_EXT_MEMORY_REGIONS) refuse(ENODEV);
      const uint64_t regions = pointer<drm_i915_gem_create_ext_memory_regions>(extension)->regions;
      inDeviceMemory =
          pointer<drm_i915_gem_memory_class_instance>(regions)->memory_class == I915_MEMORY_CLASS_DEVICE;
    });
    request.handle = createBuffer(request.size, inDeviceMemory);
  }

  void borrow(drm_i915_gem_userptr &request) {
    request.handle = buffers_.add(Buffer::borrow(pointer<void>(request.user_ptr), request.user_size));
  }

  void getMmapOffset(drm_i915_gem_mmap_offset &request) { request.offset = mmapOffset(request.handle); }

  void execute(drm_i915_gem_execbuffer2 &request) {
    if (request.buffer_count == 0) refuse(EINVAL);
    const std::shared_ptr<I915Context> context = contexts_.get(request.rsvd1 & I915_EXEC_CONTEXT_ID_MASK);
    const auto *objects = pointer<drm_i915_gem_exec_object2>(request.buffers_ptr);
    Job job;
    job.space = context->space;
    for (size_t i = 0; i < request.buffer_count; i++) {
      const std::shared_ptr<Buffer> &buffer = job.buffers.emplace_back(buffers_.get(objects[i].handle));
      job.space->bind(objects[i].offset, buffer->size(), buffer, 0, AddressSpace::Hold::kWeak);
    }
    const size_t batch = (request.flags & I915_EXEC_BATCH_FIRST) != 0 ? 0 : request.buffer_count - 1;
    job.batch = objects[batch].offset + request.batch_start_offset;
    if (!context->context.submit(std::move(job))) refuse(EIO);
  }

  void wait(drm_i915_gem_wait &request) {
    const std::shared_ptr<Buffer> buffer = buffers_.get(request.bo_handle);
    if (request.timeout_ns < 0 || request.timeout_ns > kLongestTimeout.count()) {
      buffer->pendingJobs.awaitNone();
    } else if (!buffer->pendingJobs.awaitNoneFor(std::chrono::nanoseconds(request.timeout_ns))) {
      refuse(ETIME);
    }
  }

  // I915_GEM_CREATE_EXT_SET_PAT, which Meteor Lake has and Debian 12's header lacks.
  static constexpr uint32_t kSetCachingExtension = 2;
  // A longer one could overflow the clock, and means forever.
  static constexpr std::chrono::nanoseconds kLongestTimeout = std::chrono::hours(24 * 365);

  Handles<I915Context> contexts_;
};

}  // namespace

std::shared_ptr<DrmFile> openI915(Device &device) { return std::make_shared<I915File>(device); }

}  // namespace sim
