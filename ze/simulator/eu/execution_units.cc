#include "eu/execution_units.h"

#include <sched.h>

#include <system_error>
#include <thread>

#include "common/counters.h"
#include "common/stop.h"
#include "eu/long_run.h"

namespace sim {
namespace {

// A launch gets another host thread each time that it has lasted about as long as starting one takes.
constexpr unsigned kTurnsPerHelper = 256;

}  // namespace

// Run is one launch in progress.
class ExecutionUnits::Run {
 public:
  Run(ExecutionUnits &units, const Launch &launch, const AddressSpace &space,
      const std::atomic<bool> &cancelled)
      : units_(units),
        launch_(launch),
        space_(space),
        cancelled_(cancelled),
        grid_(launch),
        number_(units.launches_++) {}

  void execute() {
    work(units_.borrow(true), 0);
    for (std::thread &helper : helpers_) helper.join();
    if (failure_ != nullptr) std::rethrow_exception(failure_);
  }

 private:
  // Worker 0 is the caller, which alone recruits the others.
  void work(Subslice *subslice, unsigned worker) {
    try {
      Memory memory(space_);
      Program program(units_.decoder_, memory, launch_.heaps.instruction);
      Random random(scramble(scramble(units_.seed_) + number_) + worker);
      Surroundings surroundings{units_.gpu_.generation, launch_, memory, program, random, units_.seed_};
      subslice->begin(surroundings, grid_);
      for (uint64_t turns = 1; !failed_ && subslice->step(); turns++) {
        if (cancelled_) throw Cancelled{};
        if (worker == 0 && turns % kTurnsPerHelper == 0) recruit();
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    units_.giveBack(subslice);
  }

  void recruit() {
    if (!longRun_) longRun_.emplace();
    const unsigned worker = helpers_.size() + 1;
    if (worker >= units_.hostThreads_ || grid_.exhausted()) return;
    Subslice *subslice = units_.borrow(false);
    if (subslice == nullptr) return;
    try {
      helpers_.emplace_back([this, subslice, worker] { work(subslice, worker); });
    } catch (const std::system_error &) {
      units_.giveBack(subslice);  // the host has no thread to spare, so the launch takes longer
    }
  }

  ExecutionUnits &units_;
  const Launch &launch_;
  const AddressSpace &space_;
  const std::atomic<bool> &cancelled_;
  Grid grid_;
  uint64_t number_;
  std::optional<LongRun> longRun_;
  std::vector<std::thread> helpers_;
  alignas(64) std::atomic<bool> failed_{false};  // read at every turn, so kept off the grid's cache line
  std::exception_ptr failure_;
};

ExecutionUnits::ExecutionUnits(const Gpu &gpu, Decoder &decoder, uint64_t seed, unsigned hostThreads)
    : gpu_(gpu), decoder_(decoder), seed_(seed), hostThreads_(hostThreads) {
  const unsigned slots = gpu.threadsPerSubslice();
  for (unsigned index = 0; index < gpu.subslices; index++) subslices_.emplace_back(index * slots, slots);
  for (auto subslice = subslices_.rbegin(); subslice != subslices_.rend(); subslice++)
    idle_.push_back(&*subslice);
}

void ExecutionUnits::run(const Launch &launch, const AddressSpace &space,
                         const std::atomic<bool> &cancelled) {
  Counters::add(Counter::kLaunches, 1);
  Run(*this, launch, space, cancelled).execute();
}

void ExecutionUnits::reseed(uint64_t seed) {
  seed_ = seed;
  launches_ = 0;
}

Subslice *ExecutionUnits::borrow(bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) returned_.wait(lock, [this] { return !idle_.empty(); });
  if (idle_.empty()) return nullptr;
  Subslice *subslice = idle_.back();
  idle_.pop_back();
  return subslice;
}

void ExecutionUnits::giveBack(Subslice *subslice) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(subslice);
  returned_.notify_one();
}

unsigned hostThreads() {
  cpu_set_t processors;
  return sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
}

}  // namespace sim
