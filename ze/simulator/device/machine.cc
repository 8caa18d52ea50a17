#include "device/machine.h"

#include <fcntl.h>
#include <libdrm/drm.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/stop.h"
#include "device/sysfs.h"

namespace sim {
namespace {

Settings settingsOrQuit() {
  try {
    return Settings::fromEnvironment();
  } catch (const std::invalid_argument &error) {
    quit(ExitStatus::kBadSetting, error.what());
  }
}

// IGA comes with the compiler, so its absence is an error. As a skip of every kernel it could look green.
std::unique_ptr<Iga> openIgaOrQuit(const Gpu &gpu) {
  try {
    return std::make_unique<Iga>(gpu.generation);
  } catch (const NotModelled &lack) {
    quit(ExitStatus::kNoDecoder, lack.what());
  }
}

// Every file of the machine is an anonymous one, so none outlives the process.
int anonymousFile(const std::string &content, int flags) {
  const int fd = memfd_create("zetest-sim", (flags & O_CLOEXEC) != 0 ? MFD_CLOEXEC : 0);
  if (fd < 0) refuse(errno);
  if (pwrite(fd, content.data(), content.size(), 0) != static_cast<ssize_t>(content.size())) {
    close(fd);
    refuse(ENOSPC);
  }
  return fd;
}

// This goes past our own hook, which would answer for a render node.
std::optional<struct stat> statusOf(int fd) {
  struct stat status {};
  if (syscall(SYS_fstat, fd, &status) != 0) return std::nullopt;
  return status;
}

}  // namespace

Machine &Machine::get() {
  static auto *machine = new Machine(settingsOrQuit());
  made_ = machine;
  return *machine;
}

Machine::Machine(const Settings &settings)
    : tree_(makeTree(settings)), decoder_(settings.gpu->generation, [this](const InstructionBytes &bytes) {
        return disassemble(bytes);
      }) {
  for (unsigned i = 0; i < settings.gpuCount; i++) devices_.emplace_back(settings, decoder_);
}

std::string Machine::disassemble(const InstructionBytes &bytes) {
  if (iga_ == nullptr) iga_ = openIgaOrQuit(devices_.front().gpu);
  return iga_->disassemble(bytes);
}

void Machine::reseed(uint64_t seed) {
  for (Device &device : devices_) device.units.reseed(seed);
}

int Machine::open(const Tree::Entry &entry, int flags) {
  if (entry.kind == Tree::Kind::kRenderNode) {
    Device &device = devices_[entry.device];
    const bool xe = device.gpu.kernelDriver == KernelDriver::kXe;
    return adopt({entry.device, xe ? openXe(device) : openI915(device), {}}, 0, flags);
  }
  if (entry.kind != Tree::Kind::kFile) refuse(EISDIR);
  if ((flags & O_ACCMODE) != O_RDONLY) refuse(EACCES);
  return anonymousFile(entry.content, flags);
}

int Machine::adopt(Opened opened, uint64_t size, int flags) {
  const int fd = anonymousFile("", flags);
  const std::optional<struct stat> status = statusOf(fd);
  // Whoever imports a buffer seeks to the end for its size.
  if (!status || ftruncate(fd, static_cast<off_t>(size)) != 0) {
    close(fd);
    refuse(ENOSPC);
  }
  const std::lock_guard lock(mutex_);
  opened_[{status->st_dev, status->st_ino}] = std::move(opened);
  return fd;
}

std::optional<Machine::Opened> Machine::identify(const struct stat &status) const {
  // Most files have a name, and are told apart without a lock that a fork could leave held.
  if (!S_ISREG(status.st_mode) || status.st_nlink != 0) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto found = opened_.find({status.st_dev, status.st_ino});
  if (found == opened_.end()) return std::nullopt;
  return found->second;
}

std::optional<Machine::Opened> Machine::identify(int fd) const {
  const std::optional<struct stat> status = statusOf(fd);
  return status ? identify(*status) : std::nullopt;
}

void Machine::ioctl(DrmFile &file, unsigned long request, void *argument) {
  auto *prime = static_cast<drm_prime_handle *>(argument);
  if (request == DRM_IOCTL_PRIME_HANDLE_TO_FD) {
    const std::shared_ptr<Buffer> buffer = file.buffers().get(prime->handle);
    prime->fd = adopt({0, nullptr, buffer}, buffer->size(), static_cast<int>(prime->flags));
  } else if (request == DRM_IOCTL_PRIME_FD_TO_HANDLE) {
    const std::shared_ptr<Buffer> buffer = identify(prime->fd).value_or(Opened{}).buffer.lock();
    if (buffer == nullptr) refuse(EBADF);
    prime->handle = file.buffers().share(buffer);
  } else {
    file.call(request, argument);
  }
}

}  // namespace sim
