// Batches are written dword by dword, from the layouts in Intel's generated command headers.
#include "streamer/streamer.h"

#include <thread>

#include "rig.h"

namespace sim::test {
namespace {

constexpr uint32_t kBatch = 0x8000;  // offsets in the data
constexpr uint32_t kOut = 0x1000;
constexpr uint32_t at(uint32_t offset) { return Bench::kData + offset; }

constexpr uint32_t kGeneral = 0x2600;
constexpr uint32_t kEnd = 0x05000000;

Dwords storeDword(uint32_t offset, uint32_t value) { return {0x10000002, at(offset), 0, value}; }
Dwords loadRegister(uint32_t reg, uint32_t value) { return {0x11000001, reg, value}; }
Dwords storeRegister(uint32_t reg, uint32_t offset) { return {0x12000002, reg, at(offset), 0}; }

Dwords joined(const std::vector<Dwords> &commands) {
  Dwords all;
  for (const Dwords &command : commands) all.insert(all.end(), command.begin(), command.end());
  return all;
}

struct StreamerRig : Bench {
  explicit StreamerRig(std::string_view gpu = "dg2") : Bench(gpu) {}

  void run(std::vector<Dwords> commands) {
    commands.push_back({kEnd});
    poke(kBatch, joined(commands));
    Memory own(space);
    streamer.run(at(kBatch), own);
  }

  std::atomic<bool> cancelled{false};
  std::vector<Streamer::Work> watched;
  ExecutionUnits units{gpu, decoder, 1, 1};
  Streamer streamer{gpu.generation, units, cancelled,
                    [this](Streamer::Work work) { watched.push_back(work); }};
};

TEST(streamerStoresAndRegisters) {
  StreamerRig rig;
  rig.run({storeDword(kOut, 1),
           {0x10200003, at(kOut + 8), 0, 2, 3},
           {0x14800002, kGeneral, at(kOut + 8), 0},  // MI_LOAD_REGISTER_MEM
           {0x15000001, kGeneral,
            kGeneral + 0x20008}});  // MI_LOAD_REGISTER_REG, to the copy engine's name for R1
  rig.run({storeRegister(kGeneral + 8, kOut + 4)});
  EXPECT(rig.peek(kOut, 4) == Dwords{1, 2, 2, 3});
}

TEST(streamerArithmetic) {
  const auto calculate = [](uint32_t opcode, uint32_t a, uint32_t b) {
    StreamerRig rig;
    // Load R0 and R1, combine them, and store the accumulator in R2 and the carry in R3.
    rig.run({loadRegister(kGeneral, a),
             loadRegister(kGeneral + 8, b),
             {0x0d000004, 0x08008000, 0x08008401, opcode << 20, 0x18000831, 0x18000c33},
             storeRegister(kGeneral + 16, kOut),
             storeRegister(kGeneral + 20, kOut + 4),
             storeRegister(kGeneral + 24, kOut + 8)});
    return rig.peek(kOut, 3);
  };
  EXPECT(calculate(0x100, ~0U, 2) == Dwords{1, 1, 0});
  EXPECT(calculate(0x101, 1, 2) == Dwords{~0U, ~0U, ~0U});
  EXPECT(calculate(0x102, 12, 10)[0] == 8 && calculate(0x103, 12, 10)[0] == 14 &&
         calculate(0x104, 12, 10)[0] == 6);
  EXPECT(calculate(0x105, 3, 32) == Dwords{0, 3, 0} && calculate(0x106, 12, 2)[0] == 3);
}

TEST(streamerJumpsCallsAndPredicates) {
  StreamerRig rig;
  rig.poke(0x9000, joined({storeDword(kOut, 1), {kEnd}}));
  rig.poke(0xa000, joined({storeDword(kOut + 12, 4), {kEnd}}));
  rig.run({{0x18c00001, at(0x9000), 0},  // a second level, which returns
           {0x18808001, at(0xa000), 0},  // predicated, and not taken
           {0x00800001},
           storeDword(kOut + 4, 2),
           {0x00800000},  // skipped while the result is clear
           loadRegister(0x23bc, 1),
           {0x00800001},
           storeDword(kOut + 8, 3),
           {0x00800000},
           {0x18808001, at(0xa000), 0},
           storeDword(kOut + 16, 5)});
  EXPECT(rig.peek(kOut, 5) == Dwords{1, 0, 3, 4, 0});
}

TEST(streamerAtomics) {
  StreamerRig rig;
  rig.poke<uint32_t>(kOut, {~0U, 0, 5, 5});
  rig.run({{0x17802501, at(kOut), 0},
           {0x17800601, at(kOut + 8), 0},
           {0x17850409, at(kOut + 12), 0, 9, 0, 0, 0, 0, 0, 0, 0},
           storeRegister(kGeneral + 32, kOut + 16)});
  EXPECT(rig.peek(kOut, 5) == Dwords{0, 1, 4, 9, 5});
}

TEST(streamerWaitsForTheHost) {
  StreamerRig rig;
  Memory host(rig.space);
  std::thread other([&] {
    while (host.observe<uint32_t>(at(kOut)) == 0) std::this_thread::yield();
    host.publish<uint32_t>(at(kOut + 4), 4);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT(host.observe<uint32_t>(at(kOut + 8)) == 0);
    host.publish<uint32_t>(at(kOut + 4), 5);
  });
  rig.run({storeDword(kOut, 1),
           {0x0e009003, 5, at(kOut + 4), 0, 0},
           storeDword(kOut + 8, 1)});  // until it is 5 or more
  other.join();
  EXPECT(rig.peek(kOut + 8, 1)[0] == 1);
}

TEST(streamerWritesAfterAFlush) {
  StreamerRig rig;
  rig.run({{0x7a000004, 1U << 14, at(kOut), 0, 1, 2},
           {0x13004003, at(kOut + 8), 0, 3, 4},
           {0x7a000004, 3U << 14, at(kOut + 16), 0, 0, 0},
           storeRegister(0x2358, kOut + 24),
           storeRegister(0x235c, kOut + 28)});
  EXPECT(rig.peek(kOut, 4) == Dwords{1, 2, 3, 4});
  const Qwords times = rig.peek<uint64_t>(kOut + 16, 2);
  EXPECT(times[0] != 0 && times[0] <= times[1]);
}

TEST(streamerRefusesWhatItLacks) {
  EXPECT(throws<NotModelled>("pipeline command 0x7b00", [] { StreamerRig().run({{0x7b000000, 0}}); }));
  EXPECT(throws<NotModelled>("MI command 0x28", [] { StreamerRig().run({{0x14000000, 0}}); }));
  EXPECT(throws<NotModelled>("tiled", [] {
    StreamerRig().run({{0x5100000e, 1U << 30, 0, 0x10001, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}});
  }));
  EXPECT(throws<DeviceFault>("nothing is mapped at 0x40", [] {
    StreamerRig().run({{0x18800001, 0x40, 0}});
  }));
}

TEST(blitterCopiesARectangle) {
  for (const auto &[gpu, bias] : {std::pair{"tgllp", 0U}, {"dg2", 1U}}) {
    StreamerRig rig(gpu);
    rig.poke(0, sequence(16, 0U, 1U));
    // Two by two pixels of 32 bits, from (1, 1) at a pitch of 16 to (0, 1) at a pitch of 12.
    rig.run({{0x5050000a, 12 - bias, 0x10000, 0x30002, at(kOut), 0, 0, 0x10001, 16 - bias, at(0), 0, 0}});
    EXPECT(rig.peek(kOut, 9) == Dwords{0, 0, 0, 5, 6, 0, 9, 10, 0});
    EXPECT(rig.watched == std::vector{Streamer::Work::kBlit});
  }
}

TEST(blitterFills) {
  StreamerRig rig;
  rig.run({{0x5118000e, 23, 0, 0x20002, at(kOut), 0, 0, 7, 8, 0, 0, 0, 0, 0, 0, 0}});  // pixels of 64 bits
  EXPECT(rig.peek(kOut, 11) == Dwords{7, 8, 7, 8, 0, 0, 7, 8, 7, 8, 0});
}

TEST(blitterMovesBytes) {
  StreamerRig rig("bmg");
  rig.run({{0x56c20005, 2, 1, 7, at(kOut + 1), 0, 0xab000000},  // MEM_SET of two rows of three
           {0x56800008, 5, 9, 0, 0, at(kOut + 1), 0, at(kOut + 16), 0,
            0},  // MEM_COPY of six, whatever the height
           {0x56820008, 0, 1, 7, 0, at(kOut + 1), 0, at(kOut + 24), 0, 0}});
  EXPECT(rig.peek(kOut, 7) == Dwords{0xababab00, 0, 0xababab00, 0, 0x00ababab, 0, 0xabab});
}

Dwords baseAddresses() {
  Dwords command(22);
  command[0] = 0x61010014;
  for (const size_t heap : {1, 4, 6, 8}) command[heap] = Bench::kData | 1;
  command[10] = Bench::kCode | 1;
  return command;
}

// It stores r1 to r4 at kOut, a thread's after the last one's.
uint32_t installDump(Bench &bench) {
  const unsigned registers = 128 / bench.gpu.generation.registerBytes;
  return bench.install({"(W) shl (1|M0) r10.0<1>:ud r0.8<0;1,0>:ub 0x7:uw",
                        "(W) add (1|M0) r10.0<1>:ud r10.0<0;1,0>:ud 0x1000:uw",
                        "(W) send.ugm (1|M0) null r10 r1:" + std::to_string(registers) + " 0x0 0x0200E504"});
}

Dwords computeWalker(uint32_t kernel, size_t descriptor) {
  Dwords walker(descriptor + 21);
  walker[0] = 0x72080000 | (walker.size() - 2);
  walker[4] = 1U << 30 | 1U << 25;  // SIMD16, with inline data
  walker[5] = 0xffff;
  walker[7] = walker[8] = walker[9] = 1;
  walker[descriptor] = kernel;
  walker[descriptor + 5] = 1;
  walker[descriptor + 13] = 77;
  return walker;
}

TEST(walkerGivesLocalIdsAndThenInlineData) {
  StreamerRig rig;
  Dwords walker = computeWalker(installDump(rig), 18);
  walker[4] |= 1U << 29 | 3U << 26;  // X and Y
  walker[6] = 5 | 3U << 10;          // six by four
  walker[18 + 5] = 2;
  rig.run({baseAddresses(), walker});
  using Ids = std::vector<uint16_t>;
  EXPECT(rig.peek<uint16_t>(kOut + 128, 8) == Ids{4, 5, 0, 1, 2, 3, 4, 5});
  EXPECT(rig.peek<uint16_t>(kOut + 128 + 32, 8) == Ids{2, 2, 3, 3, 3, 3, 3, 3});
  EXPECT(rig.peek(kOut + 128 + 64, 1)[0] == 77);
  walker[4] |= 2U << 22;  // Y first
  rig.run({walker});
  EXPECT(rig.peek<uint16_t>(kOut, 6) == Ids{0, 0, 0, 0, 1, 1});
}

TEST(walkerTakesIndirectCountsAndSignals) {
  StreamerRig rig("bmg");
  Dwords walker = computeWalker(rig.install({"(W) mov (1|M0) r10.0<1>:ud 0x1000:uw",
                                             "(W) send.ugm (1|M0) null r10 null:0 0x0 0x02000508"}),
                                19);
  walker[0] |= 1U << 10;
  walker[27] = 3;  // timestamps
  walker[28] = at(0x2000);
  rig.run(
      {baseAddresses(), loadRegister(0x2500, 2), loadRegister(0x2504, 3), loadRegister(0x2508, 4), walker});
  EXPECT(rig.peek(kOut, 1)[0] == 24);
  const Qwords times = rig.peek<uint64_t>(0x2000, 4);
  EXPECT(times[0] != 0 && times[0] == times[1] && times[2] > times[0] && times[2] == times[3]);
  EXPECT(rig.watched == std::vector{Streamer::Work::kKernel});
}

TEST(walkerOfTigerLakeLoadsThePayload) {
  StreamerRig rig("tgllp");
  // It stores r1 and r2 where r1.0 says, in owords.
  const uint32_t kernel =
      rig.install({"(W) mov (8|M0) r10.0<1>:ud 0x0:ud", "(W) mov (1|M0) r10.2<1>:ud r1.0<0;1,0>:ud",
                   "(W) send.dc0 (8|M0) null r10 r1 0x80 0x020A03FF"});
  rig.poke<uint32_t>(0x100 + 32, {kernel, 0, 0, 0, 0, 1U << 16, 2, 1});  // the second descriptor
  rig.poke<uint32_t>(0x200, {77});
  rig.poke<uint32_t>(0x220, {kOut / 16});
  rig.poke<uint32_t>(0x240, {kOut / 16 + 4});
  const Dwords walker{0x7105000d, 1, 0, 0x200, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0xff, 0};
  rig.run({baseAddresses(), {0x70020002, 0, 0, 0x100}, walker});
  const Dwords stored = rig.peek(kOut, 32);
  EXPECT(stored[0] == kOut / 16 && stored[8] == 77 && stored[16] == kOut / 16 + 4 && stored[24] == 77);
  EXPECT(throws<DeviceFault>("another generation", [&] { StreamerRig("dg2").run({walker}); }));
}

}  // namespace
}  // namespace sim::test
