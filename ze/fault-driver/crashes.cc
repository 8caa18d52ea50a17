// Faults that stop a launch, a device or the whole process.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "launch.h"

namespace fault {
namespace {

void announce(const Launch &launch) {
  say("injecting " + settings().name + " at a launch of " + launch.kernel.name);
}

void loseDevice(Launch &launch) {
  announce(launch);
  Locked()->deviceLost = true;
  launch.refusal = ZE_RESULT_ERROR_DEVICE_LOST;
}

void hang(Launch &launch) {
  announce(launch);
  for (;;) pause();
}

void abortProcess(Launch &launch) {
  announce(launch);
  std::abort();
}

void segfault(Launch &launch) {
  announce(launch);
  void *forbidden = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile char *>(forbidden) = 0;
  std::abort();
}

void flood(Launch &launch) {
  constexpr size_t kFloodBytes = 32 * kMebibyte;
  const std::string line = std::string(kKibibyte - 1, 'x') + "\n";
  for (size_t written = 0; written < kFloodBytes; written += line.size()) std::fputs(line.c_str(), stderr);
  abortProcess(launch);
}

const Faults<Launch> kCrashFaults = {
    {"error", [](Launch &launch) { launch.refusal = ZE_RESULT_ERROR_UNKNOWN; }},
    {"lose-device", loseDevice},
    {"hang", hang},
    {"abort", abortProcess},
    {"segfault", segfault},
    {"flood", flood},
    {"vanish",
     [](Launch &launch) {
       if (!settings().vanished) abortProcess(launch);
     }},
};

}  // namespace

void strikeWithCrash(Launch &launch) { kCrashFaults.strike(launch); }

}  // namespace fault
