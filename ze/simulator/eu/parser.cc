// Reads a line of IGA's output:
//   (W&~f0.1.any16h) opcode.function (16|M16) (lt)f0.1 (sat)destination source... {options} // comment
#include "eu/instruction.h"
#include "eu/matrix.h"
#include "eu/operand_parser.h"
#include "eu/registers.h"
#include "eu/scanner.h"

namespace sim {
namespace {

struct Form {
  Opcode opcode;
  uint8_t sources;
};

// clang-format off
constexpr Name<Form> kForms[] = {
    {"mov", {Opcode::kMov, 1}},     {"movi", {Opcode::kMov, 1}},    {"sel", {Opcode::kSel, 2}},
    {"csel", {Opcode::kCsel, 3}},   {"cmp", {Opcode::kCmp, 2}},     {"add", {Opcode::kAdd, 2}},
    {"mul", {Opcode::kMul, 2}},     {"mac", {Opcode::kMac, 2}},     {"mad", {Opcode::kMad, 3}},
    {"not", {Opcode::kNot, 1}},     {"and", {Opcode::kAnd, 2}},     {"or", {Opcode::kOr, 2}},
    {"xor", {Opcode::kXor, 2}},     {"bfn", {Opcode::kBfn, 3}},     {"shl", {Opcode::kShl, 2}},
    {"shr", {Opcode::kShr, 2}},     {"asr", {Opcode::kAsr, 2}},     {"rol", {Opcode::kRol, 2}},
    {"ror", {Opcode::kRor, 2}},     {"add3", {Opcode::kAdd3, 3}},   {"addc", {Opcode::kAddc, 2}},
    {"subb", {Opcode::kSubb, 2}},   {"avg", {Opcode::kAvg, 2}},     {"mach", {Opcode::kMach, 2}},
    {"macl", {Opcode::kMacl, 2}},   {"dp4a", {Opcode::kDp4a, 3}},   {"lzd", {Opcode::kLzd, 1}},
    {"fbl", {Opcode::kFbl, 1}},     {"fbh", {Opcode::kFbh, 1}},     {"cbit", {Opcode::kCbit, 1}},
    {"bfrev", {Opcode::kBfrev, 1}}, {"bfe", {Opcode::kBfe, 3}},     {"bfi1", {Opcode::kBfi1, 2}},
    {"bfi2", {Opcode::kBfi2, 3}},   {"frc", {Opcode::kFrc, 1}},     {"rndd", {Opcode::kRndd, 1}},
    {"rndu", {Opcode::kRndu, 1}},   {"rnde", {Opcode::kRnde, 1}},   {"rndz", {Opcode::kRndz, 1}},
    {"madm", {Opcode::kMadm, 3}},

    {"math.iqot", {Opcode::kQuotient, 2}}, {"math.irem", {Opcode::kRemainder, 2}},
    {"math.invm", {Opcode::kInvm, 2}},     {"math.rsqtm", {Opcode::kRsqtm, 1}},
    {"math.inv", {Opcode::kInv, 1}},       {"math.log", {Opcode::kLog, 1}},
    {"math.exp", {Opcode::kExp, 1}},       {"math.sqt", {Opcode::kSqrt, 1}},
    {"math.rsqt", {Opcode::kRsqrt, 1}},    {"math.sin", {Opcode::kSin, 1}},
    {"math.cos", {Opcode::kCos, 1}},       {"math.pow", {Opcode::kPow, 2}},
    {"math.fdiv", {Opcode::kFdiv, 2}},

    // Every instruction ends before the next begins, so there is no scoreboard to wait for.
    {"nop", {Opcode::kNop, 0}},            {"sync.nop", {Opcode::kNop, 0}},
    {"sync.allrd", {Opcode::kNop, 0}},     {"sync.allwr", {Opcode::kNop, 0}},
    {"sync.bar", {Opcode::kBarrierWait, 0}},

    {"jmpi", {Opcode::kJmpi, 0}},   {"goto", {Opcode::kGoto, 0}},   {"goto.b", {Opcode::kGoto, 0}},
    {"join", {Opcode::kJoin, 0}},   {"if", {Opcode::kIf, 0}},       {"else", {Opcode::kElse, 0}},
    {"endif", {Opcode::kEndif, 0}}, {"while", {Opcode::kWhile, 0}}, {"break", {Opcode::kBreak, 0}},
    {"cont", {Opcode::kCont, 0}},   {"call", {Opcode::kCall, 0}},   {"calla", {Opcode::kCalla, 0}},
    {"ret", {Opcode::kRet, 0}},
};
// clang-format on

constexpr Name<Condition> kConditions[] = {
    {"(eq)", Condition::kEqual},          {"(ne)", Condition::kNotEqual}, {"(gt)", Condition::kGreater},
    {"(ge)", Condition::kGreaterOrEqual}, {"(lt)", Condition::kLess},     {"(le)", Condition::kLessOrEqual},
    {"(un)", Condition::kUnordered},      {"(eo)", Condition::kEarlyOut},
};

// The read-only constant cache takes the same messages as data port 0.
constexpr Name<Unit> kUnits[] = {
    {"ugm", Unit::kGlobalMemory}, {"slm", Unit::kLocalMemory}, {"dc0", Unit::kDataPort0},
    {"dcro", Unit::kDataPort0},   {"dc1", Unit::kDataPort1},   {"gtwy", Unit::kGateway},
    {"ts", Unit::kThreadSpawner},
};

constexpr unsigned kCompactedBytes = 8;
constexpr unsigned kNativeBytes = 16;

// tidy drops the comment, and leaves one space between words.
std::string tidy(std::string_view line) {
  std::string text;
  for (const char c : line.substr(0, line.find("//"))) {
    const bool space = c == ' ' || c == '\t' || c == '\n';
    if (!space) {
      text += c;
    } else if (!text.empty() && text.back() != ' ') {
      text += ' ';
    }
  }
  if (!text.empty() && text.back() == ' ') text.pop_back();
  return text;
}

void parseFlag(Scanner &scanner, Instruction &instruction) {
  scanner.expect("f");
  instruction.flagRegister = scanner.numberUpTo(reg::kFlagRegisters - 1);
  scanner.expect(".");
  instruction.flagBit = 16 * scanner.numberUpTo(1);
}

void parsePredicate(Scanner &scanner, Instruction &instruction) {
  if (!scanner.take("(")) return;
  Predicate &predicate = instruction.predicate;
  instruction.noMask = scanner.take("W");
  scanner.take("&");
  predicate.inverted = scanner.take("~");
  if (scanner.sees("f")) {
    parseFlag(scanner, instruction);
    predicate.mode = Predicate::Mode::kEachLane;
    if (scanner.take(".any")) predicate.mode = Predicate::Mode::kAny;
    if (scanner.take(".all")) predicate.mode = Predicate::Mode::kAll;
    if (scanner.seesDigit()) {
      predicate.groupLanes = scanner.numberUpTo(kMostLanes);
      scanner.expect("h");
    }
  }
  scanner.expect(") ");
}

void parseOpcode(Scanner &scanner, Instruction &instruction) {
  if (scanner.take("send.")) {
    instruction.opcode = Opcode::kSend;
    instruction.message.unit = lookUp(kUnits, scanner.word(), "message unit");
    return;
  }
  if (scanner.take("dpas.")) {
    instruction.opcode = Opcode::kDpas;
    parseMatrixSize(scanner, instruction);
    return;
  }
  std::string_view name = "bfn";
  if (scanner.take("bfn.")) {
    instruction.truthTable = scanner.numberUpTo(UINT8_MAX);
    scanner.expect(" ");
  } else {
    name = scanner.word();
  }
  const Form form = lookUp(kForms, name, "instruction");
  instruction.opcode = form.opcode;
  instruction.sourceCount = form.sources;
}

void parseLanes(Scanner &scanner, Instruction &instruction) {
  Scanner ahead = scanner;
  if (!ahead.take("(") || !ahead.seesDigit()) return;
  instruction.laneCount = ahead.numberUpTo(kMostLanes);
  if (instruction.laneCount == 0) Scanner::refuse("an instruction of no lanes");
  if (ahead.take("|M")) instruction.firstChannel = ahead.numberUpTo(kMostLanes - instruction.laneCount);
  instruction.lanes = lowBits(instruction.laneCount);
  ahead.expect(") ");
  scanner = ahead;
}

void parseCondition(Scanner &scanner, Instruction &instruction) {
  for (const auto &[name, condition] : kConditions) {
    if (!scanner.take(name)) continue;
    instruction.condition = condition;
    parseFlag(scanner, instruction);
    scanner.expect(" ");
    return;
  }
}

void placeFlags(Instruction &instruction) {
  const bool usesFlags = instruction.predicate.mode != Predicate::Mode::kNone || instruction.setsFlags();
  if (!usesFlags) return;
  instruction.flagBit += instruction.firstChannel;
  if (instruction.flagBit + instruction.laneCount > kMostLanes)
    Scanner::refuse("flags that leave their register");
}

// parseDescriptor reads 0x40, a0.2, or 0x1000:a0.2.
Descriptor parseDescriptor(std::string_view text) {
  Scanner scanner(text);
  Descriptor descriptor;
  if (scanner.seesDigit()) descriptor.constant = scanner.number();
  scanner.take(":");
  if (scanner.take("a0."))
    descriptor.registerOffset = reg::kAddress + sizeof(uint32_t) * scanner.numberUpTo(15);
  scanner.expectEnd();
  return descriptor;
}

void parseMessage(Scanner &scanner, Instruction &instruction, const Generation &generation) {
  instruction.destination = parseRegister(scanner.word(), generation);
  instruction.sources[0] = parseRegister(scanner.word(), generation);
  Scanner data(scanner.word());
  instruction.sources[1] = parseRegister(data.until(":"), generation);
  if (data.take(":")) instruction.message.dataRegisters = data.numberUpTo(31);
  instruction.message.extended = parseDescriptor(scanner.word());
  instruction.message.descriptor = parseDescriptor(scanner.word());
}

void parseBranch(Scanner &scanner, Instruction &instruction, const Generation &generation) {
  if (instruction.opcode == Opcode::kCall || instruction.opcode == Opcode::kCalla) {
    instruction.destination = parseRegister(scanner.word(), generation);
  }
  if (!scanner.seesDigit() && !scanner.sees("-")) {
    instruction.sources[0] = parseRegister(scanner.word(), generation);
    instruction.sourceCount = 1;
    return;
  }
  instruction.jip = static_cast<int32_t>(Scanner(scanner.word()).number());
  if (!scanner.atEnd()) instruction.uip = static_cast<int32_t>(Scanner(scanner.word()).number());
}

void parseOperands(Scanner &scanner, Instruction &instruction, const Generation &generation) {
  instruction.saturate = scanner.take("(sat)");
  instruction.destination = parseDestination(scanner.word(), instruction, generation);
  for (size_t i = 0; i < instruction.sourceCount; i++) {
    instruction.sources[i] = parseSource(scanner.word(), instruction, generation);
  }
  if (scanner.sees("null")) scanner.word();  // the unused source of movi
}

}  // namespace

Instruction parse(std::string_view text, const Generation &generation) {
  Instruction instruction;
  instruction.text = tidy(text);
  Scanner line(instruction.text);
  Scanner scanner(line.until("{"));
  const std::string_view options = line.until("}");
  const auto hasOption = [&](std::string_view name) { return options.find(name) != std::string_view::npos; };
  instruction.bytes = hasOption("Compacted") ? kCompactedBytes : kNativeBytes;
  instruction.writesAccumulator = hasOption("AccWrEn");
  instruction.joinsNext = hasOption("Atomic");
  instruction.message.endOfThread = hasOption("EOT");

  try {
    parsePredicate(scanner, instruction);
    parseOpcode(scanner, instruction);
    if (instruction.opcode == Opcode::kNop || instruction.opcode == Opcode::kBarrierWait) return instruction;
    parseLanes(scanner, instruction);
    parseCondition(scanner, instruction);
    placeFlags(instruction);
    if (instruction.opcode == Opcode::kSend) {
      parseMessage(scanner, instruction, generation);
    } else if (instruction.opcode == Opcode::kDpas) {
      parseMatrixOperands(scanner, instruction, generation);
    } else if (isBranch(instruction.opcode)) {
      parseBranch(scanner, instruction, generation);
    } else {
      parseOperands(scanner, instruction, generation);
    }
    scanner.expectEnd();
  } catch (const NotModelled &lack) {
    throw NotModelled(std::string(lack.what()) + ", in: " + instruction.text);
  }
  return instruction;
}

}  // namespace sim
