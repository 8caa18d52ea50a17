#include "common/stop.h"

#include <unistd.h>

#include <array>
#include <cinttypes>
#include <cstdio>

namespace sim {

void say(const std::string &text) { dprintf(STDERR_FILENO, "zetest simulator: %s\n", text.c_str()); }

void quit(ExitStatus status, const std::string &why) {
  say(why);
  // The driver's exit handlers would wait for the work that has just stopped.
  _exit(static_cast<int>(status));
}

std::string hex(uint64_t value) {
  std::array<char, sizeof "0x0123456789abcdef"> text{};
  std::snprintf(text.data(), text.size(), "0x%" PRIx64, value);
  return text.data();
}

}  // namespace sim
