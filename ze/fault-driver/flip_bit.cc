#include "flip_bit.h"

#include <algorithm>

namespace fault {
namespace {

const bool kFlipBit = offer("flip-bit");

// An immediate list's copies are submitted as they are appended.
std::vector<Flip> &flipsOf(const Locked &state, const Command &command) {
  return command.on.immediate ? state->submittedFlips : state->lists[command.list].flips;
}

// Removes the submitted flips that `drop` picks.
template <class Predicate>
void dropFlips(const Locked &state, Predicate drop) {
  auto &flips = state->submittedFlips;
  flips.erase(std::remove_if(flips.begin(), flips.end(), drop), flips.end());
}

}  // namespace

void planFlip(const Command &copy, Span written) {
  if (!kFlipBit || written.size == 0) return;
  if (copy.allocationOf(written.start).type == ZE_MEMORY_TYPE_DEVICE) return;
  // The middle of the copy, moved on to the top byte of a 16-, 32- or 64-bit element.
  const size_t topByte = (written.size / 2) | (sizeof(uint64_t) - 1);
  Flip flip{};
  flip.byte = written.start + std::min(topByte, written.size - 1);
  flip.list = copy.list;
  flip.witnesses.insert(copy.list);
  const Locked state;
  flipsOf(state, copy).push_back(flip);
}

void addWitness(const Command &command) {
  const Locked state;
  for (Flip &flip : flipsOf(state, command)) {
    if (flip.list == command.list) flip.witnesses.insert(command.events.signal);
  }
}

void flipCompleted(const void *witness) {
  const Locked state;
  const auto isComplete = [&](const Flip &flip) { return flip.witnesses.count(witness) != 0; };
  // A set, or two copies to one place would undo each other.
  std::set<char *> bytes;
  for (const Flip &flip : state->submittedFlips) {
    if (isComplete(flip)) bytes.insert(flip.byte);
  }
  dropFlips(state, isComplete);
  for (char *byte : bytes) *byte ^= kFlippedBit;
}

void forgetFlips(ze_command_list_handle_t list) {
  dropFlips(Locked(), [&](const Flip &flip) { return flip.list == list; });
}

void forgetFlipsIn(ze_context_handle_t context, void *allocation) {
  if (!kFlipBit) return;
  size_t size = 0;
  if (real.memory.pfnGetAddressRange(context, allocation, nullptr, &size) != ZE_RESULT_SUCCESS) return;
  dropFlips(Locked(), [&](const Flip &flip) {
    // For a byte before the allocation, this wraps to a large number.
    const uintptr_t offset = reinterpret_cast<uintptr_t>(flip.byte) - reinterpret_cast<uintptr_t>(allocation);
    return offset < size;
  });
}

}  // namespace fault
