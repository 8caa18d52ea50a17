// The list copies the outputs to the host before and after the command. In an interlude, the host flips a
// bit in a byte that differs, and then the list copies them back.
#include "flip_output.h"

#include <algorithm>
#include <string_view>

#include "interlude.h"

namespace fault {
namespace {

constexpr size_t kWatchedBytes = 256 * kKibibyte;
constexpr size_t kLargestPixel = 16;

// Watch is an output, and the host's copies of it.
struct Watch {
  Output output;
  size_t size;
  char *before;
  char *after;
};

// The watches of one command.
class Watches {
 public:
  Watches(const Command &command, const std::vector<Output> &outputs) {
    for (const Output &output : outputs) {
      const size_t size =
          output.image != nullptr ? kLargestPixel : std::min(output.memory.size, kWatchedBytes);
      char *copies = size != 0 ? Interludes::of(command)->allocate(2 * size) : nullptr;
      if (copies == nullptr) continue;
      std::fill_n(copies, 2 * size, 0);
      watches_.push_back({output, size, copies, copies + size});
    }
  }

  // Appends copies of the outputs to the host, between barriers.
  [[nodiscard]] ze_result_t save(const Command &command, char *Watch::*copy) const {
    const auto saveOne = [&](const Watch &watch) {
      const Output &output = watch.output;
      if (output.image != nullptr) {
        return command.call({}, real.list.pfnAppendImageCopyToMemory, watch.*copy, output.image,
                            &output.pixel);
      }
      return command.call({}, real.list.pfnAppendMemoryCopy, watch.*copy, output.memory.start, watch.size);
    };
    return inTurn({
        [&] { return command.barrier(); },
        [&] { return forEach(saveOne); },
        [&] { return command.barrier(); },
    });
  }

  // Appends copies of what the host has made of the outputs, back to where they belong.
  [[nodiscard]] ze_result_t restore(const Command &command) const {
    return forEach([&](const Watch &watch) {
      const Output &output = watch.output;
      if (output.image != nullptr) {
        return command.call({}, real.list.pfnAppendImageCopyFromMemory, output.image, watch.after,
                            &output.pixel);
      }
      return command.call({}, real.list.pfnAppendMemoryCopy, output.memory.start, watch.after, watch.size);
    });
  }

  // Of each 64-bit word only the highest changed byte is a candidate. The data picks one, so that a run
  // can be repeated, and yet a chain of commands on one buffer does not undo its own flips.
  void flip() const {
    std::vector<char *> candidates;
    size_t pick = 0;
    for (const Watch &watch : watches_) {
      pick += std::hash<std::string_view>()({watch.after, watch.size});
      const auto address = reinterpret_cast<uintptr_t>(watch.output.memory.start);
      uintptr_t lastWord = UINTPTR_MAX;
      for (size_t i = 0; i < watch.size; i++) {
        if (watch.before[i] == watch.after[i]) continue;
        const uintptr_t word = (address + i) / sizeof(uint64_t);
        if (word == lastWord) candidates.pop_back();
        candidates.push_back(watch.after + i);
        lastWord = word;
      }
    }
    if (!candidates.empty()) *candidates[pick % candidates.size()] ^= kFlippedBit;
  }

 private:
  [[nodiscard]] ze_result_t forEach(const std::function<ze_result_t(const Watch &)> &append) const {
    for (const Watch &watch : watches_) {
      const ze_result_t result = append(watch);
      if (result != ZE_RESULT_SUCCESS) return result;
    }
    return ZE_RESULT_SUCCESS;
  }

  std::vector<Watch> watches_;
};

}  // namespace

Work flipping(const Command &command, std::vector<Output> outputs, Work work) {
  return [&command, outputs = std::move(outputs), work = std::move(work)](const Events &events) {
    const Watches watches(command, outputs);
    const auto cue = [&](ze_event_handle_t reached) { return command.barrier({reached, {}}); };
    const auto flip = [watches](ze_event_handle_t /*reached*/) { watches.flip(); };
    return inTurn({
        [&] {
          return command.barrier({nullptr, events.waits});
        },
        [&] { return watches.save(command, &Watch::before); },
        [&] { return work({}); },
        [&] { return watches.save(command, &Watch::after); },
        [&] { return Interludes::of(command)->append(cue, flip); },
        [&] { return watches.restore(command); },
        [&] {
          return command.barrier({events.signal, {}});
        },
    });
  };
}

}  // namespace fault
