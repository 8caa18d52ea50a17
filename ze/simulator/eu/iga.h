#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "common/gpu.h"

namespace sim {

// InstructionBytes has room for a native instruction. A compacted one uses the first half.
using InstructionBytes = std::array<uint8_t, 16>;

// Iga is Intel's own disassembler, which comes with its compiler. It serves one thread at a time.
class Iga {
 public:
  // It throws NotModelled if no installed IGA knows the generation.
  explicit Iga(const Generation &generation);
  Iga(const Iga &) = delete;
  Iga &operator=(const Iga &) = delete;
  ~Iga();

  // disassemble throws NotModelled for bytes that IGA refuses.
  std::string disassemble(const InstructionBytes &bytes);

 private:
  void *library_ = nullptr;
  void *context_ = nullptr;
};

}  // namespace sim
