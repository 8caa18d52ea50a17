// What is remembered about the application's objects.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "fault.h"

namespace fault {

// ListKind is how a command list was made.
struct ListKind {
  ze_context_handle_t context = nullptr;
  ze_device_handle_t device = nullptr;
  bool immediate = false;
  bool synchronous = false;
  bool inOrder = false;
  bool offloadsCopies = false;
  bool onCopyEngine = false;
};

// Flip is a byte that a copy writes, with the queues, fences and events that can show the copy complete.
struct Flip {
  char *byte;
  ze_command_list_handle_t list;
  std::set<const void *> witnesses;
};

class Interludes;

// List is what is remembered about a command list, until it is reset.
struct List {
  ListKind kind;
  size_t commands = 0;
  size_t stagingCopies = 0;  // How many of the commands are such.
  // A regular list keeps these two until it is submitted. An immediate one puts them in the State at once.
  std::vector<Flip> flips;
  std::set<const void *> signals;
  std::shared_ptr<Interludes> interludes;  // Made when it first needs one.
};

// Argument is the value of a kernel's argument. Local memory and a null pointer have only a size.
struct Argument {
  size_t size = 0;
  std::vector<char> bytes;

  bool operator==(const Argument &other) const { return size == other.size && bytes == other.bytes; }
  // The value as a pointer or a handle, or null if it has another size.
  [[nodiscard]] char *asPointer() const;
};

using Arguments = std::map<uint32_t, Argument>;  // By index.
using GroupSize = std::array<uint32_t, 3>;

// Kernel is what is remembered about a kernel.
struct Kernel {
  std::string name;
  GroupSize groupSize{1, 1, 1};
  Arguments arguments;  // As the application has set them.
  Arguments launched;   // Those that its last launch really had.
  std::optional<GroupSize> launchedSize;
};

// State is all that changes while the application runs. Reach it through Locked.
struct State {
  std::mutex mutex;
  std::map<ze_command_list_handle_t, List> lists;
  std::map<ze_kernel_handle_t, Kernel> kernels;
  std::set<const void *> images;
  std::map<ze_command_queue_handle_t, bool> isSynchronous;
  std::vector<Flip> submittedFlips;               // Those that wait for a witness.
  std::set<const void *> promised;                // Events and fences that submitted work will signal.
  std::set<const void *> reused;                  // Events promised again, with no reset in between.
  std::map<const void *, uint64_t> slowedStarts;  // By the event that the launch signals.
  bool deviceLost = false;

  // Notes that submitted work will signal an event or a fence.
  void promise(const void *signal);
  // After a reset or a destruction, nothing that is known of an event or a fence holds.
  void forget(const void *signal);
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

}  // namespace fault
