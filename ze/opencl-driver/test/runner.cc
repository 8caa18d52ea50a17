#include "runner.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <map>

namespace harness {
namespace {

constexpr unsigned kDeadlineSeconds = 60;

std::map<std::string, void (*)()> &tests() {
  static std::map<std::string, void (*)()> all;
  return all;
}

std::string readToEnd(int file) {
  std::string text;
  std::array<char, BUFSIZ> chunk{};
  for (;;) {
    const ssize_t length = read(file, chunk.data(), chunk.size());
    if (length <= 0) return text;
    text.append(chunk.data(), length);
  }
}

}  // namespace

bool add(const char *name, void (*test)()) noexcept { return tests().emplace(name, test).second; }

void expect(bool ok, const char *text, const char *file, int line) {
  if (ok) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
  _exit(1);
}

Outcome inChild(const std::function<void()> &code) {
  std::array<int, 2> ends{};
  EXPECT(pipe(ends.data()) == 0);
  const auto [readEnd, writeEnd] = ends;
  const pid_t child = fork();
  EXPECT(child >= 0);
  if (child == 0) {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    alarm(kDeadlineSeconds);
    dup2(writeEnd, STDERR_FILENO);
    code();
    _exit(0);
  }
  close(writeEnd);
  Outcome outcome{};
  outcome.errors = readToEnd(readEnd);
  close(readEnd);
  waitpid(child, &outcome.status, 0);
  return outcome;
}

}  // namespace harness

// Runs the tests whose names start with the argument.
int main(int argc, char **argv) {
  const std::string prefix = argc > 1 ? argv[1] : "";
  int ran = 0;
  int failed = 0;
  for (const auto &[name, test] : harness::tests()) {
    if (name.rfind(prefix, 0) != 0) continue;
    const harness::Outcome outcome = harness::inChild(test);
    ran++;
    if (outcome.status == 0) continue;
    failed++;
    std::fprintf(stderr, "FAIL %s (wait status %#x)\n%s", name.c_str(), outcome.status,
                 outcome.errors.c_str());
  }
  std::fprintf(stderr, "%d tests, %d failed\n", ran, failed);
  return ran == 0 || failed != 0 ? 1 : 0;
}
