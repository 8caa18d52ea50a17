package check

import (
	"fmt"
	"os"
	"slices"

	"zetest/ze"
)

// Need returns what a device lacks, or "".
type Need func(*ze.Device) string

// need is the need of something that a device either advertises or does not.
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

// Threads needs a loader that may be called from several threads.
// Its lifetime checker keeps its tables without a lock.
func Threads(*ze.Device) string {
	if checksLifetimes() {
		return "the loader's lifetime checker is not safe for threads"
	}
	return ""
}

// UntrackedHandles needs a loader that takes the default context and Sysman's handles.
// Its lifetime checker never records those, and then refuses them as unknown.
func UntrackedHandles(*ze.Device) string {
	if checksLifetimes() {
		return "the loader's lifetime checker refuses the handles that this check needs"
	}
	return ""
}

func checksLifetimes() bool {
	return os.Getenv("ZE_ENABLE_VALIDATION_LAYER") == "1" && os.Getenv("ZE_ENABLE_HANDLE_LIFETIME") == "1"
}

// Feature needs a loader and a driver that are new enough. The lack names the versions.
func Feature(f ze.Feature) Need {
	return func(d *ze.Device) string {
		if err := d.Driver.Supports(f); err != nil {
			return err.Error()
		}
		return ""
	}
}

// UnlessNamed is the rule for what a GPU is known to have, but its driver is too old to advertise: only a user
// who gives the full name may use it. It returns the lack with that advice, or "" for such a user.
func UnlessNamed(named bool, lack string) string {
	if named {
		return ""
	}
	return lack + "; give the full name to run it"
}

// SubgroupSize needs the device to list that size.
func SubgroupSize(size int) Need {
	listsSize := func(d *ze.Device) bool { return slices.Contains(d.SubgroupSizes, size) }
	return need(fmt.Sprintf("subgroup size %d", size), listsSize)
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
