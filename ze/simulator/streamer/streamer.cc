// Fetches commands, and hands each to its client.
#include "streamer/streamer.h"

#include "common/stop.h"
#include "streamer/blitter.h"
#include "streamer/commands.h"

namespace sim {
namespace {

// A length leaves out the first two dwords.
constexpr Bits kLength{7, 0};
constexpr Bits kFlushLength{5, 0};
constexpr unsigned kLengthBias = 2;

constexpr Bits kPipelineKind{28, 27};
constexpr uint32_t kSingleDwordKind = 1;

unsigned dwordsOf(uint32_t header) {
  const uint32_t client = command::kClient.of(header);
  if (client == command::kInterface) {
    const uint32_t opcode = command::kInterfaceOpcode.of(header);
    if (opcode < command::kFirstWithLength) return 1;
    if (opcode == command::kFlush) return kFlushLength.of(header) + kLengthBias;
  }
  if (client == command::kPipeline && kPipelineKind.of(header) == kSingleDwordKind) return 1;
  return kLength.of(header) + kLengthBias;
}

bool setsPredicate(uint32_t header) {
  return command::kClient.of(header) == command::kInterface &&
         command::kInterfaceOpcode.of(header) == command::kSetPredicate;
}

}  // namespace

void Streamer::run(uint64_t address, Memory &memory) {
  memory_ = &memory;
  next_ = address;
  ended_ = false;
  skipping_ = false;
  returns_.clear();
  while (!ended_) {
    if (cancelled_) throw Cancelled{};
    const Structure command = fetch();
    const uint32_t header = command.dword(0);
    if (skipping_ && !setsPredicate(header)) continue;
    switch (command::kClient.of(header)) {
      case command::kInterface:
        executeInterfaceCommand(command);
        break;
      case command::kBlitter:
        watcher_(Work::kBlit);
        blit(command, generation_, memory);
        break;
      case command::kPipeline:
        executePipelineCommand(command);
        break;
      case command::kResourceBarrier:
        break;  // all earlier work has ended, and there is no cache to flush
      default:
        throw NotModelled("command " + hex(header));
    }
  }
}

Structure Streamer::fetch() {
  uint32_t header = 0;
  memory_->read(next_, &header, sizeof header);
  dwords_.resize(dwordsOf(header));
  dwords_[0] = header;
  memory_->read(next_ + sizeof header, dwords_.data() + 1, (dwords_.size() - 1) * sizeof header);
  next_ += dwords_.size() * sizeof header;
  return {dwords_.data(), dwords_.size()};
}

}  // namespace sim
