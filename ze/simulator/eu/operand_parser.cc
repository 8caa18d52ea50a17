#include "eu/operand_parser.h"

#include <algorithm>

#include "eu/registers.h"
#include "eu/scanner.h"

namespace sim {
namespace {

constexpr Name<Type> kTypes[] = {
    {"ub", Type::kUB}, {"b", Type::kB}, {"uw", Type::kUW}, {"w", Type::kW},
    {"ud", Type::kUD}, {"d", Type::kD}, {"uq", Type::kUQ}, {"q", Type::kQ},
    {"hf", Type::kHF}, {"f", Type::kF}, {"df", Type::kDF}, {"bf", Type::kBF},
};

constexpr Name<unsigned> kArchitectureRegisters[] = {
    {"a", reg::kAddress},    {"sr", reg::kState},    {"cr", reg::kControl},     {"ce", reg::kEnabled},
    {"tm", reg::kTimestamp}, {"msg", reg::kMessage}, {"n", reg::kNotification}, {"ip", reg::kInstruction},
};

// Shape is a region as assembly gives it: rows of `width` lanes, with strides that count elements.
struct Shape {
  unsigned rowStride = 1;
  unsigned width = 1;
  unsigned laneStride = 0;
  bool addressPerRow = false;
};

Shape parseShape(Scanner &scanner) {
  Shape shape;
  if (!scanner.take("<")) return shape;
  const unsigned first = scanner.numberUpTo(kMostLanes);
  shape.rowStride = first;
  if (scanner.take(",")) {  // <width,lane>
    shape = {0, first, scanner.numberUpTo(kMostLanes), true};
  } else if (scanner.take(";")) {
    const unsigned second = scanner.numberUpTo(kMostLanes);
    if (scanner.take(",")) {  // <row;width,lane>
      shape.width = second;
      shape.laneStride = scanner.numberUpTo(kMostLanes);
    } else if (second != 0) {  // <row;lane>, as three-source instructions leave the width out
      shape.width = first >= second ? first / second : kMostLanes;
      shape.laneStride = second;
    }
  }
  scanner.expect(">");
  if (shape.width == 0) Scanner::refuse("a region of no width");
  return shape;
}

void parseIndirect(Scanner &scanner, Operand &operand) {
  operand.file = File::kGeneral;
  operand.region = Region::kIndirect;
  operand.offset = reg::kAddress + sizeof(uint16_t) * scanner.numberUpTo(kMostLanes - 1);
  if (scanner.take(",")) operand.displacement = static_cast<int16_t>(scanner.number());
  scanner.expect("]");
}

void parseDirect(Scanner &scanner, Operand &operand, const Generation &generation) {
  const std::string_view name = scanner.until("0123456789.<");
  const unsigned index = scanner.seesDigit() ? scanner.numberUpTo(255) : 0;
  unsigned offset = 0;
  if (name == "r") {
    operand.file = File::kGeneral;
    offset = reg::kGeneral + index * generation.registerBytes;
  } else if (name == "acc" && index < reg::kAccumulatorBytes / reg::kLargestRegisterBytes) {
    operand.file = File::kAccumulator;
    offset = reg::kAccumulator + index * generation.registerBytes;
  } else if (name == "null") {
    offset = reg::kNull;
  } else if (name == "f" && index < reg::kFlagRegisters) {
    operand.file = File::kArchitecture;
    offset = reg::kFlag + index * sizeof(uint32_t);
  } else {
    operand.file = File::kArchitecture;
    offset = lookUp(kArchitectureRegisters, name, "register");
    if (index != 0) Scanner::refuse("this register");
  }
  // The macro instructions keep extra exponent bits in mme registers. math_unit.cc needs none.
  if (scanner.take(".mme")) {
    scanner.number();
  } else if (!scanner.take(".nomme") && scanner.take(".")) {
    offset += scanner.numberUpTo(reg::kLargestRegisterBytes - 1) * bytesOf(operand.type);
  }
  operand.offset = offset;
}

unsigned endOf(File file) {
  if (file == File::kGeneral) return reg::kGeneral + reg::kGeneralBytes;
  if (file == File::kAccumulator) return reg::kAccumulator + reg::kAccumulatorBytes;
  return file == File::kArchitecture ? reg::kNull : reg::kEnd;
}

void layOut(Operand &operand, Shape shape, unsigned laneCount) {
  const unsigned size = bytesOf(operand.type);
  bool scalar = true;
  bool packed = true;
  for (unsigned lane = 0; lane < laneCount; lane++) {
    const unsigned element = lane / shape.width * shape.rowStride + lane % shape.width * shape.laneStride;
    operand.laneOffsets[lane] = element * size;
    scalar = scalar && element == 0;
    packed = packed && element == lane;
    if (!operand.indirect() && operand.offset + (element + 1) * size > endOf(operand.file)) {
      Scanner::refuse("a region that leaves its register file");
    }
  }
  operand.rowLanes = shape.width;
  if (operand.indirect()) {
    operand.region = shape.addressPerRow ? Region::kIndirectPerRow : Region::kIndirect;
  } else if (scalar) {
    operand.region = Region::kScalar;
  } else {
    operand.region = packed ? Region::kPacked : Region::kStrided;
  }
}

Operand parseRegion(std::string_view text, unsigned laneCount, const Generation &generation) {
  Scanner typed(text);
  Scanner scanner(typed.until(":"));
  Operand operand;
  if (typed.take(":")) operand.type = lookUp(kTypes, typed.word(), "type");
  operand.negate = scanner.take("-");
  operand.invert = scanner.take("~");
  operand.absolute = scanner.take("(abs)");
  if (scanner.take("r[a0.")) {
    parseIndirect(scanner, operand);
  } else {
    parseDirect(scanner, operand, generation);
  }
  layOut(operand, parseShape(scanner), laneCount);
  scanner.expectEnd();
  return operand;
}

// unpackNibbles reads :v and :uv, which hold eight 4-bit integers.
void unpackNibbles(Operand &operand, uint32_t packed, const Instruction &instruction) {
  constexpr size_t kCount = 8;
  for (size_t i = 0; i < kCount; i++) {
    const uint64_t nibble = packed >> (4 * i) & 0xf;
    const uint64_t value = operand.type == Type::kW ? signExtend(nibble, 4) : nibble;
    store<uint16_t>(&operand.immediate[i * sizeof(uint16_t)], value);
  }
  // They go by the destination's word position, so a destination of dwords takes every other one.
  for (size_t lane = 0; lane < instruction.laneCount; lane++) {
    const size_t word = instruction.destination.laneOffsets[lane] / sizeof(uint16_t);
    operand.laneOffsets[lane] = std::max(lane, word) % kCount * sizeof(uint16_t);
  }
}

// unpackFloats reads :vf, which holds four floats with 3 bits of exponent and 4 of fraction.
void unpackFloats(Operand &operand, uint32_t packed) {
  constexpr size_t kCount = 4;
  constexpr Bits kSign{7, 7};
  constexpr Bits kMagnitude{6, 0};
  constexpr uint32_t kBiasDifference = (127 - 3) << 23;
  for (size_t i = 0; i < kCount; i++) {
    const uint32_t byte = packed >> (8 * i);
    const uint32_t magnitude =
        kMagnitude.isSet(byte) ? (kMagnitude.of(byte) << (23 - 4)) + kBiasDifference : 0;
    store<uint32_t>(&operand.immediate[i * sizeof(float)], kSign.of(byte) << 31 | magnitude);
  }
  for (size_t lane = 0; lane < kMostLanes; lane++) operand.laneOffsets[lane] = lane % kCount * sizeof(float);
}

Operand parseImmediate(Scanner scanner, const Instruction &instruction) {
  const bool hexadecimal = scanner.sees("0x");
  const uint64_t value = scanner.number();
  scanner.expect(":");
  const std::string_view type = scanner.word();
  Operand operand;
  operand.file = File::kImmediate;
  operand.region = Region::kStrided;
  if (type == "v" || type == "uv") {
    operand.type = type == "v" ? Type::kW : Type::kUW;
    unpackNibbles(operand, value, instruction);
  } else if (type == "vf") {
    operand.type = Type::kF;
    unpackFloats(operand, value);
  } else {
    operand.type = lookUp(kTypes, type, "type");
    operand.region = Region::kScalar;
    if (isFloat(operand.type) && !hexadecimal) Scanner::refuse("a float that is not in hexadecimal");
    store(operand.immediate.data(), value);
  }
  return operand;
}

}  // namespace

Operand parseDestination(std::string_view text, const Instruction &instruction,
                         const Generation &generation) {
  const Operand operand = parseRegion(text, instruction.laneCount, generation);
  if (operand.offset == reg::kInstruction) Scanner::refuse("a write to ip");
  return operand;
}

Operand parseSource(std::string_view text, const Instruction &instruction, const Generation &generation) {
  Scanner unsignedText(text);
  unsignedText.take("-");
  if (unsignedText.seesDigit()) return parseImmediate(Scanner(text), instruction);
  const Operand operand = parseRegion(text, instruction.laneCount, generation);
  if (operand.offset >= reg::kTimestamp && operand.offset < reg::kMessage) Scanner::refuse("a read of tm0");
  return operand;
}

Operand parseRegister(std::string_view text, const Generation &generation) {
  const Operand operand = parseRegion(text, 1, generation);
  if (operand.indirect()) Scanner::refuse("an indirect register here");
  return operand;
}

}  // namespace sim
