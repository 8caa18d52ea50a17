// The two calls that read a device's clocks, with the faults in them.
#pragma once

#include "fault.h"

namespace fault {

ze_result_t queryKernelTimestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *times);
ze_result_t getGlobalTimestamps(ze_device_handle_t device, uint64_t *hostTime, uint64_t *deviceTime);

}  // namespace fault
