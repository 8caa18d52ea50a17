// The 46 table getters that a loader requires of a driver.
#include "getters.h"

#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

#include <type_traits>

namespace {

// Whether getters.h declares an install function for a table.
template <class Table, class = void>
constexpr bool kInstallable = false;
template <class Table>
constexpr bool kInstallable<Table, decltype(ddi::install(std::declval<Table &>()))> = true;

template <class Table>
ze_result_t get(const char *getter, ze_api_version_t version, Table *table) {
  if (table == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  const bool isSupported = ZE_MAJOR_VERSION(version) == 1 && version >= ZE_API_VERSION_1_4;
  if (!isSupported) return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
  const ze_result_t result = ddi::prepare(getter, version, table);
  if constexpr (kInstallable<Table>) {
    if (result == ZE_RESULT_SUCCESS) ddi::install(*table);
  }
  return result;
}

}  // namespace

// Defines one exported getter, such as zeGetEventPoolProcAddrTable for (ze, EventPool, event_pool).
#define GETTER(api, Name, name)                                                                \
  ze_result_t ZE_APICALL api##Get##Name##ProcAddrTable(ze_api_version_t version,               \
                                                       api##_##name##_dditable_t *pDdiTable) { \
    return get(__func__, version, pDdiTable);                                                  \
  }

GETTER(ze, Global, global)
GETTER(ze, Driver, driver)
GETTER(ze, Device, device)
GETTER(ze, Context, context)
GETTER(ze, CommandQueue, command_queue)
GETTER(ze, CommandList, command_list)
GETTER(ze, Event, event)
GETTER(ze, EventPool, event_pool)
GETTER(ze, Fence, fence)
GETTER(ze, Image, image)
GETTER(ze, Kernel, kernel)
GETTER(ze, Mem, mem)
GETTER(ze, Module, module)
GETTER(ze, ModuleBuildLog, module_build_log)
GETTER(ze, PhysicalMem, physical_mem)
GETTER(ze, Sampler, sampler)
GETTER(ze, VirtualMem, virtual_mem)
GETTER(zet, Device, device)
GETTER(zet, Context, context)
GETTER(zet, CommandList, command_list)
GETTER(zet, Kernel, kernel)
GETTER(zet, Module, module)
GETTER(zet, Debug, debug)
GETTER(zet, Metric, metric)
GETTER(zet, MetricGroup, metric_group)
GETTER(zet, MetricQuery, metric_query)
GETTER(zet, MetricQueryPool, metric_query_pool)
GETTER(zet, MetricStreamer, metric_streamer)
GETTER(zet, TracerExp, tracer_exp)
GETTER(zes, Device, device)
GETTER(zes, Driver, driver)
GETTER(zes, Diagnostics, diagnostics)
GETTER(zes, Engine, engine)
GETTER(zes, FabricPort, fabric_port)
GETTER(zes, Fan, fan)
GETTER(zes, Firmware, firmware)
GETTER(zes, Frequency, frequency)
GETTER(zes, Led, led)
GETTER(zes, Memory, memory)
GETTER(zes, PerformanceFactor, performance_factor)
GETTER(zes, Power, power)
GETTER(zes, Psu, psu)
GETTER(zes, Ras, ras)
GETTER(zes, Scheduler, scheduler)
GETTER(zes, Standby, standby)
GETTER(zes, Temperature, temperature)
