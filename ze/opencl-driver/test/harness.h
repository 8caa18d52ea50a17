// A small harness that drives a driver through the real loader. Each test has a process of its own, since
// the first zeInit is final, and so leaves its objects for the exit to clean up.
#pragma once

#include <level_zero/ze_api.h>

#include <functional>
#include <string>
#include <vector>

#include "runner.h"

#define OK(call) EXPECT((call) == ZE_RESULT_SUCCESS)

namespace harness {

constexpr uint64_t kForever = UINT64_MAX;
constexpr auto kInvalid = ZE_RESULT_ERROR_INVALID_ARGUMENT;

// The second queue group, which only strict mode has.
constexpr uint32_t kCopyOrdinal = 1;

// Runs code in a child process, which must die of a bad access.
void expectSegfault(const std::function<void()> &code);

// A new, empty folder, which the test removes.
std::string temporaryFolder();

// A zeroed Level Zero structure with its type set.
template <class T>
T typed(ze_structure_type_t type) {
  T value{};
  value.stype = type;
  return value;
}

using Words = std::vector<uint32_t>;

// One row of bytes at the start of its memory, for a region copy.
ze_copy_region_t rowOf(uint32_t bytes);

// A module from its assembly.
Words assembleText(const std::string &text);
// The text of a file beside the tests, with the first `from` in it replaced.
std::string source(const std::string &file, const std::string &from = "", const std::string &to = "");
// The test kernels, with the first `from` in their assembly replaced.
Words assemble(const std::string &from = "", const std::string &to = "");

// Rig is an initialised driver with a context, a queue and an open list.
struct Rig {
  Rig();

  [[nodiscard]] uint32_t *allocate(ze_memory_type_t type, size_t words, size_t alignment = 0) const;
  // Host memory, so that a test can read it directly.
  [[nodiscard]] uint32_t *zeroes(size_t words) const;
  [[nodiscard]] ze_command_queue_handle_t newQueue(uint32_t ordinal = 0) const;
  [[nodiscard]] ze_command_list_handle_t newList(uint32_t ordinal = 0) const;
  [[nodiscard]] ze_command_list_handle_t newImmediate(ze_command_queue_mode_t mode) const;
  [[nodiscard]] ze_event_handle_t newEvent(
      ze_event_pool_flags_t flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                    ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) const;
  [[nodiscard]] ze_fence_handle_t newFence() const;
  [[nodiscard]] ze_device_properties_t properties() const;
  [[nodiscard]] ze_device_compute_properties_t limits() const;

  // Builds `module`, and keeps the log.
  ze_result_t build(const ze_module_desc_t &desc);
  ze_result_t build(const void *input, size_t size, ze_module_format_t format, const char *flags = nullptr,
                    const ze_module_constants_t *constants = nullptr);
  ze_result_t build(const Words &spirv, const char *flags = nullptr);
  // Builds `module` with the specialization constant that `add` adds beside its argument.
  void buildWithBonus(uint32_t bonus);
  // Moves a log's text to `log`.
  void takeLog(ze_module_build_log_handle_t handle);
  [[nodiscard]] bool logged(const std::string &text) const { return log.find(text) != std::string::npos; }
  // A kernel of `module`.
  [[nodiscard]] ze_kernel_handle_t kernel(const char *name) const;
  // A kernel of `module`, with its first argument set.
  ze_kernel_handle_t kernel(const char *name, const void *buffer);

  // These append to `list`.
  void fill(uint32_t *to, uint32_t value, size_t words, ze_event_handle_t signal = nullptr,
            ze_event_handle_t wait = nullptr) const;
  void copy(uint32_t *to, const uint32_t *from, size_t words, ze_event_handle_t signal = nullptr,
            ze_event_handle_t wait = nullptr) const;
  void barrier(ze_event_handle_t signal = nullptr, ze_event_handle_t wait = nullptr) const;
  ze_result_t launch(ze_kernel_handle_t kernel, uint32_t groups, ze_event_handle_t signal = nullptr) const;

  // Closes the list and submits it, without waiting.
  void submit(ze_fence_handle_t fence = nullptr);
  // Submits the list, waits for it, and resets it.
  void run();

  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  ze_command_list_handle_t list = nullptr;
  ze_module_handle_t module = nullptr;
  std::string log;
};

// Sets a kernel's second argument, and returns the kernel.
ze_kernel_handle_t withCount(ze_kernel_handle_t kernel, uint32_t n);
ze_kernel_properties_t propertiesOf(ze_kernel_handle_t kernel);
// Whether the memory starts with these words.
bool holds(const uint32_t *memory, const Words &expected);

}  // namespace harness
