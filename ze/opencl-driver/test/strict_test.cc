// Each test makes a mistake that strict mode must punish. The same programs, done right, are in api_test.cc.
#include <cstring>

#include "harness.h"

using namespace harness;

namespace {

constexpr auto kInUse = ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;

TEST(strictReordersCommandsWithNoBarrier) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  rig.fill(data, 1, 1);
  rig.fill(data, 2, 1);
  rig.run();
  EXPECT(*data == 1);
}

TEST(strictReordersAnImmediateList) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  auto *go = rig.newEvent();
  auto *done = rig.newEvent();
  rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  rig.fill(data, 1, 1, nullptr, go);
  rig.fill(data, 2, 1);
  rig.barrier(done);
  OK(zeEventHostSignal(go));
  OK(zeEventHostSynchronize(done, kForever));
  EXPECT(*data == 1);
}

TEST(strictBarrierWithEventsWaitsOnlyForThose) {
  Rig rig;
  uint32_t *data = rig.zeroes(2);
  uint32_t *out = rig.zeroes(2);
  auto *filled = rig.newEvent();
  rig.fill(data, 1, 1, filled);
  rig.fill(data + 1, 2, 1);
  rig.barrier(nullptr, filled);
  rig.copy(out, data, 2);
  rig.run();
  EXPECT(holds(out, {1, 0}));
}

TEST(strictSignalDoesNotCoverEarlierCommands) {
  Rig rig;
  uint32_t *data = rig.zeroes(2);
  auto *signal = rig.newEvent();
  rig.fill(data, 1, 1);
  OK(zeCommandListAppendSignalEvent(rig.list, signal));
  rig.copy(data + 1, data, 1, nullptr, signal);
  rig.run();
  EXPECT(holds(data, {1, 0}));
}

TEST(strictPoisonsNewMemory) {
  Rig rig;
  uint32_t *out = rig.zeroes(1);
  rig.copy(out, rig.allocate(ZE_MEMORY_TYPE_DEVICE, 1), 1);
  rig.run();
  for (const uint32_t *word :
       {out, rig.allocate(ZE_MEMORY_TYPE_HOST, 1), rig.allocate(ZE_MEMORY_TYPE_SHARED, 1)}) {
    EXPECT(*word == 0xCDCDCDCD);
  }
}

TEST(strictHostCannotTouchDeviceMemory) {
  expectSegfault([] {
    Rig rig;
    uint32_t *memory = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 1);
    rig.fill(memory, 1, 1);
    rig.run();
    EXPECT(*memory == 1);
  });
}

// Runs a kernel that writes 1 to device memory, through a pointer that it finds in a buffer.
void chasePointer(ze_kernel_indirect_access_flags_t flags, bool resident) {
  Rig rig;
  uint32_t *target = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 1);
  uint32_t *table = rig.zeroes(2);
  std::memcpy(table, &target, sizeof target);
  auto *chase = rig.kernel("chase", table);
  OK(zeKernelSetIndirectAccess(chase, flags));
  if (resident) OK(zeContextMakeMemoryResident(rig.context, rig.device, target, sizeof *target));
  OK(rig.launch(chase, 1));
  rig.barrier();
  rig.copy(table, target, 1);
  rig.run();
  EXPECT(*table == 1);
}

TEST(strictIndirectAccessMustBeDeclared) {
  EXPECT(inChild([] { chasePointer(ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, /*resident=*/false); }).status ==
         0);
  EXPECT(inChild([] { chasePointer(0, /*resident=*/true); }).status == 0);
  expectSegfault([] { chasePointer(ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, /*resident=*/false); });
}

TEST(strictProtectsWhatIsInFlight) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  auto *add = withCount(rig.kernel("add", data), 1);
  auto *go = rig.newEvent();
  auto *done = rig.newEvent();
  auto *fence = rig.newFence();
  rig.barrier(nullptr, go);
  OK(rig.launch(add, 1, done));
  rig.submit(fence);
  EXPECT(zeCommandQueueExecuteCommandLists(rig.queue, 1, &rig.list, nullptr) == kInUse);
  const auto releaseAll = [&](ze_result_t expected) {
    EXPECT(zeCommandListReset(rig.list) == expected);
    EXPECT(zeCommandListDestroy(rig.list) == expected);
    EXPECT(zeMemFree(rig.context, data) == expected);
    EXPECT(zeKernelDestroy(add) == expected);
    EXPECT(zeModuleDestroy(rig.module) == expected);
    EXPECT(zeEventDestroy(go) == expected);
    EXPECT(zeEventDestroy(done) == expected);
    EXPECT(zeFenceReset(fence) == expected);
    EXPECT(zeFenceDestroy(fence) == expected);
    EXPECT(zeCommandQueueDestroy(rig.queue) == expected);
  };
  releaseAll(kInUse);
  OK(zeEventHostSignal(go));
  OK(zeFenceHostSynchronize(fence, kForever));
  releaseAll(ZE_RESULT_SUCCESS);
}

TEST(strictRefusesAListThatIsOpenOrStale) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  rig.fill(data, 1, 1);
  EXPECT(zeCommandQueueExecuteCommandLists(rig.queue, 1, &rig.list, nullptr) ==
         ZE_RESULT_ERROR_INVALID_ARGUMENT);
  OK(zeCommandListClose(rig.list));
  EXPECT(zeCommandListAppendBarrier(rig.list, nullptr, 0, nullptr) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  OK(zeMemFree(rig.context, data));
  EXPECT(zeCommandQueueExecuteCommandLists(rig.queue, 1, &rig.list, nullptr) ==
         ZE_RESULT_ERROR_INVALID_ARGUMENT);
}

TEST(strictEventsNeedTheirPoolFlags) {
  const Rig rig;
  auto *plain = rig.newEvent(0);
  ze_kernel_timestamp_result_t times{};
  EXPECT(zeEventQueryStatus(plain) == ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  EXPECT(zeEventQueryKernelTimestamp(plain, &times) == ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
}

TEST(strictCopyEngineOnlyCopies) {
  Rig rig;
  uint32_t *data = rig.zeroes(4);
  const uint64_t wide = 0;
  rig.list = rig.newList(kCopyOrdinal);
  EXPECT(rig.launch(withCount(rig.kernel("add", data), 1), 1) == ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  const auto fill = [&](size_t patternSize, size_t size) {
    return zeCommandListAppendMemoryFill(rig.list, data, &wide, patternSize, size, nullptr, 0, nullptr);
  };
  EXPECT(fill(/*patternSize=*/8, /*size=*/8) == ZE_RESULT_ERROR_INVALID_SIZE);
  EXPECT(fill(/*patternSize=*/4, /*size=*/6) == ZE_RESULT_ERROR_INVALID_SIZE);
  rig.fill(data, 9, 1);
  EXPECT(zeCommandQueueExecuteCommandLists(rig.queue, 1, &rig.list, nullptr) ==
         ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  rig.queue = rig.newQueue(kCopyOrdinal);
  rig.run();
  EXPECT(*data == 9);
}

TEST(strictHasASecondDeviceWithSubDevices) {
  Rig rig;
  auto *add = withCount(rig.kernel("add", rig.zeroes(1)), 1);
  const auto first = rig.properties();
  std::vector<ze_device_handle_t> devices(3);
  uint32_t count = devices.size();
  OK(zeDeviceGet(rig.driver, &count, devices.data()));
  EXPECT(count == 2);
  rig.device = devices[1];
  EXPECT(std::memcmp(first.uuid.id, rig.properties().uuid.id, sizeof first.uuid.id) != 0);
  rig.list = rig.newList();
  EXPECT(rig.launch(add, 1) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  OK(zeDeviceGetSubDevices(rig.device, &count, devices.data()));
  rig.device = devices[1];
  EXPECT(count == 2 && rig.properties().subdeviceId == 1);
}

}  // namespace
