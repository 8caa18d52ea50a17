#pragma once

#include <cstdint>
#include <unordered_map>

#include "common/bits.h"
#include "common/memory.h"

namespace sim {

// EngineRegisters are a context's MMIO registers, and the arithmetic that MI_MATH does on them.
class EngineRegisters {
 public:
  static constexpr uint32_t kPredicateResult = 0x2418;
  static constexpr uint32_t kPredicateResult2 = 0x23bc;
  static constexpr uint32_t kDispatchCounts = 0x2500;  // three dwords
  static constexpr uint32_t kGeneralPurpose = 0x2600;  // sixteen qwords

  [[nodiscard]] uint32_t read(uint32_t offset) const;
  void write(uint32_t offset, uint32_t value);

  [[nodiscard]] uint64_t general(unsigned index) const;

  // calculate runs the instructions of an MI_MATH. It throws DeviceFault or NotModelled.
  void calculate(const Structure &instructions, Memory &memory);

 private:
  [[nodiscard]] uint64_t operand(uint32_t name) const;
  void setOperand(uint32_t name, uint64_t value);
  void combine(uint32_t opcode);

  std::unordered_map<uint32_t, uint32_t> values_;
  uint64_t sourceA_ = 0;
  uint64_t sourceB_ = 0;
  uint64_t accumulator_ = 0;
  bool carry_ = false;
};

}  // namespace sim
