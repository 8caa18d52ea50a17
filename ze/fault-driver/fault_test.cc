// Each fault does just what its name says, and the same program is unharmed without it.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "harness.h"

using namespace harness;

namespace {

// Runs code in a process of its own, with a fault.
Outcome under(const char *fault, const std::function<void()> &code) {
  return inChild([&] {
    setenv("ZE_FAULT", fault, 1);
    code();
  });
}

void expectResult(const char *fault, const Words &expected, const std::function<Words(Rig &)> &program) {
  const Outcome outcome = under(fault, [&] {
    Rig rig;
    EXPECT(program(rig) == expected);
  });
  const char *where = *fault == 0 ? "no fault" : fault;
  expect(outcome.status == 0, outcome.errors.c_str(), where, 0);
}

// Runs a program with no fault and with one, and compares what it returns each time.
void expectChange(const char *fault, const Words &healthy, const Words &faulty,
                  const std::function<Words(Rig &)> &program) {
  expectResult("", healthy, program);
  expectResult(fault, faulty, program);
}

// A program that appends commands on the middle three of five words, and returns all five.
std::function<Words(Rig &)> onGuardedWords(std::function<void(Rig &, uint32_t *)> append) {
  return [append = std::move(append)](Rig &rig) {
    uint32_t *data = rig.zeroes(5);
    append(rig, data + 1);
    rig.run();
    return Words(data, data + 5);
  };
}

constexpr uint32_t kSource[] = {1, 2, 3};
constexpr uint32_t kScribble = 0x69696969;
constexpr uint32_t kFlippedBit = 0x40000000;

void copyThree(Rig &rig, uint32_t *data) { rig.copy(data, kSource, 3); }
void fillThree(Rig &rig, uint32_t *data) { rig.fill(data, 7, 3); }
void addToThree(Rig &rig, uint32_t *data) { OK(rig.launch(withCount(rig.kernel("add", data), 7), 3)); }
void copyThreeAsRegion(Rig &rig, uint32_t *data) {
  const ze_copy_region_t row = rowOf(sizeof kSource);
  OK(zeCommandListAppendMemoryCopyRegion(rig.list, data, &row, row.width, 0, kSource, &row, row.width, 0,
                                         nullptr, 0, nullptr));
}

TEST(faultInCopies) {
  for (const auto append : {copyThree, copyThreeAsRegion}) {
    const Words healthy{0, 1, 2, 3, 0};
    expectChange("flip-bit", healthy, {0, 1, 2 | kFlippedBit, 3, 0}, onGuardedWords(append));
    expectChange("truncate-copy", healthy, {0, 1, 2, 0, 0}, onGuardedWords(append));
    expectChange("overrun", healthy, {0, 1, 2, 3, kScribble}, onGuardedWords(append));
  }
}

// Words go from the host to the device, within the device, and back to the host in two ways.
TEST(faultDropsReadBacks) {
  expectChange("drop-read-back", {1, 2, 3, 1, 2, 3, 1, 2, 3}, {0, 0, 0, 0, 0, 0, 1, 2, 3}, [](Rig &rig) {
    uint32_t *uploaded = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 3);
    uint32_t *moved = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 3);
    uint32_t *results = rig.zeroes(9);
    auto *copied = rig.newEvent();
    auto *regionCopied = rig.newEvent();
    rig.copy(uploaded, kSource, 3);
    rig.barrier();
    rig.copy(moved, uploaded, 3);
    rig.barrier();
    rig.copy(results, moved, 3, copied);
    const ze_copy_region_t row = rowOf(sizeof kSource);
    OK(zeCommandListAppendMemoryCopyRegion(rig.list, results + 3, &row, row.width, 0, moved, &row, row.width,
                                           0, regionCopied, 0, nullptr));
    rig.copy(results + 6, kSource, 3);
    rig.run();
    OK(zeEventQueryStatus(copied));
    OK(zeEventQueryStatus(regionCopied));
    return Words(results, results + 9);
  });
}

TEST(faultInFillsAndLaunches) {
  const Words healthy{0, 7, 7, 7, 0};
  expectChange("ignore-fill-offset", healthy, {7, 7, 7, 0, 0}, onGuardedWords(fillThree));
  expectChange("overrun", healthy, {0, 7, 7, 7, kScribble}, onGuardedWords(fillThree));
  expectChange("overrun", healthy, {0, 7, 7, 7, kScribble}, onGuardedWords(addToThree));
  expectChange("drop-launch", healthy, {0, 0, 0, 0, 0}, onGuardedWords(addToThree));
  expectChange("drop-last-group", healthy, {0, 7, 7, 0, 0}, onGuardedWords(addToThree));
  expectChange("ignore-spec-constants", {0, 8, 8, 8, 0}, healthy,
               onGuardedWords([](Rig &rig, uint32_t *data) {
                 rig.buildWithBonus(1);
                 addToThree(rig, data);
               }));
  setenv("ZE_FAULT_KERNEL", "chase", 1);
  expectChange("drop-launch", healthy, healthy, onGuardedWords(addToThree));
}

// A command changes only the middle one of three words, and a later copy reads that at once.
TEST(faultFlipsOneBitThatTheCommandWrote) {
  constexpr uint32_t kWritten = 7;
  constexpr uint32_t kFlipped = kWritten ^ 0x40;  // The highest byte that changes is the lowest.
  using Append = void (*)(Rig &, uint32_t *);
  const std::pair<const char *, Append> cases[] = {
      {"flip-fill-output", [](Rig &rig, uint32_t *word) { rig.fill(word, kWritten, 1); }},
      {"flip-kernel-output",
       [](Rig &rig, uint32_t *word) { OK(rig.launch(withCount(rig.kernel("add", word), kWritten), 1)); }},
  };
  for (const auto &[fault, append] : cases) {
    expectChange(fault, {0, kWritten, 0, kWritten}, {0, kFlipped, 0, kFlipped}, [append = append](Rig &rig) {
      uint32_t *data = rig.zeroes(3);
      uint32_t *seen = rig.zeroes(1);
      append(rig, data + 1);
      rig.barrier();
      rig.copy(seen, data + 1, 1);
      rig.run();
      return Words{data[0], data[1], data[2], *seen};
    });
  }
}

// A word goes to the device and back by staging copies, and then back by a copy of another shape.
TEST(faultSparesStagingCopies) {
  constexpr uint32_t kWord = 0x01010101;
  expectChange("flip-copy-output", {kWord, kWord}, {kWord, kWord ^ kFlippedBit}, [](Rig &rig) {
    uint32_t *onDevice = rig.allocate(ZE_MEMORY_TYPE_DEVICE, 1);
    uint32_t *sent = rig.zeroes(1);
    uint32_t *back = rig.zeroes(2);
    *sent = kWord;
    rig.copy(onDevice, sent, 1);
    rig.run();
    rig.copy(back, onDevice, 1);
    rig.run();
    rig.copy(back + 1, onDevice, 1);
    rig.run();
    return Words(back, back + 2);
  });
}

// A fault that struck more widely than its name says would be too easy to catch.
TEST(faultStopsAFillOnlyPastItsLimit) {
  constexpr size_t kLimitWords = (size_t{4} << 20) / sizeof(uint32_t);
  expectChange("fill-stops-at-4mib", {7, 7}, {7, 0}, [](Rig &rig) {
    uint32_t *data = rig.zeroes(kLimitWords + 1);
    rig.fill(data, 7, kLimitWords + 1);
    rig.run();
    return Words{data[kLimitWords - 1], data[kLimitWords]};
  });
}

TEST(faultFlipsAtAnEventOfAnImmediateList) {
  expectChange("flip-bit", {1}, {1 | kFlippedBit}, [](Rig &rig) {
    uint32_t *data = rig.zeroes(1);
    auto *done = rig.newEvent();
    rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    rig.copy(data, kSource, 1);
    rig.barrier(done);
    OK(zeEventHostSynchronize(done, kForever));
    OK(zeEventQueryStatus(done));
    return Words{*data};
  });
}

TEST(faultInOrdering) {
  const Words ordered{0, 1, 2, 3, 0};
  const Words reversed{0, 7, 7, 7, 0};
  expectChange("drop-barriers", ordered, reversed, onGuardedWords([](Rig &rig, uint32_t *data) {
                 fillThree(rig, data);
                 rig.barrier();
                 copyThree(rig, data);
               }));
  expectChange("drop-waits", ordered, reversed, onGuardedWords([](Rig &rig, uint32_t *data) {
                 auto *filled = rig.newEvent();
                 rig.fill(data, 7, 3, filled);
                 rig.copy(data, kSource, 3, nullptr, filled);
               }));
  constexpr uint32_t kNotReady = ZE_RESULT_NOT_READY;
  expectChange("signal-early", {kNotReady, kNotReady, kNotReady}, {0, 0, kNotReady}, [](Rig &rig) {
    auto *never = rig.newEvent();
    auto *done = rig.newEvent();
    auto *fence = rig.newFence();
    rig.barrier(done, never);
    rig.submit(fence);
    return Words{zeEventQueryStatus(done), zeFenceQueryStatus(fence), zeEventQueryStatus(never)};
  });
}

TEST(faultInProperties) {
  expectChange("wrong-timer", {1}, {10}, [](Rig &rig) {
    constexpr uint64_t kGigahertz = 1'000'000'000;
    return Words{static_cast<uint32_t>(rig.properties().timerResolution / kGigahertz)};
  });
  expectChange("wrong-group-limit", {1024}, {2048},
               [](Rig &rig) { return Words{rig.limits().maxTotalGroupSize}; });
  expectChange("phantom-spill", {0}, {4096},
               [](Rig &rig) { return Words{propertiesOf(rig.kernel("add", nullptr)).spillMemSize}; });
  expectChange("wrong-subgroup-size", {16}, {32}, [](Rig &rig) {
    OK(rig.build(assemble("OpSource", "OpExecutionMode %add SubgroupSize 16 OpSource")));
    return Words{propertiesOf(rig.kernel("add", nullptr)).requiredSubgroupSize};
  });
}

std::vector<ze_device_handle_t> devicesOf(const Rig &rig) {
  uint32_t count = 0;
  OK(zeDeviceGet(rig.driver, &count, nullptr));
  std::vector<ze_device_handle_t> devices(count);
  OK(zeDeviceGet(rig.driver, &count, devices.data()));
  return devices;
}

TEST(faultFailsAQueryOfTheFirstDevice) {
  expectChange("fail-query", {0, 0}, {ZE_RESULT_ERROR_UNKNOWN, 0}, [](Rig &rig) {
    Words results;
    for (ze_device_handle_t device : devicesOf(rig)) {
      uint32_t count = 0;
      results.push_back(zeDeviceGetMemoryProperties(device, &count, nullptr));
    }
    return results;
  });
}

TEST(faultVanishesAfterItsFirstProcess) {
  const std::string folder = temporaryFolder();
  setenv("ZE_FAULT_MARK", (folder + "/mark").c_str(), 1);
  const Outcome first = under("vanish", [] {
    Rig rig;
    EXPECT(devicesOf(rig).size() == 2);
    addToThree(rig, rig.zeroes(3));
  });
  const Outcome second = under("vanish", [] {
    Rig rig;
    EXPECT(devicesOf(rig).size() == 1);
    // In strict mode, only the second device has sub-devices.
    uint32_t subDevices = 0;
    OK(zeDeviceGetSubDevices(rig.device, &subDevices, nullptr));
    EXPECT(subDevices == 2);
    EXPECT(onGuardedWords(addToThree)(rig) == Words{0, 7, 7, 7, 0});
  });
  std::filesystem::remove_all(folder);
  EXPECT(WTERMSIG(first.status) == SIGABRT);
  EXPECT(first.errors == "libze_fault: injecting vanish at a launch of add\n");
  expect(second.status == 0, second.errors.c_str(), "the second process", 0);
}

TEST(faultVanishFailsInitWithoutAUsableMark) {
  const auto failInit = [] { EXPECT(zeInit(0) != ZE_RESULT_SUCCESS); };
  const Outcome unset = under("vanish", failInit);
  EXPECT(unset.status == 0 && unset.said("vanish needs ZE_FAULT_MARK"));
  setenv("ZE_FAULT_MARK", "/dev/null/mark", 1);
  const Outcome unwritable = under("vanish", failInit);
  EXPECT(unwritable.status == 0 && unwritable.said("cannot create /dev/null/mark"));
}

// How much slower is a matter of timing, which no test here depends on.
TEST(faultSlowKeepsResultsAndTimestampsSound) {
  expectChange("slow", {14}, {14}, [](Rig &rig) {
    uint32_t *data = rig.zeroes(1);
    auto *done = rig.newEvent();
    OK(rig.launch(withCount(rig.kernel("add", data), 7), 1, done));
    ze_kernel_timestamp_result_t times{};
    for (int execution = 0; execution < 2; execution++) {
      const uint64_t previousEnd = times.global.kernelEnd;
      rig.submit();
      OK(zeEventHostSynchronize(done, kForever));
      OK(zeEventQueryKernelTimestamp(done, &times));
      OK(zeEventHostReset(done));
      EXPECT(previousEnd < times.global.kernelStart && times.global.kernelStart < times.global.kernelEnd);
    }
    OK(zeCommandListDestroy(rig.list));
    return Words{*data};
  });
}

TEST(faultReturnsErrors) {
  const auto program = [](Rig &rig) {
    auto *add = withCount(rig.kernel("add", rig.zeroes(1)), 1);
    const ze_result_t launched = rig.launch(add, 1);
    const ze_result_t polled = zeCommandQueueSynchronize(rig.queue, 0);
    const ze_result_t status = zeDeviceGetStatus(rig.device);
    return Words{launched, polled, status};
  };
  expectChange("error", {0, 0, 0}, {ZE_RESULT_ERROR_UNKNOWN, 0, 0}, program);
  expectChange("lose-device", {0, 0, 0}, Words(3, ZE_RESULT_ERROR_DEVICE_LOST), program);
}

TEST(faultEndsTheProcessAfterItsLastWords) {
  const auto launchOnce = [](unsigned alarmSeconds) {
    Rig rig;
    auto *add = withCount(rig.kernel("add", rig.zeroes(1)), 1);
    if (alarmSeconds != 0) alarm(alarmSeconds);
    OK(rig.launch(add, 1));
  };
  const Outcome aborted = under("abort", [&] { launchOnce(0); });
  EXPECT(WTERMSIG(aborted.status) == SIGABRT);
  EXPECT(aborted.errors == "libze_fault: injecting abort at a launch of add\n");
  const Outcome flooded = under("flood", [&] { launchOnce(0); });
  EXPECT(WTERMSIG(flooded.status) == SIGABRT);
  EXPECT(flooded.said("injecting flood"));
  const size_t bytesBeforeLastWords = flooded.errors.find("injecting flood");
  EXPECT(bytesBeforeLastWords >= 20'000'000);
  const Outcome hung = under("hang", [&] { launchOnce(1); });
  EXPECT(WTERMSIG(hung.status) == SIGALRM && hung.said("injecting hang"));
  setenv("ZE_FAULT", "segfault", 1);
  expectSegfault([&] { launchOnce(0); });
}

TEST(faultWithAnUnknownNameFailsInit) {
  const Outcome outcome = under("flip", [] { EXPECT(zeInit(0) != ZE_RESULT_SUCCESS); });
  EXPECT(outcome.status == 0 && outcome.said("libze_fault: unknown fault \"flip\""));
}

}  // namespace
