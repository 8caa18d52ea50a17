// Faults in plain copies.
#include <algorithm>
#include <optional>

#include "flip_bit.h"
#include "flip_output.h"

namespace fault {
namespace {

constexpr size_t kCacheLineBytes = 64;

struct Copy : Command {
  using Command::Command;

  char *to = nullptr;
  const char *from = nullptr;
  size_t size = 0;
  std::optional<size_t> seam;  // The offset of a byte between two parts, which neither copies.
  bool flips = false;

  [[nodiscard]] bool touches(ze_memory_type_t type) const {
    return allocationOf(to).type == type || allocationOf(from).type == type;
  }

  // How a test moves data to and from the device, and not what it tests: the first command of a regular
  // list, between device memory and the very start of a host allocation.
  [[nodiscard]] bool isStaging() const {
    const auto startsHostMemory = [&](const char *pointer) {
      const Allocation allocation = allocationOf(pointer);
      return allocation.type == ZE_MEMORY_TYPE_HOST && allocation.start == pointer;
    };
    const bool isFirst = !on.immediate && position == 0;
    return isFirst && touches(ZE_MEMORY_TYPE_DEVICE) && (startsHostMemory(to) || startsHostMemory(from));
  }

  void stopAt(size_t limit) { size = std::min(size, limit); }

  void loseLastByteIf(bool condition) {
    if (condition && size != 0) size--;
  }

  // The first byte is lost, so that the rest is still copied to the right place.
  void loseFirstByteIf(bool condition) {
    if (!condition || size == 0) return;
    to++;
    from++;
    size--;
  }

  [[nodiscard]] ze_result_t append(const Events &tied) const {
    const auto part = [&](const Events &partEvents, size_t start, size_t end) {
      return call(partEvents, real.list.pfnAppendMemoryCopy, to + start, from + start, end - start);
    };
    if (!seam) return part(tied, 0, size);
    return inTurn({
        [&] {
          return part({nullptr, tied.waits}, 0, *seam);
        },
        [&] {
          return part({nullptr, tied.waits}, *seam + 1, size);
        },
        [&] {
          return barrier({tied.signal, {}});
        },
    });
  }
};

const Faults<Copy> kEveryCopyFaults = {
    {"truncate-copy", [](Copy &copy) { copy.size -= std::min<size_t>(copy.size, kFewBytes); }},
    {"drop-read-back", [](Copy &copy) { copy.idle = copy.isReadBack(copy.to, copy.from); }},
    {"overrun",
     [](Copy &copy) {
       copy.overrun({copy.to, copy.size});
     }},
};

// These spare staging copies, so a test that notices one has done so by a copy of its own.
const Faults<Copy> kCopyFaults = {
    {"flip-copy-output", [](Copy &copy) { copy.flips = true; }},

    {"copy-drops-single-byte", [](Copy &copy) { copy.loseLastByteIf(copy.size == 1); }},
    {"copy-short-at-4mib", [](Copy &copy) { copy.loseLastByteIf(copy.size == kSplitBytes); }},
    {"copy-stops-at-4mib", [](Copy &copy) { copy.stopAt(kSplitBytes); }},
    {"copy-stops-at-16mib", [](Copy &copy) { copy.stopAt(kHugeBytes); }},
    {"copy-loses-seam",
     [](Copy &copy) {
       if (copy.size > kSplitBytes) copy.seam = copy.size / 2;
     }},
    {"copy-loses-remainder",
     [](Copy &copy) {
       if (copy.size > kSplitBytes) copy.size -= copy.size % kCacheLineBytes;
     }},

    {"copy-misaligned-source", [](Copy &copy) { copy.loseFirstByteIf(!isMultiple(copy.from, kWordBytes)); }},
    {"copy-misaligned-destination",
     [](Copy &copy) { copy.loseFirstByteIf(!isMultiple(copy.to, kWordBytes)); }},
    {"copy-large-misaligned",
     [](Copy &copy) { copy.loseFirstByteIf(copy.size > kSplitBytes && !isMultiple(copy.to, kWordBytes)); }},

    {"copy-short-from-pageable", [](Copy &copy) { copy.loseLastByteIf(copy.isPageable(copy.from)); }},
    {"copy-short-to-pageable", [](Copy &copy) { copy.loseLastByteIf(copy.isPageable(copy.to)); }},
    {"copy-short-in-shared", [](Copy &copy) { copy.loseLastByteIf(copy.touches(ZE_MEMORY_TYPE_SHARED)); }},
    {"copy-short-within-allocation",
     [](Copy &copy) {
       const char *base = copy.allocationOf(copy.to).start;
       copy.loseLastByteIf(base != nullptr && base == copy.allocationOf(copy.from).start);
     }},
    {"pageable-copy-stops-at-4mib",
     [](Copy &copy) {
       if (copy.touches(ZE_MEMORY_TYPE_UNKNOWN)) copy.stopAt(kSplitBytes);
     }},
    {"pageable-copy-drops-waits",
     [](Copy &copy) {
       if (copy.touches(ZE_MEMORY_TYPE_UNKNOWN)) copy.events.waits.clear();
     }},

    {"immediate-copy-short", [](Copy &copy) { copy.loseLastByteIf(copy.on.immediate); }},
    {"immediate-copy-stops-at-4mib",
     [](Copy &copy) {
       if (copy.on.immediate) copy.stopAt(kSplitBytes);
     }},
    {"copy-engine-copy-short", [](Copy &copy) { copy.loseLastByteIf(copy.on.onCopyEngine); }},
    {"copy-engine-copy-stops-at-4mib",
     [](Copy &copy) {
       if (copy.on.onCopyEngine) copy.stopAt(kSplitBytes);
     }},
    {"offloaded-copy-short", [](Copy &copy) { copy.loseLastByteIf(copy.on.offloadsCopies); }},
};

ze_result_t appendCopy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                       ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Copy copy(Verb::kCopy, list, signal, waitCount, waits);
  copy.to = static_cast<char *>(to);
  copy.from = static_cast<const char *>(from);
  copy.size = size;
  if (copy.isStaging()) {
    Locked()->lists[list].stagingCopies++;
  } else {
    kCopyFaults.strike(copy);
  }
  kEveryCopyFaults.strike(copy);
  if (copy.size == 0) copy.idle = true;

  const Span written{copy.to, copy.size};
  planFlip(copy, written);
  const Work work = [&](const Events &events) { return copy.append(events); };
  return copy.submit(copy.flips ? flipping(copy, {Output{written}}, work) : work);
}

}  // namespace

void hookCopies(ze_command_list_dditable_t &table) { HOOK(real.list, pfnAppendMemoryCopy, appendCopy); }

}  // namespace fault
