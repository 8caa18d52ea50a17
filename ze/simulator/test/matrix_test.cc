// The layouts are those of DPAS.md in the documents of Intel's compiler.
#include "rig.h"

namespace sim::test {
namespace {

using Halves = std::vector<uint16_t>;

// Where the tests keep the operands.
constexpr unsigned kD = 20;
constexpr unsigned kC = 30;
constexpr unsigned kB = 40;
constexpr unsigned kA = 50;

constexpr size_t kDwordsPerRowOfA = 8;
constexpr size_t kMostDwords = 128;

constexpr uint32_t kHalfOne = 0x3c00;
constexpr uint32_t kHalfOnes = 0x3c003c00;

// MatrixRig starts with zeros in A, B and C.
struct MatrixRig : Rig {
  explicit MatrixRig(std::string_view gpuName = "dg2") : Rig(gpuName) {
    for (const unsigned operand : {kA, kB, kC}) set(operand, Dwords(kMostDwords, 0));
    enable(0xffff);
  }

  // firstOf multiplies a row and a column that start with these dwords, and gives the first dword of D.
  template <class Result>
  Result firstOf(const std::string &operands, const Dwords &row, const Dwords &column) {
    set(kA, row);
    for (size_t i = 0; i < column.size(); i++) set(kB + i, Dwords{column[i]});
    run({"dpas.8x1 (8|M0) " + operands});
    return get<Result>(kD, 1)[0];
  }
};

// Row r of A is a lone 1 at term 4r+1, so it picks byte 1 of each dword in register r of B.
TEST(matrixRowsPickFromColumns) {
  for (const auto &[gpu, columns] : {std::pair{"dg2", 8U}, {"pvc", 16U}, {"lnl", 16U}, {"bmg", 16U}}) {
    MatrixRig rig(gpu);
    Dwords a(8 * kDwordsPerRowOfA);
    for (size_t row = 0; row < 8; row++) a[row * kDwordsPerRowOfA + row] = 0x100;
    rig.set(kA, a);
    rig.set(kB, sequence<uint32_t>(size_t{8} * columns, 0x77770077, 0x100));
    rig.set(kC, sequence<uint32_t>(size_t{8} * columns, 0, 1000));
    rig.run({"dpas.8x8 (" + std::to_string(columns) + "|M0) r20:d r30:d r40:ub r50.0:ub"});
    EXPECT(rig.get(kD, size_t{8} * columns) == sequence<uint32_t>(size_t{8} * columns, 0, 1001));
  }
}

TEST(matrixAddsEveryTerm) {
  MatrixRig rig;
  const Dwords oneTo32 = sequence<uint32_t>(8, 0x04030201, 0x04040404);
  EXPECT(rig.firstOf<int32_t>("r20:d null:d r40:b r50.0:b", oneTo32, oneTo32) == 32 * 33 * 65 / 6);
  const Dwords ones(8, kHalfOnes);
  EXPECT(rig.firstOf<float>("r20:f null:f r40:hf r50.0:hf", ones, ones) == 16);
}

TEST(matrixFactorsEachHaveTheirOwnSign) {
  MatrixRig rig;
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:b r50.0:b", {0xff}, {0x80}) == -1 * -128);
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:ub r50.0:b", {0xff}, {0x80}) == -1 * 128);
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:b r50.0:ub", {0xff}, {0x80}) == 255 * -128);
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:ub r50.0:ub", {0xff}, {0x80}) == 255 * 128);
}

TEST(matrixFactorsNarrowerThanBytes) {
  MatrixRig rig;
  // Beside bytes there are 32 terms, so term 8 is the first in B's second register.
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:s4 r50.0:b", {0, 0, 5}, {0, 0xe}) == 5 * -2);
  // Without bytes there are 64, and the last is at the top of A's fourth dword and B's eighth.
  const Dwords lastOfB{0, 0, 0, 0, 0, 0, 0, 0xf0000000};
  EXPECT(rig.firstOf<int32_t>("r20:d r30:d r40:u4 r50.0:s2", {0, 0, 0, 0x80000000}, lastOfB) == -2 * 15);
}

TEST(matrixFloatFormats) {
  MatrixRig rig;
  rig.set(kC, Floats{0.25F});
  // Each is 0.25 + 1.5 * 4 + -2 * 0.5.
  EXPECT(rig.firstOf<float>("r20:f r30:f r40:hf r50.0:hf", {0xc0003e00}, {0x38004400}) == 5.25F);
  EXPECT(rig.firstOf<float>("r20:f r30:f r40:bf r50.0:bf", {0xc0003fc0}, {0x3f004080}) == 5.25F);
  // A tf32 ignores its low 13 bits.
  EXPECT(rig.firstOf<float>("r20:f r30:f r40:tf32 r50.0:tf32", {0x3fc01fff, 0xc0000000},
                            {0x40800000, 0x3f000000}) == 5.25F);
}

TEST(matrixProductsKeepEveryBit) {
  MatrixRig rig;
  EXPECT(rig.firstOf<float>("r20:f r30:f r40:hf r50.0:hf", {0x3c01}, {0x3c01}) == 1 + 0x1p-9F + 0x1p-20F);
}

TEST(matrixStagesHandOnAFloat) {
  MatrixRig rig;
  rig.set(kC, Floats{0x1p24F});
  const Dwords ones(8, kHalfOnes);
  const std::string operands = "r20:f r30:f r40:hf r50.0:hf";
  EXPECT(rig.firstOf<float>(operands, {kHalfOnes, 0}, ones) == 0x1p24F + 2);
  EXPECT(rig.firstOf<float>(operands, {kHalfOne, kHalfOne}, ones) == 0x1p24F);
}

TEST(matrixAccumulatorsOf16BitsArePacked) {
  MatrixRig rig("pvc");
  Dwords a(2 * kDwordsPerRowOfA);
  a[kDwordsPerRowOfA] = kHalfOne;
  rig.set(kA, a);
  rig.set(kB, Dwords(16, kHalfOne));
  rig.set(kC, Halves(32, 0x4000));
  rig.run({"dpas.8x2 (16|M0) r20:hf r30:hf r40:hf r50.0:hf"});
  Halves twosThenThrees(16, 0x4000);
  twosThenThrees.resize(32, 0x4200);
  EXPECT(rig.get<uint16_t>(kD, 32) == twosThenThrees);
}

TEST(matrixRowsMayStartWithinARegister) {
  MatrixRig rig("pvc");
  rig.set(kA, Dwords{2, 0, 0, 0, 0, 0, 0, 0, 3});
  rig.set(kB, Dwords{5});
  rig.run({"dpas.8x1 (16|M0) r20:d null:d r40:b r50.32:b"});
  EXPECT(rig.get(kD, 1) == Dwords{15});
}

TEST(matrixWritesOnlyItsRowsAndEnabledColumns) {
  MatrixRig rig;
  rig.set(kC, Dwords(24, 1));
  rig.set(kD, Dwords(24, 9));
  rig.enable(0x0f);
  rig.run({"dpas.8x2 (8|M0) r20:d r30:d r40:b r50.0:b"});
  EXPECT(rig.get(kD, 24) == Dwords{1, 1, 1, 1, 9, 9, 9, 9, 1, 1, 1, 1, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9});
}

TEST(matrixAccumulatesInPlace) {
  MatrixRig rig;
  rig.set(kA, Dwords{2});
  rig.set(kB, Dwords{5});
  rig.run(Lines(3, "dpas.8x1 (8|M0) r30:d r30:d r40:b r50.0:b"));
  EXPECT(rig.get(kC, 2) == Dwords{30, 0});
}

// The pair is as Intel's compiler emits it for DG2.
TEST(matrixDummyLeavesTheNextAccumulatorAlone) {
  const std::string dummy = "dpas.8x8 (8|M0) r30:d null:d r30:b r30.0:b";
  const std::string real = "dpas.8x8 (8|M0) r30:d r30:d r40:b r50.0:b";
  const auto firstSumAfter = [](const Lines &program) {
    MatrixRig rig;
    rig.set(kA, Dwords{2});
    rig.set(kB, Dwords{5});
    rig.set(kC, Dwords{3});
    rig.run(program);
    return rig.get(kC, 1)[0];
  };
  EXPECT(firstSumAfter({dummy + " {Atomic}", real}) == 3 + 2 * 5);
  EXPECT(firstSumAfter({dummy, real}) == 3 * 3 + 2 * 5);
  EXPECT(firstSumAfter({dummy + " {Atomic}", "dpas.8x8 (8|M0) r20:d null:d r40:b r50.0:b"}) == 3 * 3);
}

TEST(matrixNeedsTheEngine) {
  for (const char *gpu : {"tgllp", "mtl"}) {
    EXPECT(throws<DeviceFault>("no matrix engine",
                               [&] { Rig(gpu).run({"dpas.8x8 (8|M0) r20:d r30:d r40:b r50.0:b"}); }));
  }
}

TEST(matrixRefusesWhatTheDocumentsDoNotAllow) {
  const std::pair<const char *, const char *> cases[] = {
      {"dpas.8x8 (16|M0) r20:f r30:f r40:hf r50.0:hf", "as wide as a register"},
      {"dpas.4x8 (8|M0) r20:f r30:f r40:hf r50.0:hf", "systolic depth"},
      {"dpas.8x0 (8|M0) r20:f r30:f r40:hf r50.0:hf", "no rows"},
      {"dpas.8x8 (8|M0) r20:f r30:f r40:bf r50.0:hf", "this form"},
      {"dpas.8x8 (8|M0) r20:f r30:f r40:b r50.0:b", "this form"},
      {"dpas.8x8 (8|M0) r20:f r30:bf r40:hf r50.0:hf", "this form"},
      {"dpas.8x8 (8|M0) r20:f r30:f r40:bf8 r50.0:bf8", "matrix precision bf8"},
      {"dpas.8x8 (8|M0) r250:f r30:f r40:hf r50.0:hf", "general registers"},
      {"dpas.8x8 (8|M0) r20:f r30:f r250:hf r50.0:hf", "general registers"},
      {"dpas.8x8 (8|M0) r20:f r30:f r40:hf r250.0:hf", "general registers"},
  };
  for (const auto &[line, words] : cases)
    EXPECT(throws<NotModelled>(words, [line = line] { Rig().run({line}); }));
}

}  // namespace
}  // namespace sim::test
