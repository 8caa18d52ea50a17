// The C library's calls on a file descriptor, which may be a simulated render node.
#include <libdrm/drm.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "device/hook.h"
#include "device/machine.h"
#include "device/sysfs.h"

extern "C" {
int hookIoctl(int fd, unsigned long request, void *argument) __asm__("ioctl");
void *hookMmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) __asm__("mmap");
int hookFstat(int fd, struct stat *status) __asm__("fstat");
int hookOldFstat(int version, int fd, struct stat *status) __asm__("__fxstat");
}

namespace {

using sim::Machine;

// These three are plain system calls. An allocator may call mmap too early for dlsym.

void *systemMmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  return sim::pointer<void>(syscall(SYS_mmap, at, size, protection, flags, fd, offset));
}

std::shared_ptr<sim::DrmFile> drmFile(int fd) {
  const Machine *machine = Machine::ifMade();
  return machine == nullptr ? nullptr : machine->identify(fd).value_or(Machine::Opened{}).file;
}

void *mapBuffer(const sim::Buffer &buffer, void *at, size_t size, int protection, int flags) {
  // The kernel chooses or checks the address, as it would for any mapping.
  const int placement = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
  void *range = systemMmap(at, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | placement, -1, 0);
  if (range == MAP_FAILED) return MAP_FAILED;
  try {
    buffer.alias(range, size);
  } catch (const std::system_error &) {
    munmap(range, size);
    throw;
  }
  return mprotect(range, size, protection) == 0 ? range : MAP_FAILED;
}

}  // namespace

int hookIoctl(int fd, unsigned long request, void *argument) {
  if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
    return static_cast<int>(syscall(SYS_ioctl, fd, request, argument));
  return sim::answering(-1, [&] {
    const std::shared_ptr<sim::DrmFile> file = drmFile(fd);
    // Whatever way a real GPU was opened, no call reaches it.
    if (file == nullptr) sim::refuse(ENOTTY);
    // Some callers pass the request through an int, which extends its sign.
    Machine::get().ioctl(*file, static_cast<uint32_t>(request), argument);
    return 0;
  });
}

void *hookMmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  const std::shared_ptr<sim::DrmFile> file = (flags & MAP_ANONYMOUS) == 0 ? drmFile(fd) : nullptr;
  if (file == nullptr) return systemMmap(at, size, protection, flags, fd, offset);
  return sim::answering(
      MAP_FAILED, [&] { return mapBuffer(*file->bufferAtOffset(offset), at, size, protection, flags); });
}

int hookFstat(int fd, struct stat *status) {
  if (syscall(SYS_fstat, fd, status) != 0) return -1;
  const Machine *machine = Machine::ifMade();
  const std::optional<Machine::Opened> opened =
      machine == nullptr ? std::nullopt : machine->identify(*status);
  if (opened && opened->file != nullptr) {
    status->st_mode = S_IFCHR | DEFFILEMODE;
    status->st_rdev = makedev(sim::kDrmMajor, sim::kFirstRenderMinor + opened->device);
  }
  return 0;
}

// This is what a program built before glibc 2.33 calls.
int hookOldFstat(int /*version*/, int fd, struct stat *status) { return hookFstat(fd, status); }
