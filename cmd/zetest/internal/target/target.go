// Package target turns --target into the environment that makes the loader load the right driver.
package target

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"zetest/cmd/zetest/internal/worker"
)

// Target is a checked value of --target.
type Target string

// The targets other than "dry:GPU" and "sim:GPU".
const (
	GPU    Target = "gpu"
	CPU    Target = "cpu"
	OpenCL Target = "opencl"
)

const (
	dryPrefix = "dry:"
	simPrefix = "sim:"
)

// Parse checks a target's name.
func Parse(name string) (Target, error) {
	t := Target(strings.ToLower(strings.TrimSpace(name)))
	if t == GPU || t == CPU || t == OpenCL || t.Dry() || t.Sim() {
		return t, nil
	}
	return "", fmt.Errorf("unknown target %q: use gpu, cpu, opencl, sim: with one of %s, or dry: with one of %s",
		name, strings.Join(SimGPUs(), ", "), strings.Join(DryGPUs(), ", "))
}

// Dry reports whether the target compiles and submits, but executes nothing.
func (t Target) Dry() bool {
	_, ok := t.model()
	return ok
}

// OnPCI reports whether the target's devices are Intel GPUs on a PCI bus, be it the machine's or the simulator's.
func (t Target) OnPCI() bool { return t == GPU || t.Sim() }

// Label is the target's name for a line that may be read alone.
func (t Target) Label() string {
	if t.Sim() {
		return string(t) + " (simulated)"
	}
	return string(t)
}

// Meaning says in a few words what a result on this target is worth.
func (t Target) Meaning() string {
	switch t {
	case GPU:
		return "the installed Level Zero drivers"
	case CPU:
		return "an OpenCL runtime on the CPU; this says nothing about a GPU"
	case OpenCL:
		return "an OpenCL GPU through zetest's own driver; this says nothing about Intel's Level Zero driver"
	}
	if t.Sim() {
		return "Intel's driver and machine code on a simulated GPU; no hardware is tested"
	}
	return "Intel's driver in its no-hardware mode; nothing executes"
}

type environment map[string]string

// append adds an entry to a variable that is a list of paths.
func (env environment) append(name, entry string) {
	if env[name] != "" {
		entry = env[name] + ":" + entry
	}
	env[name] = entry
}

// Setup gives the surroundings of a worker on this target. A non-empty driver
// is a library to load in place of the target's own.
func (t Target) Setup(driver string) (worker.Setup, error) {
	env := environment{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	if t != GPU { // these describe the machine's real GPUs, which only "gpu" tests
		delete(env, "ZE_ENABLE_ALT_DRIVERS")
		delete(env, "ZE_ENABLE_NULL_DRIVER")
	}
	if t != GPU && !t.Sim() { // simulated GPUs are chosen as real ones are
		delete(env, "ZE_AFFINITY_MASK")
	}

	var setup worker.Setup
	if gpu, ok := t.simulated(); ok {
		if err := gpu.setSim(env); err != nil {
			return setup, err
		}
		setup.Dir = "/" // an old driver keeps its cache in the working directory
	}
	switch m, dry := t.model(); {
	case dry:
		m.setDry(env)
		setup.Dir = "/" // an igdrcl.config in the working directory would replace the environment
	case t == GPU && driver == "":
		delete(env, "ZE_OPENCL_DEVICE_TYPE") // so that zetest's own driver cannot pass for Intel's
	case t == CPU:
		env["ZE_OPENCL_DEVICE_TYPE"] = "cpu"
		env["ZE_OPENCL_VENDORS"] = filepath.Join(dataHome(), "zetest/pocl/etc/OpenCL/vendors")
	case t == OpenCL:
		env["ZE_OPENCL_DEVICE_TYPE"] = "gpu"
	}
	if driver == "" && (t == CPU || t == OpenCL) {
		var err error
		if driver, err = ownLibrary("libze_opencl.so", "zetest's OpenCL-backed driver"); err != nil {
			return setup, err
		}
	}
	if strings.Contains(driver, ",") {
		return setup, fmt.Errorf("the loader cannot load %s, because it splits paths at commas", driver)
	}
	if driver != "" {
		env["ZE_ENABLE_ALT_DRIVERS"] = driver
		delete(env, "ZE_ENABLE_NULL_DRIVER")
	}
	for name, value := range env {
		setup.Env = append(setup.Env, name+"="+value)
	}
	return setup, nil
}

func dataHome() string {
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), ".local/share")
}

// ownLibrary finds one of zetest's libraries, which a build and an install both put in the same place beside the binary.
func ownLibrary(name, what string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(self, "../../lib/zetest", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("this target needs %s, which CMake builds and go build does not: %w", what, err)
	}
	return path, nil
}
