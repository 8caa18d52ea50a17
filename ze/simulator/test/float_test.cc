#include <cmath>
#include <set>

#include "eu/half.h"
#include "eu/math_unit.h"
#include "rig.h"

namespace sim::test {
namespace {

using Halves = std::vector<uint16_t>;

enum Control : uint32_t {
  kNearest = 0,
  kUp = 0x10,
  kDown = 0x20,
  kTowardZero = 0x30,
  kKeepDenormals = 0x4c0
};

// FloatRig sets cr0 as a kernel's prologue does.
struct FloatRig : Rig {
  explicit FloatRig(uint32_t control = kKeepDenormals) : Rig("pvc") {
    thread->setDword(reg::kControl, control);
  }
};

std::string on(const std::string &name, const std::string &to, const std::string &from,
               unsigned sources = 1) {
  std::string text = name + " (4|M0) r20.0<1>:" + to;
  for (unsigned i = 0; i < sources; i++) text += " r" + std::to_string(10 + 2 * i) + ".0<1;1,0>:" + from;
  return text;
}

TEST(floatArithmetic) {
  FloatRig rig;
  const Floats a{1.5F, -2, 0x1p24F, INFINITY};
  const Floats b{0.25F, 2, 1, 1};
  EXPECT(rig.apply<float>(on("add", "f", "f", 2), a, b) == Floats{1.75F, 0, 0x1p24F, INFINITY});
  EXPECT(rig.apply<float>(on("mul", "f", "f", 2), a, b) == Floats{0.375F, -4, 0x1p24F, INFINITY});
  EXPECT(rig.apply<float>("add (4|M0) (sat)r20.0<1>:f r10.0<1;1,0>:f -r12.0<1;1,0>:f", {0.5F, -2, 9, NAN},
                          b) == Floats{0.25F, 0, 1, 0});
  rig.run({"mov (4|M0) acc0.0<1>:f 0x40B03000:vf"});  // 0, 1, -1, 2
  EXPECT(rig.apply<float>(on("mac", "f", "f", 2), Floats(4, 4), b) == Floats{1, 9, 3, 6});
}

// (1 + e)(1 - e) - 1 is -e^2, which rounding the product first would lose.
TEST(floatMultiplyAddIsFused) {
  FloatRig rig;
  EXPECT(rig.apply<float, float>(on("mad", "f", "f", 3), {-1}, {1 + 0x1p-20F}, {1 - 0x1p-20F})[0] ==
         -0x1p-40F);
  EXPECT(rig.apply<double, double>(on("mad", "df", "df", 3), {-1}, {1 + 0x1p-40}, {1 - 0x1p-40})[0] ==
         -0x1p-80);
  EXPECT(rig.apply<uint16_t, uint16_t>(on("mad", "hf", "hf", 3), {0xbc00}, {0x3c01}, {0x3bfe})[0] == 0x8010);
}

TEST(floatRoundingInstructions) {
  FloatRig rig;
  const Floats a{2.5F, -2.5F, 3.5F, -0.25F};
  EXPECT(rig.apply<float>(on("rndd", "f", "f"), a) == Floats{2, -3, 3, -1});
  EXPECT(rig.apply<float>(on("rndu", "f", "f"), a) == Floats{3, -2, 4, 0});
  EXPECT(rig.apply<float>(on("rndz", "f", "f"), a) == Floats{2, -2, 3, 0});
  EXPECT(rig.apply<float>(on("rnde", "f", "f"), a) == Floats{2, -2, 4, 0});
  EXPECT(std::signbit(rig.get<float>(20, 4)[3]));
  EXPECT(rig.apply<float, float>(on("frc", "f", "f"), {2.5F, -2.25F, 3, -0x1p-40F}) ==
         Floats{0.5F, 0.75F, 0, 0x1.fffffep-1F});
}

TEST(floatRoundingModes) {
  const auto converted = [](uint32_t mode) {
    return FloatRig(mode).apply<float, int32_t>(on("mov", "f", "d"), {0x1000001, -0x1000001, 0x1000003, 5});
  };
  EXPECT(converted(kNearest) == Floats{0x1000000, -0x1000000, 0x1000004, 5});
  EXPECT(converted(kUp) == Floats{0x1000002, -0x1000000, 0x1000004, 5});
  EXPECT(converted(kDown) == Floats{0x1000000, -0x1000002, 0x1000002, 5});
  EXPECT(converted(kTowardZero) == Floats{0x1000000, -0x1000000, 0x1000002, 5});
  EXPECT(FloatRig(kUp).apply<float, float>(on("add", "f", "f", 2), {1}, {0x1p-40F})[0] == 1 + 0x1p-23F);
  EXPECT(FloatRig(kTowardZero).apply<float, uint64_t>(on("mov", "f", "uq"), {~0ULL})[0] == 0x1.fffffep63F);
}

TEST(floatToIntegerTruncatesAndSaturates) {
  FloatRig rig(kUp);
  EXPECT(rig.apply<int32_t, float>(on("mov", "d", "f"), {-1.9F, 3e9F, -3e9F, NAN}) ==
         Ints{-1, INT32_MAX, INT32_MIN, 0});
  EXPECT(rig.apply<uint32_t, float>(on("mov", "ud", "f"), {-1.9F, 3e9F, 5e9F, 1.9F}) ==
         Dwords{0, 3000000000, ~0U, 1});
  EXPECT(rig.apply<uint64_t, double>(on("mov", "uq", "df"), {0x1p63, 0x1p64, -1, 2.5}) ==
         Qwords{1ULL << 63, ~0ULL, 0, 2});
}

TEST(floatSixteenBitTypes) {
  const Floats a{1 + 0x1p-11F, 65520, 0x1.8p-24F, -0.0F};
  EXPECT(FloatRig().apply<uint16_t>(on("mov", "hf", "f"), a) == Halves{0x3c00, 0x7c00, 0x0002, 0x8000});
  EXPECT(FloatRig(kKeepDenormals | kUp).apply<uint16_t>(on("mov", "hf", "f"), a) ==
         Halves{0x3c01, 0x7c00, 0x0002, 0x8000});
  EXPECT(FloatRig(kKeepDenormals | kTowardZero).apply<uint16_t>(on("mov", "hf", "f"), a) ==
         Halves{0x3c00, 0x7bff, 0x0001, 0x8000});
  EXPECT(FloatRig().apply<float, uint16_t>(on("mov", "f", "hf"), {0x3555, 0xfc00, 0x0001, 0x7bff}) ==
         Floats{0x1.554p-2F, -INFINITY, 0x1p-24F, 65504});
  EXPECT(FloatRig().apply<uint16_t, uint32_t>(on("mov", "bf", "f"),
                                              {0x3f808000, 0x3f818000, 0x3f808001, 0x7f800001}) ==
         Halves{0x3f80, 0x3f82, 0x3f81, 0x7fc0});
  for (uint16_t bits = 0; bits <= 0x7c00; bits++) EXPECT(Half::of(Half{bits}.value()).bits == bits);
}

TEST(floatDenormalsFollowTheControlRegister) {
  const Floats a{0x1p-130F, 0x1p-126F, 1, 1};
  const Floats b{0x1p100F, 0.5F, 1, 1};
  EXPECT(FloatRig().apply<float>(on("mul", "f", "f", 2), a, b) == Floats{0x1p-30F, 0x1p-127F, 1, 1});
  EXPECT(FloatRig(kNearest).apply<float>(on("mul", "f", "f", 2), a, b) == Floats{0, 0, 1, 1});
  // A plain move copies bits, even those of a denormal or a signalling NaN.
  const Dwords bits{1, 0x7f800001, 0xffffffff, 0};
  EXPECT(FloatRig(kNearest).apply<uint32_t>(on("mov", "f", "f"), bits) == bits);
}

TEST(floatComparisonsAndNan) {
  FloatRig rig;
  const Floats a{1, NAN, -0.0F, 3};
  const Floats b{2, 1, 0.0F, NAN};
  const auto flagsOf = [&](const std::string &condition) {
    rig.apply<float>("cmp (4|M0) (" + condition + ")f0.0 r20.0<1>:f r10.0<1;1,0>:f r12.0<1;1,0>:f", a, b);
    return rig.flags() & 0xf;
  };
  EXPECT(flagsOf("lt") == 0x1);
  EXPECT(flagsOf("ge") == 0x4);
  EXPECT(flagsOf("ne") == 0xb);
  EXPECT(flagsOf("un") == 0xa);
  EXPECT(rig.get(20, 4) == Dwords{0, ~0U, 0, ~0U});
  const std::string operands = "f0.0 r20.0<1>:f r10.0<1;1,0>:f r12.0<1;1,0>:f";
  EXPECT(rig.apply<uint32_t>("sel (4|M0) (lt)" + operands, a, b) ==
         Dwords{0x3f800000, 0x3f800000, 0x80000000, 0x40400000});
  EXPECT(rig.apply<uint32_t>("sel (4|M0) (ge)" + operands, a, b) ==
         Dwords{0x40000000, 0x3f800000, 0, 0x40400000});
}

TEST(mathUnitIsExactWhereItCanBe) {
  FloatRig rig;
  const Floats a{4, 0.25F, 0, INFINITY};
  EXPECT(rig.apply<float>(on("math.inv", "f", "f"), a) == Floats{0.25F, 4, INFINITY, 0});
  EXPECT(rig.apply<float>(on("math.sqt", "f", "f"), a) == Floats{2, 0.5F, 0, INFINITY});
  EXPECT(rig.apply<float>(on("math.rsqt", "f", "f"), a) == Floats{0.5F, 2, INFINITY, 0});
  EXPECT(rig.apply<float>(on("math.log", "f", "f"), a) == Floats{2, -2, -INFINITY, INFINITY});
  EXPECT(rig.apply<float, float>(on("math.exp", "f", "f"), {3, -1, 200, -200}) ==
         Floats{8, 0.5F, INFINITY, 0});
  EXPECT(rig.apply<float, float>(on("math.pow", "f", "f", 2), {-2}, {3})[0] == 8);
  EXPECT(rig.apply<float, float>(on("math.fdiv", "f", "f", 2), {3}, {-4})[0] == -0.75F);
  EXPECT(rig.apply<float, float>(on("math.sin", "f", "f"), {0})[0] == 0);
  EXPECT(rig.apply<float, float>(on("math.cos", "f", "f"), {0})[0] == 1);
}

TEST(mathUnitErrsEitherWayByTheSeed) {
  const auto results = [](Opcode function, double a, Type type) {
    std::set<double> seen;
    for (uint64_t seed = 0; seed < 64; seed++) seen.insert(approximate(function, a, 0, type, seed));
    return seen;
  };
  EXPECT(results(Opcode::kInv, 3, Type::kF) == std::set<double>{0x1.555554p-2, 0x1.555556p-2});
  EXPECT(results(Opcode::kInv, -3, Type::kHF) == std::set<double>{-0x1.554p-2, -0x1.558p-2});
  EXPECT(results(Opcode::kSin, 1, Type::kF) == std::set<double>{1723.0 / 2048, 1724.0 / 2048});  // 0.84147
}

TEST(mathUnitStartsAnExactDivisionOrRoot) {
  FloatRig rig;
  const std::string to = " (4|M0) (eo)f0.0 r20.mme0:df r10.nomme:df";
  EXPECT(rig.apply<double, double>("math.invm" + to + " r12.nomme:df", {3, 0, 1, 0x1p900}, {4, 4, 0, 2}) ==
         std::vector<double>{0.25, 0, INFINITY, 0x1p899});
  EXPECT((rig.flags() & 0xf) == 0xe);
  EXPECT(rig.apply<double, double>("math.rsqtm" + to, {4, 0, INFINITY, 0x1p900}) ==
         std::vector<double>{0.5, 0, INFINITY, 0x1p450});
  EXPECT((rig.flags() & 0xf) == 0xe);
  EXPECT(rig.apply<double, double>("madm (1|M0) r20.mme1:df r10.nomme:df -r12.mme0:df r14.mme2:df", {1}, {2},
                                   {3})[0] == -5);
}

}  // namespace
}  // namespace sim::test
