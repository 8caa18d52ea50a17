// The 46 table getters that a loader requires of a driver, and those of the newer tables that we fill.
#include "getters.h"

#include <level_zero/zet_ddi.h>

#include <cstring>
#include <type_traits>

// NOLINTBEGIN(bugprone-macro-parentheses)

// What a driver gets for each install function that it does not define.
#define DEFAULT_FOR_TABLE(Table) \
  [[gnu::weak]] void ddi::install(Table & /*table*/) {}
#define DEFAULT_FOR_SLOT(call, Table, member, index, minor) DEFAULT_FOR_TABLE(ddi::newer::call)
DDI_TABLES(DEFAULT_FOR_TABLE)
DDI_NEWER_SLOTS(DEFAULT_FOR_SLOT)

namespace {

// Headers that have a slot must agree on its place and its type. Those that lack it must be older than it.
#define CHECK_SLOT(call, Table, member, index, minor)                                \
  template <class T, class = void>                                                   \
  constexpr bool call##IsRight = ZE_API_VERSION_CURRENT < ZE_MAKE_VERSION(1, minor); \
  template <class T>                                                                 \
  constexpr bool call##IsRight<T, std::void_t<decltype(T::member)>> =                \
      offsetof(T, member) == index * sizeof(void *) &&                               \
      std::is_same_v<decltype(T::member), decltype(ddi::newer::call::pfn)>;          \
  static_assert(call##IsRight<Table>, #call);
DDI_NEWER_SLOTS(CHECK_SLOT)

// The slot may lie past the end of the table as our headers declare it.
template <class Slot>
void installAt(void *table, size_t index) {
  char *place = static_cast<char *>(table) + index * sizeof(Slot);
  Slot slot{};
  std::memcpy(&slot, place, sizeof slot);
  ddi::install(slot);
  std::memcpy(place, &slot, sizeof slot);
}

// Installs the newer slots that a loader of this version has in this table.
template <class Wanted>
void installNewer([[maybe_unused]] ze_api_version_t version, [[maybe_unused]] Wanted *table) {
#define INSTALL_SLOT(call, Table, member, index, minor)                                  \
  if constexpr (std::is_same_v<Wanted, Table>) {                                         \
    if (version >= ZE_MAKE_VERSION(1, minor)) installAt<ddi::newer::call>(table, index); \
  }
  DDI_NEWER_SLOTS(INSTALL_SLOT)
}

// NOLINTEND(bugprone-macro-parentheses)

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
  if (result != ZE_RESULT_SUCCESS) return result;
  if constexpr (kInstallable<Table>) ddi::install(*table);
  installNewer(version, table);
  return ZE_RESULT_SUCCESS;
}

}  // namespace

// Defines one exported getter, such as zeGetEventPoolProcAddrTable for (ze, EventPool, event_pool).
#define GETTER(api, Name, name)                                                                           \
  extern "C" ze_result_t ZE_APICALL api##Get##Name##ProcAddrTable(ze_api_version_t version,               \
                                                                  api##_##name##_dditable_t *pDdiTable) { \
    return get(__func__, version, pDdiTable);                                                             \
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

GETTER(zes, Global, global)
GETTER(zes, DriverExp, driver_exp)
