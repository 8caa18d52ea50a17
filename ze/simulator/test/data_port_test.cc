// The descriptors are of the forms that Intel's compiler emits, with IGA's name for each beside it.
#include "rig.h"

namespace sim::test {
namespace {

// Binding table entry 1 is a buffer that holds 100, 101 and so on.
struct PortRig : Rig {
  explicit PortRig(std::string_view gpu = "tgllp") : Rig(gpu) {
    poke(kBuffer, sequence(128, 100U, 1U));
    describeBuffer(0x80, kBuffer, 512);
    poke<uint32_t>(sizeof(uint32_t), {0x80});
  }
};

TEST(portUntypedSurfaces) {
  PortRig rig;
  rig.set(10, sequence(16, 0U, 16U));
  rig.run({"send.dc1 (16|M0) r20 r10 null 0x0 0x04405A01"});  // untyped surface read with xz
  EXPECT(rig.get(20, 16) == sequence(16, 100U, 4U) && rig.get(22, 16) == sequence(16, 102U, 4U));
  rig.enable(0x2);
  rig.set(20, sequence(16, 0U, 1U));
  rig.run({"send.dc1 (8|M0) null r10 r20 0x80 0x02026C01"});  // untyped surface write with xy
  EXPECT(rig.peek(kBuffer + 12, 4) == Dwords{103, 1, 9, 106});
  rig.set<uint32_t>(10, {0, 6});
  rig.run({"send.dc1 (8|M0) r20 r10 null 0x0 0x02106E01"});  // the low bits of an address are dropped
  EXPECT(rig.get(20, 2)[1] == 101);
}

TEST(portBindlessSurfaces) {
  for (const auto &[gpu, extended] : {std::pair{"tgllp", "0x2000"}, {"dg2", "0x80"}}) {
    PortRig rig(gpu);
    rig.set(10, sequence(8, 0U, 4U));
    rig.run({std::string("(W) mov (1|M0) a0.2<1>:ud ") + extended + ":ud",
             "send.dc1 (8|M0) r20 r10 null a0.2 0x02106EFC"});
    EXPECT(rig.get(20, 8) == sequence(8, 100U, 1U));
  }
}

TEST(portScatteredBytes) {
  PortRig rig;
  rig.set(10, sequence(8, 1U, 4U));
  rig.set(20, Dwords(8, 0x77665544));
  rig.run({"send.dc0 (8|M0) null r10 r20 0x40 0x02030401",
           "send.dc0 (8|M0) r21 r10 null 0x0 0x02110001"});  // write 16b, read 8b
  EXPECT(rig.peek(kBuffer, 2) == Dwords{0x554464, 0x554465});
  EXPECT(rig.get(21, 1)[0] % 256 == 0x44);
  EXPECT(rig.get(21, 1)[0] / 256 != 0);  // undefined, and so not a convenient zero
}

TEST(portScatteredA64) {
  PortRig rig;
  rig.set(10, sequence<uint64_t>(16, kAt, 8));
  rig.run({"send.dc1 (16|M0) r20 r10 null 0x0 0x084415FF"});  // a64 dword gathering read x2
  EXPECT(rig.get(20, 16) == sequence(16, 100U, 2U) && rig.get(22, 16) == sequence(16, 101U, 2U));
  rig.set(20, sequence<uint64_t>(8, 0x200000001, 0));
  rig.run({"send.dc1 (8|M0) null r10 r20 0x80 0x040682FF"});  // a64 qword scattering write
  EXPECT(rig.peek(kBuffer + 56, 3) == Dwords{1, 2, 116});
  rig.run({"send.dc1 (8|M0) r20 r10 null 0x0 0x04146DFF"});  // a64 untyped read with y
  EXPECT(rig.get(20, 8) == Dwords(8, 2));
}

TEST(portBlocks) {
  PortRig rig;
  rig.set<uint32_t>(10, {0, 0, 2, 0, 0, 0, 0, 0});
  rig.run({"(W) send.dc0 (8|M0) r20 r10 null 0x0 0x02180201"});  // 2 owords, from oword 2
  EXPECT(rig.get(20, 8) == sequence(8, 108U, 1U));
  rig.set<uint32_t>(10, {0, 0, kBuffer + 4});
  rig.run({"(W) send.dc0 (8|M0) r20 r10 null 0x0 0x022843FD"});  // 4 owords, from a dword of the general heap
  EXPECT(rig.get(20, 16) == sequence(16, 101U, 1U));
  rig.set<uint32_t>(10, {0, 0, 1});
  rig.run({"(W) send.dc0 (4|M0) null r10 r20 0x40 0x020A0001"});  // oword block write x1
  EXPECT(rig.peek(kBuffer + 12, 6) == Dwords{103, 101, 102, 103, 104, 108});
}

TEST(portBlocksA64) {
  PortRig rig;
  rig.set<uint64_t>(10, {kAt + 4});
  rig.run({"(W) send.dc1 (8|M0) r11 r10 null 0x0 0x022D0BFF"});
  EXPECT(rig.get(11, 16) == sequence(16, 101U, 1U));
  EXPECT(throws<DeviceFault>("misaligned",
                             [&] { rig.run({"(W) send.dc1 (8|M0) null r10 r11 0x40 0x020D42FF"}); }));
  // The data may be a payload of its own, or follow the header.
  rig.set<uint64_t>(10, {kAt + 128});
  rig.run({"(W) send.dc1 (8|M0) null r10 r12 0x40 0x020D42FF"});
  rig.set<uint64_t>(10, {kAt + 160});
  rig.run({"(W) send.dc1 (8|M0) null r10 null 0x0 0x040D42FF"});
  EXPECT(rig.peek(kBuffer + 156, 3) == Dwords{116, 101, 102});
  for (const char *wrong : {"0x021D0BFF", "0x022D0AFF", "0x02250BFF", "0x022D0B01", "0x042D0BFF"}) {
    EXPECT(throws<DeviceFault>(
        "message", [&] { rig.run({std::string("(W) send.dc1 (8|M0) r20 r10 null 0x0 ") + wrong}); }));
  }
}

TEST(portScratchBlocks) {
  PortRig rig;
  rig.set<uint32_t>(10, {0, 0, 0, 0, 0, kBuffer, 0, 0});
  rig.set(20, Dwords(8, 7));
  rig.enable(0x5);
  rig.run(
      {"send.dc0 (8|M0) null r10 r20 0x40 0x020E0001", "(W) send.dc0 (16|M0) r22 r10 null 0x0 0x022C1000"});
  EXPECT(rig.get(23, 4) == Dwords{7, 109, 7, 111} && rig.get(22, 8) == sequence(8, 100U, 1U));
  EXPECT(throws<DeviceFault>("scratch of 1024 bytes",
                             [&] { rig.run({"(W) send.dc0 (8|M0) r22 r10 null 0x0 0x021C0020"}); }));
}

TEST(portAtomicOperations) {
  const auto after = [](uint32_t descriptor, const char *extended, uint32_t first, uint32_t second) {
    PortRig rig;
    rig.enable(1);
    rig.set<uint32_t>(10, {0});
    rig.set<uint32_t>(12, {first});
    rig.set<uint32_t>(13, {second});
    rig.run({std::string("send.dc1 (8|M0) r20 r10 r12 ") + extended + " " + hex(descriptor)});
    EXPECT(rig.get(20, 1)[0] == 100);
    return rig.peek(kBuffer, 1)[0];
  };
  // With 100 in memory and -4 as the operand: and, or, xor, move, increment, decrement, add and subtract.
  const Dwords byOperation{100, ~3U, ~103U, ~3U, 101, 99, 96, 104};
  for (uint32_t i = 0; i < byOperation.size(); i++)
    EXPECT(after(0x0210b001 | (i + 1) << 8, "0x40", ~3U, 0) == byOperation[i]);
  // Signed maximum and minimum, and then unsigned.
  const Dwords extremes{100, ~3U, ~3U, 100};
  for (uint32_t i = 0; i < extremes.size(); i++)
    EXPECT(after(0x0210b001 | (i + 10) << 8, "0x40", ~3U, 0) == extremes[i]);
  EXPECT(after(0x0210be01, "0x80", 100, 5) == 5 && after(0x0210be01, "0x80", 5, 100) == 100);
  EXPECT(after(0x0216f101, "0x40", 0x3f800000, 0) == 0x3f800000);  // float maximum
}

TEST(portAtomicsA64) {
  PortRig rig;
  rig.poke<uint64_t>(kBuffer, {0xffffffff});
  rig.set(10, Qwords(8, kAt));
  rig.run({"send.dc1 (8|M0) r20 r10 null 0x0 0x0424B5FF",
           "(W) send.dc0 (8|M0) r30 r0 null 0x0 0x0219E000"});  // int64 increment; fence
  EXPECT(rig.get<uint64_t>(20, 8) == sequence<uint64_t>(8, 0xffffffff, 1));
}

// Each lane has a dword in the registers, and must leave the other half of its dword in memory alone.
TEST(portAtomicsOnSixteenBits) {
  constexpr uint32_t kOneAndTwo = 0x40003c00;  // two halves
  constexpr uint32_t kMinusThree = 0xc200;
  const auto after = [&](uint32_t descriptor, bool a64) {
    PortRig rig;
    rig.enable(0x2);
    rig.poke<uint32_t>(kBuffer, {kOneAndTwo});
    if (a64) {
      rig.set<uint64_t>(10, {0, kAt + 2});
    } else {
      rig.set<uint32_t>(10, {0, 2});
    }
    rig.set<uint32_t>(12, {0, kMinusThree});
    rig.run({"send.dc1 (8|M0) r20 r10 r12 0x40 " + hex(descriptor)});
    EXPECT((rig.get(20, 2)[1] & 0xffff) == 0x4000);
    return rig.peek(kBuffer, 1)[0];
  };
  EXPECT(after(0x0210f401, false) == 0xc2003c00);  // int16 move
  EXPECT(after(0x0414e7ff, true) == 0x02003c00);   // a64 int16 add, which wraps
  EXPECT(after(0x02173201, false) == 0xc2003c00);  // fp16 minimum
  EXPECT(after(0x0417a1ff, true) == kOneAndTwo);   // a64 fp16 maximum
}

TEST(portsAreGoneFromXe2) {
  EXPECT(throws<NotModelled>("legacy",
                             [] { Rig("bmg").run({"(W) send.dc0 (8|M0) r20 r10 null 0x0 0x02180201"}); }));
  EXPECT(throws<NotModelled>("message 0x5 of data port 1",
                             [] { Rig("dg2").run({"send.dc1 (8|M0) r20 r10 null 0x0 0x02114001"}); }));
}

}  // namespace
}  // namespace sim::test
