// An open render node: what i915 and xe have in common.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "device/context.h"
#include "device/device.h"

namespace sim {

// refuse ends a call into the kernel driver with that errno, by throwing std::system_error.
[[noreturn]] void refuse(int error);

// pointer turns an address, as the calls pass it, back into what it points to.
template <class T>
T *pointer(uint64_t address) {
  return reinterpret_cast<T *>(address);  // NOLINT(performance-no-int-to-ptr)
}

// Handles numbers objects from 1. Any thread may use it. It refuses a number that it does not know.
template <class T>
class Handles {
 public:
  uint32_t add(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex_);
    last_++;
    objects_[last_] = std::move(object);
    return last_;
  }

  // share gives the number that an object has, or else adds it.
  uint32_t share(const std::shared_ptr<T> &object) {
    {
      const std::lock_guard lock(mutex_);
      for (const auto &[handle, known] : objects_) {
        if (known == object) return handle;
      }
    }
    return add(object);
  }

  std::shared_ptr<T> get(uint64_t handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    if (found == objects_.end()) refuse(ENOENT);
    return found->second;
  }

  void remove(uint32_t handle) {
    // Destroying an object may wait for a thread, so that happens after the lock is gone.
    const std::shared_ptr<T> object = get(handle);
    const std::lock_guard lock(mutex_);
    objects_.erase(handle);
  }

 private:
  mutable std::mutex mutex_;
  uint32_t last_ = 0;
  std::map<uint64_t, std::shared_ptr<T>> objects_;
};

// Reply is the answer to a query, of whatever length.
class Reply {
 public:
  template <class T>
  void add(const T &value) {
    const auto *start = reinterpret_cast<const uint8_t *>(&value);
    bytes_.insert(bytes_.end(), start, start + sizeof value);
  }

  [[nodiscard]] uint32_t size() const { return bytes_.size(); }

  // copyTo fills the caller's room. A room of no size only asks how much is needed.
  void copyTo(uint64_t address, uint32_t room) const;

 private:
  std::vector<uint8_t> bytes_;
};

class DrmFile {
 public:
  explicit DrmFile(Device &device) : device_(device) {}
  DrmFile(const DrmFile &) = delete;
  DrmFile &operator=(const DrmFile &) = delete;
  virtual ~DrmFile() = default;

  // call is ioctl, but for sharing buffers, which takes file descriptors.
  void call(unsigned long request, void *argument);

  [[nodiscard]] std::shared_ptr<Buffer> bufferAtOffset(uint64_t mmapOffset) const;
  Handles<Buffer> &buffers() { return buffers_; }

 protected:
  [[nodiscard]] virtual std::string_view driverName() const = 0;
  // The number counts from the first call that is the driver's own.
  virtual void callDriver(unsigned number, void *argument) = 0;

  uint32_t createBuffer(uint64_t size, bool inDeviceMemory);
  [[nodiscard]] uint64_t mmapOffset(uint32_t handle) const;

  // hardwareConfiguration is the table that the GuC firmware gives.
  [[nodiscard]] Reply hardwareConfiguration() const;
  static uint64_t systemMemoryBytes();

  // The engine classes, which both drivers number alike.
  enum EngineClass : uint16_t { kRender = 0, kCopy = 1, kCompute = 4 };
  struct Engine {
    uint16_t engineClass;
    uint16_t instance;
  };
  [[nodiscard]] std::vector<Engine> engines() const;

  Device &device_;
  Handles<Buffer> buffers_;
  Handles<AddressSpace> spaces_;
};

std::shared_ptr<DrmFile> openI915(Device &device);
std::shared_ptr<DrmFile> openXe(Device &device);

}  // namespace sim
