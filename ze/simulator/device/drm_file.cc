#include "device/drm_file.h"

#include <libdrm/drm.h>
#include <unistd.h>

#include <system_error>

namespace sim {
namespace {

constexpr uint64_t kPageBytes = 4096;

// The keys of the hardware configuration table.
enum Key : uint32_t {
  kSlices = 1,
  kSubslices = 2,
  kEusPerSubslice = 3,
  kMemoryChannels = 10,
  kMemoryType = 11,
  kThreadsPerEu = 15,
  kRenderEngines = 23,
  kComputeEngines = 24,
  kContextSaveMiB = 62,
  kCacheBankKiB = 64,
  kLocalMemoryKiB = 65,
};
constexpr uint32_t kGddr6 = 4;

void reportVersion(drm_version &version, std::string_view name) {
  const size_t copied = name.copy(version.name, version.name_len);
  if (copied < version.name_len) version.name[copied] = '\0';
  version.name_len = name.size();
  version.version_major = 1;
  version.date_len = 0;
  version.desc_len = 0;
}

}  // namespace

void refuse(int error) { throw std::system_error(error, std::generic_category()); }

void Reply::copyTo(uint64_t address, uint32_t room) const {
  if (room == 0) return;
  if (room < bytes_.size()) refuse(EINVAL);
  std::copy(bytes_.begin(), bytes_.end(), pointer<uint8_t>(address));
}

void DrmFile::call(unsigned long request, void *argument) {
  const unsigned number = _IOC_NR(request);
  if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END) {
    callDriver(number - DRM_COMMAND_BASE, argument);
  } else if (request == DRM_IOCTL_VERSION) {
    reportVersion(*static_cast<drm_version *>(argument), driverName());
  } else if (request == DRM_IOCTL_GEM_CLOSE) {
    buffers_.remove(static_cast<drm_gem_close *>(argument)->handle);
  } else {
    refuse(EINVAL);
  }
}

uint32_t DrmFile::createBuffer(uint64_t size, bool inDeviceMemory) {
  if (size == 0) refuse(EINVAL);
  // A real driver moves other buffers to the host to make room, so only one that could never fit is refused.
  if (inDeviceMemory && size > device_.gpu.memoryBytes) refuse(ENOMEM);
  return buffers_.add(
      Buffer::allocate(roundUp(size, kPageBytes), inDeviceMemory ? &device_.usedMemory : nullptr));
}

uint64_t DrmFile::mmapOffset(uint32_t handle) const {
  buffers_.get(handle);  // refuses an unknown one
  return handle * kPageBytes;
}

std::shared_ptr<Buffer> DrmFile::bufferAtOffset(uint64_t mmapOffset) const {
  return buffers_.get(mmapOffset / kPageBytes);
}

Reply DrmFile::hardwareConfiguration() const {
  const Gpu &gpu = device_.gpu;
  const std::pair<Key, uint32_t> entries[] = {
      {kSlices, gpu.slices},
      {kSubslices, gpu.subslices},
      {kEusPerSubslice, gpu.eusPerSubslice},
      {kMemoryChannels, 8},
      {kMemoryType, kGddr6},
      {kThreadsPerEu, gpu.generation.threadsPerEu},
      {kRenderEngines, gpu.renderEngine ? 1 : 0},
      {kComputeEngines, gpu.computeEngines},
      {kContextSaveMiB, 64},
      {kCacheBankKiB, 512},
      {kLocalMemoryKiB, 128},
  };
  Reply reply;
  for (const auto &[key, value] : entries) {
    constexpr uint32_t kValueDwords = 1;
    reply.add(std::array<uint32_t, 3>{key, kValueDwords, value});
  }
  return reply;
}

uint64_t DrmFile::systemMemoryBytes() { return sysconf(_SC_PHYS_PAGES) * kPageBytes; }

std::vector<DrmFile::Engine> DrmFile::engines() const {
  std::vector<Engine> engines;
  if (device_.gpu.renderEngine) engines.push_back({kRender, 0});
  for (unsigned i = 0; i < device_.gpu.generation.copyEngines; i++)
    engines.push_back({kCopy, static_cast<uint16_t>(i)});
  for (unsigned i = 0; i < device_.gpu.computeEngines; i++)
    engines.push_back({kCompute, static_cast<uint16_t>(i)});
  return engines;
}

}  // namespace sim
