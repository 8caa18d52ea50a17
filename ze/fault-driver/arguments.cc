// Faults in the arguments that a kernel gets.
#include <algorithm>
#include <cstring>

#include "launch.h"

namespace fault {
namespace {

bool isZero(const Argument &argument) {
  const auto &bytes = argument.bytes;
  return !bytes.empty() && std::all_of(bytes.begin(), bytes.end(), [](char byte) { return byte == 0; });
}

bool pointsToMemory(const Launch &launch, const Argument &argument) {
  return !launch.isPageable(argument.asPointer());
}

// Gives an argument the value that the kernel's last launch had, if there was one.
// A pointer to memory that has been freed since would only crash, so it is not taken.
void keepOldValue(Launch &launch, uint32_t index) {
  const auto old = launch.kernel.launched.find(index);
  if (old == launch.kernel.launched.end()) return;
  Argument &argument = launch.kernel.arguments[index];
  const bool dangles = pointsToMemory(launch, argument) && !pointsToMemory(launch, old->second);
  if (!dangles) argument = old->second;
}

template <uint32_t kFresh>
void keepOldValuesPast(Launch &launch) {
  for (const auto &[index, argument] : launch.kernel.arguments) {
    if (index >= kFresh) keepOldValue(launch, index);
  }
}

void dropZeros(Launch &launch) {
  for (const auto &[index, argument] : launch.kernel.arguments) {
    if (isZero(argument)) keepOldValue(launch, index);
  }
}

// Zeroes all but the first bytes of each argument that is not a pointer.
template <size_t kKept>
void cutValues(Launch &launch) {
  for (auto &[index, argument] : launch.kernel.arguments) {
    if (argument.bytes.size() <= kKept || pointsToMemory(launch, argument)) continue;
    std::fill(argument.bytes.begin() + kKept, argument.bytes.end(), 0);
  }
}

void alignPointers(Launch &launch) {
  for (auto &[index, argument] : launch.kernel.arguments) {
    if (!pointsToMemory(launch, argument)) continue;
    char *pointer = argument.asPointer();
    pointer -= reinterpret_cast<uintptr_t>(pointer) % kVectorBytes;
    std::memcpy(argument.bytes.data(), &pointer, sizeof pointer);
  }
}

const Faults<Launch> kArgumentFaults = {
    {"arguments-stale-past-4", keepOldValuesPast<4>},
    {"arguments-stale-past-16", keepOldValuesPast<16>},
    {"arguments-drop-zero", dropZeros},
    {"arguments-cut-at-4-bytes", cutValues<kWordBytes>},
    {"arguments-cut-at-16-bytes", cutValues<kVectorBytes>},
    {"arguments-align-pointers", alignPointers},
};

}  // namespace

void strikeArguments(Launch &launch) { kArgumentFaults.strike(launch); }

}  // namespace fault
