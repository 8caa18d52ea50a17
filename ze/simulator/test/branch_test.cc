#include "rig.h"

namespace sim::test {
namespace {

// Lane n has n in r10, and 0 in r20.
Dwords outcome(const Lines &program, const char *gpu = "dg2") {
  Rig rig(gpu);
  rig.enable(0xf);
  rig.thread->callMask = 0xf;
  rig.set(10, sequence(8, 0U, 1U));
  rig.set(20, Dwords(8, 0));
  rig.run(program);
  EXPECT(rig.thread->enabled() == 0xf);
  return rig.get(20, 4);
}

std::string add(int amount) {
  return "add (8|M0) r20.0<1>:d r20.0<1;1,0>:d " + std::to_string(amount) + ":w";
}

std::string test(const std::string &condition, const std::string &reg, const std::string &against) {
  return "cmp (8|M0) (" + condition + ")f0.0 null<1>:d " + reg + ".0<1;1,0>:d " + against;
}

TEST(branchIfElse) {
  const auto below = [](const std::string &limit) {
    return outcome({test("lt", "r10", limit), "(f0.0) if (8|M0) 48 64", add(1), "else (8|M0) 32 32", add(10),
                    "endif (8|M0) 16", add(100)});
  };
  EXPECT(below("2:w") == Dwords{101, 101, 110, 110});
  EXPECT(below("0:w") == Dwords{110, 110, 110, 110});
  EXPECT(below("9:w") == Dwords{101, 101, 101, 101});
}

TEST(branchGotoAndJoin) {
  EXPECT(outcome({test("eq", "r10", "0:w"), "(f0.0) goto (8|M0) 64 96", test("eq", "r10", "1:w"),
                  "(f0.0) goto (8|M0) 32 32", add(1), "join (8|M0) 32", add(10), "join (8|M0) 16",
                  add(100)}) == Dwords{100, 110, 111, 111});
}

TEST(branchSkipsCodeThatNoChannelRuns) {
  const std::string unmasked = "(W) mov (4|M0) r20.0<1>:d 7:w";
  EXPECT(outcome({"goto (8|M0) 32 32", unmasked, "join (8|M0) 16"}) == Dwords{0, 0, 0, 0});
  EXPECT(outcome({test("ne", "r10", "3:w"), "(f0.0) goto (8|M0) 32 32", unmasked, "join (8|M0) 16"}) ==
         Dwords{7, 7, 7, 7});
}

TEST(branchLoopsEndLaneByLane) {
  const std::string again = test("le", "r20", "r10.0<1;1,0>:d");
  EXPECT(outcome({add(1), again, "(f0.0) goto.b (8|M0) 16 -32", "join (8|M0) 16"}) == Dwords{1, 2, 3, 4});
  EXPECT(outcome({add(1), again, "(f0.0) while (8|M0) -32"}) == Dwords{1, 2, 3, 4});
}

TEST(branchBreakAndContinue) {
  EXPECT(outcome({test("eq", "r20", "r10.0<1;1,0>:d"), "(f0.0) break (8|M0) 32 32", add(1),
                  "while (8|M0) -48", add(100)}) == Dwords{100, 101, 102, 103});
  // Lanes 0 and 1 skip the second sum, and so go round more often.
  EXPECT(outcome({add(1), "cmp (8|M0) (lt)f0.1 null<1>:d r20.0<1;1,0>:d 3:w", test("lt", "r10", "2:w"),
                  "(f0.0) cont (8|M0) 32 32", add(10), "(f0.1) while (8|M0) -80"}) == Dwords{3, 3, 22, 22});
}

TEST(branchCallsReturnWhenEveryCallerHas) {
  EXPECT(outcome({test("ne", "r10", "0:w"), "(f0.0) call (8|M0) r30.0 48", add(100), "(W) jmpi 96",
                  // The function, from which lane 1 returns early.
                  add(1), test("eq", "r10", "1:w"), "(f0.0) ret (8|M0) r30.0", add(10),
                  "ret (8|M0) r30.0"}) == Dwords{100, 101, 111, 111});
}

TEST(branchThroughARegister) {
  const Lines jump{"(W) mov (1|M0) r30.0<1>:d 32:w", "(W) jmpi r30.0", add(1), add(10), add(100)};
  EXPECT(outcome(jump, "dg2")[0] == 100);
  EXPECT(outcome(jump, "bmg")[0] == 110);
  EXPECT(outcome({"(W) add (1|M0) r31.0<1>:ud ip:ud 0x40:uw", "calla (8|M0) r30.0 r31.0", add(1),
                  "(W) jmpi 48", add(10), "ret (8|M0) r30.0"})[0] == 11);
}

}  // namespace
}  // namespace sim::test
