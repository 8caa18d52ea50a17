// Host, device and shared allocations.
#pragma once

#include <map>

#include "runtime.h"

namespace zeocl {

// Allocation is memory that the application asked for: an aligned part of a block from the runtime.
class Allocation : public Resource {
 public:
  Allocation(Runtime &runtime, ze_memory_type_t type, ze_device_handle_t device, size_t size,
             size_t alignment);
  // The variable of a module.
  Allocation(Block block, ze_device_handle_t device, size_t size);
  ~Allocation();

  [[nodiscard]] bool isVariable() const { return block_.isVariable; }

  // In strict mode, a CPU's device memory is mapped only while some command has it open.
  void open();
  void close();

  // The pattern must outlive the batch.
  void fill(Batch &batch, char *to, std::string_view pattern, size_t length) const;

  ze_memory_type_t type;
  ze_device_handle_t device;
  uint64_t id;
  char *base = nullptr;
  size_t size;
  std::atomic<bool> resident{false};

 private:
  void protect(int access) const;

  Block block_;
  size_t guardedBytes_ = 0;  // How much open and close map and unmap; 0 if the memory is always mapped.
  std::mutex openMutex_;
  int openings_ = 0;
};

constexpr ze_driver_memory_free_policy_ext_flags_t kFreePolicies =
    ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE | ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;

// What new memory holds in strict mode, so that nothing can count on zeroes.
constexpr std::string_view kPoison = "\xCD";

size_t pageSize();

using Allocations = std::vector<std::shared_ptr<Allocation>>;

// Heap finds the allocation that a pointer points into.
class Heap {
 public:
  void add(const std::shared_ptr<Allocation> &allocation);
  // The memory itself goes with the last command that uses it.
  void remove(const std::shared_ptr<Allocation> &allocation);
  // Null for ordinary memory.
  std::shared_ptr<Allocation> find(const void *pointer);
  // Also throws if the range runs past its allocation.
  std::shared_ptr<Allocation> findRange(const void *pointer, size_t size);
  // With those that were removed, and are still in flight.
  Allocations all();

 private:
  std::mutex mutex_;
  std::map<const void *, std::shared_ptr<Allocation>> byBase_;
  std::vector<std::weak_ptr<Allocation>> leaving_;
};

}  // namespace zeocl
