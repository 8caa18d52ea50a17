#include <cstdlib>

#include "rig.h"

namespace sim::test {
namespace {

const Generation &generationOf(const char *gpu) { return findGpu(gpu)->generation; }

TEST(parserReadsEveryPartOfALine) {
  const Instruction read = parse(
      "(W&~f1.1.any8h)  add (8|M8)   (lt)f1.1  (sat)r2.1<2>:w  -(abs)r3.2<4;2,1>:d  -7:w  {Compacted,I@1} // "
      "note",
      generationOf("dg2"));
  EXPECT(read.opcode == Opcode::kAdd && read.bytes == 8 && read.noMask && read.saturate);
  EXPECT(read.laneCount == 8 && read.firstChannel == 8 && read.condition == Condition::kLess);
  EXPECT(read.predicate.inverted && read.predicate.mode == Predicate::Mode::kAny &&
         read.predicate.groupLanes == 8);
  EXPECT(read.flagRegister == 1 && read.flagBit == 24);
  EXPECT(read.destination.offset == 66 && read.destination.laneOffsets[3] == 12);
  EXPECT(read.sources[0].offset == 104 && read.sources[0].laneOffsets[3] == 20 && read.sources[0].negate &&
         read.sources[0].absolute);
  EXPECT(load<int16_t>(read.sources[1].immediate.data()) == -7);
  EXPECT(parse("mov (1|M0) r2.1<1>:w 0:w", generationOf("bmg")).destination.offset == 130);
}

TEST(parserNamesWhatItLacks) {
  const std::pair<const char *, const char *> cases[] = {
      {"dpasw.8x8 (8|M0) r2:f r4:f r8:hf r16.0:hf", "the instruction dpasw.8x8, in: dpasw.8x8 (8|M0)"},
      {"send.smpl (8|M0) r2 r4 null:0 0x0 0x0", "the message unit smpl"},
      {"mov (8|M0) r2.0<1>:tf32 r4.0<1;1,0>:f", "the type tf32"},
      {"mov (1|M0) r2.0<1>:ud dbg0.0<0;1,0>:ud", "the register dbg"},
      {"mov (1|M0) r2.0<1>:ud tm0.0<0;1,0>:ud", "tm0"},
      {"mov (1|M0) r2.0<1>:f 1.5:f", "syntax"},
      {"mov (32|M0) r255.0<1>:df r4.0<1;1,0>:df", "leaves its register file"},
      {"and (8|M0) r2.0<1>:f r4.0<1;1,0>:f r5.0<1;1,0>:f", "on floats"},
      {"add (8|M0) r2.0<1>:f r4.0<1;1,0>:f r5.0<1;1,0>:d", "an integer among floats"},
  };
  for (const auto &[line, words] : cases)
    EXPECT(throws<NotModelled>(words, [line = line] { Rig("bmg").run({line}); }));
}

// The bytes are from a kernel that Intel's compiler built.
TEST(parserTakesWhatIgaPrints) {
  const Generation &generation = generationOf("dg2");
  Iga iga(generation);
  Decoder decoder(generation, [&](const InstructionBytes &bytes) { return iga.disassemble(bytes); });
  const InstructionBytes clearR127{0x61, 0x00, 0x03, 0x80, 0x20, 0x42, 0x05, 0x7f};
  const Instruction &read = decoder.decode(clearR127);
  EXPECT(read.text == "(W) mov (8|M0) r127.0<1>:ud 0x0:ud" && read.bytes == 16);
  EXPECT(&decoder.decode(clearR127) == &read);
  EXPECT(throws<NotModelled>("illegal", [&] { decoder.decode({}); }));
}

std::string mutated(std::string line, const Lines &others, Random &random) {
  constexpr std::string_view kAlphabet = "0123456789 .,;:<>()[]{}|-~&xrafdquwbhM";
  for (uint32_t edits = 1 + random.below(3); edits > 0; edits--) {
    const size_t at = random.below(line.size() + 1);
    const std::string &other = others[random.below(others.size())];
    const std::array<std::string, 4> insertions{"", std::string(1, kAlphabet[random.below(kAlphabet.size())]),
                                                std::to_string(random.below(300)),
                                                other.substr(random.below(other.size()), random.below(12))};
    line.replace(at, random.below(3), insertions[random.below(insertions.size())]);
  }
  return line;
}

// Whatever the text, it is refused or it runs within the thread's memory, which the sanitizers watch.
// ZETEST_FUZZ_ROUNDS makes this run for longer.
TEST(parserFuzz) {
  const Lines seeds{
      "(W&~f1.1.any8h) add (8|M8) (lt)f1.1 (sat)r2.1<2>:w -(abs)r3.2<4;2,1>:d -7:w {Compacted}",
      "mov (16|M0) r[a0.1,-8]<1>:uq r[a0.3]<2,1>:b",
      "mach (8|M0) r12.0<1>:d r6.0<1;1,0>:ud 0x66666667:ud {AccWrEn}",
      "mad (16|M16) acc2.0<1>:hf r250.0<1;0>:f r3.0<0;0>:f r4.0<1>:f",
      "math.invm (4|M0) (eo)f2.0 r8.mme0:df r45.nomme<1;1,0>:df r24.nomme:df",
      "bfn.0xD8 (32|M0) null<1>:uw r19.0<1;0>:uw 0x76543210:uv f0.1<0>:uw",
      "math.iqot (8|M0) r2.0<1>:d r4.0<1;1,0>:d r5.0<0;1,0>:d",
      "dpas.8x8 (8|M0) r240:f r248:f r232:hf r224.0:hf {Atomic}",
      "dpas.8x3 (8|M0) r253:d null:d r252:s4 r254.16:u2",
      "(f0.0) goto (16|M0) 32 -16",
      "call (8|M0) r9.0 r10.2",
      "send.ugm (16|M0) r20 r10 r30:4 0x1000:a0.2 0x08403580",
      "send.slm (8|M0) r20 r1 r30:2 0x0 0x02100512",
      "send.dc1 (16|M0) r20 r1 r30 0x80 0x04205EFE",
      "(W) send.dc0 (8|M0) r254 r1 null 0x0 0x021842FD",
  };
  const char *asked = std::getenv("ZETEST_FUZZ_ROUNDS");
  const size_t rounds = asked == nullptr ? 20000 : std::stoul(asked);
  Rig rig;
  rig.install({});
  Random random(1);
  size_t ran = 0;
  for (size_t round = 0; round < rounds; round++) {
    try {
      Instruction instruction =
          parse(mutated(seeds[round % seeds.size()], seeds, random), rig.gpu.generation);
      prepare(instruction, rig.gpu.generation);
      rig.thread->spoilRegisters(rig.gpu.generation, random);
      if (round % 2 == 0) rig.set(1, Dwords(64, 0));  // addresses that lead somewhere
      ran++;
      if (instruction.execute != nullptr) instruction.execute(*rig.thread, instruction, instruction.lanes);
    } catch (const NotModelled &) {
    } catch (const DeviceFault &) {
    }
  }
  EXPECT(ran > rounds / 20 && ran < rounds);
}

}  // namespace
}  // namespace sim::test
