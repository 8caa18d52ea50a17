// Events and their pools.
#pragma once

#include "../newer.h"
#include "sync.h"

namespace zeocl {

// EventKind is what a pool's descriptor, or a counter-based event's own, says about an event.
struct EventKind {
  bool hostVisible = false;
  bool hasTimestamps = false;
  // The in-order lists that may signal a counter-based event. Any other event has neither.
  bool countsImmediate = false;
  bool countsRegular = false;

  [[nodiscard]] bool isCounterBased() const { return countsImmediate || countsRegular; }
};

// EventPool holds no storage. It exists so that its flags and its lifetime can be checked.
struct EventPool : Resource {
  using Handle = ze_event_pool_handle_t;

  EventPool(Driver &driver, EventKind kind, uint32_t capacity)
      : driver(driver), kind(kind), capacity(capacity) {}

  Driver &driver;
  EventKind kind;
  uint32_t capacity;
  std::atomic<int> liveEvents{0};
};

// An ordinary event is its own signal. A counter-based one only names the latest append that signals it,
// so it can be used again, or destroyed, while commands still wait for an earlier append.
class Event : public Signal {
 public:
  using Handle = ze_event_handle_t;

  explicit Event(std::shared_ptr<EventPool> from);

  // What a wait that is made now waits for.
  [[nodiscard]] std::shared_ptr<Signal> current() const;
  // What an append that is made now signals.
  [[nodiscard]] std::shared_ptr<Signal> next();

  std::shared_ptr<EventPool> pool;
  const EventKind &kind;

 private:
  std::shared_ptr<Signal> latest_;  // Only for a counter-based event. The monitor guards it.
};

// zexCounterBasedEventCreate2, which bypasses the loader.
void createCounterEvent(ze_context_handle_t context, ze_device_handle_t device,
                        const goze_intel_counter_event_desc_t *desc, ze_event_handle_t *out);

}  // namespace zeocl
