#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "common/stop.h"

namespace sim {

// Name pairs a word of assembly with what it means.
template <class Meaning>
using Name = std::pair<std::string_view, Meaning>;

// Scanner takes a line of assembly from left to right. On text that it does not expect, it throws
// NotModelled.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool atEnd() const { return rest_.empty(); }
  [[nodiscard]] bool sees(std::string_view text) const { return rest_.substr(0, text.size()) == text; }
  [[nodiscard]] bool seesDigit() const { return !atEnd() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool take(std::string_view text) {
    const bool seen = sees(text);
    if (seen) rest_.remove_prefix(text.size());
    return seen;
  }

  void expect(std::string_view text) {
    if (!take(text)) refuse("this syntax");
  }

  // until takes everything before the first of the given characters.
  std::string_view until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // word takes everything up to a space, and the space.
  std::string_view word() {
    const std::string_view taken = until(" ");
    take(" ");
    return taken;
  }

  // number takes a decimal or hexadecimal number. A negative one comes in two's complement.
  uint64_t number() {
    const bool negative = take("-");
    const int base = take("0x") ? 16 : 10;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error != std::errc()) refuse("this number");
    rest_.remove_prefix(end - rest_.data());
    return negative ? -value : value;
  }

  unsigned numberUpTo(unsigned most) {
    const uint64_t value = number();
    if (value > most) refuse("a number above " + std::to_string(most));
    return value;
  }

  void expectEnd() const {
    if (!atEnd()) refuse("this syntax");
  }

  [[noreturn]] static void refuse(const std::string &what) { throw NotModelled(what); }

 private:
  std::string_view rest_;
};

template <class Table>
auto lookUp(const Table &table, std::string_view name, const char *kind) {
  for (const auto &[known, meaning] : table) {
    if (known == name) return meaning;
  }
  Scanner::refuse(std::string("the ") + kind + " " + std::string(name));
}

}  // namespace sim
