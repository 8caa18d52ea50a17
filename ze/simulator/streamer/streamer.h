#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "common/memory.h"
#include "eu/execution_units.h"
#include "streamer/engine_registers.h"
#include "streamer/walker.h"

namespace sim {

// Streamer is the command streamer of one context. It runs each command to its end before the next.
class Streamer {
 public:
  enum class Work { kKernel, kBlit };
  // A watcher is called before each kernel and each blit. It may block or throw, which is how faults are
  // injected.
  using Watcher = std::function<void(Work)>;

  Streamer(const Generation &generation, ExecutionUnits &units, const std::atomic<bool> &cancelled,
           Watcher watcher)
      : generation_(generation), units_(units), cancelled_(cancelled), watcher_(std::move(watcher)) {}

  // run carries out a batch buffer. It throws DeviceFault, NotModelled or, once `cancelled` is set,
  // Cancelled.
  void run(uint64_t address, Memory &memory);

 private:
  Structure fetch();

  // In interface_commands.cc: the memory interface's commands, whose names begin with MI_.
  void executeInterfaceCommand(const Structure &command);
  void startBatch(const Structure &command);
  void endBatch();
  void setPredicate(const Structure &command);
  void waitForSemaphore(const Structure &command);
  void applyAtomic(const Structure &command);

  // In pipeline_commands.cc: state, walkers and flushes.
  void executePipelineCommand(const Structure &command);
  void walk(const Structure &walker);
  void signal(uint32_t operation, uint64_t address, uint64_t value);

  const Generation &generation_;
  ExecutionUnits &units_;
  const std::atomic<bool> &cancelled_;
  Watcher watcher_;

  // What the context keeps from one batch to the next.
  EngineRegisters registers_;
  ComputeState state_;

  // The batch in progress.
  Memory *memory_ = nullptr;
  uint64_t next_ = 0;
  bool ended_ = false;
  bool skipping_ = false;  // MI_SET_PREDICATE has turned other commands off
  std::vector<uint64_t> returns_;
  std::vector<uint32_t> dwords_;
};

}  // namespace sim
