#include "harness.h"

#include <sys/wait.h>
#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace harness {
namespace {

ze_command_queue_desc_t queueDesc(uint32_t ordinal, ze_command_queue_mode_t mode) {
  auto desc = typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  desc.ordinal = ordinal;
  desc.mode = mode;
  return desc;
}

// The SpecId in kernels.spvasm.
constexpr uint32_t kBonusId = 7;

// The length of a wait list that holds one event, or none.
uint32_t countOf(ze_event_handle_t wait) { return wait != nullptr ? 1 : 0; }

}  // namespace

std::string temporaryFolder() {
  std::string folder = std::filesystem::temp_directory_path() / "ze_test.XXXXXX";
  EXPECT(mkdtemp(folder.data()) != nullptr);
  return folder;
}

void expectSegfault(const std::function<void()> &code) {
  const Outcome outcome = inChild(code);
  EXPECT(WTERMSIG(outcome.status) == SIGSEGV || outcome.said("AddressSanitizer: SEGV"));
}

ze_copy_region_t rowOf(uint32_t bytes) {
  ze_copy_region_t region{};
  region.width = bytes;
  region.height = 1;
  return region;
}

Words assembleText(const std::string &text) {
  Words words;
  EXPECT(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_2).Assemble(text, &words));
  return words;
}

std::string source(const std::string &file, const std::string &from, const std::string &to) {
  std::ostringstream contents;
  contents << std::ifstream(TEST_FOLDER "/" + file).rdbuf();
  std::string text = contents.str();
  return text.replace(text.find(from), from.size(), to);
}

Words assemble(const std::string &from, const std::string &to) {
  return assembleText(source("kernels.spvasm", from, to));
}

Rig::Rig() {
  uint32_t one = 1;
  OK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
  OK(zeDriverGet(&one, &driver));
  OK(zeDeviceGet(driver, &one, &device));
  const auto desc = typed<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  OK(zeContextCreate(driver, &desc, &context));
  queue = newQueue();
  list = newList();
}

uint32_t *Rig::allocate(ze_memory_type_t type, size_t words, size_t alignment) const {
  const auto onHost = typed<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  const auto onDevice = typed<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  const size_t size = words * sizeof(uint32_t);
  void *memory = nullptr;
  if (type == ZE_MEMORY_TYPE_HOST) OK(zeMemAllocHost(context, &onHost, size, alignment, &memory));
  if (type == ZE_MEMORY_TYPE_DEVICE)
    OK(zeMemAllocDevice(context, &onDevice, size, alignment, device, &memory));
  if (type == ZE_MEMORY_TYPE_SHARED)
    OK(zeMemAllocShared(context, &onDevice, &onHost, size, alignment, device, &memory));
  EXPECT(memory != nullptr);
  return static_cast<uint32_t *>(memory);
}

uint32_t *Rig::zeroes(size_t words) const {
  uint32_t *memory = allocate(ZE_MEMORY_TYPE_HOST, words);
  std::fill_n(memory, words, 0);
  return memory;
}

ze_command_queue_handle_t Rig::newQueue(uint32_t ordinal) const {
  const auto desc = queueDesc(ordinal, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  ze_command_queue_handle_t made = nullptr;
  OK(zeCommandQueueCreate(context, device, &desc, &made));
  return made;
}

ze_command_list_handle_t Rig::newList(uint32_t ordinal) const {
  auto desc = typed<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  desc.commandQueueGroupOrdinal = ordinal;
  ze_command_list_handle_t made = nullptr;
  OK(zeCommandListCreate(context, device, &desc, &made));
  return made;
}

ze_command_list_handle_t Rig::newImmediate(ze_command_queue_mode_t mode) const {
  const auto desc = queueDesc(0, mode);
  ze_command_list_handle_t made = nullptr;
  OK(zeCommandListCreateImmediate(context, device, &desc, &made));
  return made;
}

ze_event_handle_t Rig::newEvent(ze_event_pool_flags_t flags) const {
  auto poolDesc = typed<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  poolDesc.flags = flags;
  poolDesc.count = 1;
  auto desc = typed<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  desc.signal = ZE_EVENT_SCOPE_FLAG_HOST;
  desc.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t event = nullptr;
  OK(zeEventPoolCreate(context, &poolDesc, 0, nullptr, &pool));
  OK(zeEventCreate(pool, &desc, &event));
  return event;
}

ze_fence_handle_t Rig::newFence() const {
  const auto desc = typed<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
  ze_fence_handle_t fence = nullptr;
  OK(zeFenceCreate(queue, &desc, &fence));
  return fence;
}

ze_device_properties_t Rig::properties() const {
  auto answer = typed<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
  OK(zeDeviceGetProperties(device, &answer));
  return answer;
}

ze_device_compute_properties_t Rig::limits() const {
  auto answer = typed<ze_device_compute_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  OK(zeDeviceGetComputeProperties(device, &answer));
  return answer;
}

ze_result_t Rig::build(const void *input, size_t size, ze_module_format_t format, const char *flags,
                       const ze_module_constants_t *constants) {
  auto desc = typed<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  desc.format = format;
  desc.inputSize = size;
  desc.pInputModule = static_cast<const uint8_t *>(input);
  desc.pBuildFlags = flags;
  desc.pConstants = constants;
  return build(desc);
}

ze_result_t Rig::build(const ze_module_desc_t &desc) {
  ze_module_build_log_handle_t handle = nullptr;
  const ze_result_t result = zeModuleCreate(context, device, &desc, &module, &handle);
  takeLog(handle);
  return result;
}

void Rig::takeLog(ze_module_build_log_handle_t handle) {
  size_t length = 0;
  OK(zeModuleBuildLogGetString(handle, &length, nullptr));
  log.resize(length);
  OK(zeModuleBuildLogGetString(handle, &length, log.data()));
  OK(zeModuleBuildLogDestroy(handle));
}

ze_result_t Rig::build(const Words &spirv, const char *flags) {
  return build(spirv.data(), spirv.size() * sizeof spirv[0], ZE_MODULE_FORMAT_IL_SPIRV, flags);
}

void Rig::buildWithBonus(uint32_t bonus) {
  const Words spirv = assemble();
  const void *value = &bonus;
  ze_module_constants_t constants{};
  constants.numConstants = 1;
  constants.pConstantIds = &kBonusId;
  constants.pConstantValues = &value;
  OK(build(spirv.data(), spirv.size() * sizeof spirv[0], ZE_MODULE_FORMAT_IL_SPIRV, nullptr, &constants));
}

ze_kernel_handle_t Rig::kernel(const char *name) const {
  auto desc = typed<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  desc.pKernelName = name;
  ze_kernel_handle_t made = nullptr;
  OK(zeKernelCreate(module, &desc, &made));
  return made;
}

ze_kernel_handle_t Rig::kernel(const char *name, const void *buffer) {
  if (module == nullptr) OK(build(assemble()));
  auto *made = kernel(name);
  OK(zeKernelSetArgumentValue(made, 0, sizeof buffer, &buffer));
  return made;
}

void Rig::fill(uint32_t *to, uint32_t value, size_t words, ze_event_handle_t signal,
               ze_event_handle_t wait) const {
  OK(zeCommandListAppendMemoryFill(list, to, &value, sizeof value, words * sizeof value, signal,
                                   countOf(wait), &wait));
}

void Rig::copy(uint32_t *to, const uint32_t *from, size_t words, ze_event_handle_t signal,
               ze_event_handle_t wait) const {
  OK(zeCommandListAppendMemoryCopy(list, to, from, words * sizeof *to, signal, countOf(wait), &wait));
}

void Rig::barrier(ze_event_handle_t signal, ze_event_handle_t wait) const {
  OK(zeCommandListAppendBarrier(list, signal, countOf(wait), &wait));
}

ze_result_t Rig::launch(ze_kernel_handle_t kernel, uint32_t groups, ze_event_handle_t signal) const {
  const ze_group_count_t count{groups, 1, 1};
  return zeCommandListAppendLaunchKernel(list, kernel, &count, signal, 0, nullptr);
}

void Rig::submit(ze_fence_handle_t fence) {
  OK(zeCommandListClose(list));
  OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
}

void Rig::run() {
  submit();
  OK(zeCommandQueueSynchronize(queue, kForever));
  OK(zeCommandListReset(list));
}

ze_kernel_handle_t withCount(ze_kernel_handle_t kernel, uint32_t n) {
  OK(zeKernelSetArgumentValue(kernel, 1, sizeof n, &n));
  return kernel;
}

ze_kernel_properties_t propertiesOf(ze_kernel_handle_t kernel) {
  auto answer = typed<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  OK(zeKernelGetProperties(kernel, &answer));
  return answer;
}

bool holds(const uint32_t *memory, const Words &expected) {
  return std::equal(expected.begin(), expected.end(), memory);
}

}  // namespace harness
