// Joins modules into one. OpenCL can link too, but PoCL caches only programs that are built whole, and the
// linker of SPIRV-Tools 2023.1 knows no inline functions.
#include <map>

#include "api.h"
#include "spirv_edit.h"
#include "spirv_outline.h"

namespace zeocl {
namespace {

// Replacements maps the ids that are going away to those that take their place.
class Replacements {
 public:
  void add(uint32_t from, uint32_t to) { ids_[from] = to; }

  void apply(Instruction &instruction) const {
    instruction.renumber([this](uint32_t id) { return ids_.count(id) != 0 ? ids_.at(id) : id; });
  }

  // Removes the definitions of the ids, and redirects their uses.
  void apply(Outline &outline) const {
    std::set<uint32_t> gone;
    const auto goes = [&](const Instruction &instruction) { return ids_.count(instruction.result) != 0; };
    for (const auto &[from, to] : ids_) gone.insert(from);
    for (const Instructions &function : outline.functions) {
      if (!goes(function.front())) continue;
      for (const Instruction &instruction : function) gone.insert(instruction.result);
    }
    outline.forget(gone);
    for (Instructions &section : outline.sections) eraseIf(section, goes);
    eraseIf(outline.functions, [&](const Instructions &function) { return goes(function.front()); });
    outline.forEachInstruction([this](Instruction &instruction) { apply(instruction); });
  }

 private:
  std::map<uint32_t, uint32_t> ids_;
};

// A runtime may take two private functions with one name for the same, so all names but those of linkage go.
Outline concatenate(const std::vector<Code> &parts) {
  Outline whole;
  whole.generator = parts.front().generator;
  for (const Code &code : parts) {
    Outline part(code);
    part.sections[Outline::kNames].clear();
    part.forEachInstruction([&](Instruction &instruction) {
      instruction.renumber([&](uint32_t id) { return id + whole.bound; });
    });
    for (size_t i = 0; i < part.sections.size(); i++) {
      whole.sections[i].insert(whole.sections[i].end(), part.sections[i].begin(), part.sections[i].end());
    }
    whole.functions.insert(whole.functions.end(), part.functions.begin(), part.functions.end());
    whole.version = std::max(whole.version, part.version);
    whole.bound += part.bound;
  }
  return whole;
}

// What tells an instruction from others of its kind: all but its result.
std::pair<spv::Op, Words> meaningOf(Instruction instruction) {
  const uint32_t result = instruction.result;
  instruction.renumber([&](uint32_t id) { return id == result ? 0 : id; });
  return {instruction.opcode, instruction.operands};
}

// Constants are among these because they are the lengths of arrays.
bool isTypeOrConstant(spv::Op opcode) {
  const bool isCoreType = opcode >= spv::OpTypeVoid && opcode <= spv::OpTypePipe;
  return isCoreType || opcode == spv::OpConstant || opcode == spv::OpExtInstImport;
}

// Leaves one of each capability, extension and type.
void removeRepeats(Outline &outline) {
  for (const auto section : {Outline::kCapabilities, Outline::kExtensions, Outline::kMemoryModel}) {
    std::set<Words> seen;
    eraseIf(outline.sections[section],
            [&](const Instruction &one) { return !seen.insert(one.operands).second; });
  }
  std::set<uint32_t> packed;
  for (const Instruction &note : outline.sections[Outline::kAnnotations]) {
    if (note.decorates(spv::DecorationCPacked)) packed.insert(note.operands[0]);
  }
  Replacements repeats;
  std::set<uint32_t> declaredForward;
  std::map<std::pair<spv::Op, Words>, uint32_t> firstWith;
  for (const auto section : {Outline::kInstructionSets, Outline::kGlobals}) {
    for (Instruction &instruction : outline.sections[section]) {
      if (instruction.opcode == spv::OpTypeForwardPointer) declaredForward.insert(instruction.operands[0]);
      if (!isTypeOrConstant(instruction.opcode) || declaredForward.count(instruction.result) != 0) continue;
      repeats.apply(instruction);
      auto meaning = meaningOf(instruction);
      meaning.second.push_back(packed.count(instruction.result));
      const auto [first, isNew] = firstWith.emplace(meaning, instruction.result);
      if (!isNew) repeats.add(instruction.result, first->second);
    }
  }
  repeats.apply(outline);
}

// Symbol is a function or a variable with linkage.
struct Symbol {
  std::string name;
  uint32_t linkage;
  Instruction *declaration;

  [[nodiscard]] bool isImport() const { return linkage == spv::LinkageTypeImport; }
  [[nodiscard]] bool isVariable() const { return declaration->opcode == spv::OpVariable; }
  [[nodiscard]] uint32_t id() const { return declaration->result; }
  // A function's own type is its last operand; `type` is what it returns.
  [[nodiscard]] uint32_t type() const {
    return isVariable() ? declaration->type : declaration->operands.back();
  }
};

// Definitions come before imports, and each kind is in the order of the parts.
std::vector<Symbol> symbolsOf(Outline &outline) {
  std::map<uint32_t, Instruction *> declarations;
  for (Instruction &global : outline.sections[Outline::kGlobals]) declarations[global.result] = &global;
  for (Instructions &function : outline.functions) declarations[function.front().result] = &function.front();
  std::vector<Symbol> symbols;
  for (const Instruction &note : outline.sections[Outline::kAnnotations]) {
    if (!note.decorates(spv::DecorationLinkageAttributes)) continue;
    const auto declared = declarations.find(note.operands[0]);
    if (declared != declarations.end())
      symbols.push_back({note.text(2), note.operands.back(), declared->second});
  }
  std::stable_partition(symbols.begin(), symbols.end(),
                        [](const Symbol &symbol) { return !symbol.isImport(); });
  return symbols;
}

[[noreturn]] void failLink(const std::string &why) { throw Error(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, why); }

// Resolver makes every use of a name refer to the first symbol that has it.
struct Resolver {
  void add(const Symbol &symbol) {
    const auto [found, isNew] = firstNamed.emplace(symbol.name, symbol);
    if (isNew) return;
    const Symbol &first = found->second;
    const bool isInline =
        symbol.linkage == spv::LinkageTypeLinkOnceODR || first.linkage == spv::LinkageTypeLinkOnceODR;
    if (symbol.isImport() || (isInline && symbol.isVariable())) {
      redirect(symbol, first);
    } else if (isInline || redefinition == Redefinition::kStaysPrivate) {
      hidden.insert(symbol.id());
    } else {
      failLink("error: " + symbol.name + " is defined twice");
    }
  }

  void redirect(const Symbol &symbol, const Symbol &to) {
    if (symbol.type() == to.type()) return replaced.add(symbol.id(), to.id());
    Instruction &declaration = *symbol.declaration;
    const bool isSameMemory =
        symbol.isVariable() && to.isVariable() && declaration.operands[2] == to.declaration->operands[2];
    if (!isSameMemory) failLink("error: " + symbol.name + " is declared with two different types");
    // This is how an array that is declared without its length gets to its definition.
    casts.insert(symbol.id());
    declaration.opcode = spv::OpSpecConstantOp;
    declaration.operands = {declaration.type, declaration.result, spv::OpBitcast, to.id()};
    declaration.uses = {to.id()};
  }

  Redefinition redefinition = Redefinition::kFails;
  std::map<std::string, Symbol> firstNamed;
  Replacements replaced;
  std::set<uint32_t> hidden;
  std::set<uint32_t> casts;
};

void resolve(Outline &outline, Redefinition redefinition) {
  Resolver resolver;
  resolver.redefinition = redefinition;
  for (const Symbol &symbol : symbolsOf(outline)) resolver.add(symbol);
  eraseIf(outline.sections[Outline::kAnnotations], [&](const Instruction &note) {
    return note.decorates(spv::DecorationLinkageAttributes) && resolver.hidden.count(note.operands[0]) != 0;
  });
  outline.forget(resolver.casts);
  resolver.replaced.apply(outline);
}

// A constant may now hold the address of a later part's variable, and must move to after that.
void defineBeforeUse(Instructions &globals) {
  std::set<uint32_t> toCome;
  for (const Instruction &global : globals) {
    if (global.opcode == spv::OpVariable) toCome.insert(global.result);
  }
  const auto isToCome = [&](uint32_t id) { return toCome.count(id) != 0; };
  Instructions waiting = std::move(globals);
  globals.clear();
  while (!waiting.empty()) {
    Instructions later;
    for (const Instruction &global : waiting) {
      const bool mustWait = std::any_of(global.uses.begin(), global.uses.end(), isToCome);
      if (mustWait) {
        toCome.insert(global.result);
        later.push_back(global);
      } else {
        toCome.erase(global.result);
        globals.push_back(global);
      }
    }
    if (later.size() == waiting.size())
      failLink("error: the initial values of variables refer to each other");
    waiting = std::move(later);
  }
}

}  // namespace

Code link(const std::vector<Code> &parts, Redefinition redefinition) {
  Outline whole = concatenate(parts);
  removeRepeats(whole);
  resolve(whole, redefinition);
  defineBeforeUse(whole.sections[Outline::kGlobals]);
  return whole.join();
}

void removeKernels(Code &code) {
  eraseIf(code.instructions, [](const Instruction &instruction) {
    const spv::Op opcode = instruction.opcode;
    return opcode == spv::OpEntryPoint || opcode == spv::OpExecutionMode || opcode == spv::OpExecutionModeId;
  });
}

}  // namespace zeocl
