// Package sim is zetest's side of the simulator, libze_sim.so, which ze/simulator builds.
package sim

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

// Both do nothing in a process into which the simulator was not preloaded.

static size_t describe_tree(const char **description) {
  size_t (*describe)(const char **) = dlsym(RTLD_DEFAULT, "zetest_sim_describe_tree");
  return describe == NULL ? 0 : describe(description);
}

static void reseed(uint32_t seed) {
  void (*set)(uint32_t) = dlsym(RTLD_DEFAULT, "zetest_sim_reseed");
  if (set != NULL) set(seed);
}
*/
import "C"

// This file is the worker's side.

// LoadedTree gives the simulated /dev and /sys, or "" if the simulator is not in this process.
func LoadedTree() Tree {
	var description *C.char
	size := C.describe_tree(&description)
	return Tree(C.GoStringN(description, C.int(size)))
}

// Reseed starts the simulator's garbage and thread order afresh, so that
// a check meets the same ones alone as in a whole run.
func Reseed(seed uint32) { C.reseed(C.uint32_t(seed)) }
