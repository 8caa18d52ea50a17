// The compute pipeline's commands: state, walkers, and the writes that follow them.
#include "common/clock.h"
#include "common/stop.h"
#include "streamer/commands.h"
#include "streamer/streamer.h"

namespace sim {
namespace {

constexpr Field kPipelineOpcode{0, {31, 16}};
enum PipelineOpcode : uint32_t {
  kStatePrefetch = 0x6003,
  kStateBaseAddress = 0x6101,
  kStateSip = 0x6102,
  kPreemptionBaseAddress = 0x6104,
  kStateComputeMode = 0x6105,
  kRayTracingState = 0x6106,
  kSystemFenceAddress = 0x6109,
  kContextDataBaseAddress = 0x610b,
  kPipelineSelect = 0x6904,
  kMediaFrontEndState = 0x7000,
  kInterfaceDescriptorLoad = 0x7002,
  kMediaStateFlush = 0x7004,
  kGpgpuWalker = 0x7105,
  kComputeFrontEndState = 0x7200,
  kComputeWalker = 0x7208,
  kBindingTablePool = 0x7919,
  kPipeControl = 0x7a00,
};

// STATE_BASE_ADDRESS changes a heap only if the lowest bit of its address is set.
struct HeapField {
  Address address;
  uint64_t Heaps::*heap;
};
constexpr std::array<HeapField, 6> kHeapFields{{
    {{1, 12}, &Heaps::general},
    {{4, 12}, &Heaps::surface},
    {{6, 12}, &Heaps::dynamic},
    {{8, 12}, &Heaps::indirect},
    {{10, 12}, &Heaps::instruction},
    {{16, 12}, &Heaps::bindless},
}};
constexpr Bits kModifyEnable{0, 0};

constexpr Address kPoolAddress{1, 12};
constexpr Field kScratchPointer{1, {31, 10}};
constexpr Field kScratchSizeExponent{1, {3, 0}};
constexpr Field kDescriptorsOffset{3, {31, 0}};

namespace pipe_control {
constexpr Field kPostSync{1, {15, 14}};
constexpr Address kAddress{2, 2};
constexpr unsigned kValueDword = 4;
}  // namespace pipe_control

namespace post_sync {
constexpr Field kOperation{0, {1, 0}};
constexpr Address kAddress{1, 0};
constexpr unsigned kValueDword = 3;
}  // namespace post_sync

// A walker writes the context's start, the global start, the context's end and the global end.
template <class Timestamp>
void writeTimestamps(Memory &memory, uint64_t address, uint64_t start, uint64_t end) {
  const std::array<uint64_t, 4> values{start, start, end, end};
  // The driver takes the context's end as the sign that all four are there.
  for (const size_t i : {0, 1, 3, 2}) memory.publish<Timestamp>(address + i * sizeof(Timestamp), values[i]);
}

}  // namespace

void Streamer::executePipelineCommand(const Structure &command) {
  switch (command[kPipelineOpcode]) {
    case kStateBaseAddress:
      for (const HeapField &field : kHeapFields) {
        if (kModifyEnable.isSet(command.dword(field.address.dword)))
          state_.heaps.*field.heap = command[field.address];
      }
      break;
    case kBindingTablePool:
      state_.bindingTablePool = command[kPoolAddress];
      break;
    case kMediaFrontEndState:
    case kComputeFrontEndState:
      state_.scratch = {command.inPlace(kScratchPointer), command[kScratchSizeExponent]};
      break;
    case kInterfaceDescriptorLoad:
      state_.interfaceDescriptors = command[kDescriptorsOffset];
      break;
    case kGpgpuWalker:
    case kComputeWalker:
      if ((command[kPipelineOpcode] == kComputeWalker) != generation_.computeWalker) {
        throw DeviceFault("a walker of another generation");
      }
      walk(command);
      break;
    case kPipeControl:
      signal(command[pipe_control::kPostSync], command[pipe_control::kAddress],
             command.qword(pipe_control::kValueDword));
      break;
    // These concern caches, preemption, debugging and ray tracing.
    case kStatePrefetch:
    case kStateSip:
    case kPreemptionBaseAddress:
    case kStateComputeMode:
    case kRayTracingState:
    case kSystemFenceAddress:
    case kContextDataBaseAddress:
    case kPipelineSelect:
    case kMediaStateFlush:
      break;
    default:
      throw NotModelled("pipeline command " + hex(command[kPipelineOpcode]));
  }
}

void Streamer::walk(const Structure &walker) {
  watcher_(Work::kKernel);
  std::array<uint32_t, 3> counts{};
  for (size_t axis = 0; axis < counts.size(); axis++) {
    counts[axis] = registers_.read(EngineRegisters::kDispatchCounts + axis * sizeof(uint32_t));
  }
  const uint64_t start = ticks();
  units_.run(launchOf(walker, state_, counts, generation_, *memory_), memory_->space(), cancelled_);
  if (!generation_.computeWalker) return;

  const Structure postSync = postSyncOf(walker, generation_);
  const uint64_t address = postSync[post_sync::kAddress];
  if (postSync[post_sync::kOperation] != command::kWriteTimestamp) {
    signal(postSync[post_sync::kOperation], address, postSync.qword(post_sync::kValueDword));
  } else if (generation_.timestampBytes == sizeof(uint64_t)) {
    writeTimestamps<uint64_t>(*memory_, address, start, ticks());
  } else {
    writeTimestamps<uint32_t>(*memory_, address, start, ticks());
  }
}

void Streamer::signal(uint32_t operation, uint64_t address, uint64_t value) {
  if (operation == command::kWriteNothing) return;
  if (operation != command::kWriteValue && operation != command::kWriteTimestamp) {
    throw NotModelled("post-sync operation " + hex(operation));
  }
  memory_->publish<uint64_t>(address, operation == command::kWriteTimestamp ? ticks() : value);
}

}  // namespace sim
