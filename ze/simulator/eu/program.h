// From an instruction pointer to an instruction that is ready to run.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/memory.h"
#include "eu/iga.h"
#include "eu/instruction.h"

namespace sim {

// Decoder decodes each distinct instruction once. It goes by content, so
// nothing needs invalidating when the driver reuses an address. Any thread may use it.
class Decoder {
 public:
  // A disassembler gives an instruction's text, as Iga does. It is called by one thread at a time.
  using Disassembler = std::function<std::string(const InstructionBytes &)>;

  Decoder(const Generation &generation, Disassembler disassemble);

  const Instruction &decode(const InstructionBytes &bytes);

 private:
  const Generation &generation_;
  Disassembler disassemble_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Instruction> compacted_;
  std::unordered_map<std::string, Instruction> native_;
};

// Program is the code that one host thread has met in one launch. It is
// decoded only when reached, since what follows a kernel in memory is not code.
class Program {
 public:
  // Step is an instruction at an address. What it takes to start one is copied here, to share cache lines.
  struct Step {
    Handler execute;
    const Instruction *instruction;
    uint32_t ip;
    LaneMask lanes;
    LaneMask forcedLanes;  // those that run even on a disabled channel
    uint8_t firstChannel;
    bool masksByPredicate;
  };

  // Stretch is the instructions up to and including the next one that ends a turn, less those that do
  // nothing.
  struct Stretch {
    std::vector<Step> steps;
    uint32_t bytes = 0;
  };

  Program(Decoder &decoder, Memory &memory, uint64_t base)
      : decoder_(decoder), memory_(memory), base_(base) {}

  const Stretch &stretchAt(uint32_t ip) {
    Recent &recent = recent_[ip / kAlignment % recent_.size()];
    if (recent.stretch != nullptr && recent.ip == ip) return *recent.stretch;
    const Stretch &stretch = findStretch(ip);
    recent = {ip, &stretch};
    return stretch;
  }

 private:
  static constexpr uint32_t kAlignment = 8;

  struct Recent {
    uint32_t ip = 0;
    const Stretch *stretch = nullptr;
  };

  const Stretch &findStretch(uint32_t ip);

  Decoder &decoder_;
  Memory &memory_;
  uint64_t base_;
  std::unordered_map<uint32_t, Stretch> stretches_;
  std::array<Recent, 512> recent_{};  // spares most look-ups in the map
};

}  // namespace sim
