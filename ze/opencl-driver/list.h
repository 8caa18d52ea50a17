// Regular and immediate command lists.
#pragma once

#include "engine.h"

namespace zeocl {

// CommandList records commands for a queue or, if it is immediate, hands each to an engine of its own.
struct CommandList {
  using Handle = ze_command_list_handle_t;

  CommandList(const Device &device, uint32_t ordinal)
      : device(device), ordinal(ordinal), group(queueGroup(ordinal)) {}

  const Device &device;
  uint32_t ordinal;
  QueueGroup group;
  std::unique_ptr<Engine> immediate;  // Null for a regular list.
  Commands commands;
  // In flight while any of the commands is. They hold this, since they can outlive the list.
  std::shared_ptr<Resource> recording = std::make_shared<Resource>();
  bool closed = false;
};

}  // namespace zeocl
