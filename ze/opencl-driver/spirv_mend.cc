// Mends what compilers emit and the validator refuses.
// llvm-spirv keeps LLVM's control flow, which is freer than SPIR-V's. It puts a merge instruction wherever a
// loop has a hint, leaves blocks in LLVM's order, and lists a predecessor in a phi once for each edge.
// This runs on modules that failed validation, so it trusts nothing in them.
#include <algorithm>
#include <map>
#include <set>

#include "spirv_code.h"

namespace zeocl {
namespace {

using BasicBlock = std::vector<Instruction>;

// A kernel need not have structured control flow, so these only carry hints.
bool isMerge(const Instruction &instruction) {
  return instruction.opcode == spv::OpLoopMerge || instruction.opcode == spv::OpSelectionMerge;
}

bool isBranch(const Instruction &instruction) {
  const spv::Op opcode = instruction.opcode;
  return opcode == spv::OpBranch || opcode == spv::OpBranchConditional || opcode == spv::OpSwitch;
}

// After its type and its result, a phi has pairs of a value and a predecessor.
void dropRepeatedPairs(Instruction &phi) {
  Words kept{phi.type, phi.result};
  std::set<std::pair<uint32_t, uint32_t>> seen;
  for (size_t i = 0; i + 1 < phi.uses.size(); i += 2) {
    const bool isNew = seen.emplace(phi.uses[i], phi.uses[i + 1]).second;
    if (isNew) kept.insert(kept.end(), {phi.uses[i], phi.uses[i + 1]});
  }
  phi.operands = kept;
}

// For each block, the indices of those that it branches to.
std::vector<std::vector<size_t>> successorsOf(const std::vector<BasicBlock> &blocks) {
  std::map<uint32_t, size_t> byLabel;
  for (size_t i = 0; i < blocks.size(); i++) byLabel[blocks[i].front().result] = i;
  std::vector<std::vector<size_t>> successors(blocks.size());
  for (size_t i = 0; i < blocks.size(); i++) {
    const auto branch = std::find_if(blocks[i].begin(), blocks[i].end(), isBranch);
    if (branch == blocks[i].end()) continue;
    for (const uint32_t id : branch->uses) {
      if (byLabel.count(id) != 0) successors[i].push_back(byLabel[id]);
    }
  }
  return successors;
}

// Reverse post-order, which puts each block after those that dominate it. Unreachable blocks come last.
std::vector<size_t> dominatorsFirst(const std::vector<BasicBlock> &blocks) {
  if (blocks.empty()) return {};
  auto unexplored = successorsOf(blocks);
  std::vector<size_t> order;
  std::vector<size_t> path{0};
  std::set<size_t> reached{0};
  while (!path.empty()) {
    std::vector<size_t> &edges = unexplored[path.back()];
    if (edges.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    const size_t next = edges.back();
    edges.pop_back();
    if (reached.insert(next).second) path.push_back(next);
  }
  std::reverse(order.begin(), order.end());
  for (size_t i = 0; i < blocks.size(); i++) {
    if (reached.count(i) == 0) order.push_back(i);
  }
  return order;
}

bool declaresAliasing(const Instruction &instruction) {
  const spv::Op opcode = instruction.opcode;
  if (opcode == spv::OpCapability) return instruction.operands[0] == spv::CapabilityMemoryAccessAliasingINTEL;
  if (opcode == spv::OpExtension) return instruction.text(0) == "SPV_INTEL_memory_access_aliasing";
  if (opcode == spv::OpDecorate || opcode == spv::OpDecorateId) {
    const uint32_t decoration = instruction.operands[1];
    return decoration == spv::DecorationAliasScopeINTEL || decoration == spv::DecorationNoAliasINTEL;
  }
  return opcode == spv::OpAliasDomainDeclINTEL || opcode == spv::OpAliasScopeDeclINTEL ||
         opcode == spv::OpAliasScopeListDeclINTEL;
}

// The two hints have the highest bits of an access's mask, so their operands come last.
void dropHintsOfAccess(Words &operands, size_t maskAt) {
  if (operands.size() <= maskAt) return;
  for (const uint32_t hint :
       {spv::MemoryAccessAliasScopeINTELMaskMask, spv::MemoryAccessNoAliasINTELMaskMask}) {
    if ((operands[maskAt] & hint) == 0) continue;
    operands[maskAt] &= ~hint;
    operands.pop_back();
  }
}

}  // namespace

void dropAliasingHints(Code &code) {
  constexpr size_t kMaskOfLoad = 3;
  constexpr size_t kMaskOfStore = 2;
  eraseIf(code.instructions, declaresAliasing);
  for (Instruction &instruction : code.instructions) {
    if (instruction.opcode == spv::OpLoad) dropHintsOfAccess(instruction.operands, kMaskOfLoad);
    if (instruction.opcode == spv::OpStore) dropHintsOfAccess(instruction.operands, kMaskOfStore);
  }
}

void mendControlFlow(Code &code) {
  std::vector<Instruction> mended;
  std::vector<BasicBlock> blocks;  // Of the current function.
  const auto flush = [&] {
    for (const size_t i : dominatorsFirst(blocks))
      mended.insert(mended.end(), blocks[i].begin(), blocks[i].end());
    blocks.clear();
  };
  for (Instruction &instruction : code.instructions) {
    if (isMerge(instruction)) continue;
    if (instruction.opcode == spv::OpPhi) dropRepeatedPairs(instruction);
    if (instruction.opcode == spv::OpLabel) blocks.emplace_back();
    if (instruction.opcode == spv::OpFunctionEnd) flush();
    BasicBlock &into = blocks.empty() ? mended : blocks.back();
    into.push_back(std::move(instruction));
  }
  flush();
  code.instructions = std::move(mended);
}

}  // namespace zeocl
