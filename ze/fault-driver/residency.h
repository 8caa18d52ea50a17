// Faults in making memory resident, and in evicting it.
#pragma once

#include "fault.h"

namespace fault {

void hookResidency(ze_context_dditable_t &table);

}  // namespace fault
