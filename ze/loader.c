#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for dladdr
#include "loader.h"

#include <dlfcn.h>
#include <signal.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
// The header's own declaration gives each pointer its type, so a wrong prototype in the table does not
// compile.
#define CALL(name, parameters, arguments) __typeof__(name) *gozeptr_##name;
#include "calls.h"
#undef CALL
#define CALL(result, name, parameters, arguments) __typeof__(name) *gozeptr_##name;
GOZE_NEWER_CALLS(CALL)
#undef CALL
// NOLINTEND(bugprone-macro-parentheses)

// Each call, with the variable that takes its address.
static const struct {
  const char *name;
  void **pointer;
  bool optional;
} calls[] = {
#define CALL(name, parameters, arguments) {#name, (void **)&gozeptr_##name, false},
#include "calls.h"  // NOLINT(readability-duplicate-include)
#undef CALL
#define CALL(result, name, parameters, arguments) {#name, (void **)&gozeptr_##name, true},
    GOZE_NEWER_CALLS(CALL)
#undef CALL
};

char *goze_load(const char *library) {
  void *loader = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (!loader) return strdup(dlerror());
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    *calls[i].pointer = dlsym(loader, calls[i].name);
    if (!*calls[i].pointer && !calls[i].optional) return strdup(dlerror());
  }
  return NULL;
}

bool goze_has(const char *name) {
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    if (strcmp(calls[i].name, name) == 0) return *calls[i].pointer != NULL;
  }
  return false;
}

const char *goze_loader_path(void) {
  Dl_info info;
  void *insideLoader = *(void **)&gozeptr_zeInit;
  return dladdr(insideLoader, &info) ? info.dli_fname : "";
}

void goze_repair_signals(void) {
  for (int number = 1; number <= SIGSYS; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0) continue;
    bool hasHandler = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    if (!hasHandler || action.sa_flags & SA_ONSTACK) continue;
    action.sa_flags |= SA_ONSTACK;
    sigaction(number, &action, NULL);
  }
}

void goze_move(void *dst, const void *src, size_t size, bool migrates) {
  // The driver's fault handler makes a whole submission, for which Go's 32 KiB signal stack may not do.
  enum { kStackSize = 1 << 20 };
  stack_t roomy = {.ss_sp = migrates ? malloc(kStackSize) : NULL, .ss_size = kStackSize};
  stack_t before;
  bool swapped = roomy.ss_sp && sigaltstack(&roomy, &before) == 0;
  memmove(dst, src, size);  // NOLINT(clang-analyzer-security.insecureAPI.*): Go has checked the bounds
  if (swapped) sigaltstack(&before, NULL);
  free(roomy.ss_sp);
}

ze_result_t goze_version_string(void *function, ze_driver_handle_t driver, char *text, size_t *size) {
  // With two driver libraries the loader wraps handles. This call bypasses it, so nothing would unwrap
  // this one, and Intel's drivers 24.22 to 25.27 would crash.
  void *unwrapped = NULL;
  ze_result_t result = dl_zelLoaderTranslateHandle(ZEL_HANDLE_DRIVER, driver, &unwrapped);
  if (result != ZE_RESULT_SUCCESS) return result;
  if (!unwrapped) return ZE_RESULT_ERROR_INVALID_NULL_HANDLE;

  goze_intel_version_string_t get = NULL;
  *(void **)&get = function;
  return get(unwrapped, text, size);
}

bool goze_wraps_handles(ze_driver_handle_t driver) {
  void *unwrapped = NULL;
  ze_result_t result = dl_zelLoaderTranslateHandle(ZEL_HANDLE_DRIVER, driver, &unwrapped);
  return result != ZE_RESULT_SUCCESS || unwrapped != driver;
}

ze_result_t goze_create_counter_event(void *function, ze_context_handle_t context, ze_device_handle_t device,
                                      const goze_intel_counter_event_desc_t *desc, ze_event_handle_t *event) {
  goze_intel_create_counter_event_t create = NULL;
  *(void **)&create = function;
  return create(context, device, desc, event);
}
