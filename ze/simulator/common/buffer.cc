#include "common/buffer.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace sim {

std::shared_ptr<Buffer> Buffer::allocate(uint64_t size, std::atomic<uint64_t> *used) {
  void *pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  std::shared_ptr<Buffer> buffer(new Buffer(pages, size));
  buffer->owned_ = true;
  buffer->used_ = used;
  if (used != nullptr) *used += size;
  return buffer;
}

std::shared_ptr<Buffer> Buffer::borrow(void *data, uint64_t size) {
  return std::shared_ptr<Buffer>(new Buffer(data, size));
}

Buffer::~Buffer() {
  if (owned_) munmap(data_, size_);
  if (used_ != nullptr) *used_ -= size_;
}

void Buffer::alias(void *range, uint64_t size) const {
  if (!owned_ || size > size_) throw std::system_error(EINVAL, std::generic_category());
  // With an old size of 0, mremap maps shared pages a second time. That needs no file.
  if (mremap(data_, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, range) == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace sim
