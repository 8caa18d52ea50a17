#include "eu/program.h"

#include "common/counters.h"
#include "eu/counting.h"
#include "eu/matrix.h"

namespace sim {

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

const Program::Stretch &Program::findStretch(uint32_t ip) {
  const auto found = stretches_.find(ip);
  if (found != stretches_.end()) return found->second;
  Stretch stretch;
  for (bool ended = false; !ended;) {
    InstructionBytes bytes;
    memory_.read(base_ + ip + stretch.bytes, bytes.data(), bytes.size());
    const Instruction &instruction = decoder_.decode(bytes);
    if (instruction.execute != nullptr) {
      while (!stretch.steps.empty() && isDummyBefore(*stretch.steps.back().instruction, instruction)) {
        stretch.steps.pop_back();
      }
      const LaneMask forced = instruction.noMask ? instruction.lanes : 0;
      const auto addStep = [&](Handler execute) {
        stretch.steps.push_back({execute, &instruction, ip + stretch.bytes, instruction.lanes, forced,
                                 instruction.firstChannel, instruction.masksByPredicate});
      };
      if (Counters::on() && countsOperations(instruction)) addStep(countOperations);
      addStep(instruction.execute);
    }
    stretch.bytes += instruction.bytes;
    ended = instruction.endsTurn;
  }
  return stretches_[ip] = std::move(stretch);
}

}  // namespace sim
