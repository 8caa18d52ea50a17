// Faults in fills.
#include <algorithm>

#include "flip_output.h"

namespace fault {
namespace {

struct Fill : Command {
  using Command::Command;

  char *to = nullptr;
  size_t size = 0;
  const char *pattern = nullptr;
  size_t patternSize = 0;
  bool flips = false;

  [[nodiscard]] bool repeats(unsigned char byte) const {
    return std::all_of(pattern, pattern + patternSize, [&](unsigned char each) { return each == byte; });
  }

  void stopAt(size_t limit) { size = std::min(size, limit); }

  void loseLastPatternIf(bool condition) {
    if (condition) size -= std::min(size, patternSize);
  }

  void loseLastPatternIn(ze_memory_type_t type) { loseLastPatternIf(allocationOf(to).type == type); }
};

const Faults<Fill> kFillFaults = {
    {"flip-fill-output", [](Fill &fill) { fill.flips = true; }},
    {"overrun",
     [](Fill &fill) {
       fill.overrun({fill.to, fill.size});
     }},
    {"ignore-fill-offset",
     [](Fill &fill) {
       char *base = fill.allocationOf(fill.to).start;
       if (base != nullptr) fill.to = base;
     }},

    {"fill-drops-single-pattern", [](Fill &fill) { fill.loseLastPatternIf(fill.size == fill.patternSize); }},
    {"fill-stops-at-4mib", [](Fill &fill) { fill.stopAt(kSplitBytes); }},
    {"fill-stops-at-16mib", [](Fill &fill) { fill.stopAt(kHugeBytes); }},
    {"fill-loses-remainder",
     [](Fill &fill) {
       if (fill.size > kSplitBytes) fill.size -= fill.size % kVectorBytes;
     }},

    {"fill-skips-zeros", [](Fill &fill) { fill.idle = fill.repeats(0); }},
    {"fill-skips-ones", [](Fill &fill) { fill.idle = fill.repeats(UINT8_MAX); }},
    {"fill-cuts-long-pattern",
     [](Fill &fill) { fill.patternSize = std::min(fill.patternSize, kVectorBytes); }},

    {"fill-short-if-misaligned",
     [](Fill &fill) { fill.loseLastPatternIf(!isMultiple(fill.to, kWordBytes)); }},
    {"fill-short-on-fast-path",
     [](Fill &fill) {
       const bool inVectors = isMultiple(fill.to, kVectorBytes) && fill.size % kVectorBytes == 0;
       fill.loseLastPatternIf(inVectors && fill.patternSize <= kWordBytes);
     }},

    {"fill-short-in-host", [](Fill &fill) { fill.loseLastPatternIn(ZE_MEMORY_TYPE_HOST); }},
    {"fill-short-in-shared", [](Fill &fill) { fill.loseLastPatternIn(ZE_MEMORY_TYPE_SHARED); }},
    {"immediate-fill-short", [](Fill &fill) { fill.loseLastPatternIf(fill.on.immediate); }},
    {"copy-engine-fill-short", [](Fill &fill) { fill.loseLastPatternIf(fill.on.onCopyEngine); }},
    {"copy-engine-fill-stops-at-4mib",
     [](Fill &fill) {
       if (fill.on.onCopyEngine) fill.stopAt(kSplitBytes);
     }},
};

ze_result_t appendFill(ze_command_list_handle_t list, void *to, const void *pattern, size_t patternSize,
                       size_t size, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Fill fill(Verb::kFill, list, signal, waitCount, waits);
  fill.to = static_cast<char *>(to);
  fill.size = size;
  fill.pattern = static_cast<const char *>(pattern);
  fill.patternSize = patternSize;
  kFillFaults.strike(fill);
  if (fill.size == 0) fill.idle = true;

  const Work work = [&](const Events &events) {
    return fill.call(events, real.list.pfnAppendMemoryFill, fill.to, pattern, fill.patternSize, fill.size);
  };
  return fill.submit(fill.flips ? flipping(fill, {Output{{fill.to, fill.size}}}, work) : work);
}

}  // namespace

void hookFills(ze_command_list_dditable_t &table) { HOOK(real.list, pfnAppendMemoryFill, appendFill); }

}  // namespace fault
