// Faults in what a command waits for, and the commands that do nothing but order others.
#include <algorithm>

#include "command.h"

namespace fault {
namespace {

constexpr size_t kFewWaits = 8;
constexpr size_t kManyCommands = 256;

void keepFirstWaits(Command &command, size_t count) {
  command.events.waits.resize(std::min(command.events.waits.size(), count));
}

template <Verb kVerb>
void firstWaitOnly(Command &command) {
  if (command.verb == kVerb) keepFirstWaits(command, 1);
}

// Without its wait events, a barrier would wait for everything.
void settleIfNoWaits(Command &command) {
  const bool onlyOrders = command.verb == Verb::kBarrier || command.verb == Verb::kWait;
  if (onlyOrders && command.events.waits.empty()) command.verb = Verb::kSignal;
}

void dropWaits(Command &command) {
  if (command.events.waits.empty()) return;
  command.events.waits.clear();
  settleIfNoWaits(command);
}

void dropBarrier(Command &command) {
  if (command.verb != Verb::kBarrier) return;
  command.events.waits.clear();
  command.verb = Verb::kSignal;
}

void dropWaitsOnReusedEvents(Command &command) {
  auto &waits = command.events.waits;
  if (waits.empty()) return;
  const Locked state;
  const auto isReused = [&](ze_event_handle_t event) { return state->reused.count(event) != 0; };
  waits.erase(std::remove_if(waits.begin(), waits.end(), isReused), waits.end());
  settleIfNoWaits(command);
}

const Faults<Command> kOrderingFaults = {
    {"drop-barriers", dropBarrier},
    {"drop-waits", dropWaits},
    {"first-wait-only", [](Command &command) { keepFirstWaits(command, 1); }},
    {"first-8-waits-only", [](Command &command) { keepFirstWaits(command, kFewWaits); }},
    {"last-wait-only",
     [](Command &command) {
       auto &waits = command.events.waits;
       if (!waits.empty()) waits = {waits.back()};
     }},
    {"barrier-first-wait-only", firstWaitOnly<Verb::kBarrier>},
    {"wait-first-wait-only", firstWaitOnly<Verb::kWait>},
    {"copy-first-wait-only", firstWaitOnly<Verb::kCopy>},
    {"region-first-wait-only", firstWaitOnly<Verb::kRegion>},
    {"fill-first-wait-only", firstWaitOnly<Verb::kFill>},
    {"launch-first-wait-only", firstWaitOnly<Verb::kLaunch>},
    {"immediate-drops-waits",
     [](Command &command) {
       if (command.on.immediate) dropWaits(command);
     }},
    {"copy-engine-drops-waits",
     [](Command &command) {
       if (command.on.onCopyEngine) dropWaits(command);
     }},
    {"reused-event-stays-signalled", dropWaitsOnReusedEvents},
    {"list-stops-at-256-commands",
     [](Command &command) { command.idle = !command.on.immediate && command.position >= kManyCommands; }},
};

const bool kListIgnoresResets = offer("list-ignores-event-reset");

// Appends a barrier, a wait or a signal. A fault may have made one into another.
ze_result_t order(const Command &command) {
  return command.submit([&](Events events) {
    if (command.verb == Verb::kBarrier) return command.barrier(events);
    if (command.verb == Verb::kWait) {
      return real.list.pfnAppendWaitOnEvents(command.list, events.waits.size(), events.waits.data());
    }
    if (events.signal == nullptr) return ZE_RESULT_SUCCESS;
    return real.list.pfnAppendSignalEvent(command.list, events.signal);
  });
}

ze_result_t appendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                          ze_event_handle_t *waits) {
  return order(Command(Verb::kBarrier, list, signal, waitCount, waits));
}

ze_result_t appendSignal(ze_command_list_handle_t list, ze_event_handle_t event) {
  return order(Command(Verb::kSignal, list, event, 0, nullptr));
}

ze_result_t appendWait(ze_command_list_handle_t list, uint32_t count, ze_event_handle_t *events) {
  return order(Command(Verb::kWait, list, nullptr, count, events));
}

ze_result_t appendReset(ze_command_list_handle_t list, ze_event_handle_t event) {
  if (kListIgnoresResets) return ZE_RESULT_SUCCESS;
  Locked()->forget(event);
  return real.list.pfnAppendEventReset(list, event);
}

}  // namespace

void strikeOrdering(Command &command) { kOrderingFaults.strike(command); }

void hookOrdering(ze_command_list_dditable_t &table) {
  HOOK(real.list, pfnAppendBarrier, appendBarrier);
  HOOK(real.list, pfnAppendSignalEvent, appendSignal);
  HOOK(real.list, pfnAppendWaitOnEvents, appendWait);
  HOOK(real.list, pfnAppendEventReset, appendReset);
}

}  // namespace fault
