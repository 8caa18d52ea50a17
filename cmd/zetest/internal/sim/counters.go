package sim

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// These do nothing in a process into which the simulator was not preloaded.

static void start_counting(void) {
  void (*start)(void) = dlsym(RTLD_DEFAULT, "zetest_sim_start_counting");
  if (start != NULL) start();
}

static void stop_counting(void) {
  void (*stop)(void) = dlsym(RTLD_DEFAULT, "zetest_sim_stop_counting");
  if (stop != NULL) stop();
}

static uint64_t read_counter(const char *name) {
  uint64_t (*read)(const char *) = dlsym(RTLD_DEFAULT, "zetest_sim_read_counter");
  return read == NULL ? 0 : read(name);
}
*/
import "C"

import "unsafe"

// Counter is a kind of work that the simulator counts.
type Counter string

// These mirror ze/simulator/common/counters.cc.
const (
	FP16Operations       Counter = "fp16"
	FP32Operations       Counter = "fp32"
	FP64Operations       Counter = "fp64"
	IntegerOperations    Counter = "integer"
	MatrixFP16Operations Counter = "matrix-fp16"
	MatrixBF16Operations Counter = "matrix-bf16"
	MatrixInt8Operations Counter = "matrix-int8"
	BytesLoaded          Counter = "loaded"
	BytesStored          Counter = "stored"
	BytesBlitted         Counter = "blitted"
	Launches             Counter = "launches"
)

// Count calls run in a worker, and adds up what the simulated GPUs executed meanwhile of these kinds.
func Count(counters []Counter, run func()) int {
	C.start_counting()
	defer C.stop_counting()
	run()
	total := 0
	for _, counter := range counters {
		name := C.CString(string(counter))
		total += int(C.read_counter(name))
		C.free(unsafe.Pointer(name))
	}
	return total
}
