// Flips one bit of what a command writes, before any later command or the host can see it.
#pragma once

#include "command.h"

namespace fault {

// Output is a place that a command may write.
struct Output {
  Span memory;                        // Only its first bytes are watched.
  ze_image_handle_t image = nullptr;  // In place of memory. Only one pixel is watched.
  ze_image_region_t pixel{0, 0, 0, /*width=*/1, /*height=*/1, /*depth=*/1};
};

// Makes work flip a bit in one of the bytes that it changes. If it changes none, nothing flips.
Work flipping(const Command &command, std::vector<Output> outputs, Work work);

}  // namespace fault
