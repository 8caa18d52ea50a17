#include "state.h"

#include <cstring>

namespace fault {
namespace {

// Never destroyed: threads may outlive main.
State &state() {
  static auto *const only = new State;
  return *only;
}

}  // namespace

char *Argument::asPointer() const {
  char *pointer = nullptr;
  if (bytes.size() == sizeof pointer) std::memcpy(&pointer, bytes.data(), sizeof pointer);
  return pointer;
}

void State::promise(const void *signal) {
  const bool isNew = promised.insert(signal).second;
  if (!isNew) reused.insert(signal);
}

void State::forget(const void *signal) {
  promised.erase(signal);
  reused.erase(signal);
  slowedStarts.erase(signal);
}

Locked::Locked() : state_(state()), lock_(state_.mutex) {}

}  // namespace fault
