// A hardware thread, and what it shares with others.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/bits.h"
#include "common/memory.h"
#include "common/random.h"
#include "eu/instruction.h"
#include "eu/launch.h"
#include "eu/program.h"
#include "eu/registers.h"

namespace sim {

// How many threads meet at a barrier. A thread's header gives these, and its barrier message gives them back.
constexpr Bits kBarrierProducers{23, 16};
constexpr Bits kBarrierConsumers{31, 24};

// Surroundings are shared by the threads that one host thread runs for one launch.
struct Surroundings {
  const Generation &generation;
  const Launch &launch;
  Memory &memory;
  Program &program;
  Random &random;
  uint64_t mathSeed;  // the same for the whole launch, so that the math unit is a function of its input
};

// Group is a work group.
struct Group {
  std::array<uint32_t, 3> id{};
  std::vector<uint8_t> localMemory;
  unsigned liveThreads = 0;
  unsigned threadsAtBarrier = 0;
  uint64_t barriersPassed = 0;
};

struct Thread {
  enum class State : uint8_t { kReady, kSpinning, kAtBarrier, kEnded };

  // spoilRegisters puts garbage in every register that hardware does not set.
  void spoilRegisters(const Generation &generation, Random &random);

  // start makes this the thread of that index in a group. The slot is its number among all that the GPU can
  // hold.
  void start(Surroundings &around, Group &itsGroup, unsigned index, unsigned itsSlot);

  // run goes on until the thread ends, waits, or has sent or branched that many times.
  void run(unsigned turns);

  [[nodiscard]] bool canRun() const {
    return state == State::kAtBarrier ? group->barriersPassed >= barriersSignalled : state != State::kEnded;
  }

  [[nodiscard]] uint32_t dword(unsigned offset) const { return load<uint32_t>(&registers[offset]); }
  void setDword(unsigned offset, uint32_t value) { store(&registers[offset], value); }

  [[nodiscard]] uint32_t ip() const { return dword(reg::kInstruction); }
  [[nodiscard]] LaneMask enabled() const { return dword(reg::kEnabled); }

  // predicated gives the instruction's lanes that its predicate chooses: all, if it has none.
  [[nodiscard]] LaneMask predicated(const Instruction &instruction) const;
  // setFlags changes the instruction's flags for the given lanes.
  void setFlags(const Instruction &instruction, LaneMask lanes, LaneMask values);

  // The padding lets a last batch of lanes be read whole.
  alignas(64) std::array<uint8_t, reg::kEnd + kBatchLanes * sizeof(uint64_t)> registers{};

  Surroundings *surroundings = nullptr;
  Group *group = nullptr;
  unsigned slot = 0;
  State state = State::kEnded;
  uint32_t nextIp = 0;
  uint64_t barriersSignalled = 0;
  std::vector<uint64_t> scratchInUse;  // where each piece starts that the thread has touched

  // Channels that have branched away are parked until the thread reaches their resume address.
  LaneMask parked = 0;
  Lanes<uint32_t> resumeAt{};
  LaneMask callMask = 0;  // the channels that are in the current function

 private:
  void execute(const Program::Step &step);
};

}  // namespace sim
