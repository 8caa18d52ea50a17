// The changes that the driver makes to a valid module before a runtime sees it.
#pragma once

#include "spirv.h"

namespace zeocl {

// Makes a value the default of a specialization constant. Its type in the module tells its size.
void specialize(Code &code, uint32_t id, const void *value);

// What becomes of a second definition of a name, unless it is inline.
enum class Redefinition { kFails, kStaysPrivate };

// Joins modules, so that each one's imports are the first export of that name. An id in the result is the id
// in its part, plus the bounds of the parts before. Throws, as a link failure, if the parts disagree.
Code link(const std::vector<Code> &parts, Redefinition redefinition);

// Leaves the kernels as ordinary functions.
void removeKernels(Code &code);

constexpr const char *kVariablesKernel = "ze_opencl_variables";

// Adds that kernel, which takes a table of addresses. It writes those of the `own` variables, and from the
// rows after them it reads where the `borrowed` variables are from then on.
Code withVariablesKernel(const Code &code, const Words &own, const Words &borrowed);

}  // namespace zeocl
