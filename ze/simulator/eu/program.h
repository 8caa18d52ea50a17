// From an instruction pointer to an instruction that is ready to run.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "common/memory.h"
#include "eu/iga.h"
#include "eu/instruction.h"

namespace sim {

// Decoder decodes each distinct instruction once. It goes by content, so
// nothing needs invalidating when the driver reuses an address. Any thread may use it.
class Decoder {
 public:
  // A disassembler gives an instruction's text. Tests have their own.
  using Disassembler = std::function<std::string(const InstructionBytes &)>;

  // This one opens IGA when it is first needed.
  explicit Decoder(const Generation &generation);
  Decoder(const Generation &generation, Disassembler disassemble);

  const Instruction &decode(const InstructionBytes &bytes);

 private:
  const Generation &generation_;
  Disassembler disassemble_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, Instruction> compacted_;
  std::unordered_map<std::string, Instruction> native_;
};

// Program is the instructions that one host thread has met in one launch. They are
// decoded only when reached, since what follows a kernel in memory is not code.
class Program {
 public:
  Program(Decoder &decoder, Memory &memory, uint64_t base) : decoder_(decoder), memory_(memory), base_(base) {}

  const Instruction &at(uint32_t ip) {
    if (ip / kPageBytes != pageNumber_) turnTo(ip / kPageBytes);
    const Instruction *&known = (*page_)[ip % kPageBytes / kAlignment];
    if (known == nullptr) known = &fetch(ip);
    return *known;
  }

 private:
  static constexpr uint32_t kAlignment = 8;
  static constexpr uint32_t kPageBytes = 4096;
  using Page = std::array<const Instruction *, kPageBytes / kAlignment>;

  void turnTo(uint32_t pageNumber);
  const Instruction &fetch(uint32_t ip);

  Decoder &decoder_;
  Memory &memory_;
  uint64_t base_;
  std::unordered_map<uint32_t, Page> pages_;
  uint32_t pageNumber_ = UINT32_MAX;
  Page *page_ = nullptr;
};

}  // namespace sim
