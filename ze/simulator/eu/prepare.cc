// Sorts a parsed instruction into its family.
#include "common/stop.h"
#include "eu/handlers.h"
#include "eu/registers.h"

namespace sim {
namespace {

Type unsignedOfSize(Type type) {
  if (type == Type::kHF || type == Type::kBF) return Type::kUW;
  if (type == Type::kF) return Type::kUD;
  return type == Type::kDF ? Type::kUQ : type;
}

// A move between floats of one type copies their bits, and the compiler moves integers that way.
bool copiesBits(const Instruction &instruction) {
  if (instruction.opcode != Opcode::kMov && instruction.opcode != Opcode::kSel) return false;
  if (instruction.saturate || instruction.condition != Condition::kNone) return false;
  for (size_t i = 0; i < instruction.sourceCount; i++) {
    const Operand &source = instruction.sources[i];
    if (source.type != instruction.destination.type || source.modified()) return false;
  }
  return true;
}

// Lane for lane, the implicit accumulator lies in acc0 as the destination does in its register.
Operand implicitAccumulator(const Operand &destination, const Generation &generation) {
  Operand accumulator = destination;
  accumulator.file = File::kAccumulator;
  accumulator.offset = reg::kAccumulator + destination.offset % generation.registerBytes;
  return accumulator;
}

bool usesAccumulator(const Instruction &instruction) {
  const Opcode opcode = instruction.opcode;
  return instruction.writesAccumulator || readsAccumulator(opcode) || opcode == Opcode::kAddc ||
         opcode == Opcode::kSubb;
}

void prepareArithmetic(Instruction &instruction, const Generation &generation) {
  Operand &destination = instruction.destination;
  if (copiesBits(instruction)) {
    for (Operand &source : instruction.sources) source.type = unsignedOfSize(source.type);
    destination.type = unsignedOfSize(destination.type);
  }
  if (instruction.opcode == Opcode::kCmp) destination.type = unsignedOfSize(destination.type);
  if (instruction.opcode == Opcode::kMach) {
    instruction.writesAccumulator = instruction.writesAccumulator || generation.machIsAlwaysHigh;
    if (!instruction.writesAccumulator) instruction.opcode = Opcode::kMacl;
  }
  if (usesAccumulator(instruction)) {
    const unsigned span = destination.laneOffsets[instruction.laneCount - 1];
    if (destination.indirect() || destination.rowLanes != 1 || span >= reg::kAccumulatorBytes / 2) {
      throw NotModelled("the accumulator with this destination");
    }
    instruction.accumulator = implicitAccumulator(destination, generation);
  }
  if (readsAccumulator(instruction.opcode)) {
    instruction.sources[2] = instruction.accumulator;
    instruction.sourceCount = 3;
  }

  // The compiler writes to null to wait for a message, which here has always arrived.
  if (destination.file == File::kNull && !instruction.setsFlags() && !usesAccumulator(instruction)) return;

  if (isFloat(instruction.sources[0].type)) {
    prepareFloat(instruction);
  } else if (isFloat(destination.type)) {
    prepareIntegerToFloat(instruction);
  } else {
    prepareInteger(instruction);
  }
}

}  // namespace

void prepare(Instruction &instruction, const Generation &generation) {
  const Opcode opcode = instruction.opcode;
  // The predicate of sel chooses between its sources instead.
  instruction.masksByPredicate =
      instruction.predicate.mode != Predicate::Mode::kNone && opcode != Opcode::kSel;
  // A thread can tell that another has run only through memory, or by waiting for it in a loop.
  instruction.endsTurn = !isArithmetic(opcode) && opcode != Opcode::kNop && opcode != Opcode::kDpas;
  try {
    if (isArithmetic(opcode)) {
      prepareArithmetic(instruction, generation);
    } else if (opcode == Opcode::kDpas) {
      prepareMatrix(instruction, generation);
    } else if (isBranch(opcode)) {
      prepareBranch(instruction);
    } else if (opcode == Opcode::kSend) {
      prepareSend(instruction, generation);
    } else if (opcode == Opcode::kBarrierWait) {
      instruction.execute = waitAtBarrier;
    }
  } catch (const NotModelled &lack) {
    throw NotModelled(std::string(lack.what()) + ", in: " + instruction.text);
  }
}

}  // namespace sim
