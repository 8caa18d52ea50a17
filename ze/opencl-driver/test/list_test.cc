// What a list takes in each state, and commands that have nothing to do.
#include "harness.h"

using namespace harness;

namespace {

// Append adds one command to the rig's list, with an event to signal and one to wait for.
using Append = std::function<ze_result_t(ze_event_handle_t signal, ze_event_handle_t *wait)>;

// One of each command that takes events, with nothing to do. A mistake in any would change the first word.
std::vector<Append> emptyCommands(Rig &rig, uint32_t *data) {
  auto *add = withCount(rig.kernel("add", data), 1);
  auto desc = typed<ze_image_desc_t>(ZE_STRUCTURE_TYPE_IMAGE_DESC);
  desc.format.layout = ZE_IMAGE_FORMAT_LAYOUT_32;
  desc.format.y = desc.format.z = desc.format.w = ZE_IMAGE_FORMAT_SWIZZLE_X;
  desc.width = 1;
  ze_image_handle_t image = nullptr;
  OK(zeImageCreate(rig.context, rig.device, &desc, &image));
  static constexpr ze_image_region_t kNoPixels{0, 0, 0, 0, 1, 1};

  std::vector<Append> commands{
      [=, &rig](auto signal, auto wait) {
        return zeCommandListAppendMemoryCopy(rig.list, data, data + 1, 0, signal, 1, wait);
      },
      [=, &rig](auto signal, auto wait) {
        return zeCommandListAppendMemoryFill(rig.list, data, data + 1, 1, 0, signal, 1, wait);
      },
      [&rig](auto signal, auto wait) {
        return zeCommandListAppendMemoryRangesBarrier(rig.list, 0, nullptr, nullptr, signal, 1, wait);
      },
      [=, &rig](auto signal, auto wait) {
        return zeCommandListAppendImageCopyToMemory(rig.list, data, image, &kNoPixels, signal, 1, wait);
      },
      [=, &rig](auto signal, auto wait) {
        return zeCommandListAppendImageCopyFromMemory(rig.list, image, data, &kNoPixels, signal, 1, wait);
      },
      [=, &rig](auto signal, auto wait) {
        return zeCommandListAppendImageCopyRegion(rig.list, image, image, &kNoPixels, &kNoPixels, signal, 1,
                                                  wait);
      }};
  const ze_copy_region_t noColumns{0, 0, 0, 0, 1, 1};
  const ze_copy_region_t noRows{0, 0, 0, 4, 0, 1};
  for (const ze_copy_region_t &region : {noColumns, noRows, ze_copy_region_t{}}) {
    commands.emplace_back([=, &rig](auto signal, auto wait) {
      return zeCommandListAppendMemoryCopyRegion(rig.list, data, &region, 4, 4, data + 1, &region, 4, 4,
                                                 signal, 1, wait);
    });
  }
  for (const ze_group_count_t &count : {ze_group_count_t{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}) {
    commands.emplace_back([=, &rig](auto signal, auto wait) {
      return zeCommandListAppendLaunchKernel(rig.list, add, &count, signal, 1, wait);
    });
  }
  return commands;
}

TEST(apiListEmptyCommandsOnlyWaitAndSignal) {
  constexpr uint64_t kMillisecond = 1'000'000;
  Rig rig;
  rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  uint32_t *data = rig.zeroes(2);
  data[1] = 7;
  for (const Append &append : emptyCommands(rig, data)) {
    auto *go = rig.newEvent();
    auto *done = rig.newEvent();
    OK(append(done, &go));
    EXPECT(zeEventHostSynchronize(done, kMillisecond) == ZE_RESULT_NOT_READY);
    OK(zeEventHostSignal(go));
    OK(zeEventHostSynchronize(done, kForever));
    EXPECT(holds(data, {0, 7}));
  }
}

TEST(apiListThatIsEmptySignalsItsFence) {
  Rig rig;
  auto *fence = rig.newFence();
  OK(zeCommandListAppendWaitOnEvents(rig.list, 0, nullptr));
  OK(zeCommandListReset(rig.list));
  rig.submit(fence);
  OK(zeFenceHostSynchronize(fence, kForever));
}

TEST(apiListTakesNothingOnceClosed) {
  Rig rig;
  uint32_t *data = rig.zeroes(2);
  auto *event = rig.newEvent();
  const uint32_t seven = 7;
  OK(zeCommandListClose(rig.list));
  for (const Append &append : emptyCommands(rig, data)) EXPECT(append(nullptr, &event) == kInvalid);
  EXPECT(zeCommandListAppendMemoryFill(rig.list, data, &seven, 4, 4, nullptr, 0, nullptr) == kInvalid);
  auto *time = reinterpret_cast<uint64_t *>(data);
  EXPECT(zeCommandListAppendWriteGlobalTimestamp(rig.list, time, nullptr, 0, nullptr) == kInvalid);
  EXPECT(zeCommandListAppendSignalEvent(rig.list, event) == kInvalid);
  EXPECT(zeCommandListAppendWaitOnEvents(rig.list, 1, &event) == kInvalid);
  EXPECT(zeCommandListAppendEventReset(rig.list, event) == kInvalid);
  EXPECT(zeCommandListAppendMemoryPrefetch(rig.list, data, 4) == kInvalid);
  EXPECT(zeCommandListAppendMemAdvise(rig.list, rig.device, data, 4, ZE_MEMORY_ADVICE_SET_READ_MOSTLY) ==
         kInvalid);
  rig.run();
  EXPECT(holds(data, {0, 0}) && zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
  // That reset it, and so opened it again.
  rig.fill(data, seven, 1);
  rig.run();
  EXPECT(*data == seven);
}

TEST(apiListRunsOnAQueueOnlyIfRegularAndClosed) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  rig.fill(data, 1, 1);
  OK(zeCommandListClose(rig.list));
  const auto executeBeside = [&](ze_command_list_handle_t other) {
    ze_command_list_handle_t both[] = {rig.list, other};
    return zeCommandQueueExecuteCommandLists(rig.queue, 2, both, nullptr);
  };
  auto *reopened = rig.newList();
  OK(zeCommandListClose(reopened));
  OK(zeCommandListReset(reopened));
  EXPECT(executeBeside(rig.newList()) == kInvalid);
  EXPECT(executeBeside(reopened) == kInvalid);
  EXPECT(executeBeside(rig.newImmediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS)) ==
         ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
  OK(zeCommandQueueSynchronize(rig.queue, kForever));
  EXPECT(*data == 0);
}

TEST(apiListThatIsImmediateStaysOpen) {
  Rig rig;
  uint32_t *data = rig.zeroes(1);
  rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  OK(zeCommandListClose(rig.list));
  rig.fill(data, 1, 1);
  EXPECT(*data == 1);
}

}  // namespace
