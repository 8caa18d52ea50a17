#include "device/context.h"

#include <cfenv>
#include <csignal>

#include "common/stop.h"
#include "eu/long_run.h"

namespace sim {
namespace {

// The program's signals are none of our threads' business, except those that they cause themselves.
void blockSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&signals, own);
  pthread_sigmask(SIG_SETMASK, &signals, nullptr);
}

}  // namespace

Context::Context(Device &device)
    : device_(device),
      streamer_(device.gpu.generation, device.units, cancelled_,
                [this](Streamer::Work work) { injectFault(work); }) {}

Context::~Context() {
  {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

bool Context::submit(Job job) {
  if (banned_ || device_.fault == Fault::kRefuse) return false;
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  for (const auto &buffer : job.buffers) buffer->pendingJobs.add();
  jobs_.push_back(std::move(job));
  changed_.notify_all();
  return true;
}

void Context::serve() {
  blockSignals();
  // A thread inherits its floating-point mode, and programs built for speed flush denormals.
  std::fesetenv(FE_DFL_ENV);
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return cancelled_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();

    if (!banned_) run(job);
    for (const auto &buffer : job.buffers) buffer->pendingJobs.remove();
  }
}

void Context::run(const Job &job) {
  try {
    Memory memory(*job.space);
    streamer_.run(job.batch, memory);
    for (const Job::UserFence &fence : job.fences) memory.publish(fence.address, fence.value);
  } catch (const Cancelled &) {
    banned_ = true;
  } catch (const DeviceFault &fault) {
    say(std::string("the device is lost: ") + fault.what());
    banned_ = true;
  } catch (const NotModelled &lack) {
    quit(ExitStatus::kNotModelled, std::string("not modelled: ") + lack.what());
  }
}

void Context::injectFault(Streamer::Work work) {
  const Fault fault = device_.fault;
  if (fault == Fault::kReset) throw DeviceFault("ZETEST_SIM_FAULT asks for a reset");
  if (fault == Fault::kHang || (fault == Fault::kHangCopy && work == Streamer::Work::kBlit)) {
    const LongRun hang;  // the driver would otherwise spin on a core for as long as it lasts
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return cancelled_.load(); });
    throw Cancelled{};
  }
}

}  // namespace sim
