#include "rig.h"

namespace sim::test {
namespace {

// These give an instruction on four lanes, from r10, r12 and r14 to r20.
std::string unary(const std::string &name, const std::string &to, const std::string &from) {
  return name + " (4|M0) r20.0<1>:" + to + " r10.0<1;1,0>:" + from;
}

std::string binary(const std::string &name, const std::string &type) {
  return unary(name, type, type) + " r12.0<1;1,0>:" + type;
}

std::string ternary(const std::string &name, const std::string &type) {
  return name + " (4|M0) r20.0<1>:" + type + " r10.0<1;0>:" + type + " r12.0<1;0>:" + type +
         " r14.0<1>:" + type;
}

TEST(integerMovesExtendByTheSourcesSign) {
  Rig rig;
  EXPECT(rig.apply<int32_t, int8_t>(unary("mov", "d", "b"), {1, -1, -128, 127}) == Ints{1, -1, -128, 127});
  EXPECT(rig.apply<int32_t, int8_t>(unary("mov", "d", "ub"), {1, -1, -128, 127}) == Ints{1, 255, 128, 127});
  EXPECT(rig.apply<uint64_t, int32_t>(unary("mov", "uq", "d"), {1, -1, 0, -2}) == Qwords{1, ~0ULL, 0, ~1ULL});
  EXPECT(rig.apply<uint16_t, uint32_t>(unary("mov", "uw", "ud"), {0x12345, 0x10000, 7, 0}) ==
         std::vector<uint16_t>{0x2345, 0, 7, 0});
}

TEST(integerSourceModifiers) {
  Rig rig;
  EXPECT(rig.apply<int32_t, int32_t>("mov (2|M0) r20.0<1>:d -(abs)r10.0<1;1,0>:d", {5, -6}) == Ints{-5, -6});
  EXPECT(rig.apply<uint32_t, uint32_t>("and (2|M0) r20.0<1>:ud ~r10.0<1;1,0>:ud 0xFF:uw", {0x0f, 0x100}) ==
         Dwords{0xf0, 0xff});
  EXPECT(rig.apply<int64_t, uint32_t>("mov (1|M0) r20.0<1>:q -r10.0<0;1,0>:ud", {0xffffffff})[0] ==
         -0xffffffffLL);
}

TEST(integerRegions) {
  Rig rig;
  rig.set(10, sequence(16, 0U, 1U));
  rig.run({"mov (8|M0) r20.0<1>:ud r10.1<4;2,1>:ud", "mov (8|M0) r21.0<1>:ud r10.5<0;1,0>:ud"});
  EXPECT(rig.get(20, 8) == Dwords{1, 2, 5, 6, 9, 10, 13, 14});
  EXPECT(rig.get(21, 8) == Dwords(8, 5));
  rig.run({"mov (4|M0) r21.1<2>:ud r10.0<1;1,0>:ud"});
  EXPECT(rig.get(21, 8) == Dwords{5, 0, 5, 1, 5, 2, 5, 3});
  // Every source is read before any lane is written.
  rig.run({"mov (8|M0) r10.1<1>:ud r10.0<1;1,0>:ud"});
  EXPECT(rig.get(10, 9) == Dwords{0, 0, 1, 2, 3, 4, 5, 6, 7});
}

TEST(integerIndirectRegions) {
  Rig rig;
  rig.set(10, sequence(8, 100U, 1U));
  rig.set<uint16_t>(12, {320 + 12, 320, 320 + 28, 320 + 4});  // r10 starts at byte 320
  rig.run({"(W) mov (4|M0) a0.0<1>:uw r12.0<1;1,0>:uw", "mov (4|M0) r20.0<1>:ud r[a0.0]<1,0>:ud",
           "mov (2|M0) r21.0<1>:ud r[a0.1,8]<1;1,0>:ud", "mov (1|M0) r[a0.2,-4]<1>:ud 0x9:ud"});
  EXPECT(rig.get(20, 4) == Dwords{103, 100, 107, 101});
  EXPECT(rig.get(21, 2) == Dwords{102, 103});
  EXPECT(rig.get(10, 8)[6] == 9);
}

TEST(integerVectorImmediates) {
  Rig rig;
  rig.run({"mov (8|M0) r20.0<1>:w 0xF8543210:v", "mov (8|M0) r21.0<1>:uw 0xF8543210:uv"});
  EXPECT(rig.get<int16_t>(20, 8) == std::vector<int16_t>{0, 1, 2, 3, 4, 5, -8, -1});
  EXPECT(rig.get<int16_t>(21, 8) == std::vector<int16_t>{0, 1, 2, 3, 4, 5, 8, 15});
}

TEST(integerMasksAndPredicates) {
  Rig rig;
  rig.enable(0x0500);
  rig.run({"(W) mov (16|M0) r20.0<1>:ud 0x0:ud", "mov (4|M8) r20.0<1>:ud 0x1:ud"});
  EXPECT(rig.get(20, 4) == Dwords{1, 0, 1, 0});
  rig.enable(0xffff);
  rig.setFlags(0x00030006);
  rig.run({"(f0.0) mov (4|M0) r20.0<1>:ud 0x2:ud", "(~f0.1) mov (4|M0) r21.0<1>:ud 0x3:ud"});
  EXPECT(rig.get(20, 4) == Dwords{1, 2, 2, 0});
  EXPECT(rig.get(21, 4) == Dwords{0, 0, 3, 3});
  rig.run({"(f0.1.all2h) mov (4|M0) r20.0<1>:ud 0x4:ud", "(f0.0.any4h) mov (8|M0) r21.0<1>:ud 0x5:ud"});
  EXPECT(rig.get(20, 4) == Dwords{4, 4, 2, 0});
  EXPECT(rig.get(21, 8) == Dwords{5, 5, 5, 5, 0, 0, 0, 0});
  rig.run({"(f0.0) sel (4|M0) r20.0<1>:ud r21.0<1;1,0>:ud 0x9:ud"});
  EXPECT(rig.get(20, 4) == Dwords{9, 5, 5, 9});
}

TEST(integerSumsAndProducts) {
  Rig rig;
  const Ints a{1, -2, INT32_MAX, 7};
  const Ints b{2, -3, 1, -7};
  EXPECT(rig.apply<int32_t>(binary("add", "d"), a, b) == Ints{3, -5, INT32_MIN, 0});
  EXPECT(rig.apply<int32_t>(binary("avg", "d"), a, b) == Ints{2, -2, 1 << 30, 0});
  EXPECT(rig.apply<int32_t>(binary("mul", "d"), a, b) == Ints{2, 6, INT32_MAX, -49});
  EXPECT(rig.apply<int32_t>(ternary("add3", "d"), a, b, {10, 10, -1, 10}) == Ints{13, 5, INT32_MAX, 10});
  EXPECT(rig.apply<int32_t>(ternary("mad", "d"), a, b, {10, 10, -1, 10}) ==
         Ints{21, -32, INT32_MAX - 1, -63});
  EXPECT(rig.apply<uint64_t, uint32_t>("mul (1|M0) r20.0<1>:uq r10.0<0;1,0>:ud r10.0<0;1,0>:ud", {~0U})[0] ==
         0xfffffffe00000001);
  // 100 + 1*5 + 2*6 + 3*7 + (-1)*8
  EXPECT(rig.apply<int32_t, uint32_t>(ternary("dp4a", "d"), {100}, {0xff030201}, {0x08070605})[0] == 130);
}

TEST(integerSaturation) {
  Rig rig;
  EXPECT(rig.apply<int32_t, int32_t>("add (2|M0) (sat)r20.0<1>:d r10.0<1;1,0>:d r12.0<1;1,0>:d",
                                     {INT32_MAX, INT32_MIN}, {1, -1}) == Ints{INT32_MAX, INT32_MIN});
  EXPECT(rig.apply<uint32_t, uint32_t>("add (2|M0) (sat)r20.0<1>:ud r10.0<1;1,0>:ud -r12.0<1;1,0>:ud", {1, 5},
                                       {2, 2}) == Dwords{0, 3});
  EXPECT(rig.apply<uint8_t, int32_t>("mov (2|M0) (sat)r20.0<1>:ub r10.0<1;1,0>:d", {-1, 256}) ==
         std::vector<uint8_t>{0, 255});
  EXPECT(rig.apply<int64_t, uint64_t>("mov (1|M0) (sat)r20.0<1>:q r10.0<0;1,0>:uq", {~0ULL})[0] == INT64_MAX);
}

TEST(integerCarriesGoToTheAccumulator) {
  Rig rig;
  EXPECT(rig.apply<uint32_t, uint32_t>(binary("addc", "ud") + " {AccWrEn}", {~0U, 1, ~0U, 0},
                                       {2, 1, ~0U, 0}) == Dwords{1, 2, ~1U, 0});
  rig.run({"mov (4|M0) r20.0<1>:ud acc0.0<1;1,0>:ud"});
  EXPECT(rig.get(20, 4) == Dwords{1, 0, 1, 0});
  EXPECT(rig.apply<uint32_t, uint32_t>(binary("subb", "ud") + " {AccWrEn}", {1, 2, 0, 5}, {2, 1, ~0U, 5}) ==
         Dwords{~0U, 1, 1, 0});
  rig.run({"mov (4|M0) r20.0<1>:ud acc0.0<1;1,0>:ud"});
  EXPECT(rig.get(20, 4) == Dwords{1, 0, 1, 0});
}

// 0x12345678 * 0x9abcdef0 is 0x0b00ea4e242d2080 unsigned, and 0xf8cc93d6242d2080 signed.
uint32_t product(const char *gpu, const std::string &type, const std::string &finish,
                 const std::string &options) {
  Rig rig(gpu);
  rig.set<uint32_t>(10, {0x12345678});
  rig.set<uint32_t>(12, {0x9abcdef0});
  rig.run(
      {"mul (1|M0) acc0.0<1>:" + type + " r10.0<0;1,0>:" + type + " r12.0<0;1,0>:uw",
       finish + " (1|M0) r20.0<1>:" + type + " r10.0<0;1,0>:" + type + " r12.0<0;1,0>:" + type + options});
  return rig.get(20, 1)[0];
}

TEST(integerHighAndLowProducts) {
  EXPECT(product("dg2", "ud", "mach", " {AccWrEn}") == 0x0b00ea4e);
  EXPECT(product("dg2", "d", "mach", " {AccWrEn}") == 0xf8cc93d6);
  EXPECT(product("dg2", "d", "mach", "") == 0x242d2080);
  EXPECT(product("bmg", "d", "mach", "") == 0xf8cc93d6);
  EXPECT(product("bmg", "ud", "macl", "") == 0x242d2080);
  Rig rig;
  rig.run({"mov (4|M0) acc0.0<1>:d 100:w"});
  EXPECT(rig.apply<int32_t, int32_t>(binary("mac", "d"), {1, 2, 3, -4}, {5, 5, 5, 5}) ==
         Ints{105, 110, 115, 80});
}

TEST(integerLogic) {
  Rig rig;
  const Dwords a(4, 0xaa);
  const Dwords b(4, 0xcc);
  EXPECT(rig.apply<uint32_t>(binary("and", "ud"), a, b)[3] == 0x88);
  EXPECT(rig.apply<uint32_t>(binary("or", "ud"), a, b)[3] == 0xee);
  EXPECT(rig.apply<uint32_t>(binary("xor", "ud"), a, b)[3] == 0x66);
  EXPECT(rig.apply<uint32_t>(unary("not", "ud", "ud"), a)[3] == 0xffffff55);
  // With these three sources, the low byte of the result is the truth table itself.
  EXPECT(rig.apply<uint32_t>(ternary("bfn.0xD8", "ud"), a, b, Dwords(4, 0xf0))[3] == 0xd8);
  EXPECT(rig.apply<uint32_t>(ternary("bfn.0x1", "ud"), a, b, Dwords(4, 0xf0))[3] == 0xffffff01);
}

TEST(integerShifts) {
  Rig rig;
  const Dwords a(4, 0x80000011);
  const Dwords counts{0, 4, 31, 33};
  EXPECT(rig.apply<uint32_t>(binary("shl", "ud"), a, counts) == Dwords{0x80000011, 0x110, 0x80000000, 0x22});
  EXPECT(rig.apply<uint32_t>(binary("shr", "ud"), a, counts) ==
         Dwords{0x80000011, 0x08000001, 1, 0x40000008});
  EXPECT(rig.apply<uint32_t>(binary("asr", "d"), a, counts) ==
         Dwords{0x80000011, 0xf8000001, ~0U, 0xc0000008});
  EXPECT(rig.apply<uint32_t>(binary("rol", "ud"), a, counts) == Dwords{0x80000011, 0x118, 0xc0000008, 0x23});
  EXPECT(rig.apply<uint32_t>(binary("ror", "ud"), a, counts) ==
         Dwords{0x80000011, 0x18000001, 0x23, 0xc0000008});
  EXPECT(rig.apply<uint64_t, uint64_t>(binary("shl", "uq"), {1, 1, 1, 1}, {33, 63, 64, 0}) ==
         Qwords{1ULL << 33, 1ULL << 63, 1, 1});
}

TEST(integerBitCounts) {
  Rig rig;
  const Dwords a{0, 1, 0x00f0, 0xfffffff0};
  EXPECT(rig.apply<uint32_t>(unary("lzd", "ud", "ud"), a) == Dwords{32, 31, 24, 0});
  EXPECT(rig.apply<uint32_t>(unary("fbl", "ud", "ud"), a) == Dwords{~0U, 0, 4, 4});
  EXPECT(rig.apply<uint32_t>(unary("fbh", "ud", "ud"), a) == Dwords{~0U, 31, 24, 0});
  EXPECT(rig.apply<uint32_t>(unary("fbh", "ud", "d"), a) == Dwords{~0U, 31, 24, 28});
  EXPECT(rig.apply<uint32_t>(unary("cbit", "ud", "ud"), a) == Dwords{0, 1, 4, 28});
  EXPECT(rig.apply<uint32_t>(unary("bfrev", "ud", "ud"), a) == Dwords{0, 0x80000000, 0x0f000000, 0x0fffffff});
}

TEST(integerBitFields) {
  Rig rig;
  const Dwords widths{4, 8, 0, 8};
  const Dwords offsets{4, 8, 3, 28};
  const Dwords values(4, 0x9abc12d4);
  EXPECT(rig.apply<uint32_t>(ternary("bfe", "ud"), widths, offsets, values) == Dwords{0xd, 0x12, 0, 0x9});
  EXPECT(rig.apply<int32_t>(ternary("bfe", "d"), widths, offsets, values) == Ints{-3, 0x12, 0, -7});
  EXPECT(rig.apply<uint32_t>(binary("bfi1", "ud"), widths, offsets) == Dwords{0xf0, 0xff00, 0, 0xf0000000});
  EXPECT(rig.apply<uint32_t>(ternary("bfi2", "ud"), Dwords{0xf0, 0xff00, 0, 1}, Dwords(4, 0x135), values) ==
         Dwords{0x9abc1254, 0x9abc35d4, 0x9abc12d4, 0x9abc12d5});
}

TEST(integerDivision) {
  Rig rig("tgllp");
  EXPECT(rig.apply<int32_t, int32_t>(binary("math.iqot", "d"), {-7, 7, 1, -1}, {2, -2, 0, 0}) ==
         Ints{-3, -3, INT32_MAX, INT32_MIN});
  EXPECT(rig.apply<int32_t, int32_t>(binary("math.irem", "d"), {-7, 7, 6, INT32_MIN}, {2, -2, 3, -1}) ==
         Ints{-1, 1, 0, 0});
  EXPECT(rig.apply<uint32_t, uint32_t>(binary("math.iqot", "ud"), {~0U, 7, 1, 0}, {2, 7, 0, 3}) ==
         Dwords{0x7fffffff, 1, ~0U, 0});
}

TEST(integerComparisons) {
  Rig rig;
  const auto flagsOf = [&](const std::string &condition, const std::string &first,
                           const std::string &second) {
    rig.setFlags(0xf0);
    rig.apply<uint32_t, int32_t>(
        "cmp (4|M0) (" + condition + ")f0.0 r20.0<1>:ud r10.0<1;1,0>:" + first + " r12.0<1;1,0>:" + second,
        {1, 2, 3, -1}, {2, 2, 2, -1});
    return rig.flags();
  };
  EXPECT(flagsOf("eq", "d", "d") == 0xfa);
  EXPECT(flagsOf("ne", "d", "d") == 0xf5);
  EXPECT(flagsOf("gt", "ud", "ud") == 0xf4);
  EXPECT(flagsOf("ge", "d", "d") == 0xfe);
  EXPECT(flagsOf("le", "d", "d") == 0xfb);
  EXPECT(flagsOf("lt", "d", "ud") == 0xf9);  // each source is the number that its own type says
  EXPECT(rig.get(20, 4) == Dwords{~0U, 0, 0, ~0U});
  rig.apply<uint64_t, uint64_t>("cmp (2|M0) (gt)f0.0 null<1>:q r10.0<1;1,0>:uq r12.0<1;1,0>:uq", {~0ULL, 1},
                                {1, ~0ULL});
  EXPECT(rig.flags() % 4 == 1);
}

TEST(integerConditions) {
  Rig rig;
  rig.setFlags(0);
  // The condition sees the result as it is written, and the second half of the channels has its own flags.
  rig.apply<uint16_t, int32_t>("add (4|M8) (eq)f0.0 r20.0<1>:w r10.0<1;1,0>:d 1:w", {-1, 0, 0xffff, 5});
  EXPECT(rig.flags() == 0x0500);
  const Ints a{1, 9, -5, 0};
  const Ints b{2, 3, 4, 0};
  EXPECT(rig.apply<int32_t>("sel (4|M0) (lt)f0.0 r20.0<1>:d r10.0<1;1,0>:d r12.0<1;1,0>:d", a, b) ==
         Ints{1, 3, -5, 0});
  EXPECT(rig.apply<int32_t>("csel (4|M0) (gt)f0.0 r20.0<1>:d r10.0<1;0>:d r12.0<1;0>:d r14.0<1>:d", a, b,
                            {1, -1, 0, 1}) == Ints{1, 3, 4, 0});
  EXPECT(rig.flags() == 0x0500);
}

// The common lane counts have handlers of their own.
TEST(integerEveryLaneCountAgrees) {
  for (const unsigned count : {1, 2, 4, 8, 16, 32}) {
    Rig rig("bmg");
    rig.enable(~0U);
    rig.set(20, Dwords(33, 7));
    rig.set(10, sequence(32, 0U, 3U));
    rig.run({"add (" + std::to_string(count) + "|M0) r20.0<1>:ud r10.0<1;1,0>:ud 0x1:uw"});
    Dwords expected = sequence(count, 1U, 3U);
    expected.push_back(7);
    EXPECT(rig.get(20, count + 1) == expected);
  }
}

}  // namespace
}  // namespace sim::test
