#pragma once

#include <sys/stat.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "device/drm_file.h"
#include "device/tree.h"

namespace sim {

// Machine is the simulated GPUs of this process, and the files that are open on them.
// Its calls throw std::system_error where the kernel's would fail.
class Machine {
 public:
  // get makes the machine that the environment asks for, or ends the process. It is never destroyed.
  static Machine &get();
  // ifMade gives null until something has asked for the machine, and so before any file can be one of its.
  static Machine *ifMade() { return made_; }

  // Opened is what one of the machine's file descriptors stands for: a render node, or a shared buffer.
  struct Opened {
    unsigned device = 0;
    std::shared_ptr<DrmFile> file;
    std::weak_ptr<Buffer> buffer;
  };

  [[nodiscard]] const Tree &tree() const { return tree_; }

  void reseed(uint64_t seed);

  // open gives a file descriptor for a file or a render node of the tree.
  int open(const Tree::Entry &entry, int flags);

  // identify tells the machine's files by what fstat says, so that closing or duplicating one needs no hook.
  [[nodiscard]] std::optional<Opened> identify(const struct stat &status) const;
  [[nodiscard]] std::optional<Opened> identify(int fd) const;

  void ioctl(DrmFile &file, unsigned long request, void *argument);

 private:
  explicit Machine(const Settings &settings);

  std::string disassemble(const InstructionBytes &bytes);
  int adopt(Opened opened, uint64_t size, int flags);

  static inline std::atomic<Machine *> made_{nullptr};

  Tree tree_;
  std::unique_ptr<Iga> iga_;
  Decoder decoder_;
  std::deque<Device> devices_;
  mutable std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, Opened> opened_;
};

}  // namespace sim
