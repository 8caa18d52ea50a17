// The calls and flags that headers 1.8 lack. The tests that start with "newer" need a loader of API 1.14.
#include <dlfcn.h>

#include "../ddi/newer_slots.h"
#include "harness.h"

using namespace harness;

// A call that the loader which the test was linked with may lack.
#define NEWER(name) lookUp<decltype(ddi::newer::name::pfn)>(#name)

namespace {

template <class Function>
Function lookUp(const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  EXPECT(address != nullptr);
  return reinterpret_cast<Function>(address);
}

ze_command_list_handle_t newStream(const Rig &rig) {
  auto desc = typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  desc.flags = GOZE_COMMAND_QUEUE_FLAG_IN_ORDER;
  desc.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  ze_command_list_handle_t list = nullptr;
  OK(zeCommandListCreateImmediate(rig.context, rig.device, &desc, &list));
  return list;
}

ze_event_handle_t newCounterEvent(const Rig &rig) {
  void *address = nullptr;
  OK(zeDriverGetExtensionFunctionAddress(rig.driver, "zexCounterBasedEventCreate2", &address));
  ze_event_handle_t event = nullptr;
  OK(reinterpret_cast<goze_intel_create_counter_event_t>(address)(rig.context, rig.device, nullptr, &event));
  return event;
}

TEST(apiInOrderListNeedsNoBarrier) {
  Rig rig;
  auto desc = typed<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  desc.flags = GOZE_COMMAND_LIST_FLAG_IN_ORDER;
  OK(zeCommandListCreate(rig.context, rig.device, &desc, &rig.list));
  uint32_t *data = rig.zeroes(2);
  rig.fill(data, 1, 1);
  rig.copy(data + 1, data, 1);
  rig.fill(data, 2, 1);
  rig.run();
  EXPECT(holds(data, {2, 1}));
}

// A wait is for the append that signalled the event last, however the event is used afterwards.
TEST(apiCounterEventStandsForItsLatestAppend) {
  Rig rig;
  uint32_t *data = rig.zeroes(2);
  auto *counter = newCounterEvent(rig);
  auto *go = rig.newEvent();
  OK(zeEventQueryStatus(counter));
  EXPECT(zeCommandListAppendSignalEvent(rig.list, counter) == kInvalid);
  EXPECT(zeEventHostReset(counter) == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  rig.list = newStream(rig);
  rig.fill(data, 7, 1, counter, go);
  rig.list = newStream(rig);
  rig.copy(data + 1, data, 1, counter, counter);
  EXPECT(zeEventQueryStatus(counter) == ZE_RESULT_NOT_READY);
  OK(zeEventHostSignal(go));
  OK(zeEventHostSynchronize(counter, kForever));
  EXPECT(holds(data, {7, 7}));
}

TEST(apiDeferredFreeKeepsMemoryForItsCommands) {
  Rig rig;
  uint32_t *out = rig.zeroes(1);
  uint32_t *memory = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 1);
  auto *go = rig.newEvent();
  auto *done = rig.newEvent();
  rig.list = newStream(rig);
  rig.fill(memory, 7, 1, nullptr, go);
  rig.copy(out, memory, 1, done);
  auto desc = typed<ze_memory_free_ext_desc_t>(ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC);
  desc.freePolicy = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
  OK(zeMemFreeExt(rig.context, &desc, memory));
  EXPECT(zeMemFreeExt(rig.context, &desc, memory) == kInvalid);
  OK(zeEventHostSignal(go));
  OK(zeEventHostSynchronize(done, kForever));
  EXPECT(*out == 7);
}

TEST(newerInitDriversGivesADefaultContext) {
  goze_word_desc_t types{GOZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, nullptr, GOZE_INIT_DRIVER_TYPE_FLAG_GPU};
  uint32_t count = 1;
  ze_driver_handle_t driver = nullptr;
  OK(NEWER(zeInitDrivers)(&count, &driver, reinterpret_cast<_ze_init_driver_type_desc_t *>(&types)));
  auto *context = NEWER(zeDriverGetDefaultContext)(driver);
  OK(zeContextGetStatus(context));
  EXPECT(context == NEWER(zeDriverGetDefaultContext)(driver));
  EXPECT(zeContextDestroy(context) == kInvalid);
}

TEST(newerLaunchTakesItsArguments) {
  Rig rig;
  uint32_t *data = rig.zeroes(5);
  auto *add = rig.kernel("add", nullptr);
  const auto launch = [&](uint32_t step, uint32_t groups) {
    void *arguments[] = {&data, &step};
    return NEWER(zeCommandListAppendLaunchKernelWithArguments)(rig.list, add, {groups, 1, 1}, {2, 1, 1},
                                                               arguments, nullptr, nullptr, 0, nullptr);
  };
  EXPECT(NEWER(zeCommandListHostSynchronize)(rig.list, 0) == kInvalid);
  OK(zeCommandListClose(rig.list));
  EXPECT(launch(1, 1) == kInvalid);
  rig.list = newStream(rig);
  // The refused launch must not have set the argument.
  EXPECT(rig.launch(add, 1) == kInvalid);
  OK(launch(1, 2));
  OK(launch(10, 1));
  OK(NEWER(zeCommandListHostSynchronize)(rig.list, kForever));
  EXPECT(holds(data, {11, 11, 1, 1, 0}));
}

TEST(newerSysmanCountsAllocations) {
  constexpr size_t kWords = 1000;
  const Rig rig;
  OK(NEWER(zesInit)(0));
  uint32_t count = 1;
  zes_driver_handle_t driver = nullptr;
  OK(NEWER(zesDriverGet)(&count, &driver));
  const auto properties = rig.properties();
  _zes_uuid_t uuid{};
  std::copy(std::begin(properties.uuid.id), std::end(properties.uuid.id), uuid.id);
  zes_device_handle_t device = nullptr;
  ze_bool_t onSubDevice = 0;
  uint32_t subDevice = 0;
  OK(NEWER(zesDriverGetDeviceByUuidExp)(driver, uuid, &device, &onSubDevice, &subDevice));
  zes_mem_handle_t memory = nullptr;
  OK(zesDeviceEnumMemoryModules(device, &count, &memory));
  const auto used = [&] {
    zes_mem_state_t state{};
    state.stype = ZES_STRUCTURE_TYPE_MEM_STATE;
    OK(zesMemoryGetState(memory, &state));
    return state.size - state.free;
  };
  uint32_t *allocation = rig.allocate(ZE_MEMORY_TYPE_DEVICE, kWords);
  EXPECT(used() == kWords * sizeof *allocation);
  OK(zeMemFree(rig.context, allocation));
  EXPECT(used() == 0);
}

}  // namespace
