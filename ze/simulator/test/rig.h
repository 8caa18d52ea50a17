// Runs programs that are written as IGA would print them. Expected values in the tests are worked out by
// hand, from the definitions in Intel's manuals and its compiler's documents, and never taken from the
// simulator.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/stop.h"
#include "eu/execution_units.h"
#include "runner.h"

namespace sim::test {

using Lines = std::vector<std::string>;
using Dwords = std::vector<uint32_t>;
using Ints = std::vector<int32_t>;
using Qwords = std::vector<uint64_t>;
using Floats = std::vector<float>;

template <class Error>
bool throws(const std::string &words, const std::function<void()> &code) {
  try {
    code();
  } catch (const Error &error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

// Bench is a GPU with one buffer for code and one for data. Every instruction takes 16 bytes.
class Bench {
 public:
  static constexpr uint64_t kCode = 0x100000;
  static constexpr uint64_t kData = 0x200000;
  static constexpr uint64_t kDataBytes = 0x40000;

  explicit Bench(std::string_view gpuName);

  // install adds a kernel, with an end of thread after it, and gives its offset.
  uint32_t install(const Lines &program);

  template <class T>
  void poke(uint64_t offset, const std::vector<T> &values) {
    memory.write(kData + offset, values.data(), values.size() * sizeof(T));
  }

  template <class T = uint32_t>
  std::vector<T> peek(uint64_t offset, size_t count) {
    std::vector<T> values(count);
    memory.read(kData + offset, values.data(), count * sizeof(T));
    return values;
  }

  const Gpu &gpu;
  AddressSpace space;
  Memory memory{space};
  Decoder decoder;
  Launch launch;  // one group of one SIMD16 thread, with every heap but the instructions' at kData

 private:
  Lines lines_;
};

// Rig is one thread on a bench, whose registers last from one run to the next.
class Rig : public Bench {
 public:
  explicit Rig(std::string_view gpuName = "dg2");

  void run(const Lines &program);

  template <class T>
  void set(unsigned number, const std::vector<T> &values) {
    std::memcpy(general(number), values.data(), values.size() * sizeof(T));
  }

  template <class T = uint32_t>
  std::vector<T> get(unsigned number, size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), general(number), count * sizeof(T));
    return values;
  }

  // apply puts its sources in r10, r12 and r14, runs one instruction, and gives what is in r20.
  template <class Result, class Source>
  std::vector<Result> apply(const std::string &instruction, const std::vector<Source> &a,
                            const std::vector<Source> &b = {}, const std::vector<Source> &c = {}) {
    set(10, a);
    if (!b.empty()) set(12, b);
    if (!c.empty()) set(14, c);
    run({instruction});
    return get<Result>(20, a.size());
  }

  [[nodiscard]] uint32_t flags() const { return thread->dword(reg::kFlag); }
  void setFlags(uint32_t value) const { thread->setDword(reg::kFlag, value); }
  void enable(LaneMask channels) const { thread->setDword(reg::kEnabled, channels); }

  // describeBuffer writes a surface state at an offset of the data, for a buffer at another.
  void describeBuffer(uint64_t stateOffset, uint64_t bufferOffset, uint32_t bytes);

  Random random{1};
  Program program{decoder, memory, kCode};
  Surroundings surroundings{gpu.generation, launch, memory, program, random, 1};
  Group group;
  std::unique_ptr<Thread> thread = std::make_unique<Thread>();

 private:
  uint8_t *general(size_t number) { return &thread->registers[number * gpu.generation.registerBytes]; }
};

// Where the tests of messages keep their buffer: its offset in the data, and its address.
constexpr uint64_t kBuffer = 0x1000;
constexpr uint64_t kAt = Bench::kData + kBuffer;

// sequence gives count values that start at first and go up by step.
template <class T = uint32_t>
std::vector<T> sequence(size_t count, T first, T step) {
  std::vector<T> values;
  for (size_t i = 0; i < count; i++) values.push_back(first + i * step);
  return values;
}

}  // namespace sim::test
