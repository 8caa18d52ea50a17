// The changes that the driver makes to a valid module before a runtime sees it.
#pragma once

#include "spirv.h"

namespace zeocl {

// Makes a value the default of a specialization constant. Its type in the module tells its size.
void specialize(Code &code, uint32_t id, const void *value);

}  // namespace zeocl
