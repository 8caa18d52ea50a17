#include "eu/counting.h"

#include <optional>

#include "common/counters.h"
#include "eu/matrix.h"

namespace sim {
namespace {

unsigned operationsPerLane(const Instruction &instruction) {
  constexpr unsigned kMultiplyAndAdd = 2;
  switch (instruction.opcode) {
    // A sum counts once, of two terms or of three. The compiler shortens a chain of dependent sums by
    // making an add3 repeat an addition that it also keeps, which is no further work of the program's.
    case Opcode::kAdd:
    case Opcode::kAdd3:
    case Opcode::kMach:
    case Opcode::kMacl:
      return 1;
    case Opcode::kMul: {
      // A product of dwords begins with a mul into the accumulator, and counts at the mach or macl that ends
      // it.
      const Operand &destination = instruction.destination;
      return destination.file == File::kAccumulator && !isFloat(destination.type) ? 0 : 1;
    }
    case Opcode::kMad:
    case Opcode::kMac:
      return kMultiplyAndAdd;
    case Opcode::kDpas:
      return kMultiplyAndAdd * instruction.matrix.rows * matrixTerms(instruction.matrix);
    default:
      return 0;
  }
}

std::optional<Counter> counterOf(const MatrixShape &shape) {
  if (shape.a.kind == Precision::Kind::kHalf) return Counter::kMatrixHalfOperations;
  if (shape.a.kind == Precision::Kind::kBrainFloat) return Counter::kMatrixBrainFloatOperations;
  if (shape.a.bits == 8 && shape.b.bits == 8) return Counter::kMatrixByteOperations;
  return std::nullopt;
}

std::optional<Counter> counterOf(const Instruction &instruction) {
  if (instruction.opcode == Opcode::kDpas) return counterOf(instruction.matrix);
  const Type type = instruction.destination.type;
  if (!isFloat(type)) return Counter::kIntegerOperations;
  if (type == Type::kHF) return Counter::kHalfOperations;
  if (type == Type::kF) return Counter::kSingleOperations;
  if (type == Type::kDF) return Counter::kDoubleOperations;
  return std::nullopt;
}

}  // namespace

bool countsOperations(const Instruction &instruction) {
  return instruction.laneCount > 1 && operationsPerLane(instruction) != 0;
}

void countOperations(Thread & /*thread*/, const Instruction &instruction, LaneMask lanes) {
  const std::optional<Counter> counter = counterOf(instruction);
  const uint64_t laneCount = __builtin_popcount(lanes);
  if (counter) Counters::add(*counter, laneCount * operationsPerLane(instruction));
}

}  // namespace sim
