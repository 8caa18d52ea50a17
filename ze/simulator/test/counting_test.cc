#include "common/counters.h"
#include "rig.h"

namespace sim::test {
namespace {

// counted runs a program in these channels, and reads the counter of that name.
uint64_t counted(const char *name, const Lines &program, LaneMask channels = 0xffff) {
  Rig rig("pvc");
  rig.enable(channels);
  Counters::start();
  rig.run(program);
  Counters::stop();
  const auto counter = Counters::named(name);
  if (!counter) throw std::invalid_argument("no such counter");
  return Counters::read(*counter);
}

constexpr const char *kMultiplyAdd = "mad (16|M0) r20.0<1>:f r10.0<1;0>:f r12.0<1;0>:f r14.0<1>:f";

TEST(countersTakeEachEnabledLane) {
  EXPECT(counted("fp32", {kMultiplyAdd}) == 32);
  EXPECT(counted("fp32", {kMultiplyAdd, kMultiplyAdd}, 0x7) == 12);
  EXPECT(counted("fp16", {kMultiplyAdd}) == 0);
  EXPECT(counted("fp16", {"mul (16|M0) r20.0<1>:hf r10.0<1;1,0>:hf r12.0<1;1,0>:hf"}) == 16);
  EXPECT(counted("fp64", {"add (8|M0) r20.0<1>:df r10.0<1;1,0>:df r12.0<1;1,0>:df"}) == 8);
}

TEST(countersLeaveOutMovesAndScalars) {
  EXPECT(counted("fp32", {"mov (16|M0) r20.0<1>:f r10.0<1;1,0>:f"}) == 0);
  EXPECT(counted("integer", {"(W) add (1|M0) r20.0<1>:d r20.0<0;1,0>:d 1:w"}) == 0);
}

TEST(countersTakeAProductOfDwordsOnce) {
  EXPECT(counted("integer", {"mul (16|M0) acc0.0<1>:d r10.0<1;1,0>:d r12.0<2;1,0>:uw",
                             "macl (16|M0) r20.0<1>:d r10.0<1;1,0>:d r12.0<1;1,0>:d"}) == 16);
}

TEST(countersTakeASumOfThreeOnce) {
  EXPECT(counted("integer", {"add3 (16|M0) r20.0<1>:d r10.0<1;0>:d r12.0<1;0>:d r14.0<1>:d"}) == 16);
}

TEST(countersTakeEachTermOfAMatrixProduct) {
  const Lines program{"dpas.8x8 (16|M0) r20:f r30:f r40:hf r50.0:hf",
                      "dpas.8x2 (16|M0) r20:f r30:f r40:bf r50.0:bf",
                      "dpas.8x1 (16|M0) r20:d r30:d r40:b r50.0:ub"};
  EXPECT(counted("matrix-fp16", program) == 4096);  // 2 operations, 8 rows, 16 columns, 16 terms
  EXPECT(counted("matrix-bf16", program) == 1024);  // 2 rows
  EXPECT(counted("matrix-int8", program) == 1024);  // 1 row, 32 terms
  EXPECT(counted("fp32", program) == 0);
}

TEST(countersRestUntilTheyAreStarted) {
  const uint64_t before = counted("fp32", {kMultiplyAdd});
  Rig("pvc").run({kMultiplyAdd});
  EXPECT(Counters::read(Counter::kSingleOperations) == before);
  EXPECT(!Counters::named("fp128"));
}

}  // namespace
}  // namespace sim::test
