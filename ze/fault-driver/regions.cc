// Faults in copies of rectangles and boxes.
#include <algorithm>

#include "flip_bit.h"
#include "flip_output.h"

namespace fault {
namespace {

// The most bytes in a row, and the most rows, that one command of an Intel copy engine moves.
constexpr uint32_t kBlitLimit = 16384;

// Box is one side of a region copy.
struct Box : ze_copy_region_t {
  uint32_t pitch;
  uint32_t slicePitch;
};

struct Region : Command {
  using Command::Command;

  char *to = nullptr;
  const char *from = nullptr;
  Box out{};
  Box in{};
  bool flips = false;

  [[nodiscard]] bool isEmpty() const { return out.width == 0 || out.height == 0; }

  // One row of the destination. Depth 0 means two dimensions.
  [[nodiscard]] Span row(size_t y, size_t z) const {
    const size_t slice = out.depth == 0 ? 0 : (out.originZ + z) * out.slicePitch;
    return {to + slice + (out.originY + y) * out.pitch + out.originX, out.width};
  }
  [[nodiscard]] Span middleRow() const { return row(out.height / 2, out.depth / 2); }

  void limit(uint32_t ze_copy_region_t::*extent, uint32_t most) {
    out.*extent = std::min(out.*extent, most);
    in.*extent = std::min(in.*extent, most);
  }

  void narrowBy(uint32_t bytes) { limit(&Box::width, out.width - std::min(out.width, bytes)); }

  void loseLastColumnIf(bool condition) {
    if (condition) narrowBy(1);
  }
};

const Faults<Region> kRegionFaults = {
    {"flip-copy-output", [](Region &region) { region.flips = true; }},
    {"truncate-copy", [](Region &region) { region.narrowBy(kFewBytes); }},
    {"drop-read-back", [](Region &region) { region.idle = region.isReadBack(region.to, region.from); }},
    {"overrun",
     [](Region &region) {
       if (!region.isEmpty()) region.overrun(region.row(region.out.height - 1, region.out.depth - 1));
     }},

    {"region-first-slice-only", [](Region &region) { region.limit(&Box::depth, 1); }},
    {"region-ignores-source-z", [](Region &region) { region.in.originZ = 0; }},
    {"region-ignores-destination-z", [](Region &region) { region.out.originZ = 0; }},
    {"region-stops-at-16384-columns", [](Region &region) { region.limit(&Box::width, kBlitLimit); }},
    {"region-stops-at-16384-rows", [](Region &region) { region.limit(&Box::height, kBlitLimit); }},
    {"region-narrow-if-one-row", [](Region &region) { region.loseLastColumnIf(region.out.height == 1); }},
    {"region-narrow-if-packed",
     [](Region &region) { region.loseLastColumnIf(region.out.width == region.out.pitch); }},
    {"region-narrow-from-pageable",
     [](Region &region) { region.loseLastColumnIf(region.isPageable(region.from)); }},
    {"region-narrow-to-pageable",
     [](Region &region) { region.loseLastColumnIf(region.isPageable(region.to)); }},
    {"immediate-region-narrow", [](Region &region) { region.loseLastColumnIf(region.on.immediate); }},
    {"copy-engine-region-narrow", [](Region &region) { region.loseLastColumnIf(region.on.onCopyEngine); }},
};

ze_result_t appendRegion(ze_command_list_handle_t list, void *to, const ze_copy_region_t *toRegion,
                         uint32_t toPitch, uint32_t toSlicePitch, const void *from,
                         const ze_copy_region_t *fromRegion, uint32_t fromPitch, uint32_t fromSlicePitch,
                         ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t *waits) {
  Region region(Verb::kRegion, list, signal, waitCount, waits);
  region.to = static_cast<char *>(to);
  region.from = static_cast<const char *>(from);
  region.out = {*toRegion, toPitch, toSlicePitch};
  region.in = {*fromRegion, fromPitch, fromSlicePitch};
  kRegionFaults.strike(region);
  if (region.isEmpty()) {
    region.idle = true;
  } else {
    planFlip(region, region.middleRow());
  }

  const Work work = [&](const Events &events) {
    const Box &out = region.out;
    const Box &in = region.in;
    return region.call(events, real.list.pfnAppendMemoryCopyRegion, to, &out, out.pitch, out.slicePitch, from,
                       &in, in.pitch, in.slicePitch);
  };
  return region.submit(region.flips ? flipping(region, {Output{region.middleRow()}}, work) : work);
}

}  // namespace

void hookRegions(ze_command_list_dditable_t &table) {
  HOOK(real.list, pfnAppendMemoryCopyRegion, appendRegion);
}

}  // namespace fault
