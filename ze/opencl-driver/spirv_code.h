// SPIR-V as a list of instructions, which the driver can read and edit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace zeocl {

using Words = std::vector<uint32_t>;

// A string as operands: with its NUL, and padded to whole words.
Words encodeText(const std::string &text);

template <class T, class Predicate>
void eraseIf(std::vector<T> &items, Predicate goes) {
  items.erase(std::remove_if(items.begin(), items.end(), goes), items.end());
}

struct Instruction {
  Instruction(spv::Op opcode, Words operands) : opcode(opcode), operands(std::move(operands)) {}

  // The string that starts at a word of the operands.
  [[nodiscard]] std::string text(size_t at) const { return reinterpret_cast<const char *>(&operands.at(at)); }
  [[nodiscard]] bool decorates(spv::Decoration decoration) const {
    return opcode == spv::OpDecorate && operands[1] == decoration;
  }

  // Replaces each id with what a function makes of it.
  template <class Map>
  void renumber(Map map) {
    for (const size_t place : idPlaces) operands[place] = map(operands[place]);
    for (uint32_t &id : uses) id = map(id);
    if (type != 0) type = map(type);
    if (result != 0) result = map(result);
  }

  spv::Op opcode;
  Words operands;  // Every word but the first.
  // Only parsing sets these four.
  uint32_t type = 0;
  uint32_t result = 0;
  Words uses;                    // The ids that it refers to, but for its type.
  std::vector<size_t> idPlaces;  // Which of the operands are ids of any kind.
};

struct Code {
  // Throws, as a build failure, unless SPIRV-Tools can take the bytes apart.
  static Code parse(std::string_view bytes);

  [[nodiscard]] std::string bytes() const;
  // What the validator has against the module. Empty if it has nothing.
  [[nodiscard]] std::string complaint() const;

  uint32_t version = 0;
  uint32_t generator = 0;
  uint32_t bound = 0;  // Every id is less.
  std::vector<Instruction> instructions;
};

// Runtimes end the process on a malformed module, so none may reach them. This returns one that is valid,
// if need be after mending what compilers are known to get wrong, or throws the validator's message.
Code validSpirv(std::string_view bytes);

// Rewrites control flow so that it means the same, and keeps the rules that llvm-spirv breaks.
void mendControlFlow(Code &code);

// Removes the hints of SPV_INTEL_memory_access_aliasing, which DPC++ emits and SPIRV-Tools cannot validate.
void dropAliasingHints(Code &code);

}  // namespace zeocl
