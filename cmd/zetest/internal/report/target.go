package report

import "strings"

// Target is a value of --target. Its methods go by the name alone, so that they
// also serve a report from a release that knows more GPUs than this one.
type Target string

// The targets other than "dry:GPU" and "sim:GPU".
const (
	TargetGPU    Target = "gpu"
	TargetCPU    Target = "cpu"
	TargetOpenCL Target = "opencl"
)

// These come before the name of a GPU.
const (
	DryPrefix = "dry:"
	SimPrefix = "sim:"
)

// Dry reports whether the target compiles and submits, but executes nothing.
func (t Target) Dry() bool { return strings.HasPrefix(string(t), DryPrefix) }

// Sim reports whether the target is Intel's driver on a simulated GPU.
func (t Target) Sim() bool { return strings.HasPrefix(string(t), SimPrefix) }

// OnPCI reports whether the target's devices are Intel GPUs on a PCI bus, be it the machine's or the simulator's.
func (t Target) OnPCI() bool { return t == TargetGPU || t.Sim() }

// Model is the name of the GPU that a dry or sim target stands in for, and otherwise "".
func (t Target) Model() string {
	_, model, _ := strings.Cut(string(t), ":")
	return model
}

// Label is the target's name for a line that may be read alone.
func (t Target) Label() string {
	if t.Sim() {
		return string(t) + " (simulated)"
	}
	return string(t)
}

// Meaning says in a few words what a result on this target is worth.
func (t Target) Meaning() string {
	switch {
	case t == TargetGPU:
		return "the installed Level Zero drivers"
	case t == TargetCPU:
		return "an OpenCL runtime on the CPU; this says nothing about a GPU"
	case t == TargetOpenCL:
		return "an OpenCL GPU through zetest's own driver; this says nothing about Intel's Level Zero driver"
	case t.Sim():
		return "Intel's driver and machine code on a simulated GPU; no hardware is tested"
	case t.Dry():
		return "Intel's driver in its no-hardware mode; nothing executes"
	}
	return "a target that this zetest does not know"
}

// CommandLine is the words that run a command on a target, and on a driver unless that is empty.
func CommandLine(target Target, driver string, command ...string) []string {
	words := append([]string{"zetest"}, command...)
	if target != TargetGPU {
		words = append(words, "--target", string(target))
	}
	if driver != "" {
		words = append(words, "--driver", driver)
	}
	return words
}
