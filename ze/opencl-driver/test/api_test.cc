// Correct programs, and bad input. These hold in every mode.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "harness.h"

using namespace harness;

namespace {

constexpr ze_memory_type_t kMemoryTypes[] = {ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE,
                                             ZE_MEMORY_TYPE_SHARED};

// With no runtime to find and one variable set, zeInit must fail and give the reason in one line.
void expectInitRefused(const char *variable, const char *value, const char *reason) {
  const Outcome outcome = inChild([&] {
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    unsetenv("ZE_OPENCL_VENDORS");
    setenv(variable, value, 1);
    EXPECT(zeInit(0) != ZE_RESULT_SUCCESS);
  });
  EXPECT(outcome.status == 0 && outcome.said("libze_opencl: ") && outcome.said(reason));
  EXPECT(std::count(outcome.errors.begin(), outcome.errors.end(), '\n') == 1);
}

TEST(apiInitSaysWhyItFailed) {
  expectInitRefused("ZE_OPENCL_VENDORS", "/nonexistent", "no OpenCL runtime is installed");
  expectInitRefused("OCL_ICD_VENDORS", "libabsent.so", "cannot load libabsent.so");
  expectInitRefused("OCL_ICD_VENDORS", "libm.so.6", "not an OpenCL runtime");
  expectInitRefused("ZE_OPENCL_DEVICE_TYPE", "fpga", "want cpu or gpu");
}

TEST(apiVersionStringRefusesAForeignHandle) {
  const Outcome outcome = inChild([] {
    Rig rig;
    void *address = nullptr;
    OK(zeDriverGetExtensionFunctionAddress(rig.driver, "zeIntelGetDriverVersionString", &address));
    const auto getVersion = reinterpret_cast<ze_result_t (*)(ze_driver_handle_t, char *, size_t *)>(address);
    auto *foreign = reinterpret_cast<ze_driver_handle_t>(&rig);
    size_t size = 0;
    EXPECT(getVersion(foreign, nullptr, &size) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  });
  EXPECT(outcome.status == 0 && outcome.said("zelLoaderTranslateHandle"));
}

TEST(apiAllocationsAreAlignedLimitedAndKnown) {
  constexpr size_t kAlignment = size_t{1} << 16;
  const Rig rig;
  for (const auto type : kMemoryTypes) {
    uint32_t *memory = rig.allocate(type, 3, kAlignment);
    EXPECT(reinterpret_cast<uintptr_t>(memory) % kAlignment == 0);
    auto properties =
        typed<ze_memory_allocation_properties_t>(ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    OK(zeMemGetAllocProperties(rig.context, memory + 2, &properties, nullptr));
    EXPECT(properties.type == type);
    OK(zeMemGetAllocProperties(rig.context, memory + 3, &properties, nullptr));
    EXPECT(properties.type == ZE_MEMORY_TYPE_UNKNOWN);
    OK(zeMemFree(rig.context, memory));
    EXPECT(zeMemFree(rig.context, memory) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  }
  const auto desc = typed<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  void *memory = nullptr;
  EXPECT(zeMemAllocHost(rig.context, &desc, 0, 0, &memory) == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  EXPECT(zeMemAllocHost(rig.context, &desc, rig.properties().maxMemAllocSize + 1, 0, &memory) ==
         ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  EXPECT(zeMemAllocHost(rig.context, &desc, 8, 3, &memory) == ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
}

TEST(apiLargeBlocksThatAreUsedAgainStayApart) {
  constexpr size_t kWords = size_t{16} << 20;  // The smallest block that the driver keeps for reuse.
  const Rig rig;
  for (const size_t words : {kWords, kWords, kWords + 1024}) {
    uint32_t *first = rig.allocate(ZE_MEMORY_TYPE_HOST, words);
    uint32_t *second = rig.allocate(ZE_MEMORY_TYPE_SHARED, words);
    first[words - 1] = 1;
    second[words - 1] = 2;
    EXPECT(first[words - 1] == 1);
    EXPECT(first + words <= second || second + words <= first);
    OK(zeMemFree(rig.context, first));
    OK(zeMemFree(rig.context, second));
  }
}

TEST(apiFillsEveryPatternSizeAtAnOffset) {
  constexpr size_t kWords = 256;
  Rig rig;
  std::vector<uint8_t> pattern(128);
  std::iota(pattern.begin(), pattern.end(), 1);
  for (const auto type : kMemoryTypes) {
    uint32_t *memory = rig.allocate(type, kWords, pattern.size());
    for (size_t patternSize = 1; patternSize <= pattern.size(); patternSize *= 2) {
      const size_t offset = patternSize;
      const size_t size = 5 * patternSize;
      Words pageable(kWords);
      rig.fill(memory, 0, kWords);
      rig.barrier();
      OK(zeCommandListAppendMemoryFill(rig.list, reinterpret_cast<char *>(memory) + offset, pattern.data(),
                                       patternSize, size, nullptr, 0, nullptr));
      rig.barrier();
      rig.copy(pageable.data(), memory, kWords);
      rig.run();
      const auto *bytes = reinterpret_cast<const uint8_t *>(pageable.data());
      for (size_t i = 0; i < kWords * sizeof(uint32_t); i++) {
        const bool filled = i >= offset && i < offset + size;
        EXPECT(bytes[i] == (filled ? pattern[i % patternSize] : 0));
      }
    }
  }
}

// Copies the far corner, 2 words each way, out of a cube of 3 words each way.
TEST(apiCopiesARegion) {
  constexpr uint32_t kWord = sizeof(uint32_t);
  Rig rig;
  Words source(27);
  std::iota(source.begin(), source.end(), 0);
  uint32_t *out = rig.zeroes(9);
  ze_copy_region_t to{};
  to.width = 2 * kWord;
  to.height = 2;
  to.depth = 2;
  ze_copy_region_t from = to;
  from.originX = kWord;
  from.originY = 1;
  from.originZ = 1;
  const uint32_t toPitch = 2 * kWord;
  const uint32_t fromPitch = 3 * kWord;
  OK(zeCommandListAppendMemoryCopyRegion(rig.list, out, &to, toPitch, 2 * toPitch, source.data(), &from,
                                         fromPitch, 3 * fromPitch, nullptr, 0, nullptr));
  rig.run();
  EXPECT(holds(out, {13, 14, 16, 17, 22, 23, 25, 26, 0}));
  const size_t pastTheEnd = 10 * sizeof *out;
  EXPECT(zeCommandListAppendMemoryCopy(rig.list, out, source.data(), pastTheEnd, nullptr, 0, nullptr) ==
         ZE_RESULT_ERROR_INVALID_SIZE);
}

// A CPU copies this many rows itself.
TEST(apiCopiesATallRegion) {
  constexpr uint32_t kRows = 1000;
  constexpr uint32_t kWord = sizeof(uint32_t);
  Rig rig;
  Words source(size_t{2} * kRows);
  std::iota(source.begin(), source.end(), 0);
  uint32_t *onDevice = rig.allocate(ZE_MEMORY_TYPE_DEVICE, source.size());
  uint32_t *out = rig.zeroes(kRows + 1);
  auto *done = rig.newEvent();
  const ze_copy_region_t to{0, 0, 0, kWord, kRows, 0};
  const ze_copy_region_t from{kWord, 0, 0, kWord, kRows, 0};
  rig.copy(onDevice, source.data(), source.size());
  rig.barrier();
  OK(zeCommandListAppendMemoryCopyRegion(rig.list, out, &to, kWord, 0, onDevice, &from, 2 * kWord, 0, done, 0,
                                         nullptr));
  rig.run();
  for (uint32_t row = 0; row < kRows; row++) EXPECT(out[row] == 2 * row + 1);
  EXPECT(out[kRows] == 0);
  ze_kernel_timestamp_result_t times{};
  OK(zeEventQueryKernelTimestamp(done, &times));
  EXPECT(times.global.kernelStart != 0 && times.global.kernelStart < times.global.kernelEnd);
}

TEST(apiCapturesArgumentsAtAppend) {
  Rig rig;
  for (const auto type : kMemoryTypes) {
    uint32_t *memory = rig.allocate(type, 4);
    Words pageable{10, 20, 30, 40};
    auto *add = rig.kernel("add", memory + 1);
    rig.copy(memory, pageable.data(), 4);
    rig.barrier();
    OK(rig.launch(withCount(add, 1), 2));
    rig.barrier();
    OK(rig.launch(withCount(add, 100), 1));
    withCount(add, 5000);
    rig.barrier();
    rig.copy(pageable.data(), memory, 4);
    rig.run();
    EXPECT(holds(pageable.data(), {10, 121, 31, 40}));
  }
}

TEST(apiRefusesBadArguments) {
  Rig rig;
  auto *add = rig.kernel("add", nullptr);
  const uint64_t wide = 0;
  const void *pageable = &wide;
  EXPECT(rig.launch(add, 1) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT(zeKernelSetArgumentValue(add, 0, sizeof pageable, &pageable) == ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT(zeKernelSetArgumentValue(add, 1, sizeof wide, &wide) ==
         ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  EXPECT(zeKernelSetArgumentValue(add, 2, sizeof wide, &wide) ==
         ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  EXPECT(zeKernelSetGroupSize(add, rig.limits().maxTotalGroupSize, 2, 1) ==
         ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
}

TEST(apiWaitsForAnEventThatALaterSubmissionSignals) {
  Rig rig;
  uint32_t *first = rig.zeroes(1);
  uint32_t *second = rig.zeroes(1);
  auto *go = rig.newEvent();
  auto *filled = rig.newEvent();
  auto *fence = rig.newFence();
  rig.copy(second, first, 1, nullptr, filled);
  rig.submit(fence);
  rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  rig.fill(first, 7, 1, filled, go);
  EXPECT(zeEventQueryStatus(filled) == ZE_RESULT_NOT_READY);
  constexpr uint64_t kMillisecond = 1'000'000;
  EXPECT(zeFenceHostSynchronize(fence, kMillisecond) == ZE_RESULT_NOT_READY);
  OK(zeEventHostSignal(go));
  OK(zeFenceHostSynchronize(fence, kForever));
  EXPECT(*second == 7);
}

TEST(apiTimestampsShareOneClock) {
  Rig rig;
  auto *done = rig.newEvent();
  auto *written = reinterpret_cast<uint64_t *>(rig.zeroes(2));
  OK(rig.launch(withCount(rig.kernel("churn", rig.zeroes(1)), 10000), 1, done));
  rig.barrier();
  OK(zeCommandListAppendWriteGlobalTimestamp(rig.list, written, nullptr, 0, nullptr));
  ze_kernel_timestamp_result_t times{};
  EXPECT(zeEventQueryKernelTimestamp(done, &times) == ZE_RESULT_NOT_READY);
  uint64_t host = 0;
  uint64_t before = 0;
  uint64_t after = 0;
  OK(zeDeviceGetGlobalTimestamps(rig.device, &host, &before));
  rig.run();
  OK(zeDeviceGetGlobalTimestamps(rig.device, &host, &after));
  OK(zeEventQueryKernelTimestamp(done, &times));
  EXPECT(before < times.global.kernelStart && times.global.kernelStart < times.global.kernelEnd);
  EXPECT(times.global.kernelEnd <= *written && *written < after);
}

TEST(apiNativeBinaryKeepsItsSpecialization) {
  Rig rig;
  rig.buildWithBonus(30);
  size_t size = 0;
  OK(zeModuleGetNativeBinary(rig.module, &size, nullptr));
  std::vector<uint8_t> binary(size);
  OK(zeModuleGetNativeBinary(rig.module, &size, binary.data()));
  OK(rig.build(binary.data(), size, ZE_MODULE_FORMAT_NATIVE));
  uint32_t *data = rig.zeroes(1);
  OK(rig.launch(withCount(rig.kernel("add", data), 4), 1));
  rig.run();
  EXPECT(*data == 34);

  for (const size_t cut : {size_t{1}, size_t{16}, size - 1}) {
    EXPECT(rig.build(binary.data(), cut, ZE_MODULE_FORMAT_NATIVE) == ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
  }
  binary.back() ^= 1;
  EXPECT(rig.build(binary.data(), size, ZE_MODULE_FORMAT_NATIVE) == ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
}

TEST(apiBadModuleIsAnErrorWithALog) {
  Rig rig;
  const auto refused = [&](const Words &spirv, const char *reason) {
    const ze_result_t result = rig.build(spirv);
    return result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE && rig.log.find(reason) != std::string::npos;
  };
  EXPECT(refused({1, 2, 3, 4, 5, 6}, "magic number"));
  EXPECT(refused(assemble("OpStore %a_at %a_new", "OpStore %a_at %a_id"), "invalid SPIR-V"));
  EXPECT(refused(assemble("OpMemoryModel", "OpExtension \"SPV_ABSENT\" OpMemoryModel"), "OpenCL error"));
  const Words whole = assemble();
  for (size_t words = 1; words < whole.size(); words++) {
    EXPECT(refused({whole.data(), whole.data() + words}, "invalid SPIR-V"));
  }
  OK(rig.build(whole, "-ze-opt-disable,-ze-nonsense"));
  EXPECT(rig.log.find("-ze-nonsense") != std::string::npos);
}

TEST(apiThreadsSubmitAtOnce) {
  constexpr uint32_t kRounds = 100;
  Rig shared;
  OK(shared.build(assemble()));
  std::vector<std::thread> threads(4);
  for (auto &thread : threads) {
    thread = std::thread([rig = shared]() mutable {
      rig.list = rig.newImmediate(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
      uint32_t *data = rig.zeroes(1);
      auto *add = withCount(rig.kernel("add", data), 1);
      for (uint32_t i = 0; i < kRounds; i++) OK(rig.launch(add, 1));
      EXPECT(*data == kRounds);
      OK(zeCommandListDestroy(rig.list));
      OK(zeKernelDestroy(add));
      OK(zeMemFree(rig.context, data));
    });
  }
  for (auto &thread : threads) thread.join();
}

}  // namespace
