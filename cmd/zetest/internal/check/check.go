// Package check is the harness that checks are written against. It owns
// allocation, clean-up, guard bytes and mismatch reports; a check never prints.
package check

import (
	"fmt"
	"os"
	"slices"

	"zetest/cmd/zetest/internal/defect"
	"zetest/kernels"
	"zetest/ze"
)

// Check is one question put to a device.
type Check struct {
	Name    string
	Summary string
	Level   Level
	Needs   []Need
	// Module holds the kernels that the check launches by name.
	Module kernels.Module
	// Lenient, if set, is why the specifications allow this check to go wrong. A failure is then a warning.
	Lenient string
	// Sidesteps is a known defect that this check failed on in an earlier release, and now leaves to a narrow one.
	Sidesteps *defect.Defect
	Run       func(t *T)
}

// Level is how much a run covers. Each includes those below it.
type Level int

// The levels. A check that names none is Default.
const (
	Quick Level = iota - 1
	Default
	Full
)

var levelNames = []string{"quick", "default", "full"}

func (l Level) String() string { return levelNames[l-Quick] }

// MarshalText gives the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText takes a level's name.
func (l *Level) UnmarshalText(name []byte) error {
	i := slices.Index(levelNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown level %q: use quick, default or full", name)
	}
	*l = Quick + Level(i)
	return nil
}

// Status is how a check ended.
type Status string

// The statuses; docs/checks.md says what each means.
const (
	Pass   Status = "pass"
	Fail   Status = "fail"
	Error  Status = "error"
	Warn   Status = "warn"
	Skip   Status = "skip"
	Built  Status = "built"
	NotRun Status = "not-run"
	XFail  Status = "xfail"
	XPass  Status = "xpass"
)

// Statuses lists them all, in the order of a summary.
var Statuses = []Status{Pass, Built, Warn, Skip, XFail, XPass, Fail, Error, NotRun}

// Good reports whether the check ran and nothing was wrong.
func (s Status) Good() bool { return s == Pass || s == Built || s == Warn }

// Broken reports whether the stack misbehaved.
func (s Status) Broken() bool { return s == Fail || s == Error }

// Need returns what a device lacks, or "".
type Need func(*ze.Device) string

func need(what string, has func(*ze.Device) bool) Need {
	return func(d *ze.Device) string {
		if has(d) {
			return ""
		}
		return "the device does not advertise " + what
	}
}

// What checks commonly need.
var (
	FP16         = need("fp16", func(d *ze.Device) bool { return d.FP16 })
	FP64         = need("fp64", func(d *ze.Device) bool { return d.FP64 })
	Int64Atomics = need("64-bit atomics", func(d *ze.Device) bool { return d.Int64Atomics })
	Atomics      = need("atomics on device memory", func(d *ze.Device) bool { return d.DeviceAccess.Atomic })
	SharedMemory = need("shared memory", func(d *ze.Device) bool { return d.SharedAccess.ReadWrite })
	HostAccess   = need("kernel access to host memory", func(d *ze.Device) bool { return d.HostAccess.ReadWrite })
	Subgroups    = need("subgroups", func(d *ze.Device) bool { return len(d.SubgroupSizes) > 0 })
)

// Threads needs a loader that may be called from several threads. Its lifetime checker keeps its tables without a lock.
func Threads(*ze.Device) string {
	if os.Getenv("ZE_ENABLE_VALIDATION_LAYER") == "1" && os.Getenv("ZE_ENABLE_HANDLE_LIFETIME") == "1" {
		return "the loader's lifetime checker is not safe for threads"
	}
	return ""
}

// SubgroupSize needs the device to list that size.
func SubgroupSize(size int) Need {
	return need(fmt.Sprintf("subgroup size %d", size), func(d *ze.Device) bool { return slices.Contains(d.SubgroupSizes, size) })
}

// Lacks returns the first of the needs that the device does not meet, or "".
func Lacks(d *ze.Device, needs []Need) string {
	for _, n := range needs {
		if lack := n(d); lack != "" {
			return lack
		}
	}
	return ""
}

// SubgroupSizes are those that zetest has kernels for.
var SubgroupSizes = []int{8, 16, 32}

// SIMD names a subgroup size in the names of checks and modules.
func SIMD(size int) string { return fmt.Sprintf("simd%d", size) }

// Interpret applies Lenient to an outcome, which may be a crash. A lost device is never excused.
func (c Check) Interpret(o Outcome) Outcome {
	if o.Status.Broken() && c.Lenient != "" && !o.Lost {
		o.Status, o.Detail = Warn, c.Lenient+"\n"+o.Detail
	}
	return o
}
