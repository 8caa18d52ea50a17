// Regular and immediate command lists.
#pragma once

#include <level_zero/ze_ddi.h>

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
  bool inOrder = false;
  bool closed = false;
};

// The list behind a handle. Throws if it is closed.
CommandList &openList(ze_command_list_handle_t handle);

// Ties a command to its events, and then records it or, on an immediate list, submits it.
ze_result_t append(ze_command_list_handle_t handle, Command &&command, ze_event_handle_t signal,
                   uint32_t waitCount, ze_event_handle_t *waits);

// Notes that a command touches a range, and tells whether that is device memory.
bool touch(Command &command, ze_command_list_handle_t list, const void *pointer, size_t size);

void installMemoryCommands(ze_command_list_dditable_t &table);
void installImageCommands(ze_command_list_dditable_t &table);

}  // namespace zeocl
