// The fault asked for, the driver being wrapped, and what is remembered about the application's objects.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "getters.h"

// Keeps the real driver's function, and puts ours in its slot. With no fault, nothing is replaced.
#define HOOK(saved, slot, replacement) fault::hook((saved).slot, table.slot, replacement)

namespace fault {

// docs/drivers.md says what each one does.
enum class Fault {
  kNone,
  kFlipBit,
  kDropLaunch,
  kDropLastGroup,
  kTruncateCopy,
  kDropReadBack,
  kIgnoreFillOffset,
  kOverrun,
  kDropBarriers,
  kDropWaits,
  kSignalEarly,
  kWrongSubgroupSize,
  kPhantomSpill,
  kHideSpill,
  kWrongTimer,
  kWrongGroupLimit,
  kIgnoreSpecConstants,
  kFailQuery,
  kError,
  kSlow,
  kLoseDevice,
  kHang,
  kAbort,
  kSegfault,
  kFlood,
  kVanish,
};

// Settings is what the environment asks for. It is read once.
struct Settings {
  Fault fault = Fault::kNone;
  std::string name;
  std::string kernel;       // Empty if a fault in a launch strikes every kernel.
  double slowdown = 0;      // A fraction of each kernel's time.
  bool vanished = false;    // Under `vanish`, an earlier process has left its mark.
  void *library = nullptr;  // The wrapped driver, from dlopen.
  std::string error;        // Why zeInit must fail, if it must.
};

const Settings &settings();
inline bool injecting(Fault fault) { return settings().fault == fault; }
// Writes a line on stderr, under the library's name.
void say(const std::string &line);

// RealDriver holds the wrapped driver's own functions. Only the slots that some fault needs are filled.
struct RealDriver {
  ze_driver_dditable_t driver;
  ze_device_dditable_t device;
  ze_context_dditable_t context;
  ze_command_queue_dditable_t queue;
  ze_command_list_dditable_t list;
  ze_fence_dditable_t fence;
  ze_event_pool_dditable_t pool;
  ze_event_dditable_t event;
  ze_module_dditable_t module;
  ze_kernel_dditable_t kernel;
  ze_mem_dditable_t memory;
};

inline RealDriver real{};

template <class Function>
void hook(Function &saved, Function &slot, Function replacement) {
  saved = slot;
  if (slot != nullptr && !injecting(Fault::kNone)) slot = replacement;
}

// Flip is a byte that a copy writes, with the queues, fences and events that can show the copy complete.
struct Flip {
  char *byte;
  ze_command_list_handle_t list;
  std::set<const void *> witnesses;
};

class Slowdown;

// List is what is remembered about a command list.
struct List {
  ze_context_handle_t context = nullptr;
  ze_device_handle_t device = nullptr;
  bool immediate = false;
  bool synchronous = false;
  // A regular list keeps these two until it is submitted. An immediate one puts them in the State at once.
  std::vector<Flip> flips;
  std::set<const void *> signals;
  std::shared_ptr<Slowdown> slowdown;  // Made at its first slowed launch.
};

// Kernel is what is remembered about a kernel.
struct Kernel {
  std::string name;
  std::map<uint32_t, char *> possiblePointers;  // By index, each argument that has the size of a pointer.
};

// State is all that changes while the application runs. Reach it through Locked.
struct State {
  std::mutex mutex;
  std::map<ze_command_list_handle_t, List> lists;
  std::map<ze_kernel_handle_t, Kernel> kernels;
  std::map<ze_command_queue_handle_t, bool> isSynchronous;
  std::vector<Flip> submittedFlips;               // Those that wait for a witness.
  std::set<const void *> promised;                // Events and fences that submitted work will signal.
  std::map<const void *, uint64_t> slowedStarts;  // By the event that the launch signals.
  bool deviceLost = false;
};

// Locked gives the state for as long as it lives: a whole scope, or one expression.
class Locked {
 public:
  Locked();
  State *operator->() const { return &state_; }

 private:
  State &state_;
  std::lock_guard<std::mutex> lock_;
};

// Flips the bytes of the copies that a witness has shown complete.
void flipCompleted(const void *witness);
// Drops the submitted flips of a list that is being reset or destroyed.
void forgetFlips(ze_command_list_handle_t list);

}  // namespace fault
