#include "slow.h"

#include <chrono>

namespace fault {
namespace {

// How long the thread waits for a kernel before it looks whether it should stop.
constexpr uint64_t kPatienceNs = 100'000'000;

// A sleep overshoots by about this much, which would swamp a short kernel's share.
constexpr std::chrono::microseconds kSleepSlack{100};

// Sleeps for most of the time, and spins for the rest.
void linger(std::chrono::duration<double> time) {
  const auto until = std::chrono::steady_clock::now() + time;
  std::this_thread::sleep_for(time - kSleepSlack);
  while (std::chrono::steady_clock::now() < until) std::this_thread::yield();
}

}  // namespace

Slowdown::Slowdown(ze_command_list_handle_t handle, const List &list)
    : list_(handle), context_(list.context), immediate_(list.immediate) {
  device_.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  real.device.pfnGetProperties(list.device, &device_);
  thread_ = std::thread(&Slowdown::run, this);
}

Slowdown::~Slowdown() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  arrived_.notify_one();
  thread_.join();
  for (const Gate &gate : gates_) {
    real.event.pfnDestroy(gate.finished);
    real.event.pfnDestroy(gate.open);
    real.pool.pfnDestroy(gate.pool);
  }
}

ze_result_t Slowdown::createEvents(Gate &gate) const {
  ze_event_pool_desc_t poolDesc{};
  poolDesc.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC;
  poolDesc.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  poolDesc.count = 2;
  ze_result_t result = real.pool.pfnCreate(context_, &poolDesc, 0, nullptr, &gate.pool);
  if (result != ZE_RESULT_SUCCESS) return result;

  ze_event_desc_t desc{};
  desc.stype = ZE_STRUCTURE_TYPE_EVENT_DESC;
  desc.signal = ZE_EVENT_SCOPE_FLAG_HOST;
  desc.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  result = real.event.pfnCreate(gate.pool, &desc, &gate.finished);
  if (result != ZE_RESULT_SUCCESS) return result;
  desc.index++;
  return real.event.pfnCreate(gate.pool, &desc, &gate.open);
}

ze_result_t Slowdown::append(const std::function<ze_result_t(ze_event_handle_t)> &launch,
                             ze_event_handle_t signal) {
  Gate gate;
  gate.signal = signal;
  ze_result_t result = createEvents(gate);
  if (result != ZE_RESULT_SUCCESS) return result;
  gates_.push_back(gate);

  result = launch(gate.finished);
  if (result != ZE_RESULT_SUCCESS) return result;
  if (immediate_) expect(gate);

  result = real.list.pfnAppendWaitOnEvents(list_, 1, &gate.open);
  if (result != ZE_RESULT_SUCCESS) return result;
  // The gate shuts behind the list, ready for its next execution.
  result = real.list.pfnAppendEventReset(list_, gate.open);
  if (result != ZE_RESULT_SUCCESS) return result;
  return real.list.pfnAppendBarrier(list_, signal, 0, nullptr);
}

void Slowdown::expectExecution() {
  for (const Gate &gate : gates_) expect(gate);
}

// Tells the thread that the launch before a gate is on its way.
void Slowdown::expect(const Gate &gate) {
  const std::lock_guard lock(mutex_);
  expected_.push_back(gate);
  arrived_.notify_one();
}

void Slowdown::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return stopping_ || !expected_.empty(); });
    if (stopping_) return;
    const Gate gate = expected_.front();
    expected_.pop_front();
    lock.unlock();
    delay(gate);
  }
}

// Waits for a gate's kernel, then for a share of the time that it took, and then opens the gate.
void Slowdown::delay(const Gate &gate) {
  while (real.event.pfnHostSynchronize(gate.finished, kPatienceNs) == ZE_RESULT_NOT_READY) {
    if (stopping_) return;
  }
  ze_kernel_timestamp_result_t times{};
  real.event.pfnQueryKernelTimestamp(gate.finished, &times);
  const uint64_t mask = UINT64_MAX >> (64 - device_.kernelTimestampValidBits);
  const uint64_t ticks = (times.global.kernelEnd - times.global.kernelStart) & mask;
  const double seconds = static_cast<double>(ticks) / static_cast<double>(device_.timerResolution);
  linger(std::chrono::duration<double>(settings().slowdown * seconds));
  if (gate.signal != nullptr) Locked()->slowedStarts[gate.signal] = times.global.kernelStart;
  real.event.pfnHostReset(gate.finished);
  real.event.pfnHostSignal(gate.open);
}

}  // namespace fault
