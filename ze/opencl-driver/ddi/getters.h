// What a driver defines so that getters.cc can answer the loader for it.
#pragma once

#include "newer_slots.h"

// The tables of headers 1.8 in which a driver may want slots.
#define DDI_TABLES(TABLE)               \
  TABLE(ze_global_dditable_t)           \
  TABLE(ze_driver_dditable_t)           \
  TABLE(ze_device_dditable_t)           \
  TABLE(ze_context_dditable_t)          \
  TABLE(ze_command_queue_dditable_t)    \
  TABLE(ze_command_list_dditable_t)     \
  TABLE(ze_fence_dditable_t)            \
  TABLE(ze_event_pool_dditable_t)       \
  TABLE(ze_event_dditable_t)            \
  TABLE(ze_image_dditable_t)            \
  TABLE(ze_sampler_dditable_t)          \
  TABLE(ze_module_dditable_t)           \
  TABLE(ze_module_build_log_dditable_t) \
  TABLE(ze_kernel_dditable_t)           \
  TABLE(ze_mem_dditable_t)              \
  TABLE(zes_device_dditable_t)          \
  TABLE(zes_memory_dditable_t)

namespace ddi {

// Runs first for every table, the tool and sysman ones too.
ze_result_t prepare(const char *getter, ze_api_version_t version, void *table);

// A driver defines those of the install functions that it needs. The others do nothing.
// A table is only as long as the loader's headers made it, so these touch no slot newer than API 1.4.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DDI_DECLARE_TABLE(Table) void install(Table &table);
DDI_TABLES(DDI_DECLARE_TABLE)

// Each of these runs only if the loader has the slot. `table.pfn` holds what prepare left there.
#define DDI_DECLARE_SLOT(call, Table, member, index, minor) void install(newer::call &table);
DDI_NEWER_SLOTS(DDI_DECLARE_SLOT)

}  // namespace ddi
