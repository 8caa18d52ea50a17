// The matrix engine. A, C and D lie in registers row after row. Each column of B is a string of elements that
// runs down one dword of consecutive registers.
#include "eu/matrix.h"

#include <algorithm>

#include "common/stop.h"
#include "eu/half.h"
#include "eu/handlers.h"
#include "eu/thread.h"

namespace sim {
namespace {

using Kind = Precision::Kind;

// An engine has a column for each dword of a register.
constexpr size_t kNarrowEngine = 8;
constexpr size_t kWideEngine = 16;

constexpr unsigned kDwordBits = 32;
constexpr unsigned kMostTermsPerStage = 8;
constexpr unsigned kMostTerms = MatrixShape::kDepth * kMostTermsPerStage;

// A stage of the engine takes a dword's worth of the wider precision. The documents call this OPS_PER_CHAN.
unsigned termsPerStage(const MatrixShape &shape) {
  return std::min(kDwordBits / std::max(shape.a.bits, shape.b.bits), kMostTermsPerStage);
}

// elementOf takes an element from a string of dwords that lie a pitch apart, lowest bits first.
uint32_t elementOf(const uint8_t *dwords, size_t pitch, unsigned index, Precision precision) {
  const unsigned bit = index * precision.bits;
  const auto dword = load<uint32_t>(dwords + bit / kDwordBits * pitch);
  return dword >> (bit % kDwordBits) & lowBits(precision.bits);
}

// Integers multiply and add in dwords, and so wrap around.
struct Integers {
  using Number = uint32_t;

  static Number factor(uint32_t bits, Precision precision) {
    return precision.kind == Kind::kSigned ? signExtend(bits, precision.bits) : bits;
  }
  static Number read(const uint8_t *from, Type /*type*/) { return load<uint32_t>(from); }
  static Number endStage(Number sum) { return sum; }
  static void write(uint8_t *to, Type /*type*/, Number sum) { store(to, sum); }
};

// Each stage hands a float to the next. The documents do not say how it rounds: here the products are exact,
// the stage's sum rounds to the nearest, and denormals are kept.
struct Reals {
  using Number = double;

  static Number factor(uint32_t bits, Precision precision) {
    constexpr Bits kTensorFloat{31, 13};
    if (precision.kind == Kind::kHalf) return Half{static_cast<uint16_t>(bits)}.value();
    if (precision.kind == Kind::kBrainFloat) return BrainFloat{static_cast<uint16_t>(bits)}.value();
    const uint32_t single = kTensorFloat.inPlace(bits);
    return load<float>(&single);
  }

  static Number read(const uint8_t *from, Type type) {
    if (type == Type::kHF) return load<Half>(from).value();
    if (type == Type::kBF) return load<BrainFloat>(from).value();
    return load<float>(from);
  }

  static Number endStage(Number sum) { return static_cast<float>(sum); }

  static void write(uint8_t *to, Type type, Number sum) {
    if (type == Type::kHF) return store(to, Half::of(sum));
    if (type == Type::kBF) return store(to, BrainFloat::of(sum));
    store(to, static_cast<float>(sum));
  }
};

// Product is one dpas under way, in Integers or in Reals.
template <class Arithmetic, size_t kColumns>
class Product {
 public:
  using Number = typename Arithmetic::Number;

  // This reads all of A and B, which D may then overwrite.
  Product(Thread &thread, const Instruction &instruction)
      : thread_(thread), instruction_(instruction), shape_(instruction.matrix) {
    const unsigned terms = matrixTerms(shape_);
    const uint8_t *a = &thread.registers[instruction.sources[2].offset];
    for (unsigned i = 0; i < shape_.rows * terms; i++) {
      a_[i] = Arithmetic::factor(elementOf(a, sizeof(uint32_t), i, shape_.a), shape_.a);
    }
    const size_t registerBytes = kColumns * sizeof(uint32_t);
    for (unsigned column = 0; column < kColumns; column++) {
      const uint8_t *b = &thread.registers[instruction.sources[1].offset + column * sizeof(uint32_t)];
      for (unsigned term = 0; term < terms; term++) {
        b_[term][column] = Arithmetic::factor(elementOf(b, registerBytes, term, shape_.b), shape_.b);
      }
    }
  }

  void finish(LaneMask columns) {
    const Operand &d = instruction_.destination;
    for (unsigned row = 0; row < shape_.rows; row++) {
      const Row sums = sumsOf(row);
      eachLaneIn(columns,
                 [&](size_t column) { Arithmetic::write(at(d, row, column), d.type, sums[column]); });
    }
  }

 private:
  using Row = std::array<Number, kColumns>;

  [[nodiscard]] uint8_t *at(const Operand &cOrD, size_t row, size_t column) const {
    return &thread_.registers[cOrD.offset + (row * kColumns + column) * bytesOf(cOrD.type)];
  }

  [[nodiscard]] Row rowOfC(size_t row) const {
    const Operand &c = instruction_.sources[0];
    Row values{};
    if (c.file == File::kNull) return values;
    for (size_t column = 0; column < kColumns; column++)
      values[column] = Arithmetic::read(at(c, row, column), c.type);
    return values;
  }

  [[nodiscard]] Row sumsOf(size_t row) const {
    const unsigned perStage = termsPerStage(shape_);
    const Number *a = &a_[row * MatrixShape::kDepth * perStage];
    Row sums = rowOfC(row);
    for (unsigned stage = 0; stage < MatrixShape::kDepth; stage++) {
      Row dots{};
      for (unsigned term = stage * perStage; term < (stage + 1) * perStage; term++) {
        for (size_t column = 0; column < kColumns; column++) dots[column] += a[term] * b_[term][column];
      }
      for (size_t column = 0; column < kColumns; column++)
        sums[column] = Arithmetic::endStage(sums[column] + dots[column]);
    }
    return sums;
  }

  Thread &thread_;
  const Instruction &instruction_;
  const MatrixShape &shape_;
  std::array<Number, size_t{MatrixShape::kMostRows} * kMostTerms> a_;  // row after row
  std::array<Row, kMostTerms> b_;
};

template <class Arithmetic>
void multiply(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  if (instruction.laneCount == kNarrowEngine)
    return Product<Arithmetic, kNarrowEngine>(thread, instruction).finish(lanes);
  Product<Arithmetic, kWideEngine>(thread, instruction).finish(lanes);
}

void lackEngine(Thread & /*thread*/, const Instruction & /*instruction*/, LaneMask /*lanes*/) {
  throw DeviceFault("a matrix instruction on a GPU that has no matrix engine");
}

// accumulates reports whether C or D may have this type, by the documents' table of legal combinations.
bool accumulates(Type type, Precision factors) {
  if (factors.isInteger()) return type == Type::kD || type == Type::kUD;
  if (type == Type::kHF) return factors.kind == Kind::kHalf;
  if (type == Type::kBF) return factors.kind == Kind::kBrainFloat;
  return type == Type::kF;
}

bool typesAreLegal(const Instruction &instruction) {
  const MatrixShape &shape = instruction.matrix;
  const Operand &c = instruction.sources[0];
  const bool factorsAgree = shape.a.isInteger() ? shape.b.isInteger() : shape.a.kind == shape.b.kind;
  const bool cAgrees = c.file == File::kNull || accumulates(c.type, shape.a);
  return factorsAgree && cAgrees && accumulates(instruction.destination.type, shape.a);
}

}  // namespace

unsigned matrixTerms(const MatrixShape &shape) { return MatrixShape::kDepth * termsPerStage(shape); }

bool isDummyBefore(const Instruction &dummy, const Instruction &next) {
  if (dummy.opcode != Opcode::kDpas || next.opcode != Opcode::kDpas || !dummy.joinsNext) return false;
  const auto &[c, b, a] = dummy.sources;
  const bool overwritten = dummy.destination.offset == next.destination.offset &&
                           bytesOfRows(dummy, dummy.destination) == bytesOfRows(next, next.destination);
  return c.file == File::kNull && a.offset == b.offset && overwritten;
}

unsigned bytesOfA(const Instruction &instruction) {
  const MatrixShape &shape = instruction.matrix;
  return shape.rows * matrixTerms(shape) * shape.a.bits / 8;
}

unsigned bytesOfB(const Instruction &instruction) {
  const MatrixShape &shape = instruction.matrix;
  const unsigned columnBits = roundUp(uint64_t{matrixTerms(shape)} * shape.b.bits, kDwordBits);
  return instruction.laneCount * columnBits / 8;
}

unsigned bytesOfRows(const Instruction &instruction, const Operand &cOrD) {
  return instruction.matrix.rows * instruction.laneCount * bytesOf(cOrD.type);
}

void prepareMatrix(Instruction &instruction, const Generation &generation) {
  if (!generation.matrixEngine) {
    instruction.execute = lackEngine;
    return;
  }
  if (instruction.laneCount * sizeof(uint32_t) != generation.registerBytes) {
    throw NotModelled("a matrix instruction that is not as wide as a register");
  }
  if (!typesAreLegal(instruction) || instruction.condition != Condition::kNone) {
    throw NotModelled("this form of matrix instruction");
  }
  instruction.execute = instruction.matrix.a.isInteger() ? multiply<Integers> : multiply<Reals>;
}

}  // namespace sim
