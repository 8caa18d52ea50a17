// A message on its way from a send instruction to a shared function.
#pragma once

#include <cstdint>

#include "eu/thread.h"

namespace sim {

// Payload is a run of a thread's registers. A null register makes an empty one.
struct Payload {
  uint8_t *data;
  unsigned bytes;
};

struct Send {
  Thread &thread;
  const Instruction &instruction;
  LaneMask lanes;
  uint32_t descriptor;
  uint32_t extended;
  Payload response;
  Payload address;  // src0
  Payload data;     // src1

  // A message whose lengths do not fit what it asks for would hang a GPU. These throw DeviceFault for one.
  // Lengths are in whole registers.
  void requireExactly(const char *part, unsigned haveBytes, unsigned neededBytes) const;
  static void requireAtLeast(const char *part, unsigned haveBytes, unsigned neededBytes);
};

// The load/store cache, from DG2 on.
void sendToLoadStoreCache(const Send &send);

// The data ports that came before it.
void sendToDataPort(const Send &send);

// fence orders this host thread's accesses. There is no cache to flush.
void fence();

}  // namespace sim
