// Modules that fail validation: those that compilers really emit must run, and broken ones must be refused.
#include <random>

#include "harness.h"

using namespace harness;

namespace {

// Edit replaces the first `from` in the test kernels.
struct Edit {
  std::string from;
  std::string to;
};

using Edits = std::vector<Edit>;

// What llvm-spirv does to churn's loop: a merge block that is its continue target, a phi that repeats a
// predecessor, and a block that comes before the one that dominates it.
Edits freeControlFlow() {
  const std::string exit = "%h_exit = OpLabel\nOpStore %h_at %h_next_x\nOpReturn\n";
  return {{"OpBranchConditional", "OpLoopMerge %h_exit %h_exit Unroll\nOpBranchConditional"},
          {"%zero %h_entry", "%zero %h_entry %zero %h_entry"},
          {exit, ""},
          {"%h_loop = OpLabel", exit + "%h_loop = OpLabel"}};
}

// What DPC++ adds to say that two accesses never meet.
Edits aliasingHints() {
  return {
      {"OpMemoryModel",
       "OpCapability MemoryAccessAliasingINTEL\nOpExtension "
       "\"SPV_INTEL_memory_access_aliasing\"\nOpMemoryModel"},
      {"OpDecorate",
       "%domain = OpAliasDomainDeclINTEL\n%scope = OpAliasScopeDeclINTEL %domain\n"
       "%scopes = OpAliasScopeListDeclINTEL %scope\nOpDecorate"},
      {"OpLoad %uint %h_at", "OpLoad %uint %h_at Aligned|AliasScopeINTELMask 4 %scopes"},
      {"OpStore %a_at %a_new", "OpStore %a_at %a_new AliasScopeINTELMask|NoAliasINTELMask %scopes %scopes"}};
}

Edits capabilityWithoutExtension() {
  return {{"OpMemoryModel", "OpCapability SubgroupBufferBlockIOINTEL\nOpMemoryModel"}};
}

Words edited(const std::vector<Edits> &groups) {
  std::string text = source("kernels.spvasm");
  for (const Edits &edits : groups) {
    for (const auto &[from, to] : edits) text.replace(text.find(from), from.size(), to);
  }
  return assembleText(text);
}

TEST(apiSpirvThatCompilersEmitRuns) {
  Rig rig;
  OK(rig.build(edited({freeControlFlow(), aliasingHints(), capabilityWithoutExtension()})));
  uint32_t *data = rig.zeroes(1);
  *data = 3;
  OK(rig.launch(withCount(rig.kernel("churn", data), 2), 1));
  rig.run();
  EXPECT(*data == 82);
}

TEST(apiSpirvThatIsAlsoBrokenIsRefused) {
  const Edits breaks = {{"OpStore %c_at %one", "OpStore %c_at %c_id"},
                        {"OpBranch %h_loop", "OpBranch %c_entry"},
                        {"OpBranch %h_loop", ""},
                        {"OpIMul %uint %h_x %h_x", "OpIMul %uint %h_next_x %h_x"},
                        {"%h_first %h_entry", "%h_first %h_entry %zero %h_entry"}};
  Rig rig;
  for (const Edits &habit : {freeControlFlow(), aliasingHints(), capabilityWithoutExtension()}) {
    for (const Edit &mistake : breaks) {
      EXPECT(rig.build(edited({habit, {mistake}})) == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
      EXPECT(rig.logged("invalid SPIR-V"));
    }
  }
}

// Damage must never crash the driver. The version keeps what stays valid from PoCL, which is slow.
TEST(apiSpirvThatIsDamagedAtRandomIsRefused) {
  constexpr size_t kVersionWord = 1;
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kVersion16 = 0x10600;
  constexpr int kRounds = 500;
  Rig rig;
  Words whole = edited({freeControlFlow(), aliasingHints(), capabilityWithoutExtension()});
  whole[kVersionWord] = kVersion16;
  std::mt19937 random(1);
  const auto anyPlace = [&] { return kHeaderWords + random() % (whole.size() - kHeaderWords); };
  for (int round = 0; round < kRounds; round++) {
    Words damaged = whole;
    const size_t from = anyPlace();
    damaged[anyPlace()] = whole[from];
    EXPECT(rig.build(damaged) == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
  }
}

}  // namespace
