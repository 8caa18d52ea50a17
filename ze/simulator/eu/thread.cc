#include "eu/thread.h"

#include "common/stop.h"

namespace sim {
namespace {

// The dwords of r0, the header that hardware gives each thread.
enum HeaderDword : unsigned {
  kIndirectData = 0,
  kGroupX = 1,
  kPlaceInGroup = 2,
  kScratchSize = 3,
  kBindingTable = 4,
  kScratchPointer = 5,
  kGroupY = 6,
  kGroupZ = 7,
};
constexpr Bits kThreadIndex{7, 0};

constexpr unsigned kThreadsPerMessageId = 64;

// spread puts a number's bits, in order, into the bits that are not reserved.
uint32_t spread(uint32_t number, uint32_t reserved) {
  for (; reserved != 0; reserved &= reserved - 1) {
    const uint32_t below = lowBits(__builtin_ctz(reserved));
    number = (number & below) | (number & ~below) << 1;
  }
  return number;
}

// Before COMPUTE_WALKER, hardware gives each thread the offset of its own scratch.
uint32_t startOffsetScratch(const Surroundings &around, unsigned slot) {
  const Launch &launch = around.launch;
  const uint32_t size = kKiB << launch.scratch.sizeExponent;
  const uint32_t offset = launch.scratch.pointer + slot * size;
  if (launch.scratch.pointer != 0)
    around.random.spoil(around.memory.at(launch.heaps.general + offset, size), size);
  return offset;
}

void writeHeader(Thread &thread, unsigned index) {
  const Surroundings &around = *thread.surroundings;
  const Launch &launch = around.launch;
  std::array<uint32_t, reg::kLargestRegisterBytes / sizeof(uint32_t)> header{};
  header[kGroupX] = thread.group->id[0];
  header[kGroupY] = thread.group->id[1];
  header[kGroupZ] = thread.group->id[2];
  header[kBindingTable] = launch.bindingTableOffset;
  if (around.generation.computeWalker) {
    const unsigned count = launch.threadsPerGroup();
    header[kIndirectData] = launch.indirectDataOffset;
    header[kPlaceInGroup] =
        kThreadIndex.holding(index) | kBarrierProducers.holding(count) | kBarrierConsumers.holding(count);
    header[kScratchPointer] = launch.scratch.pointer;
  } else {
    header[kScratchSize] = launch.scratch.sizeExponent;
    header[kScratchPointer] = startOffsetScratch(around, thread.slot) | thread.slot;
  }
  std::memcpy(thread.registers.data(), header.data(), around.generation.registerBytes);
}

LaneMask reduceGroups(uint32_t flags, const Instruction &instruction) {
  const Predicate &predicate = instruction.predicate;
  return lanesWhere(instruction.lanes, [&](unsigned lane) {
    uint32_t group = instruction.lanes << instruction.flagBit;
    if (predicate.groupLanes != 0) {
      const unsigned first = (instruction.flagBit + lane) / predicate.groupLanes * predicate.groupLanes;
      group = lowBits(predicate.groupLanes) << first;
    }
    return predicate.mode == Predicate::Mode::kAll ? (flags & group) == group : (flags & group) != 0;
  });
}

unsigned flagOffset(const Instruction &instruction) {
  return reg::kFlag + instruction.flagRegister * sizeof(uint32_t);
}

}  // namespace

void Thread::spoilRegisters(const Generation &generation, Random &random) {
  random.spoil(&registers[reg::kGeneral], size_t{reg::kGeneralRegisters} * generation.registerBytes);
  random.spoil(&registers[reg::kAccumulator], reg::kState - reg::kAccumulator);
}

void Thread::start(Surroundings &around, Group &itsGroup, unsigned index, unsigned itsSlot) {
  const Launch &launch = around.launch;
  const size_t registerBytes = around.generation.registerBytes;
  surroundings = &around;
  group = &itsGroup;
  slot = itsSlot;
  state = State::kReady;
  barriersSignalled = 0;
  scratchInUse.clear();
  parked = 0;
  callMask = index + 1 == launch.threadsPerGroup() ? launch.lastThreadLanes : launch.lanes;

  writeHeader(*this, index);
  const std::vector<uint8_t> &payload = launch.payloads[index];
  std::copy(payload.begin(), payload.end(), &registers[registerBytes]);
  nextIp = launch.kernelOffset;
  setDword(reg::kEnabled, callMask);
  setDword(reg::kDispatchMask, callMask);
  setDword(reg::kVectorMask, callMask);
  setDword(reg::kControl, reg::kRoundingMode.holding(launch.roundingMode) |
                              reg::kKeepSingleDenormals.holding(launch.keepsDenormals ? 1 : 0));
  // The compiler indexes private memory by a number that it makes of these two.
  setDword(reg::kState, spread(slot, around.generation.reservedStateBits));
  setDword(reg::kMessage, slot / kThreadsPerMessageId);
}

void Thread::run(unsigned turns) {
  Program &program = surroundings->program;
  state = State::kReady;
  // Code that is built for debugging polls this bit before it waits at a barrier.
  setDword(reg::kNotification, barriersSignalled != 0 && group->barriersPassed >= barriersSignalled ? 1 : 0);
  for (; turns > 0 && state == State::kReady; turns--) {
    // Only the last instruction of a stretch can branch.
    const Program::Stretch &stretch = program.stretchAt(nextIp);
    nextIp += stretch.bytes;
    for (const Program::Step &step : stretch.steps) execute(step);
  }
}

inline void Thread::execute(const Program::Step &step) {
  const Instruction &instruction = *step.instruction;
  setDword(reg::kInstruction, step.ip);
  LaneMask lanes = step.lanes & (step.forcedLanes | enabled() >> step.firstChannel);
  if (step.masksByPredicate) lanes &= predicated(instruction);
  try {
    if (lanes != 0 || instruction.endsTurn) step.execute(*this, instruction, lanes);
  } catch (const DeviceFault &fault) {
    throw DeviceFault(std::string(fault.what()) + ", in: " + instruction.text);
  } catch (const NotModelled &lack) {
    throw NotModelled(std::string(lack.what()) + ", in: " + instruction.text);
  }
}

LaneMask Thread::predicated(const Instruction &instruction) const {
  const Predicate &predicate = instruction.predicate;
  if (predicate.mode == Predicate::Mode::kNone) return instruction.lanes;
  const uint32_t flags = dword(flagOffset(instruction));
  const bool eachLane = predicate.mode == Predicate::Mode::kEachLane;
  const LaneMask chosen = eachLane ? flags >> instruction.flagBit : reduceGroups(flags, instruction);
  return (predicate.inverted ? ~chosen : chosen) & instruction.lanes;
}

void Thread::setFlags(const Instruction &instruction, LaneMask lanes, LaneMask values) {
  const uint32_t kept = dword(flagOffset(instruction)) & ~(lanes << instruction.flagBit);
  setDword(flagOffset(instruction), kept | (values & lanes) << instruction.flagBit);
}

}  // namespace sim
