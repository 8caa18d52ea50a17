// Registers tests, and runs each in a process of its own.
#pragma once

#include <functional>
#include <string>

#define EXPECT(...) harness::expect((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define TEST(name)                                         \
  void name();                                             \
  const bool name##Registered = harness::add(#name, name); \
  void name()

namespace harness {

bool add(const char *name, void (*test)()) noexcept;
void expect(bool ok, const char *text, const char *file, int line);

// Runs code in a child process, and gives its wait status and what it wrote on stderr.
struct Outcome {
  int status;
  std::string errors;
  [[nodiscard]] bool said(const std::string &text) const { return errors.find(text) != std::string::npos; }
};
Outcome inChild(const std::function<void()> &code);

}  // namespace harness
