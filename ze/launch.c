// The C half of a launch: launch.go packs what this unpacks.
#include "loader.h"

// One argument, as it follows a goze_launch_t.
typedef struct {
  uint64_t size;   // In bytes.
  uint64_t words;  // How many hold the value.
  uint64_t value[];
} packed_argument_t;

static packed_argument_t *next_argument(packed_argument_t *argument) {
  return (packed_argument_t *)(argument->value + argument->words);
}

static uint64_t refused(uint64_t what, ze_result_t result) { return what << GOZE_REFUSED_SHIFT | result; }

// NOLINTBEGIN(performance-no-int-to-ptr)
uint64_t goze_launch(goze_launch_t *launch, goze_launch_way_t way) {
  ze_command_list_handle_t list = (ze_command_list_handle_t)launch->list;
  ze_kernel_handle_t kernel = (ze_kernel_handle_t)launch->kernel;
  ze_event_handle_t signal = (ze_event_handle_t)launch->signal;
  ze_event_handle_t *waits = (ze_event_handle_t *)(launch + 1);
  packed_argument_t *argument = (packed_argument_t *)(waits + launch->waits);
  if (launch->waits == 0) waits = NULL;

  if (way == GOZE_LAUNCH_WITH_ARGUMENTS) {
    void *values[launch->arguments + 1];  // An array may not be empty.
    for (uint32_t i = 0; i < launch->arguments; i++) {
      // This call takes local memory as its size, and the size of a null pointer reads as one.
      values[i] = argument->words ? argument->value : &argument->size;
      argument = next_argument(argument);
    }
    return dl_zeCommandListAppendLaunchKernelWithArguments(list, kernel, launch->groups, launch->size, values,
                                                           NULL, signal, launch->waits, waits);
  }

  if (way == GOZE_LAUNCH_SIZED) {
    struct _ze_group_size_t size = launch->size;
    ze_result_t result = dl_zeKernelSetGroupSize(kernel, size.groupSizeX, size.groupSizeY, size.groupSizeZ);
    if (result != ZE_RESULT_SUCCESS) return refused(GOZE_REFUSED_SIZE, result);
  }
  for (uint32_t i = 0; i < launch->arguments; i++) {
    size_t size = argument->size ? argument->size : sizeof(void *);
    const void *value = argument->words ? argument->value : NULL;
    ze_result_t result = dl_zeKernelSetArgumentValue(kernel, i, size, value);
    if (result != ZE_RESULT_SUCCESS) return refused(GOZE_REFUSED_ARGUMENT + i, result);
    argument = next_argument(argument);
  }
  return dl_zeCommandListAppendLaunchKernel(list, kernel, &launch->groups, signal, launch->waits, waits);
}
// NOLINTEND(performance-no-int-to-ptr)
