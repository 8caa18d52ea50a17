// Where the loader keeps the calls that headers 1.8 lack. Their prototypes are in ze/newer.h.
#pragma once

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>

#include "../../newer.h"

// Tables that headers 1.8 lack altogether. Only pointers to them are needed.
// NOLINTBEGIN(bugprone-reserved-identifier)
using zes_global_dditable_t = struct _zes_global_dditable_t;
using zes_driver_exp_dditable_t = struct _zes_driver_exp_dditable_t;
// NOLINTEND(bugprone-reserved-identifier)

// SLOT(call, table, member, index, minor): every loader of API 1.minor or later has the call at that index.
#define DDI_NEWER_SLOTS(SLOT)                                                               \
  SLOT(zeInitDrivers, ze_global_dditable_t, pfnInitDrivers, 1, 10)                          \
  SLOT(zeDriverGetDefaultContext, ze_driver_dditable_t, pfnGetDefaultContext, 8, 14)        \
  SLOT(zeDeviceGetRootDevice, ze_device_dditable_t, pfnGetRootDevice, 18, 7)                \
  SLOT(zeCommandListHostSynchronize, ze_command_list_dditable_t, pfnHostSynchronize, 28, 6) \
  SLOT(zeCommandListAppendLaunchKernelWithArguments, ze_command_list_dditable_t,            \
       pfnAppendLaunchKernelWithArguments, 37, 14)                                          \
  SLOT(zesInit, zes_global_dditable_t, pfnInit, 0, 5)                                       \
  SLOT(zesDriverGet, zes_driver_dditable_t, pfnGet, 2, 5)                                   \
  SLOT(zesDriverGetDeviceByUuidExp, zes_driver_exp_dditable_t, pfnGetDeviceByUuidExp, 0, 9)

// Each newer call is a table of its own with one slot, such as ddi::newer::zeInitDrivers.
namespace ddi::newer {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DDI_ONE_SLOT_TABLE(result, name, parameters, arguments) \
  struct name {                                                 \
    result(ZE_APICALL *pfn) parameters;                         \
  };
// NOLINTEND(bugprone-macro-parentheses)
GOZE_NEWER_CALLS(DDI_ONE_SLOT_TABLE)

}  // namespace ddi::newer
