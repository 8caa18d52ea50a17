// The calls of Linux's xe driver that Intel's compute driver makes.
#include <algorithm>

#include "common/backoff.h"
#include "common/clock.h"
#include "device/drm_file.h"
#include "device/xe_abi.h"

namespace sim {
namespace {

constexpr uint32_t kSystemRegion = 1U << xe::MemoryRegion::kSystem;
constexpr uint32_t kDeviceRegion = 1U << xe::MemoryRegion::kDevice;
constexpr uint32_t kSystemPageBytes = 4 * kKiB;
constexpr uint32_t kDevicePageBytes = 64 * kKiB;
constexpr uint64_t kNormalPriority = 1;

struct Queue {
  Queue(Device &device, std::shared_ptr<AddressSpace> space) : context(device), space(std::move(space)) {}

  Context context;
  std::shared_ptr<AddressSpace> space;
};

std::vector<Job::UserFence> userFences(uint64_t syncs, uint32_t count) {
  std::vector<Job::UserFence> fences;
  for (size_t i = 0; i < count; i++) {
    const xe::Sync &sync = pointer<xe::Sync>(syncs)[i];
    if (sync.type != xe::Sync::kUserFence) refuse(EOPNOTSUPP);
    fences.push_back({sync.address, sync.value});
  }
  return fences;
}

bool fenceIsReached(const xe::WaitUserFence &wait) {
  const uint64_t found = __atomic_load_n(pointer<uint64_t>(wait.address), __ATOMIC_ACQUIRE) & wait.mask;
  const uint64_t wanted = wait.value & wait.mask;
  const std::array<bool, 6> byComparison{found == wanted, found != wanted, found > wanted,
                                         found >= wanted, found < wanted,  found <= wanted};
  if (wait.comparison >= byComparison.size()) refuse(EINVAL);
  return byComparison[wait.comparison];
}

class XeFile final : public DrmFile {
 public:
  using DrmFile::DrmFile;

 private:
  [[nodiscard]] std::string_view driverName() const override { return "xe"; }

  void callDriver(unsigned number, void *argument) override {
    switch (number) {
      case xe::kDeviceQuery:
        return query(*static_cast<xe::DeviceQuery *>(argument));
      case xe::kGemCreate:
        return create(*static_cast<xe::GemCreate *>(argument));
      case xe::kGemMmapOffset:
        return getMmapOffset(*static_cast<xe::GemMmapOffset *>(argument));
      case xe::kVmCreate:
        return createSpace(*static_cast<xe::VmCreate *>(argument));
      case xe::kVmDestroy:
        return spaces_.remove(*static_cast<uint32_t *>(argument));
      case xe::kVmBind:
        return bind(*static_cast<xe::VmBind *>(argument));
      case xe::kQueueCreate:
        return createQueue(*static_cast<xe::QueueCreate *>(argument));
      case xe::kQueueDestroy:
        return queues_.remove(*static_cast<uint32_t *>(argument));
      case xe::kQueueGetProperty:
        return getProperty(*static_cast<xe::QueueGetProperty *>(argument));
      case xe::kExec:
        return execute(*static_cast<xe::Exec *>(argument));
      case xe::kWaitUserFence:
        return wait(*static_cast<xe::WaitUserFence *>(argument));
      default:
        refuse(EINVAL);
    }
  }

  [[nodiscard]] Reply engineList() const {
    Reply reply;
    reply.add(xe::ListHead{static_cast<uint32_t>(engines().size()), 0});
    for (const Engine &engine : engines())
      reply.add(xe::Engine{{engine.engineClass, engine.instance, 0, 0}, {}});
    return reply;
  }

  [[nodiscard]] Reply memoryRegions() const {
    const Gpu &gpu = device_.gpu;
    Reply reply;
    reply.add(xe::ListHead{gpu.discrete() ? 2U : 1U, 0});
    xe::MemoryRegion region{};
    region.pageSize = kSystemPageBytes;
    region.size = systemMemoryBytes();
    reply.add(region);
    if (!gpu.discrete()) return reply;
    region.memoryClass = xe::MemoryRegion::kDevice;
    region.instance = xe::MemoryRegion::kDevice;
    region.pageSize = kDevicePageBytes;
    region.size = gpu.memoryBytes;
    region.used = std::min<uint64_t>(device_.usedMemory, region.size);
    region.visibleSize = region.size;
    region.visibleUsed = region.used;
    reply.add(region);
    return reply;
  }

  [[nodiscard]] Reply config() const {
    const Gpu &gpu = device_.gpu;
    xe::Config config{};
    config.revisionAndDeviceId = uint64_t{gpu.revision} << 16 | gpu.deviceId;
    config.flags = gpu.discrete() ? xe::Config::kHasDeviceMemory : 0;
    config.alignment = gpu.discrete() ? kDevicePageBytes : kSystemPageBytes;
    config.addressBits = gpu.generation.addressBits;
    config.highestPriority = kNormalPriority;
    Reply reply;
    reply.add(xe::ListHead{sizeof config / sizeof(uint64_t), 0});
    reply.add(config);
    return reply;
  }

  [[nodiscard]] Reply gtList() const {
    const Gpu &gpu = device_.gpu;
    xe::Gt gt{};
    gt.referenceClock = kTicksPerSecond;
    gt.nearRegions = gpu.discrete() ? kDeviceRegion : kSystemRegion;
    gt.farRegions = gpu.discrete() ? kSystemRegion : 0;
    gt.architecture = gpu.architecture;
    gt.release = gpu.release;
    gt.revision = gpu.revision;
    Reply reply;
    reply.add(xe::ListHead{1, 0});
    reply.add(gt);
    return reply;
  }

  [[nodiscard]] Reply topology() const {
    const Gpu &gpu = device_.gpu;
    Reply reply;
    const auto addMask = [&](xe::TopologyHead::Type type, unsigned count) {
      reply.add(xe::TopologyHead{0, type, sizeof(uint64_t)});
      reply.add(lowBits(count));
    };
    addMask(xe::TopologyHead::kGeometrySubslices, gpu.subslices);
    addMask(xe::TopologyHead::kComputeSubslices, gpu.subslices);
    addMask(xe::TopologyHead::kCacheBanks, gpu.subslices);
    addMask(xe::TopologyHead::kSimd16Eus, gpu.eusPerSubslice);
    return reply;
  }

  // The caller says in the answer's own room which of the host's clocks it wants.
  static Reply engineCycles(const xe::DeviceQuery &request) {
    xe::EngineCycles cycles{};
    if (request.size >= sizeof cycles) cycles = *pointer<xe::EngineCycles>(request.data);
    cycles.width = 64;
    cycles.cycles = ticks();
    cycles.hostTime = nanoseconds(cycles.clock);
    Reply reply;
    reply.add(cycles);
    return reply;
  }

  [[nodiscard]] Reply answer(const xe::DeviceQuery &request) const {
    switch (request.kind) {
      case xe::DeviceQuery::kEngines:
        return engineList();
      case xe::DeviceQuery::kMemoryRegions:
        return memoryRegions();
      case xe::DeviceQuery::kConfig:
        return config();
      case xe::DeviceQuery::kGtList:
        return gtList();
      case xe::DeviceQuery::kHardwareConfig:
        return hardwareConfiguration();
      case xe::DeviceQuery::kTopology:
        return topology();
      case xe::DeviceQuery::kEngineCycles:
        return engineCycles(request);
      default:
        refuse(EINVAL);
    }
  }

  void query(xe::DeviceQuery &request) const {
    const Reply reply = answer(request);
    reply.copyTo(request.data, request.size);
    request.size = reply.size();
  }

  void create(xe::GemCreate &request) {
    request.handle = createBuffer(request.size, (request.placement & kDeviceRegion) != 0);
  }

  void getMmapOffset(xe::GemMmapOffset &request) {
    // Writes to the barrier page only order those before them, so any page will do.
    const bool barrier = (request.flags & xe::GemMmapOffset::kPciBarrier) != 0;
    request.offset = mmapOffset(barrier ? createBuffer(kSystemPageBytes, false) : request.handle);
  }

  void createSpace(xe::VmCreate &request) { request.vm = spaces_.add(device_.newSpace()); }

  void apply(AddressSpace &space, const xe::BindOperation &operation) const {
    constexpr AddressSpace::Hold kStrong = AddressSpace::Hold::kStrong;
    switch (operation.kind) {
      case xe::BindOperation::kMap: {
        const std::shared_ptr<Buffer> buffer = buffers_.get(operation.handle);
        const uint64_t offset = operation.offsetOrPointer;
        if (offset > buffer->size() || operation.range > buffer->size() - offset) refuse(EINVAL);
        return space.bind(operation.address, operation.range, buffer, offset, kStrong);
      }
      case xe::BindOperation::kMapUserPointer:
        return space.bind(operation.address, operation.range,
                          Buffer::borrow(pointer<void>(operation.offsetOrPointer), operation.range), 0,
                          kStrong);
      case xe::BindOperation::kUnmap:
        return space.unbind(operation.address, operation.range);
      case xe::BindOperation::kPrefetch:
        return;
      default:
        refuse(EINVAL);
    }
  }

  void bind(const xe::VmBind &request) const {
    const std::shared_ptr<AddressSpace> space = spaces_.get(request.vm);
    const auto *operations =
        request.operationCount == 1 ? &request.operation : pointer<xe::BindOperation>(request.operations);
    for (size_t i = 0; i < request.operationCount; i++) apply(*space, operations[i]);
    // Unlike a job's, the fence of a bind is at an address of the host.
    for (const Job::UserFence &fence : userFences(request.syncs, request.syncCount)) {
      __atomic_store_n(pointer<uint64_t>(fence.address), fence.value, __ATOMIC_RELEASE);
    }
  }

  void createQueue(xe::QueueCreate &request) {
    request.queue = queues_.add(std::make_shared<Queue>(device_, spaces_.get(request.vm)));
  }

  void getProperty(xe::QueueGetProperty &request) const {
    if (request.property != xe::QueueGetProperty::kBanned) refuse(EINVAL);
    request.value = queues_.get(request.queue)->context.banned() ? 1 : 0;
  }

  void execute(const xe::Exec &request) const {
    const std::shared_ptr<Queue> queue = queues_.get(request.queue);
    const Job job{queue->space, request.address, {}, userFences(request.syncs, request.syncCount)};
    if (!queue->context.submit(job)) refuse(ECANCELED);
  }

  void wait(const xe::WaitUserFence &request) const {
    const Backoff backoff;
    while (!fenceIsReached(request)) {
      if (request.queue != 0 && queues_.get(request.queue)->context.banned()) refuse(EIO);
      if (request.timeout >= 0 && backoff.waited().count() >= request.timeout) refuse(ETIME);
      backoff.pause();
    }
  }

  Handles<Queue> queues_;
};

}  // namespace

std::shared_ptr<DrmFile> openXe(Device &device) { return std::make_shared<XeFile>(device); }

}  // namespace sim
