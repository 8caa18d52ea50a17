// A thread's registers. Every register file has its place in one array of bytes, so an operand is an offset.
#pragma once

#include <array>
#include <cstdint>

#include "common/bits.h"

namespace sim::reg {

constexpr unsigned kLargestRegisterBytes = 64;
constexpr unsigned kGeneralRegisters = 256;  // with the large register file
constexpr unsigned kGeneralBytes = kGeneralRegisters * kLargestRegisterBytes;
constexpr unsigned kAccumulatorBytes = 16 * kLargestRegisterBytes;

constexpr unsigned kGeneral = 0;
constexpr unsigned kAccumulator = kGeneral + kGeneralBytes;
// For dwords the accumulator has 64 bits a lane. These are the upper halves, which no operand can name.
constexpr unsigned kAccumulatorHigh = kAccumulator + kAccumulatorBytes;
constexpr unsigned kAddress = kAccumulatorHigh + kAccumulatorBytes;       // a0
constexpr unsigned kFlag = kAddress + kLargestRegisterBytes;              // f0 to f3, a dword each
constexpr unsigned kState = kFlag + kLargestRegisterBytes;                // sr0
constexpr unsigned kControl = kState + kLargestRegisterBytes;             // cr0
constexpr unsigned kEnabled = kControl + kLargestRegisterBytes;           // ce0
constexpr unsigned kTimestamp = kEnabled + kLargestRegisterBytes;         // tm0
constexpr unsigned kMessage = kTimestamp + kLargestRegisterBytes;         // msg0
constexpr unsigned kNotification = kMessage + kLargestRegisterBytes;      // n0
constexpr unsigned kInstruction = kNotification + kLargestRegisterBytes;  // ip
constexpr unsigned kNull = kInstruction + kLargestRegisterBytes;          // takes the widest destination
constexpr unsigned kEnd = kNull + 1024;

constexpr unsigned kFlagRegisters = 4;
constexpr unsigned kDispatchMask = kState + 8;  // sr0.2
constexpr unsigned kVectorMask = kState + 12;   // sr0.3

// The fields of cr0.0.
constexpr Bits kRoundingMode{5, 4};
constexpr Bits kKeepDoubleDenormals{6, 6};
constexpr Bits kKeepSingleDenormals{7, 7};
constexpr Bits kKeepHalfDenormals{10, 10};

}  // namespace sim::reg
