#include "rig.h"

namespace sim::test {
namespace {

constexpr size_t kInstructionBytes = sizeof(InstructionBytes);
constexpr uint64_t kCodeBytes = 0x10000;

}  // namespace

// An instruction's bytes are its number among the lines.
Bench::Bench(std::string_view gpuName)
    : gpu(*findGpu(gpuName)), decoder(gpu.generation, [this](const InstructionBytes &bytes) {
        return lines_.at(load<size_t>(bytes.data()));
      }) {
  space.bind(kCode, kCodeBytes, Buffer::allocate(kCodeBytes), 0, AddressSpace::Hold::kStrong);
  space.bind(kData, kDataBytes, Buffer::allocate(kDataBytes), 0, AddressSpace::Hold::kStrong);
  launch.heaps = {kData, kData, kData, kData, kCode, kData};
  launch.bindingTable = kData;
  launch.lanes = 0xffff;
  launch.lastThreadLanes = 0xffff;
  launch.keepsDenormals = true;
  launch.payloads.resize(1);
}

uint32_t Bench::install(const Lines &program) {
  constexpr size_t kKernelAlignment = 64;
  lines_.resize(roundUp(lines_.size(), kKernelAlignment / kInstructionBytes));
  const size_t first = lines_.size();
  lines_.insert(lines_.end(), program.begin(), program.end());
  lines_.emplace_back("(W) send.gtwy (1|M0) null r127 null:0 0x0 0x02000010 {EOT}");
  for (size_t line = first; line < lines_.size(); line++)
    memory.write(kCode + line * kInstructionBytes, &line, sizeof line);
  return first * kInstructionBytes;
}

Rig::Rig(std::string_view gpuName) : Bench(gpuName) {
  group.localMemory.resize(kKiB);
  thread->start(surroundings, group, 0, 3);
}

void Rig::run(const Lines &program) {
  thread->nextIp = install(program);
  do {
    thread->run(1);
  } while (thread->state != Thread::State::kEnded);
}

void Rig::describeBuffer(uint64_t stateOffset, uint64_t bufferOffset, uint32_t bytes) {
  constexpr uint32_t kBufferType = 4U << 29;
  const uint32_t last = bytes - 1;
  const uint32_t widthAndHeight = (last & 0x7f) | (last >> 7) << 16;
  poke<uint32_t>(stateOffset, {kBufferType, 0, widthAndHeight, 0, 0, 0, 0, 0,
                               static_cast<uint32_t>(kData + bufferOffset), 0});
}

}  // namespace sim::test
