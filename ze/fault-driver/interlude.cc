#include "interlude.h"

namespace fault {
namespace {

// How long the thread waits for a cue before it looks whether it should stop.
constexpr uint64_t kPatienceNs = 100'000'000;

}  // namespace

std::shared_ptr<Interludes> Interludes::of(const Command &command) {
  const Locked state;
  List &list = state->lists[command.list];
  if (!list.interludes) list.interludes = std::make_shared<Interludes>(command);
  return list.interludes;
}

Interludes::Interludes(const Command &command) : list_(command.list), kind_(command.on) {
  thread_ = std::thread(&Interludes::run, this);
}

Interludes::~Interludes() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  arrived_.notify_one();
  thread_.join();
  for (const Gate &gate : gates_) {
    real.event.pfnDestroy(gate.reached);
    real.event.pfnDestroy(gate.open);
    real.pool.pfnDestroy(gate.pool);
  }
  for (void *allocation : allocations_) real.memory.pfnFree(kind_.context, allocation);
}

char *Interludes::allocate(size_t size) {
  ze_host_mem_alloc_desc_t desc{};
  desc.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC;
  void *memory = nullptr;
  if (real.memory.pfnAllocHost(kind_.context, &desc, size, 0, &memory) != ZE_RESULT_SUCCESS) return nullptr;
  allocations_.push_back(memory);
  return static_cast<char *>(memory);
}

ze_result_t Interludes::createEvents(Gate &gate) const {
  ze_event_pool_desc_t poolDesc{};
  poolDesc.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC;
  poolDesc.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  poolDesc.count = 2;
  ze_result_t result = real.pool.pfnCreate(kind_.context, &poolDesc, 0, nullptr, &gate.pool);
  if (result != ZE_RESULT_SUCCESS) return result;

  ze_event_desc_t desc{};
  desc.stype = ZE_STRUCTURE_TYPE_EVENT_DESC;
  desc.signal = ZE_EVENT_SCOPE_FLAG_HOST;
  desc.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  result = real.event.pfnCreate(gate.pool, &desc, &gate.reached);
  if (result != ZE_RESULT_SUCCESS) return result;
  desc.index++;
  return real.event.pfnCreate(gate.pool, &desc, &gate.open);
}

ze_result_t Interludes::append(const Cue &cue, Act act) {
  Gate gate;
  gate.act = std::move(act);
  ze_result_t result = createEvents(gate);
  if (result != ZE_RESULT_SUCCESS) return result;
  gates_.push_back(gate);

  result = cue(gate.reached);
  if (result != ZE_RESULT_SUCCESS) return result;
  if (kind_.immediate) expect(gate);

  result = real.list.pfnAppendWaitOnEvents(list_, 1, &gate.open);
  if (result != ZE_RESULT_SUCCESS) return result;
  // The gate shuts behind the list, ready for its next execution.
  return real.list.pfnAppendEventReset(list_, gate.open);
}

void Interludes::expectExecution() {
  for (const Gate &gate : gates_) expect(gate);
}

// Tells the thread that the cue before a gate is on its way.
void Interludes::expect(const Gate &gate) {
  const std::lock_guard lock(mutex_);
  expected_.push_back(gate);
  arrived_.notify_one();
}

void Interludes::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return stopping_ || !expected_.empty(); });
    if (stopping_) return;
    const Gate gate = expected_.front();
    expected_.pop_front();
    lock.unlock();
    serve(gate);
  }
}

void Interludes::serve(const Gate &gate) {
  while (real.event.pfnHostSynchronize(gate.reached, kPatienceNs) == ZE_RESULT_NOT_READY) {
    if (stopping_) return;
  }
  gate.act(gate.reached);
  real.event.pfnHostReset(gate.reached);
  real.event.pfnHostSignal(gate.open);
}

}  // namespace fault
