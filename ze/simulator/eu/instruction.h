// An instruction, as parser.cc reads it from IGA's text and prepare() makes it ready to run.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/gpu.h"
#include "eu/lanes.h"

namespace sim {

struct Thread;
struct Instruction;
struct Operand;

// The types, by the names that they have in assembly.
enum class Type : uint8_t { kUB, kB, kUW, kW, kUD, kD, kUQ, kQ, kHF, kF, kDF, kBF };

constexpr unsigned bytesOf(Type type) {
  constexpr std::array<uint8_t, 12> kSizes{1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  return kSizes[static_cast<size_t>(type)];
}
constexpr unsigned bitsOf(Type type) { return 8 * bytesOf(type); }
constexpr bool isFloat(Type type) { return type >= Type::kHF; }
constexpr bool isSignedInteger(Type type) {
  return type == Type::kB || type == Type::kW || type == Type::kD || type == Type::kQ;
}

enum class File : uint8_t { kNull, kGeneral, kAccumulator, kArchitecture, kImmediate };

// Region is how an operand's lanes lie in its file.
enum class Region : uint8_t {
  kScalar,          // every lane has the same element
  kPacked,          // side by side
  kStrided,         // any other fixed pattern
  kIndirect,        // a fixed pattern, from where one address register points
  kIndirectPerRow,  // each row of lanes has its own address register
};

// Shortcut says that an operand needs no conversion to or from the lanes that its instruction computes in.
enum class Shortcut : uint8_t { kNone, kCopy, kBroadcast, kConstant };

// A reader fills, and a writer stores, a Lanes of the lane type for which it was chosen.
using Reader = void (*)(const Thread &, const Operand &, unsigned count, void *lanes);
using Writer = void (*)(Thread &, const Operand &, LaneMask, const void *lanes);

struct Operand {
  Reader read = nullptr;
  Writer write = nullptr;
  Type type = Type::kUD;
  File file = File::kNull;
  Region region = Region::kScalar;
  Shortcut shortcut = Shortcut::kNone;
  bool negate = false;
  bool absolute = false;
  bool invert = false;
  uint8_t rowLanes = 1;
  uint16_t offset = 0;                // in the thread's registers; if indirect, that of the address register
  int16_t displacement = 0;           // added to an indirect address
  std::array<uint8_t, 8> constant{};  // for that shortcut, a lane
  std::array<uint8_t, 16> immediate{};
  Lanes<uint16_t> laneOffsets{};  // in bytes, from the operand's start

  [[nodiscard]] bool modified() const { return negate || absolute || invert; }
  [[nodiscard]] bool indirect() const { return region >= Region::kIndirect; }
};

// clang-format off
enum class Opcode : uint8_t {
  kMov, kSel, kCsel, kCmp, kAdd, kMul, kMac, kMad,
  // Only for integers.
  kNot, kAnd, kOr, kXor, kBfn, kShl, kShr, kAsr, kRol, kRor, kAdd3, kAddc, kSubb, kAvg, kMach, kMacl, kDp4a,
  kLzd, kFbl, kFbh, kCbit, kBfrev, kBfe, kBfi1, kBfi2, kQuotient, kRemainder,
  // Only for floats.
  kFrc, kRndd, kRndu, kRnde, kRndz, kMadm, kInvm, kRsqtm,
  // The math unit's approximations.
  kInv, kLog, kExp, kSqrt, kRsqrt, kSin, kCos, kPow, kFdiv,
  kNop, kDpas, kBarrierWait, kSend,
  // Branches.
  kJmpi, kGoto, kJoin, kIf, kElse, kEndif, kWhile, kBreak, kCont, kCall, kCalla, kRet,
};
// clang-format on

constexpr bool isArithmetic(Opcode opcode) { return opcode < Opcode::kNop; }
constexpr bool isOnlyForIntegers(Opcode opcode) { return opcode >= Opcode::kNot && opcode < Opcode::kFrc; }
constexpr bool isOnlyForFloats(Opcode opcode) { return opcode >= Opcode::kFrc && opcode < Opcode::kNop; }
constexpr bool isApproximation(Opcode opcode) { return opcode >= Opcode::kInv && opcode < Opcode::kNop; }
// These take the accumulator as a third source.
constexpr bool readsAccumulator(Opcode opcode) {
  return opcode == Opcode::kMac || opcode == Opcode::kMach || opcode == Opcode::kMacl;
}
constexpr bool isBranch(Opcode opcode) { return opcode >= Opcode::kJmpi; }

enum class Condition : uint8_t {
  kNone,
  kEqual,
  kNotEqual,
  kGreater,
  kGreaterOrEqual,
  kLess,
  kLessOrEqual,
  kUnordered,
  kEarlyOut,
};

// Predicate says how the flag register chooses lanes.
struct Predicate {
  enum class Mode : uint8_t { kNone, kEachLane, kAny, kAll };
  Mode mode = Mode::kNone;
  bool inverted = false;
  uint8_t groupLanes = 0;  // how many lanes any or all spans; 0 for the instruction's own
};

// Unit is the shared function that a message goes to.
enum class Unit : uint8_t { kGlobalMemory, kLocalMemory, kDataPort0, kDataPort1, kGateway, kThreadSpawner };

// Descriptor is a message descriptor: a constant, an address register, or on Xe2 some of each.
struct Descriptor {
  uint32_t constant = 0;
  std::optional<uint16_t> registerOffset;
};

struct Message {
  Unit unit = Unit::kGlobalMemory;
  bool endOfThread = false;
  Descriptor descriptor;
  Descriptor extended;
  std::optional<uint8_t> dataRegisters;  // the length of src1, where the extended descriptor does not hold it
};

// Precision is the type of the elements that a dpas multiplies.
struct Precision {
  enum class Kind : uint8_t { kUnsigned, kSigned, kHalf, kBrainFloat, kTensorFloat };
  Kind kind = Kind::kUnsigned;
  uint8_t bits = 0;

  [[nodiscard]] bool isInteger() const { return kind == Kind::kUnsigned || kind == Kind::kSigned; }
};

// MatrixShape describes the factors of a dpas, which has a column in each lane.
struct MatrixShape {
  static constexpr unsigned kDepth = 8;  // the stages of the engine
  static constexpr unsigned kMostRows = 8;

  uint8_t rows = 0;  // the repeat count
  Precision a;
  Precision b;
};

using Handler = void (*)(Thread &, const Instruction &, LaneMask);

struct Instruction {
  Handler execute = nullptr;  // null for one that does nothing
  Opcode opcode = Opcode::kNop;
  uint8_t bytes = 0;
  uint8_t laneCount = 1;
  uint8_t firstChannel = 0;  // which of the thread's channels lane 0 is
  LaneMask lanes = 1;
  bool noMask = false;  // it runs on disabled channels too
  bool masksByPredicate = false;
  bool endsTurn = false;  // another thread may run after it
  Predicate predicate;
  Condition condition = Condition::kNone;
  uint8_t flagRegister = 0;
  uint8_t flagBit = 0;  // that of lane 0
  bool saturate = false;
  bool writesAccumulator = false;  // AccWrEn
  bool joinsNext = false;          // Atomic: the next instruction follows with no gap
  uint8_t truthTable = 0;          // of bfn
  uint8_t sourceCount = 0;
  Operand destination;
  std::array<Operand, 3> sources;
  Operand accumulator;  // the part of acc0 that goes with the destination
  int32_t jip = 0;      // where to go if no channel is left, from this instruction
  int32_t uip = 0;      // where the channels that branch go
  Message message;
  MatrixShape matrix;
  std::string text;

  // setsFlags is false where the condition only chooses between sources.
  [[nodiscard]] bool setsFlags() const {
    return condition != Condition::kNone && opcode != Opcode::kSel && opcode != Opcode::kCsel;
  }
};

// parse reads one line of IGA's output, made with numeric labels and hexadecimal floats. Whatever
// it accepts stays inside a thread's registers. It throws NotModelled for the rest.
Instruction parse(std::string_view text, const Generation &generation);

// prepare chooses the functions that run a parsed instruction, or throws NotModelled.
void prepare(Instruction &instruction, const Generation &generation);

}  // namespace sim
