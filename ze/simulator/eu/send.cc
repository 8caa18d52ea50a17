// The send instruction, and the messages to the gateway: barriers and the end of a thread.
#include "eu/send.h"

#include "common/stop.h"
#include "eu/handlers.h"

namespace sim {
namespace {

// What every message's descriptors say.
constexpr Bits kAddressRegisters{28, 25};
constexpr Bits kResponseRegisters{24, 20};
constexpr Bits kDataRegisters{10, 6};  // in the extended one

constexpr Bits kGatewayFunction{2, 0};
constexpr uint32_t kSignalBarrier = 4;

// The third dword of a barrier's payload, from DG2 on.
constexpr unsigned kBarrierDword = 2;

uint32_t valueOf(const Thread &thread, const Descriptor &descriptor) {
  return descriptor.registerOffset ? thread.dword(*descriptor.registerOffset) : descriptor.constant;
}

Payload payloadOf(Thread &thread, const Operand &operand, unsigned registers) {
  if (operand.file == File::kNull) return {&thread.registers[reg::kNull], 0};
  const unsigned bytes = registers * thread.surroundings->generation.registerBytes;
  if (operand.offset + bytes > reg::kGeneralBytes)
    throw DeviceFault("a message that leaves the general registers");
  return {&thread.registers[operand.offset], bytes};
}

void signalBarrier(const Send &send) {
  const Surroundings &around = *send.thread.surroundings;
  const unsigned threads = around.launch.threadsPerGroup();
  if (!around.launch.hasBarrier) throw DeviceFault("a barrier in a kernel that was launched without one");
  if (around.generation.computeWalker) {
    const auto counts = load<uint32_t>(send.address.data + kBarrierDword * sizeof(uint32_t));
    if (kBarrierProducers.of(counts) != threads || kBarrierConsumers.of(counts) != threads) {
      throw NotModelled("a barrier for only some of a group's threads");
    }
  }
  Group &group = *send.thread.group;
  send.thread.barriersSignalled = group.barriersPassed + 1;
  group.threadsAtBarrier++;
  if (group.threadsAtBarrier == threads) {
    group.threadsAtBarrier = 0;
    group.barriersPassed++;
  }
}

void sendToGateway(const Send &send) {
  if (send.instruction.message.endOfThread) return;
  if (send.instruction.message.unit != Unit::kGateway ||
      kGatewayFunction.of(send.descriptor) != kSignalBarrier) {
    throw NotModelled("this gateway message");
  }
  signalBarrier(send);
}

template <void (*kDeliver)(const Send &)>
void execute(Thread &thread, const Instruction &instruction, LaneMask lanes) {
  if (lanes == 0) return;
  const Message &message = instruction.message;
  const uint32_t descriptor = valueOf(thread, message.descriptor);
  const uint32_t extended = valueOf(thread, message.extended);
  kDeliver({thread, instruction, lanes, descriptor, extended,
            payloadOf(thread, instruction.destination, kResponseRegisters.of(descriptor)),
            payloadOf(thread, instruction.sources[0], kAddressRegisters.of(descriptor)),
            payloadOf(thread, instruction.sources[1],
                      message.dataRegisters.value_or(kDataRegisters.of(extended)))});
  if (message.endOfThread) thread.state = Thread::State::kEnded;
}

[[noreturn]] void wrongLength(const char *part, unsigned haveBytes, unsigned neededBytes) {
  throw DeviceFault(std::string("a message whose ") + part + " has " + std::to_string(haveBytes) +
                    " bytes of registers, for " + std::to_string(neededBytes));
}

}  // namespace

void Send::requireExactly(const char *part, unsigned haveBytes, unsigned neededBytes) const {
  const unsigned registerBytes = thread.surroundings->generation.registerBytes;
  if (haveBytes < neededBytes || haveBytes - neededBytes >= registerBytes)
    wrongLength(part, haveBytes, neededBytes);
}

void Send::requireAtLeast(const char *part, unsigned haveBytes, unsigned neededBytes) {
  if (haveBytes < neededBytes) wrongLength(part, haveBytes, neededBytes);
}

void fence() { __sync_synchronize(); }

void waitAtBarrier(Thread &thread, const Instruction & /*instruction*/, LaneMask /*lanes*/) {
  if (thread.group->barriersPassed < thread.barriersSignalled) thread.state = Thread::State::kAtBarrier;
}

void prepareSend(Instruction &instruction, const Generation &generation) {
  switch (instruction.message.unit) {
    case Unit::kGlobalMemory:
    case Unit::kLocalMemory:
      instruction.execute = execute<sendToLoadStoreCache>;
      break;
    case Unit::kDataPort0:
    case Unit::kDataPort1:
      if (!generation.legacyDataPorts) throw NotModelled("the legacy data ports on this GPU");
      instruction.execute = execute<sendToDataPort>;
      break;
    default:
      instruction.execute = execute<sendToGateway>;
  }
}

}  // namespace sim
