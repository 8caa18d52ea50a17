#include "eu/program.h"

namespace sim {

Decoder::Decoder(const Generation &generation)
    : Decoder(generation, [&generation, iga = std::shared_ptr<Iga>()](const InstructionBytes &bytes) mutable {
        if (iga == nullptr) iga = std::make_shared<Iga>(generation);
        return iga->disassemble(bytes);
      }) {}

Decoder::Decoder(const Generation &generation, Disassembler disassemble)
    : generation_(generation), disassemble_(std::move(disassemble)) {}

const Instruction &Decoder::decode(const InstructionBytes &bytes) {
  const auto firstHalf = load<uint64_t>(bytes.data());
  const std::lock_guard lock(mutex_);
  if (const auto found = compacted_.find(firstHalf); found != compacted_.end()) return found->second;
  const std::string whole(bytes.begin(), bytes.end());
  if (const auto found = native_.find(whole); found != native_.end()) return found->second;

  Instruction instruction = parse(disassemble_(bytes), generation_);
  prepare(instruction, generation_);
  Instruction &kept = instruction.bytes == bytes.size() ? native_[whole] : compacted_[firstHalf];
  kept = std::move(instruction);
  return kept;
}

void Program::turnTo(uint32_t pageNumber) {
  pageNumber_ = pageNumber;
  page_ = &pages_[pageNumber];
}

const Instruction &Program::fetch(uint32_t ip) {
  InstructionBytes bytes;
  memory_.read(base_ + ip, bytes.data(), bytes.size());
  return decoder_.decode(bytes);
}

}  // namespace sim
