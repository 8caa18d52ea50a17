// What the first dword of every command says.
#pragma once

#include "common/bits.h"

namespace sim::command {

constexpr Bits kClient{31, 29};
enum Client : uint32_t { kInterface = 0, kBlitter = 2, kPipeline = 3, kResourceBarrier = 5 };

constexpr Bits kInterfaceOpcode{28, 23};
enum InterfaceOpcode : uint32_t {
  kNoop = 0x00,
  kSetPredicate = 0x01,
  kUserInterrupt = 0x02,
  kArbitrationCheck = 0x05,
  kArbitrationOnOff = 0x08,
  kMemoryFence = 0x09,
  kBatchBufferEnd = 0x0a,
  kFirstWithLength = 0x10,
  kMath = 0x1a,
  kSemaphoreWait = 0x1c,
  kStoreDataImmediate = 0x20,
  kLoadRegisterImmediate = 0x22,
  kStoreRegisterMemory = 0x24,
  kFlush = 0x26,
  kLoadRegisterMemory = 0x29,
  kLoadRegisterRegister = 0x2a,
  kAtomic = 0x2f,
  kBatchBufferStart = 0x31,
};

// What PIPE_CONTROL, MI_FLUSH_DW and a walker write once they are done.
enum PostSync : uint32_t { kWriteNothing = 0, kWriteValue = 1, kWriteTimestamp = 3 };

}  // namespace sim::command
