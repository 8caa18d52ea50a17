// The ways in which simulated work can end early. They differ in whose fault it is.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace sim {

// DeviceFault is work that no GPU could carry out, such as a stray access. It loses the device.
struct DeviceFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// NotModelled is work that a GPU may well carry out, but the simulator cannot. It ends the process.
struct NotModelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Cancelled unwinds work whose context has been destroyed.
struct Cancelled {};

// The statuses with which the simulator ends a process. cmd/zetest/internal/sim knows the last two.
// Test harnesses take 77 for a skip.
enum class ExitStatus { kNoDecoder = 69, kNotModelled = 77, kBadSetting = 78 };

// say writes a line on standard error, under the simulator's name.
void say(const std::string &text);

[[noreturn]] void quit(ExitStatus status, const std::string &why);

std::string hex(uint64_t value);

}  // namespace sim
