#include "streamer/engine_registers.h"

#include "common/clock.h"
#include "common/stop.h"

namespace sim {
namespace {

// The copy engine has the same registers as the others, this much further on.
constexpr uint32_t kCopyEngineBase = 0x20000;

// Each is two dwords. They all show one clock, as no context is ever switched out.
constexpr uint32_t kGlobalTimestamp = 0x2358;
constexpr uint32_t kContextTimestamp = 0x23a8;
constexpr uint32_t kQueueTimestamp = 0x24c0;

// An instruction of MI_MATH.
constexpr Bits kMathOpcode{31, 20};
constexpr Bits kFirstOperand{19, 10};
constexpr Bits kSecondOperand{9, 0};

enum MathOpcode : uint32_t {
  kNothing = 0x000,
  kFenceReads = 0x001,
  kFenceWrites = 0x002,
  kLoad = 0x080,
  kLoadZero = 0x081,
  kLoadIndirect = 0x082,
  kAdd = 0x100,
  kSubtract = 0x101,
  kAnd = 0x102,
  kOr = 0x103,
  kXor = 0x104,
  kShiftLeft = 0x105,
  kShiftRight = 0x106,
  kStore = 0x180,
  kStoreIndirect = 0x181,
  kLoadInverted = 0x480,
  kLoadOnes = 0x481,
  kStoreInverted = 0x580,
};

constexpr uint32_t kGeneralRegisters = 16;
enum MathOperand : uint32_t {
  kSourceA = 0x20,
  kSourceB = 0x21,
  kAccumulator = 0x31,
  kZeroFlag = 0x32,
  kCarryFlag = 0x33
};

uint64_t allOnesIf(bool condition) { return condition ? ~uint64_t{0} : 0; }

}  // namespace

uint32_t EngineRegisters::read(uint32_t offset) const {
  offset &= ~kCopyEngineBase;
  for (const uint32_t timestamp : {kGlobalTimestamp, kContextTimestamp, kQueueTimestamp}) {
    if (offset == timestamp) return ticks();
    if (offset == timestamp + sizeof(uint32_t)) return ticks() >> 32;
  }
  const auto found = values_.find(offset);
  return found == values_.end() ? 0 : found->second;
}

void EngineRegisters::write(uint32_t offset, uint32_t value) { values_[offset & ~kCopyEngineBase] = value; }

uint64_t EngineRegisters::general(unsigned index) const {
  const uint32_t offset = kGeneralPurpose + index * sizeof(uint64_t);
  return read(offset) | uint64_t{read(offset + sizeof(uint32_t))} << 32;
}

uint64_t EngineRegisters::operand(uint32_t name) const {
  if (name < kGeneralRegisters) return general(name);
  if (name == kAccumulator) return accumulator_;
  if (name == kZeroFlag) return allOnesIf(accumulator_ == 0);
  if (name == kCarryFlag) return allOnesIf(carry_);
  throw NotModelled("a read of MI_MATH operand " + hex(name));
}

void EngineRegisters::setOperand(uint32_t name, uint64_t value) {
  if (name < kGeneralRegisters) {
    const uint32_t offset = kGeneralPurpose + name * sizeof(uint64_t);
    write(offset, value);
    write(offset + sizeof(uint32_t), value >> 32);
  } else if (name == kSourceA) {
    sourceA_ = value;
  } else if (name == kSourceB) {
    sourceB_ = value;
  } else {
    throw NotModelled("a write to MI_MATH operand " + hex(name));
  }
}

void EngineRegisters::combine(uint32_t opcode) {
  carry_ = false;
  switch (opcode) {
    case kAdd:
      carry_ = __builtin_add_overflow(sourceA_, sourceB_, &accumulator_);
      break;
    case kSubtract:
      carry_ = __builtin_sub_overflow(sourceA_, sourceB_, &accumulator_);
      break;
    case kAnd:
      accumulator_ = sourceA_ & sourceB_;
      break;
    case kOr:
      accumulator_ = sourceA_ | sourceB_;
      break;
    case kXor:
      accumulator_ = sourceA_ ^ sourceB_;
      break;
    case kShiftLeft:
      accumulator_ = sourceA_ << (sourceB_ % 64);
      break;
    case kShiftRight:
      accumulator_ = sourceA_ >> (sourceB_ % 64);
      break;
    default:
      throw NotModelled("MI_MATH opcode " + hex(opcode));
  }
}

void EngineRegisters::calculate(const Structure &instructions, Memory &memory) {
  for (size_t i = 0; i < instructions.size(); i++) {
    const uint32_t opcode = kMathOpcode.of(instructions.dword(i));
    const uint32_t first = kFirstOperand.of(instructions.dword(i));
    const uint32_t second = kSecondOperand.of(instructions.dword(i));
    switch (opcode) {
      case kNothing:
      case kFenceReads:
      case kFenceWrites:
        break;
      case kLoad:
      case kStore:
        setOperand(first, operand(second));
        break;
      case kLoadInverted:
      case kStoreInverted:
        setOperand(first, ~operand(second));
        break;
      case kLoadZero:
      case kLoadOnes:
        setOperand(first, allOnesIf(opcode == kLoadOnes));
        break;
      case kLoadIndirect:
        setOperand(first, memory.observe<uint64_t>(operand(second)));
        break;
      case kStoreIndirect:
        memory.publish(operand(first), operand(second));
        break;
      default:
        combine(opcode);
    }
  }
}

}  // namespace sim
