// Control flow. A thread has one instruction pointer. Channels that go another way are parked with the
// address at which they resume, and when none is left the thread jumps to the next place where some may.
#include "common/stop.h"
#include "eu/handlers.h"
#include "eu/thread.h"

namespace sim {
namespace {

// Branch is one execution of a branch instruction.
class Branch {
 public:
  Branch(Thread &thread, const Instruction &instruction)
      : thread_(thread), instruction_(instruction), here_(thread.ip()), following_(thread.nextIp) {}

  void execute() {
    const uint32_t jip = here_ + instruction_.jip;
    const uint32_t uip = here_ + instruction_.uip;
    switch (instruction_.opcode) {
      case Opcode::kJmpi:
        return jump();
      case Opcode::kGoto:
        return instruction_.uip > 0 ? leave(taken(), uip) : repeat(uip);
      case Opcode::kIf:
        return leave(thread_.enabled() & ~taken(), jip);
      case Opcode::kElse:
        park(thread_.enabled(), jip);
        resume(following_);
        return goOn();
      case Opcode::kWhile:
        resume(here_);
        return repeat(jip);
      case Opcode::kBreak:
        return leave(taken(), uip + thread_.surroundings->program.stretchAt(uip).bytes);  // past the while
      case Opcode::kCont:
        return leave(taken(), uip);
      case Opcode::kCall:
        return call(here_ + target());
      case Opcode::kCalla:
        return call(target());
      case Opcode::kRet:
        return returnToCaller();
      default:  // join and endif
        resume(here_);
        return goOn();
    }
  }

 private:
  [[nodiscard]] bool predicateHolds() const { return hasLane(thread_.predicated(instruction_), 0); }

  // taken gives the channels that branch. A branch of one lane decides for them all.
  [[nodiscard]] LaneMask taken() const {
    if (instruction_.laneCount == 1) return predicateHolds() ? thread_.enabled() : 0;
    return thread_.predicated(instruction_) << instruction_.firstChannel & thread_.enabled();
  }

  [[nodiscard]] uint32_t target() const {
    return instruction_.sourceCount == 0 ? instruction_.jip : thread_.dword(instruction_.sources[0].offset);
  }

  void park(LaneMask channels, uint32_t address) {
    eachLaneIn(channels, [&](size_t channel) { thread_.resumeAt[channel] = address; });
    thread_.parked |= channels;
    thread_.setDword(reg::kEnabled, thread_.enabled() & ~channels);
  }

  void resume(uint32_t address) {
    const LaneMask due = lanesWhere(thread_.parked & thread_.callMask,
                                    [&](size_t channel) { return thread_.resumeAt[channel] == address; });
    thread_.parked &= ~due;
    thread_.setDword(reg::kEnabled, thread_.enabled() | due);
  }

  void goTo(uint32_t address) {
    thread_.nextIp = address;
    resume(address);
  }

  void goOn() { goTo(thread_.enabled() != 0 ? following_ : here_ + instruction_.jip); }

  // leave sends some channels forward.
  void leave(LaneMask channels, uint32_t address) {
    park(channels, address);
    goOn();
  }

  // repeat sends the channels that branch backward, while the others wait for the loop to end.
  void repeat(uint32_t address) {
    const LaneMask again = taken();
    if (again == 0) return goTo(following_);
    park(thread_.enabled() & ~again, following_);
    goTo(address);
  }

  // jmpi moves the whole thread, and leaves the channels as they are.
  void jump() {
    const bool fromNext = instruction_.sourceCount != 0 && thread_.surroundings->generation.jumpsFromNext;
    if (predicateHolds()) thread_.nextIp = (fromNext ? following_ : here_) + target();
  }

  // A call saves the return address and the caller's channels in two dwords.
  void call(uint32_t address) {
    const LaneMask calling = taken();
    const bool wholeThread = instruction_.noMask && instruction_.laneCount == 1;
    if (wholeThread ? !predicateHolds() : calling == 0) return;
    thread_.setDword(instruction_.destination.offset, following_);
    thread_.setDword(instruction_.destination.offset + sizeof(uint32_t), thread_.callMask);
    park(thread_.enabled() & ~calling, following_);
    thread_.callMask = calling;
    thread_.nextIp = address;
  }

  void returnToCaller() {
    const unsigned saved = instruction_.sources[0].offset;
    const uint32_t address = thread_.dword(saved);
    const LaneMask returning = taken();
    park(returning, address);
    thread_.callMask &= ~returning;
    if (thread_.callMask != 0) return goTo(following_);
    thread_.callMask = thread_.dword(saved + sizeof(uint32_t));
    goTo(address);
  }

  Thread &thread_;
  const Instruction &instruction_;
  uint32_t here_;
  uint32_t following_;
};

void execute(Thread &thread, const Instruction &instruction, LaneMask /*lanes*/) {
  Branch(thread, instruction).execute();
}

}  // namespace

void prepareBranch(Instruction &instruction) {
  if (instruction.opcode == Opcode::kRet && instruction.sourceCount == 0)
    throw NotModelled("a return to a label");
  instruction.execute = execute;
}

}  // namespace sim
