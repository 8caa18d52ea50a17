// The object tree: a driver for each OpenCL device, its devices, and its contexts.
#pragma once

#include <set>

#include "heap.h"
#include "runtime.h"

namespace zeocl {

struct Driver;
class Engine;

// QueueGroup is a kind of engine that every device offers.
struct QueueGroup {
  bool computes;  // Every group copies.
  size_t maxFillPattern;
  uint32_t queues;
};

// Device is a device or a sub-device as the application sees it. All of a driver's run on its one runtime.
struct Device {
  using Handle = ze_device_handle_t;

  Device(Driver &driver, Device *parent, uint32_t index) : driver(driver), parent(parent), index(index) {}

  Driver &driver;
  Device *parent;  // Null unless this is a sub-device.
  uint32_t index;  // Among its siblings.
  std::vector<std::unique_ptr<Device>> subDevices;

  [[nodiscard]] const Device &root() const { return parent != nullptr ? *parent : *this; }
  // Throws unless this device may use an object that was made for `owner`.
  void requireReaches(const Device &owner, const char *mistake) const;
  // Fills a UUID that is the same in every process.
  void identify(uint8_t (&uuid)[ZE_MAX_DEVICE_UUID_SIZE]) const;
};

// Contexts isolate nothing: all of a driver's share its OpenCL context and its heap.
struct Context {
  using Handle = ze_context_handle_t;

  Driver &driver;
};

// Driver stands for one OpenCL device, and owns all memory that is allocated on it.
struct Driver {
  using Handle = ze_driver_handle_t;

  Driver(std::unique_ptr<Runtime> opened, uint32_t index);

  void requireAlive() const { require(!lost, ZE_RESULT_ERROR_DEVICE_LOST); }

  std::unique_ptr<Runtime> runtime;
  uint32_t index;
  Heap heap;
  std::vector<std::unique_ptr<Device>> devices;
  Context defaultContext{*this};
  std::set<Engine *> engines;     // The monitor guards it.
  std::atomic<bool> lost{false};  // For good, once any work has failed.
};

// Opens them at the first call. With none, it says why on stderr.
const std::vector<std::unique_ptr<Driver>> &drivers();

// For a call that bypasses the loader. Throws unless both handles are one driver's own.
Driver &ownerOf(ze_context_handle_t context, ze_device_handle_t device);

// Throws for an ordinal that devices do not have.
QueueGroup queueGroup(uint32_t ordinal);

// Fills a UUID that is the same for the same text in every process.
void makeUuid(const std::string &identity, uint8_t (&uuid)[ZE_MAX_DEVICE_UUID_SIZE]);

}  // namespace zeocl
