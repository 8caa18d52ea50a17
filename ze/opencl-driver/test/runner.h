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

// Registers a test. It returns a value so that TEST can call it before main.
bool add(const char *name, void (*test)()) noexcept;
// Ends the test's process, saying what was expected and where, unless `ok`.
void expect(bool ok, const char *text, const char *file, int line);

// Outcome is a child process's wait status, and what it wrote on stderr.
struct Outcome {
  int status;
  std::string errors;
  [[nodiscard]] bool said(const std::string &text) const { return errors.find(text) != std::string::npos; }
};

// Runs code in a child process, which is killed if it takes more than a minute.
Outcome inChild(const std::function<void()> &code);

}  // namespace harness
