// OpenCL neither tells where a program's variables are, nor shares them between programs. So the driver adds
// a kernel that reports their addresses, and reaches the variables of another program through pointers that
// the same kernel sets. No address is in the code, which a runtime can therefore cache.
#include <map>

#include "api.h"
#include "spirv_edit.h"
#include "spirv_outline.h"

namespace zeocl {
namespace {

// Borrower turns variables into pointers to variables, each under its old id.
class Borrower {
 public:
  Borrower(Outline &outline, const Words &variables)
      : outline_(outline), variables_(variables.begin(), variables.end()) {}

  // Returns the type that each variable's address has.
  std::map<uint32_t, uint32_t> run() {
    Instructions globals;
    for (const Instruction &global : outline_.sections[Outline::kGlobals]) rewriteGlobal(global, globals);
    outline_.sections[Outline::kGlobals] = std::move(globals);
    std::set<uint32_t> rewritten;
    for (const auto &[id, recipe] : recipes_) rewritten.insert(id);
    outline_.forget(rewritten);
    for (Instructions &function : outline_.functions) rewriteFunction(function);
    std::map<uint32_t, uint32_t> types;
    for (const uint32_t id : variables_) types[id] = recipes_.at(id).type;
    return types;
  }

 private:
  void rewriteGlobal(const Instruction &global, Instructions &into) {
    if (variables_.count(global.result) != 0) {
      const uint32_t pointerType = outline_.newId();
      const uint32_t null = outline_.newId();
      into.emplace_back(spv::OpTypePointer, Words{pointerType, spv::StorageClassCrossWorkgroup, global.type});
      into.emplace_back(spv::OpConstantNull, Words{global.type, null});
      into.emplace_back(spv::OpVariable,
                        Words{pointerType, global.result, spv::StorageClassCrossWorkgroup, null});
      recipes_.emplace(global.result, global);
      return;
    }
    const auto hasRecipe = [&](uint32_t id) { return recipes_.count(id) != 0; };
    const bool isDebugInformation = global.opcode == spv::OpExtInst;
    if (isDebugInformation || std::none_of(global.uses.begin(), global.uses.end(), hasRecipe)) {
      into.push_back(global);
    } else if (global.opcode == spv::OpVariable) {
      throw Error(ZE_RESULT_ERROR_MODULE_LINK_FAILURE,
                  "error: the initial value of a variable holds the address of another module's");
    } else {
      recipes_.emplace(global.result, global);
    }
  }

  // What was a constant is now computed at the start of each function that uses it.
  void rewriteFunction(Instructions &function) {
    prologue_.clear();
    computed_.clear();
    for (Instruction &instruction : function)
      instruction.renumber([this](uint32_t id) { return valueOf(id); });
    if (prologue_.empty()) return;
    const auto comesFirst = [](const Instruction &instruction) {
      constexpr spv::Op kFirst[] = {spv::OpFunction, spv::OpFunctionParameter,
                                    spv::OpLabel,    spv::OpVariable,
                                    spv::OpLine,     spv::OpNoLine};
      return std::count(std::begin(kFirst), std::end(kFirst), instruction.opcode) != 0;
    };
    const auto start = std::find_if_not(function.begin(), function.end(), comesFirst);
    function.insert(start, prologue_.begin(), prologue_.end());
  }

  // The id that stands for another in the current function.
  uint32_t valueOf(uint32_t id) {  // NOLINT(misc-no-recursion): constants nest, and never in a circle.
    if (recipes_.count(id) == 0) return id;
    if (computed_.count(id) != 0) return computed_[id];
    const uint32_t value = outline_.newId();
    computed_[id] = value;
    Instruction step = recipes_.at(id);
    if (step.opcode == spv::OpVariable) {
      prologue_.emplace_back(spv::OpLoad, Words{step.type, value, id});
      return value;
    }
    for (const size_t place : step.idPlaces) step.operands[place] = valueOf(step.operands[place]);
    if (step.opcode == spv::OpSpecConstantOp) {
      // Its third word is the operation.
      step.opcode = static_cast<spv::Op>(step.operands[2]);
      step.operands.erase(step.operands.begin() + 2);
    } else {
      step.opcode = spv::OpCompositeConstruct;
    }
    prologue_.push_back(std::move(step));
    return value;
  }

  Outline &outline_;
  std::set<uint32_t> variables_;
  std::map<uint32_t, Instruction>
      recipes_;  // The variables, and the constants that depend on their addresses.
  Instructions prologue_;
  std::map<uint32_t, uint32_t> computed_;
};

// The id of a type, which is added unless the module has it. `operands` are those after the result.
uint32_t typeId(Outline &outline, spv::Op opcode, Words operands) {
  Instructions &globals = outline.sections[Outline::kGlobals];
  for (const Instruction &global : globals) {
    if (global.opcode != opcode) continue;
    const Words &words = global.operands;
    if (std::equal(words.begin() + 1, words.end(), operands.begin(), operands.end())) return words[0];
  }
  operands.insert(operands.begin(), outline.newId());
  globals.emplace_back(opcode, operands);
  return operands[0];
}

// TableKernel writes a kernel whose one argument is a table of addresses, which it goes through in order.
class TableKernel {
 public:
  explicit TableKernel(Outline &outline) : outline_(outline) {
    Instructions &capabilities = outline.sections[Outline::kCapabilities];
    const auto isInt64 = [](const Instruction &one) { return one.operands[0] == spv::CapabilityInt64; };
    if (std::none_of(capabilities.begin(), capabilities.end(), isInt64)) {
      capabilities.emplace_back(spv::OpCapability, Words{spv::CapabilityInt64});
    }
    constexpr uint32_t kAddressBits = 64;
    addressType_ = typeId(outline, spv::OpTypeInt, {kAddressBits, /*signed*/ 0});
    tableType_ = typeId(outline, spv::OpTypePointer, {spv::StorageClassCrossWorkgroup, addressType_});
    const uint32_t voidType = typeId(outline, spv::OpTypeVoid, {});
    const uint32_t kernelType = typeId(outline, spv::OpTypeFunction, {voidType, tableType_});
    const uint32_t kernel = compute(spv::OpFunction, voidType, {spv::FunctionControlMaskNone, kernelType});
    table_ = compute(spv::OpFunctionParameter, tableType_, {});
    body_.emplace_back(spv::OpLabel, Words{outline.newId()});

    Words entryPoint = encodeText(kVariablesKernel);
    entryPoint.insert(entryPoint.begin(), {spv::ExecutionModelKernel, kernel});
    outline.sections[Outline::kEntryPoints].emplace_back(spv::OpEntryPoint, entryPoint);
  }

  void report(uint32_t variable) {
    const uint32_t address = compute(spv::OpConvertPtrToU, addressType_, {variable});
    const uint32_t row = nextRow();
    body_.emplace_back(spv::OpStore, Words{row, address});
  }

  void set(uint32_t pointer, uint32_t type) {
    const uint32_t address = compute(spv::OpLoad, addressType_, {nextRow()});
    const uint32_t value = compute(spv::OpConvertUToPtr, type, {address});
    body_.emplace_back(spv::OpStore, Words{pointer, value});
  }

  void finish() {
    body_.emplace_back(spv::OpReturn, Words{});
    body_.emplace_back(spv::OpFunctionEnd, Words{});
    outline_.functions.push_back(body_);
  }

 private:
  // Adds an instruction that has a result, and returns that.
  uint32_t compute(spv::Op opcode, uint32_t type, Words operands) {
    const uint32_t result = outline_.newId();
    operands.insert(operands.begin(), {type, result});
    body_.emplace_back(opcode, operands);
    return result;
  }

  uint32_t nextRow() {
    const uint32_t index = outline_.newId();
    outline_.sections[Outline::kGlobals].emplace_back(spv::OpConstant,
                                                      Words{addressType_, index, rows_, /*high word*/ 0});
    rows_++;
    return compute(spv::OpInBoundsPtrAccessChain, tableType_, {table_, index});
  }

  Outline &outline_;
  Instructions body_;
  uint32_t addressType_ = 0;
  uint32_t tableType_ = 0;
  uint32_t table_ = 0;
  uint32_t rows_ = 0;
};

}  // namespace

Code withVariablesKernel(const Code &code, const Words &own, const Words &borrowed) {
  Outline outline(code);
  const auto types = Borrower(outline, borrowed).run();
  TableKernel kernel(outline);
  for (const uint32_t variable : own) kernel.report(variable);
  for (const uint32_t pointer : borrowed) kernel.set(pointer, types.at(pointer));
  kernel.finish();
  return outline.join();
}

}  // namespace zeocl
