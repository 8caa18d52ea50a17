// The memory interface's commands: control flow, registers, stores and waits.
#include "common/backoff.h"
#include "common/stop.h"
#include "streamer/commands.h"
#include "streamer/streamer.h"

namespace sim {
namespace {

// The commands that move a register.
constexpr Bits kRegisterOffset{22, 2};
constexpr Address kRegisterMemory{2, 2};
constexpr Field kStoreIsPredicated{0, {21, 21}};

namespace store_data {
constexpr Field kIsQword{0, {21, 21}};
constexpr Address kAddress{1, 2};
constexpr unsigned kValueDword = 3;
}  // namespace store_data

namespace flush {
constexpr Field kPostSync{0, {15, 14}};
constexpr Address kAddress{1, 3};
constexpr unsigned kValueDword = 3;
}  // namespace flush

namespace batch {
constexpr Field kIsPredicated{0, {15, 15}};
constexpr Field kAddressIsInRegister{0, {18, 18}};
constexpr Field kIsSecondLevel{0, {22, 22}};
constexpr Address kAddress{1, 2};
constexpr size_t kDeepest = 2;
}  // namespace batch

namespace predicate {
constexpr Field kMode{0, {3, 0}};
enum Mode : uint32_t { kNeverSkip = 0, kSkipIfClear = 1, kSkipIfSet = 2, kAlwaysSkip = 15 };
}  // namespace predicate

namespace semaphore {
constexpr Field kComparison{0, {14, 12}};
constexpr Field kPollsRegister{0, {16, 16}};
constexpr Field kValueIsInRegister{0, {17, 17}};
constexpr unsigned kValueDword = 1;
constexpr Address kAddress{2, 2};
enum Comparison : uint32_t { kGreater, kGreaterOrEqual, kLess, kLessOrEqual, kEqual, kNotEqual };

bool holds(uint32_t comparison, uint32_t found, uint32_t value) {
  switch (comparison) {
    case kGreater:
      return found > value;
    case kGreaterOrEqual:
      return found >= value;
    case kLess:
      return found < value;
    case kLessOrEqual:
      return found <= value;
    case kEqual:
      return found == value;
    case kNotEqual:
      return found != value;
    default:
      throw DeviceFault("a semaphore wait with a reserved comparison");
  }
}
}  // namespace semaphore

namespace atomic {
constexpr Field kOperation{0, {12, 8}};
constexpr Field kIsQword{0, {13, 13}};
constexpr Field kReturnsOldValue{0, {16, 16}};
constexpr Field kHasInlineOperand{0, {18, 18}};
constexpr Address kAddress{1, 2};
constexpr unsigned kOperandLowDword = 3;
constexpr unsigned kOperandHighDword = 5;
constexpr uint32_t kResultRegister = EngineRegisters::kGeneralPurpose + 4 * sizeof(uint64_t);
enum Operation : uint32_t { kMove = 4, kIncrement = 5, kDecrement = 6, kAdd = 7 };

template <class T>
T apply(uint32_t operation, uint8_t *memory, T operand) {
  if (reinterpret_cast<uintptr_t>(memory) % sizeof(T) != 0) throw DeviceFault("a misaligned MI_ATOMIC");
  auto *cell = reinterpret_cast<T *>(memory);
  switch (operation) {
    case kMove:
      return __atomic_exchange_n(cell, operand, __ATOMIC_SEQ_CST);
    case kIncrement:
      return __atomic_fetch_add(cell, 1, __ATOMIC_SEQ_CST);
    case kDecrement:
      return __atomic_fetch_sub(cell, 1, __ATOMIC_SEQ_CST);
    case kAdd:
      return __atomic_fetch_add(cell, operand, __ATOMIC_SEQ_CST);
    default:
      throw NotModelled("MI_ATOMIC operation " + hex(operation));
  }
}
}  // namespace atomic

uint32_t registerAt(const Structure &command, size_t dword) {
  return kRegisterOffset.inPlace(command.dword(dword));
}

bool predicateIsSet(const EngineRegisters &registers) {
  return ((registers.read(EngineRegisters::kPredicateResult) |
           registers.read(EngineRegisters::kPredicateResult2)) &
          1) != 0;
}

void storeData(const Structure &command, Memory &memory) {
  const uint64_t address = command[store_data::kAddress];
  if (command.isSet(store_data::kIsQword)) {
    memory.publish(address, command.qword(store_data::kValueDword));
  } else {
    memory.publish(address, command.dword(store_data::kValueDword));
  }
}

}  // namespace

void Streamer::executeInterfaceCommand(const Structure &command) {
  const uint32_t opcode = command::kInterfaceOpcode.of(command.dword(0));
  switch (opcode) {
    case command::kNoop:
    case command::kUserInterrupt:
    case command::kArbitrationCheck:
    case command::kArbitrationOnOff:
    case command::kMemoryFence:
      return;
    case command::kSetPredicate:
      return setPredicate(command);
    case command::kBatchBufferStart:
      return startBatch(command);
    case command::kBatchBufferEnd:
      return endBatch();
    case command::kMath:
      return registers_.calculate(command.from(1), *memory_);
    case command::kSemaphoreWait:
      return waitForSemaphore(command);
    case command::kAtomic:
      return applyAtomic(command);
    case command::kStoreDataImmediate:
      return storeData(command, *memory_);
    case command::kFlush:
      return signal(command[flush::kPostSync], command[flush::kAddress], command.qword(flush::kValueDword));
    case command::kLoadRegisterImmediate:
      for (size_t i = 1; i < command.size(); i += 2)
        registers_.write(registerAt(command, i), command.dword(i + 1));
      return;
    case command::kLoadRegisterMemory:
      return registers_.write(registerAt(command, 1), memory_->observe<uint32_t>(command[kRegisterMemory]));
    case command::kLoadRegisterRegister:
      return registers_.write(registerAt(command, 2), registers_.read(registerAt(command, 1)));
    case command::kStoreRegisterMemory:
      if (command.isSet(kStoreIsPredicated) && !predicateIsSet(registers_)) return;
      return memory_->publish(command[kRegisterMemory], registers_.read(registerAt(command, 1)));
    default:
      throw NotModelled("MI command " + hex(opcode));
  }
}

void Streamer::startBatch(const Structure &command) {
  if (command.isSet(batch::kIsPredicated) && !predicateIsSet(registers_)) return;
  if (command.isSet(batch::kIsSecondLevel)) {
    if (returns_.size() == batch::kDeepest) throw DeviceFault("batch buffers are nested too deep");
    returns_.push_back(next_);
  }
  next_ = command.isSet(batch::kAddressIsInRegister) ? registers_.general(0) : command[batch::kAddress];
  // A ring that never ends reaches new work only by a jump or after a wait, and must see new bindings then.
  memory_->forget();
}

void Streamer::endBatch() {
  ended_ = returns_.empty();
  if (ended_) return;
  next_ = returns_.back();
  returns_.pop_back();
}

void Streamer::setPredicate(const Structure &command) {
  const bool isSet = (registers_.read(EngineRegisters::kPredicateResult2) & 1) != 0;
  switch (command[predicate::kMode]) {
    case predicate::kNeverSkip:
    case predicate::kAlwaysSkip:
      skipping_ = command[predicate::kMode] == predicate::kAlwaysSkip;
      break;
    case predicate::kSkipIfClear:
    case predicate::kSkipIfSet:
      skipping_ = isSet == (command[predicate::kMode] == predicate::kSkipIfSet);
      break;
    default:
      throw NotModelled("MI_SET_PREDICATE mode " + hex(command[predicate::kMode]));
  }
}

void Streamer::waitForSemaphore(const Structure &command) {
  const uint64_t address = command[semaphore::kAddress];
  const uint32_t value = command.isSet(semaphore::kValueIsInRegister)
                             ? registers_.read(EngineRegisters::kGeneralPurpose)
                             : command.dword(semaphore::kValueDword);
  const auto poll = [&] {
    return command.isSet(semaphore::kPollsRegister) ? registers_.read(address)
                                                    : memory_->observe<uint32_t>(address);
  };
  const Backoff backoff;
  while (!semaphore::holds(command[semaphore::kComparison], poll(), value)) {
    if (cancelled_) throw Cancelled{};
    memory_->forget();
    backoff.pause();
  }
  memory_->forget();
}

void Streamer::applyAtomic(const Structure &command) {
  uint64_t operand = registers_.general(0);
  if (command.isSet(atomic::kHasInlineOperand)) {
    operand = command.dword(atomic::kOperandLowDword) | uint64_t{command.dword(atomic::kOperandHighDword)}
                                                            << 32;
  }
  const bool qword = command.isSet(atomic::kIsQword);
  uint8_t *cell = memory_->at(command[atomic::kAddress], qword ? sizeof(uint64_t) : sizeof(uint32_t));
  const uint64_t old = qword ? atomic::apply<uint64_t>(command[atomic::kOperation], cell, operand)
                             : atomic::apply<uint32_t>(command[atomic::kOperation], cell, operand);
  if (!command.isSet(atomic::kReturnsOldValue)) return;
  registers_.write(atomic::kResultRegister, old);
  registers_.write(atomic::kResultRegister + sizeof(uint32_t), old >> 32);
}

}  // namespace sim
