#pragma once

#include "device/settings.h"
#include "device/tree.h"

namespace sim {

// A render node's device number is Linux's own: this major, and minors from this one.
constexpr unsigned kDrmMajor = 226;
constexpr unsigned kFirstRenderMinor = 128;

// makeTree lays out /dev/dri and sysfs as Linux does for those GPUs.
Tree makeTree(const Settings &settings);

}  // namespace sim
