#include "build_lock.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace zeocl {

// The runtime's library is the one file that all its users know and can open.
// Where it cannot be locked the build goes ahead, as it is sound unless another meets it.
BuildLock::BuildLock(const Runtime &runtime) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void *>(cl(runtime.device).clBuildProgram), &library) == 0) return;
  file_ = open(library.dli_fname, O_RDONLY | O_CLOEXEC);
  TEMP_FAILURE_RETRY(flock(file_, LOCK_EX));
}

BuildLock::~BuildLock() { close(file_); }

}  // namespace zeocl
