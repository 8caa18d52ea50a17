// The descriptors are of the forms that Intel's compiler emits, with IGA's name for each beside it.
#include "rig.h"

namespace sim::test {
namespace {

// The buffer holds 100, 101 and so on.
struct BufferRig : Rig {
  explicit BufferRig(std::string_view gpu = "dg2") : Rig(gpu) { poke(kBuffer, sequence(128, 100U, 1U)); }
};

TEST(lscGathersAndScatters) {
  BufferRig rig;
  rig.set(10, sequence<uint64_t>(8, kAt, 8));
  rig.set(20, Dwords(8, 0));
  rig.enable(0x7d);
  rig.run({"send.ugm (8|M0) r20 r10 null:0 0x0 0x04100580"});  // load.ugm.d32.a64
  EXPECT(rig.get(20, 8) == Dwords{100, 0, 104, 106, 108, 110, 112, 0});
  rig.set(20, sequence(8, 0U, 1U));
  rig.run({"send.ugm (8|M0) null r10 r20:1 0x0 0x04000584"});  // store.ugm.d32.a64
  EXPECT(rig.peek(kBuffer, 6) == Dwords{0, 101, 102, 103, 2, 105});
}

TEST(lscVectorsHaveARowForEachComponent) {
  // With a step of 16 the lanes are side by side, which has a path of its own.
  for (const uint32_t step : {16, 32}) {
    BufferRig rig;
    rig.set(10, sequence<uint64_t>(8, kAt, step));
    rig.run({"send.ugm (8|M0) r20 r10 null:0 0x0 0x04403580"});  // load.ugm.d32x4.a64
    for (uint32_t row = 0; row < 4; row++) EXPECT(rig.get(20 + row, 8) == sequence(8, 100 + row, step / 4));
    rig.set(20, sequence(32, 0U, 1U));
    rig.run({"send.ugm (8|M0) null r10 r20:4 0x0 0x04003584"});  // store.ugm.d32x4.a64
    EXPECT(rig.peek(kBuffer + step, 4) == Dwords{1, 9, 17, 25});
  }
  BufferRig rig;
  rig.set(10, sequence<uint64_t>(8, kAt, 16));
  rig.run({"send.ugm (8|M0) r20 r10 null:0 0x0 0x0420A582"});  // load_quad.ugm.d32.yw.a64
  EXPECT(rig.get(20, 2) == Dwords{101, 105} && rig.get(21, 2) == Dwords{103, 107});
}

TEST(lscNarrowAndWideElements) {
  BufferRig rig;
  rig.poke<uint32_t>(kBuffer, {0x84838281, 0x88878685});
  rig.set<uint64_t>(10, {kAt + 1, kAt + 2});
  rig.run({"send.ugm (2|M0) r20 r10 null:0 0x0 0x02100980",
           "send.ugm (2|M0) r21 r10 null:0 0x0 0x02100B80"});  // d8u32, d16u32
  EXPECT(rig.get(20, 2) == Dwords{0x82, 0x83} && rig.get(21, 2) == Dwords{0x8382, 0x8483});
  rig.set<uint32_t>(20, {0x1111, 0x2222});
  rig.run({"send.ugm (2|M0) null r10 r20:1 0x0 0x02000984"});  // store.ugm.d8u32.a64
  rig.set<uint64_t>(10, {kAt});
  rig.run({"send.ugm (1|M0) r20 r10 null:0 0x0 0x02100780"});  // load.ugm.d64.a64
  EXPECT(rig.get<uint64_t>(20, 1)[0] == 0x8887868584221181);
}

TEST(lscBlocks) {
  BufferRig rig;
  rig.set<uint64_t>(10, {kAt + 4});
  rig.run({"(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x0220D580"});  // load.ugm.d32x16t.a64
  EXPECT(rig.get(20, 16) == sequence(16, 101U, 1U));
  EXPECT(throws<DeviceFault>("misaligned",
                             [&] { rig.run({"(W) send.ugm (1|M0) null r10 r20:1 0x0 0x0200B784"}); }));
  rig.set<uint64_t>(10, {kAt + 8});
  rig.run({"(W) send.ugm (1|M0) null r10 r20:1 0x0 0x0200B784"});  // store.ugm.d64x4t.a64
  EXPECT(rig.peek(kBuffer, 11) == Dwords{100, 101, 101, 102, 103, 104, 105, 106, 107, 108, 110});
}

TEST(lscWrongLengthsLoseTheDevice) {
  BufferRig rig;
  rig.set(10, sequence<uint64_t>(16, kAt, 4));
  for (const char *wrong :
       {"(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x0210D580",
        "(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x0240D580", "send.ugm (16|M0) r20 r10 null:0 0x0 0x04200580",
        "send.ugm (16|M0) null r10 r20:1 0x0 0x08000584"}) {
    EXPECT(throws<DeviceFault>("a message whose", [&] { rig.run({wrong}); }));
  }
}

TEST(lscSurfaces) {
  BufferRig rig;
  rig.describeBuffer(0x80, kBuffer + 16, 200);
  rig.poke<uint32_t>(2 * sizeof(uint32_t), {0x80});
  rig.set<uint32_t>(10, {0, 196});
  rig.run({"send.ugm (2|M0) r20 r10 null:0 0x2000000 0x62100500",  // load.ugm.d32.a32.bti[2]
           "(W) mov (1|M0) a0.2<1>:ud 0x80:ud",
           "send.ugm (2|M0) r21 r10 null:0 a0.2 0x22100500 {ExBSO}"});  // bss[a0.2]
  EXPECT(rig.get(20, 2) == Dwords{104, 153} && rig.get(21, 2) == Dwords{104, 153});
  rig.set<uint32_t>(10, {0, 200});
  EXPECT(throws<DeviceFault>("offset 200 leaves a buffer of 200 bytes",
                             [&] { rig.run({"send.ugm (2|M0) r20 r10 null:0 0x2000000 0x62100500"}); }));
  rig.poke<uint32_t>(0x80, {1U << 29});
  EXPECT(throws<NotModelled>("image",
                             [&] { rig.run({"send.ugm (2|M0) r20 r10 null:0 0x2000000 0x62100500"}); }));
}

TEST(lscOffsetsOnXe2) {
  BufferRig rig("bmg");
  rig.describeBuffer(0x80, kBuffer, 512);
  rig.poke<uint32_t>(0, {0x80});
  rig.set<uint64_t>(10, {kAt + 64});
  rig.set<uint32_t>(11, {64});
  rig.run({"(W) mov (1|M0) a0.2<1>:ud 0x80:ud",
           "send.ugm (1|M0) r20 r10 null:0 0xFFFF8000 0x02100580",         // flat[A-0x8]
           "send.ugm (1|M0) r21 r11 null:0 0x0000C000 0x62100500",         // bti[0][A+0xC]
           "send.ugm (1|M0) r22 r11 null:0 0xFFF04000:a0.2 0x42100500"});  // ss[a0.2][A-0x1C]
  EXPECT(rig.get(20, 1)[0] == 114 && rig.get(21, 1)[0] == 119 && rig.get(22, 1)[0] == 109);
}

TEST(lscScratchIsTheThreadsOwnAndStartsAsGarbage) {
  Rig rig;
  constexpr uint32_t kScratchType = 6U << 29;
  rig.poke<uint32_t>(0x80, {kScratchType, 0, 0, 255, 0, 0, 0, 0, kAt, 0});
  rig.set<uint32_t>(10, {32});
  rig.set(20, sequence(8, 1U, 1U));
  rig.run({"(W) mov (1|M0) a0.2<1>:ud 0x80:ud",
           "(W) send.ugm (1|M0) null r10 r20:1 a0.2 0x4200C504",  // d32x8t.a32.ss[a0.2]
           "(W) send.ugm (1|M0) r21 r10 null:0 a0.2 0x4210C500"});
  const uint64_t own = kBuffer + uint64_t{256} * rig.thread->slot;
  EXPECT(rig.peek(own + 32, 8) == sequence(8, 1U, 1U) && rig.get(21, 8) == sequence(8, 1U, 1U));
  EXPECT(rig.peek(own, 8) != Dwords(8, 0));
  EXPECT(rig.peek(own + 256, 8) == Dwords(8, 0));
  rig.set<uint32_t>(10, {256});
  EXPECT(throws<DeviceFault>("scratch",
                             [&] { rig.run({"(W) send.ugm (1|M0) r21 r10 null:0 a0.2 0x4210C500"}); }));
}

TEST(lscLocalMemory) {
  Rig rig;
  rig.set<uint32_t>(10, {0x10000008, 1020});  // the first has the tag of a local pointer
  rig.set<uint32_t>(11, {8, 1020});
  rig.set<uint32_t>(20, {5, 6});
  rig.run({"send.slm (2|M0) null r10 r20:1 0x0 0x02000504",
           "(W) send.slm (1|M0) r30 r0 null:0 0x0 0x0210001F",  // and a fence
           "send.slm (2|M0) r21 r11 null:0 0x0 0x02100500"});
  EXPECT(rig.get(21, 2) == Dwords{5, 6});
  rig.set<uint32_t>(11, {8, 1024});
  EXPECT(throws<DeviceFault>("local memory",
                             [&] { rig.run({"send.slm (2|M0) r21 r11 null:0 0x0 0x02100500"}); }));
}

TEST(lscStrayAccessesLoseTheDevice) {
  Rig rig;
  for (const uint64_t stray :
       {uint64_t{0}, Bench::kData + Bench::kDataBytes, Bench::kData + Bench::kDataBytes - 2}) {
    rig.set<uint64_t>(10, {stray});
    EXPECT(throws<DeviceFault>("nothing is mapped",
                               [&] { rig.run({"send.ugm (1|M0) r20 r10 null:0 0x0 0x02100580"}); }));
  }
}

// afterAtomic gives what a dword that held `old` holds after one operation.
uint32_t afterAtomic(uint32_t operation, uint32_t old, const Dwords &operands) {
  Rig rig;
  rig.poke<uint32_t>(kBuffer, {old});
  rig.set<uint64_t>(10, {kAt});
  for (size_t i = 0; i < operands.size(); i++) rig.set<uint32_t>(12 + i, {operands[i]});
  const std::string data = operands.empty() ? "null:0" : "r12:" + std::to_string(operands.size());
  rig.run({"send.ugm (1|M0) r20 r10 " + data + " 0x0 " + hex(0x02100580 | operation)});
  EXPECT(rig.get(20, 1)[0] == old);
  return rig.peek(kBuffer, 1)[0];
}

TEST(lscAtomicOperations) {
  constexpr uint32_t kTwo = 0x40000000;
  constexpr uint32_t kThree = 0x40400000;
  struct Case {
    uint32_t operation;
    uint32_t old;
    Dwords operands;
    uint32_t expected;
  };
  const std::vector<Case> cases{
      {0x08, 12, {}, 13},
      {0x09, 0, {}, ~0U},
      {0x0a, 12, {}, 12},
      {0x0b, 12, {5}, 5},
      {0x0c, 12, {5}, 17},
      {0x0d, 12, {5}, 7},
      {0x0e, 12, {~0U}, ~0U},
      {0x0f, 12, {~0U}, 12},
      {0x10, 12, {~0U}, 12},
      {0x11, 12, {~0U}, ~0U},
      {0x12, 12, {12, 9}, 9},
      {0x12, 12, {9, 12}, 12},
      {0x13, kTwo, {kThree}, 0x40a00000},
      {0x14, kTwo, {kThree}, 0xbf800000},
      {0x15, kThree, {kTwo}, kTwo},
      {0x16, kTwo, {kThree}, kThree},
      {0x17, 0x80000000, {0, kTwo}, kTwo},
      {0x18, 12, {10}, 8},
      {0x19, 12, {10}, 14},
      {0x1a, 12, {10}, 6},
  };
  for (const Case &c : cases) EXPECT(afterAtomic(c.operation, c.old, c.operands) == c.expected);
}

TEST(lscAtomicsOnHalves) {
  const auto after = [](uint32_t operation, uint32_t old, uint32_t operand) {
    constexpr uint32_t kNeighbour = 0x12340000;
    Rig rig;
    rig.enable(1);
    rig.poke<uint32_t>(kBuffer, {kNeighbour | old});
    rig.set<uint64_t>(10, {kAt});
    rig.set<uint32_t>(12, {operand});
    rig.run({"send.ugm (8|M0) r20 r10 r12:1 0x0 " + hex(0x04100b80 | operation)});  // d16u32.a64
    EXPECT(rig.get(20, 1)[0] == old);
    return rig.peek(kBuffer, 1)[0] ^ kNeighbour;
  };
  EXPECT(after(0x13, 0x4000, 0x4200) == 0x4500);  // 2 + 3
  EXPECT(after(0x13, 0x6801, 0x3c00) == 0x6802);  // 2050 + 1 rounds to the even 2052
  EXPECT(after(0x14, 0x4000, 0x4200) == 0xbc00);  // 2 - 3
  EXPECT(after(0x15, 0xc000, 0xc200) == 0xc200);  // the least of -2 and -3
  EXPECT(after(0x16, 0xc200, 0xc000) == 0xc000);  // and the greatest
  EXPECT(after(0x16, 0x7e00, 0x0001) == 0x0001);  // a denormal wins over a NaN
}

TEST(lscAtomicLanesTakeTurns) {
  Rig rig;
  rig.poke<uint64_t>(kBuffer, {0xffffffff});
  rig.set(10, Qwords(8, kAt));
  rig.run({"send.ugm (8|M0) r20 r10 null:0 0x0 0x04200788"});  // atomic_iinc.ugm.d64.a64
  EXPECT(rig.get<uint64_t>(20, 8) == sequence<uint64_t>(8, 0xffffffff, 1));
  rig.set(10, Qwords(8, kAt + 4));
  EXPECT(
      throws<DeviceFault>("misaligned", [&] { rig.run({"send.ugm (8|M0) r20 r10 null:0 0x0 0x04200788"}); }));
}

TEST(lscUnknownOperationsAreNotTheDriversFault) {
  Rig rig("bmg");
  EXPECT(throws<NotModelled>("operation 0x3, in: (W) send.ugm",
                             [&] { rig.run({"(W) send.ugm (1|M0) r20 r10 null:0 0x0 0x02100403"}); }));
}

}  // namespace
}  // namespace sim::test
