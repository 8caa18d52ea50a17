// Makes the processes that share an OpenCL runtime take turns to build.
#pragma once

#include "runtime.h"

namespace zeocl {

// BuildLock is held while a module with variables is built. PoCL 7.1 lays those out in the order of their
// addresses in its own heap, and caches the result by the module alone. Two processes that both miss the
// cache would fill it with kernels of two layouts, which give wrong values or crash until it is deleted.
class BuildLock {
 public:
  explicit BuildLock(const Runtime &runtime);
  ~BuildLock();
  BuildLock(const BuildLock &) = delete;
  BuildLock &operator=(const BuildLock &) = delete;

 private:
  int file_ = -1;
};

}  // namespace zeocl
