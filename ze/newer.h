// All that zetest uses of Level Zero and that headers 1.8 lack, for the binding and for our drivers.
// Types and constants have names of our own, so that they stand beside any release of the headers.
// Where those have the real thing, the compiler holds ours against it.
#pragma once

#include <assert.h>
#include <level_zero/ze_api.h>
#include <level_zero/zes_api.h>
#include <stddef.h>

// Headers tell their version to the preprocessor from API 1.11 on.
#ifdef ZE_API_VERSION_CURRENT_M
#define GOZE_HEADERS_HAVE(minor) (ZE_API_VERSION_CURRENT_M >= ZE_MAKE_VERSION(1, minor))
#else
#define GOZE_HEADERS_HAVE(minor) 0
#endif

enum {
  GOZE_COMMAND_QUEUE_FLAG_IN_ORDER = ZE_BIT(1),
  GOZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT = ZE_BIT(2),
  GOZE_COMMAND_LIST_FLAG_IN_ORDER = ZE_BIT(3),
  GOZE_INIT_DRIVER_TYPE_FLAG_GPU = ZE_BIT(0),
  GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE = ZE_BIT(0),
  GOZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE = ZE_BIT(1),
  GOZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT = 0x1000f,
  GOZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC = 0x20014,
  GOZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x20021,
};

#define GOZE_EVENT_POOL_COUNTER_BASED_EXP_NAME "ZE_experimental_event_pool_counter_based"

// This is C too. NOLINTBEGIN(modernize-use-using)

// The layout of each newer structure that holds one 32-bit value.
typedef struct {
  uint32_t stype;
  const void *pNext;
  uint32_t value;
} goze_word_desc_t;

// Calls take these two by value, so they need their real names.
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef ZES_MAX_UUID_SIZE
struct _zes_uuid_t {
  uint8_t id[ZE_MAX_DEVICE_UUID_SIZE];
};
#endif
#if !GOZE_HEADERS_HAVE(14)
struct _ze_group_size_t {
  uint32_t groupSizeX;
  uint32_t groupSizeY;
  uint32_t groupSizeZ;
};
#endif
struct _ze_init_driver_type_desc_t;  // A goze_word_desc_t.
// NOLINTEND(bugprone-reserved-identifier)

// The calls that a loader may lack: CALL(result, name, parameters, arguments).
// clang-format off
#define GOZE_NEWER_CALLS(CALL) \
  CALL(ze_result_t, zeInitDrivers, \
       (uint32_t *a, ze_driver_handle_t *b, struct _ze_init_driver_type_desc_t *c), (a, b, c)) \
  CALL(ze_context_handle_t, zeDriverGetDefaultContext, (ze_driver_handle_t a), (a)) \
  CALL(ze_result_t, zeDeviceGetRootDevice, (ze_device_handle_t a, ze_device_handle_t *b), (a, b)) \
  CALL(ze_result_t, zeCommandListHostSynchronize, (ze_command_list_handle_t a, uint64_t b), (a, b)) \
  CALL(ze_result_t, zeCommandListAppendLaunchKernelWithArguments, \
       (ze_command_list_handle_t a, ze_kernel_handle_t b, const ze_group_count_t c, const struct _ze_group_size_t d, \
        void **e, const void *f, ze_event_handle_t g, uint32_t h, ze_event_handle_t *i), \
       (a, b, c, d, e, f, g, h, i)) \
  CALL(ze_result_t, zesInit, (uint32_t a), (a)) \
  CALL(ze_result_t, zesDriverGet, (uint32_t *a, zes_driver_handle_t *b), (a, b)) \
  CALL(ze_result_t, zesDriverGetDeviceByUuidExp, \
       (zes_driver_handle_t a, struct _zes_uuid_t b, zes_device_handle_t *c, ze_bool_t *d, uint32_t *e), \
       (a, b, c, d, e))
// clang-format on

// Intel's own extensions. Their headers come with its driver, which no build of zetest may require.
#define GOZE_INTEL_COUNTER_EVENTS_NAME "ZEX_counter_based_event"
#define GOZE_INTEL_COPY_OFFLOAD_NAME "ZEX_intel_experimental_queue_copy_operations_offload_hint"
#define GOZE_INTEL_DOT_PRODUCTS_NAME "ZE_intel_experimental_device_module_dp_properties"

enum {
  GOZE_INTEL_STRUCTURE_TYPE_DOT_PRODUCTS = 0x30013,  // A goze_word_desc_t.
  GOZE_INTEL_STRUCTURE_TYPE_COPY_OFFLOAD = 0x3001b,
  GOZE_INTEL_STRUCTURE_TYPE_COUNTER_EVENT = 0x3001c,
  GOZE_INTEL_DOT_PRODUCTS_FLAG_DPAS = ZE_BIT(1),
  GOZE_INTEL_COUNTER_EVENT_FLAG_IMMEDIATE = ZE_BIT(0),
  GOZE_INTEL_COUNTER_EVENT_FLAG_NON_IMMEDIATE = ZE_BIT(1),
  GOZE_INTEL_COUNTER_EVENT_FLAG_HOST_VISIBLE = ZE_BIT(2),
  GOZE_INTEL_COUNTER_EVENT_FLAG_KERNEL_TIMESTAMP = ZE_BIT(4),
};

typedef struct {
  uint32_t stype;
  const void *pNext;
  ze_bool_t enabled;
} goze_intel_copy_offload_desc_t;

typedef struct {
  uint32_t stype;
  const void *pNext;
  uint32_t flags;
  ze_event_scope_flags_t signal;
  ze_event_scope_flags_t wait;
} goze_intel_counter_event_desc_t;

// zexCounterBasedEventCreate2 and zeIntelGetDriverVersionString, from zeDriverGetExtensionFunctionAddress.
typedef ze_result_t (*goze_intel_create_counter_event_t)(ze_context_handle_t, ze_device_handle_t,
                                                         const goze_intel_counter_event_desc_t *,
                                                         ze_event_handle_t *);
typedef ze_result_t (*goze_intel_version_string_t)(ze_driver_handle_t, char *, size_t *);
// NOLINTEND(modernize-use-using)

// The rest has the compiler check the above. A second declaration of a function must agree with the first.
#ifndef __cplusplus
// NOLINTBEGIN(bugprone-macro-parentheses, readability-redundant-declaration, readability-inconsistent-*)
#define GOZE_REDECLARE(result, name, parameters, arguments) result ZE_APICALL name parameters;
GOZE_NEWER_CALLS(GOZE_REDECLARE)
// NOLINTEND(bugprone-macro-parentheses, readability-redundant-declaration, readability-inconsistent-*)
#endif

#define GOZE_SAME_VALUE(name) static_assert((int)GOZE_##name == (int)ZE_##name, #name)
#define GOZE_IS_WORD_DESC(type, field)                                            \
  static_assert(sizeof(type) == sizeof(goze_word_desc_t) &&                       \
                    offsetof(type, field) == offsetof(goze_word_desc_t, value) && \
                    sizeof(((type *)0)->field) == sizeof(uint32_t),               \
                #type)

#if GOZE_HEADERS_HAVE(11)
GOZE_SAME_VALUE(COMMAND_QUEUE_FLAG_IN_ORDER);
GOZE_SAME_VALUE(COMMAND_LIST_FLAG_IN_ORDER);
GOZE_SAME_VALUE(INIT_DRIVER_TYPE_FLAG_GPU);
GOZE_SAME_VALUE(EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE);
GOZE_SAME_VALUE(EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE);
GOZE_SAME_VALUE(STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
GOZE_SAME_VALUE(STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC);
GOZE_SAME_VALUE(STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC);
GOZE_IS_WORD_DESC(ze_device_ip_version_ext_t, ipVersion);
GOZE_IS_WORD_DESC(ze_event_pool_counter_based_exp_desc_t, flags);
GOZE_IS_WORD_DESC(ze_init_driver_type_desc_t, flags);
static_assert(ZES_MAX_UUID_SIZE == ZE_MAX_DEVICE_UUID_SIZE, "zes_uuid_t");
#endif

#if GOZE_HEADERS_HAVE(14)
GOZE_SAME_VALUE(COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT);
static_assert(sizeof(ze_group_size_t) == 3 * sizeof(uint32_t), "ze_group_size_t");
#endif
