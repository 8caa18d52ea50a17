#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "common/pending_jobs.h"

namespace sim {

// Buffer is the pages behind a GEM object.
class Buffer {
 public:
  // allocate gives zeroed pages that cost nothing until they are touched. While the
  // buffer lives, its size counts in *used, if that is not null. It throws std::system_error.
  static std::shared_ptr<Buffer> allocate(uint64_t size, std::atomic<uint64_t> *used = nullptr);

  // borrow wraps the caller's own memory.
  static std::shared_ptr<Buffer> borrow(void *data, uint64_t size);

  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer();

  [[nodiscard]] uint8_t *data() const { return data_; }
  [[nodiscard]] uint64_t size() const { return size_; }

  // alias makes a range that the caller has mapped show this buffer's pages. It throws std::system_error.
  void alias(void *range, uint64_t size) const;

  // The submitted jobs that name the buffer, on any GPU that shares it.
  PendingJobs pendingJobs;

 private:
  Buffer(void *data, uint64_t size) : data_(static_cast<uint8_t *>(data)), size_(size) {}

  uint8_t *data_;
  uint64_t size_;
  bool owned_ = false;
  std::atomic<uint64_t> *used_ = nullptr;
};

}  // namespace sim
