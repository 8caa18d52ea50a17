// The fault `flip-bit`: a bit flips in what any copy has brought to the host, once the host sees it complete.
#pragma once

#include "command.h"

namespace fault {

// Under `flip-bit`, chooses the byte to flip among those that a copy writes.
void planFlip(const Command &copy, Span written);
// A command's event is taken to show that the list's earlier copies are complete too.
void addWitness(const Command &command);
// Flips the bytes of the copies that a witness has shown complete.
void flipCompleted(const void *witness);
// Drops the submitted flips of a list that is being reset or destroyed.
void forgetFlips(ze_command_list_handle_t list);
// Drops those in an allocation that is being freed.
void forgetFlipsIn(ze_context_handle_t context, void *allocation);

}  // namespace fault
