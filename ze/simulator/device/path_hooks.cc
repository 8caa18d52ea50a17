// The C library's calls on a path, which may be one of the simulated tree.
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "device/hook.h"
#include "device/machine.h"
#include "device/sysfs.h"

extern "C" {
int hookOpen(const char *path, int flags, mode_t mode) __asm__("open");
int hookOpenAt(int folder, const char *path, int flags, mode_t mode) __asm__("openat");
FILE *hookFopen(const char *path, const char *mode) __asm__("fopen");
int hookAccess(const char *path, int mode) __asm__("access");
int hookStat(const char *path, struct stat *status) __asm__("stat");
int hookOldStat(int version, const char *path, struct stat *status) __asm__("__xstat");
int hookLstat(const char *path, struct stat *status) __asm__("lstat");
ssize_t hookReadlink(const char *path, char *target, size_t size) __asm__("readlink");
char *hookRealpath(const char *path, char *resolved) __asm__("realpath");
}

namespace {

using sim::Machine;
using sim::Tree;

bool simulated(const char *path) { return path != nullptr && Tree::claims(path); }

const Tree::Found &find(const char *path, bool followLastLink = true) {
  const Tree::Found *found = Machine::get().tree().find(path, followLastLink);
  if (found == nullptr) sim::refuse(ENOENT);
  return *found;
}

int openSimulated(const char *path, int flags) {
  return sim::answering(-1, [&] { return Machine::get().open(find(path).second, flags); });
}

mode_t modeOf(Tree::Kind kind) {
  constexpr mode_t kReadable = S_IRUSR | S_IRGRP | S_IROTH;
  constexpr mode_t kSearchable = S_IXUSR | S_IXGRP | S_IXOTH;
  switch (kind) {
    case Tree::Kind::kFolder:
      return S_IFDIR | kReadable | kSearchable;
    case Tree::Kind::kFile:
      return S_IFREG | kReadable;
    case Tree::Kind::kLink:
      return S_IFLNK | ACCESSPERMS;
    default:
      return S_IFCHR | DEFFILEMODE;
  }
}

int statSimulated(const char *path, struct stat *status, bool followLastLink) {
  return sim::answering(-1, [&] {
    const Tree::Entry &entry = find(path, followLastLink).second;
    *status = {};
    status->st_mode = modeOf(entry.kind);
    status->st_nlink = 1;
    status->st_size = static_cast<off_t>(entry.content.size());
    if (S_ISCHR(status->st_mode))
      status->st_rdev = makedev(sim::kDrmMajor, sim::kFirstRenderMinor + entry.device);
    return 0;
  });
}

}  // namespace

// On x86-64 an optional argument arrives as any other does, and is garbage that nobody reads if it was left
// out.
int hookOpen(const char *path, int flags, mode_t mode) {
  static auto *const next = sim::original<int(const char *, int, ...)>("open");
  return simulated(path) ? openSimulated(path, flags) : next(path, flags, mode);
}

int hookOpenAt(int folder, const char *path, int flags, mode_t mode) {
  static auto *const next = sim::original<int(int, const char *, int, ...)>("openat");
  return simulated(path) ? openSimulated(path, flags) : next(folder, path, flags, mode);
}

FILE *hookFopen(const char *path, const char *mode) {
  static auto *const next = sim::original<decltype(hookFopen)>("fopen");
  if (!simulated(path)) return next(path, mode);
  const int fd = openSimulated(path, O_CLOEXEC | (std::strpbrk(mode, "wa+") == nullptr ? O_RDONLY : O_RDWR));
  return fd < 0 ? nullptr : fdopen(fd, mode);
}

int hookAccess(const char *path, int mode) {
  static auto *const next = sim::original<decltype(hookAccess)>("access");
  if (!simulated(path)) return next(path, mode);
  return sim::answering(-1, [&] {
    // R_OK, W_OK and X_OK are the same bits as the permissions of others.
    if ((modeOf(find(path).second.kind) & mode) != static_cast<mode_t>(mode)) sim::refuse(EACCES);
    return 0;
  });
}

int hookStat(const char *path, struct stat *status) {
  return simulated(path) ? statSimulated(path, status, true) : fstatat(AT_FDCWD, path, status, 0);
}

// This is what a program built before glibc 2.33 calls.
int hookOldStat(int /*version*/, const char *path, struct stat *status) { return hookStat(path, status); }

int hookLstat(const char *path, struct stat *status) {
  return simulated(path) ? statSimulated(path, status, false)
                         : fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

ssize_t hookReadlink(const char *path, char *target, size_t size) {
  if (!simulated(path)) return readlinkat(AT_FDCWD, path, target, size);
  return sim::answering<ssize_t>(-1, [&] {
    const Tree::Entry &entry = find(path, false).second;
    if (entry.kind != Tree::Kind::kLink) sim::refuse(EINVAL);
    return static_cast<ssize_t>(entry.content.copy(target, size));
  });
}

char *hookRealpath(const char *path, char *resolved) {
  // By name alone, dlsym may give the oldest version, which cannot allocate its answer.
  static auto *const next =
      reinterpret_cast<decltype(hookRealpath) *>(dlvsym(RTLD_NEXT, "realpath", "GLIBC_2.3"));
  if (!simulated(path)) return next(path, resolved);
  return sim::answering<char *>(nullptr, [&] {
    const std::string &real = find(path).first;
    return resolved == nullptr ? strdup(real.c_str())
                               : static_cast<char *>(std::memcpy(resolved, real.c_str(), real.size() + 1));
  });
}
