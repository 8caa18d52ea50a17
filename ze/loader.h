// Level Zero reached through dlopen: dl_zeFoo calls the loader's zeFoo.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// After stdbool.h, which ze_loader.h needs from release 1.21 on, and does not include.
#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_api.h>

#include "newer.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define CALL(name, parameters, arguments)         \
  extern ze_result_t(*gozeptr_##name) parameters; \
  static inline ze_result_t dl_##name parameters { return gozeptr_##name arguments; }
#include "calls.h"
#undef CALL

// Make a newer call only once goze_has has found it.
#define CALL(result, name, parameters, arguments) \
  extern result(*gozeptr_##name) parameters;      \
  static inline result dl_##name parameters { return gozeptr_##name arguments; }
GOZE_NEWER_CALLS(CALL)
#undef CALL
// NOLINTEND(bugprone-macro-parentheses)

// Opens the loader and resolves every call. Returns NULL, or dlerror's text for the caller to free.
char *goze_load(const char *library);

// Whether the loader has the call of that name.
bool goze_has(const char *name);

// The file that the loader came from, or an empty string.
const char *goze_loader_path(void);

// Adds SA_ONSTACK to the signal handlers that a driver installed without it.
void goze_repair_signals(void);

// memmove, for memory that may migrate when it is touched.
void goze_move(void *dst, const void *src, size_t size, bool migrates);

// Calls Intel's zeIntelGetDriverVersionString through its address. `driver` is the loader's handle.
ze_result_t goze_version_string(void *function, ze_driver_handle_t driver, char *text, size_t *size);

// Whether the loader hands out wrappers in place of this driver's handles.
bool goze_wraps_handles(ze_driver_handle_t driver);

// Calls Intel's zexCounterBasedEventCreate2 through its address. Handles must not be wrapped.
ze_result_t goze_create_counter_event(void *function, ze_context_handle_t context, ze_device_handle_t device,
                                      const goze_intel_counter_event_desc_t *desc, ze_event_handle_t *event);

// A launch, laid out so that Go fills it in place and passes one pointer that cgo need not check.
// The handles are numbers for the same reason.
typedef struct {
  uint64_t list;
  uint64_t kernel;
  uint64_t signal;
  ze_group_count_t groups;
  struct _ze_group_size_t size;  // Not for GOZE_LAUNCH_PLAIN.
  uint32_t arguments;            // How many follow.
  uint32_t waits;                // Likewise.
  // Then the handles to wait for, and for each argument its size, the number of words that follow, and
  // those words. Local memory has no words, and a null pointer no size either.
} goze_launch_t;

typedef enum { GOZE_LAUNCH_PLAIN, GOZE_LAUNCH_SIZED, GOZE_LAUNCH_WITH_ARGUMENTS } goze_launch_way_t;

enum { GOZE_REFUSED_SHIFT = 32, GOZE_REFUSED_SIZE = 1, GOZE_REFUSED_ARGUMENT = 2 };

// Makes the whole launch in one crossing from Go. The lower half of the result is the ze_result_t. The upper
// half, from GOZE_REFUSED_SHIFT, tells of a refusal before the append: GOZE_REFUSED_SIZE, or
// GOZE_REFUSED_ARGUMENT plus the argument's index.
uint64_t goze_launch(goze_launch_t *launch, goze_launch_way_t way);
