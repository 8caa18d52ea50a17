// Reads the parts of a dpas that other instructions lack. Its operands have no region: each is packed.
#include "eu/matrix.h"
#include "eu/operand_parser.h"
#include "eu/registers.h"

namespace sim {
namespace {

using Kind = Precision::Kind;

constexpr Name<Precision> kPrecisions[] = {
    {"u2", {Kind::kUnsigned, 2}}, {"s2", {Kind::kSigned, 2}},      {"u4", {Kind::kUnsigned, 4}},
    {"s4", {Kind::kSigned, 4}},   {"ub", {Kind::kUnsigned, 8}},    {"b", {Kind::kSigned, 8}},
    {"hf", {Kind::kHalf, 16}},    {"bf", {Kind::kBrainFloat, 16}}, {"tf32", {Kind::kTensorFloat, 32}},
};

// parseFactor reads A or B, such as r12.0:s4. A subregister counts in elements.
Operand parseFactor(std::string_view text, Precision &precision, const Generation &generation) {
  Scanner scanner(text);
  scanner.expect("r");
  const unsigned number = scanner.numberUpTo(reg::kGeneralRegisters - 1);
  const unsigned element = scanner.take(".") ? scanner.numberUpTo(UINT8_MAX) : 0;
  scanner.expect(":");
  precision = lookUp(kPrecisions, scanner.word(), "matrix precision");
  Operand operand;
  operand.file = File::kGeneral;
  operand.offset = reg::kGeneral + number * generation.registerBytes + element * precision.bits / 8;
  return operand;
}

void requireGeneral(const Operand &operand, unsigned bytes, const Generation &generation) {
  const unsigned end = reg::kGeneral + reg::kGeneralRegisters * generation.registerBytes;
  if (operand.file != File::kGeneral || operand.modified() || operand.offset + bytes > end) {
    Scanner::refuse("a matrix that is not a plain run of general registers");
  }
}

}  // namespace

void parseMatrixSize(Scanner &scanner, Instruction &instruction) {
  const unsigned depth = scanner.numberUpTo(MatrixShape::kDepth);
  if (depth != MatrixShape::kDepth) Scanner::refuse("a systolic depth other than 8");
  scanner.expect("x");
  instruction.matrix.rows = scanner.numberUpTo(MatrixShape::kMostRows);
  if (instruction.matrix.rows == 0) Scanner::refuse("a matrix of no rows");
  scanner.expect(" ");
}

void parseMatrixOperands(Scanner &scanner, Instruction &instruction, const Generation &generation) {
  Operand &d = instruction.destination;
  auto &[c, b, a] = instruction.sources;
  d = parseRegister(scanner.word(), generation);
  c = parseRegister(scanner.word(), generation);
  b = parseFactor(scanner.word(), instruction.matrix.b, generation);
  a = parseFactor(scanner.word(), instruction.matrix.a, generation);
  instruction.sourceCount = instruction.sources.size();

  requireGeneral(d, bytesOfRows(instruction, d), generation);
  if (c.file != File::kNull) requireGeneral(c, bytesOfRows(instruction, c), generation);
  requireGeneral(b, bytesOfB(instruction), generation);
  requireGeneral(a, bytesOfA(instruction), generation);
}

}  // namespace sim
