// Holds our declarations of the xe driver's interface to the kernel's, on a system that has its header.
#include "device/xe_abi.h"

#if __has_include(<drm/xe_drm.h>)
#include <drm/xe_drm.h>

namespace sim::xe {

#define SAME_PLACE(ours, field, theirs, theirField) \
  static_assert(offsetof(ours, field) == offsetof(theirs, theirField))
#define SAME_VALUE(ours, theirs) static_assert(static_cast<uint64_t>(ours) == (theirs))

// Those that come in arrays.
static_assert(sizeof(Engine) == sizeof(drm_xe_engine));
static_assert(sizeof(MemoryRegion) == sizeof(drm_xe_mem_region));
static_assert(sizeof(Gt) == sizeof(drm_xe_gt));
static_assert(sizeof(ListHead) == sizeof(drm_xe_query_engines));
static_assert(sizeof(TopologyHead) == sizeof(drm_xe_query_topology_mask));
static_assert(sizeof(EngineCycles) == sizeof(drm_xe_query_engine_cycles));
static_assert(sizeof(BindOperation) == sizeof(drm_xe_vm_bind_op));
static_assert(sizeof(Sync) == sizeof(drm_xe_sync));

// The last field that we use of each.
SAME_PLACE(DeviceQuery, data, drm_xe_device_query, data);
SAME_PLACE(MemoryRegion, visibleUsed, drm_xe_mem_region, cpu_visible_used);
SAME_PLACE(Gt, revision, drm_xe_gt, ip_ver_rev);
SAME_PLACE(GemCreate, handle, drm_xe_gem_create, handle);
SAME_PLACE(GemMmapOffset, offset, drm_xe_gem_mmap_offset, offset);
SAME_PLACE(VmCreate, vm, drm_xe_vm_create, vm_id);
SAME_PLACE(BindOperation, kind, drm_xe_vm_bind_op, op);
SAME_PLACE(VmBind, syncs, drm_xe_vm_bind, syncs);
SAME_PLACE(Sync, value, drm_xe_sync, timeline_value);
SAME_PLACE(QueueCreate, queue, drm_xe_exec_queue_create, exec_queue_id);
SAME_PLACE(QueueGetProperty, value, drm_xe_exec_queue_get_property, value);
SAME_PLACE(Exec, address, drm_xe_exec, address);
SAME_PLACE(WaitUserFence, queue, drm_xe_wait_user_fence, exec_queue_id);

// The last value of each list.
SAME_VALUE(kWaitUserFence, DRM_XE_WAIT_USER_FENCE);
SAME_VALUE(DeviceQuery::kEngineCycles, DRM_XE_DEVICE_QUERY_ENGINE_CYCLES);
SAME_VALUE(offsetof(Config, highestPriority) / sizeof(uint64_t), DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY);
SAME_VALUE(TopologyHead::kComputeSubslices, DRM_XE_TOPO_DSS_COMPUTE);
SAME_VALUE(BindOperation::kPrefetch, DRM_XE_VM_BIND_OP_PREFETCH);
SAME_VALUE(Sync::kUserFence, DRM_XE_SYNC_TYPE_USER_FENCE);
SAME_VALUE(WaitUserFence::kLessOrEqual, DRM_XE_UFENCE_WAIT_OP_LTE);

}  // namespace sim::xe
#endif
