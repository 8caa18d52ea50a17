package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"
)

// Feature is a part of Level Zero that an old loader or driver lacks. Ask for one with [Driver.Supports].
// A call or an option that needs one that is lacking returns the same error.
type Feature int

// The features.
const (
	// InOrderImmediateLists is [QueueOptions.InOrder].
	InOrderImmediateLists Feature = iota
	// InOrderLists is [ListOptions.InOrder].
	InOrderLists
	// ListWait lets [List.Wait] ask the driver, and not append a barrier of its own.
	ListWait
	// CounterEvents is [EventOptions.CounterBased].
	CounterEvents
	// PoollessEvents is [Context.NewCounterEvent].
	PoollessEvents
	// BlockingFree is [AllocOptions.BlockingFree].
	BlockingFree
	// CopyOffload is [QueueOptions.CopyOffload].
	CopyOffload
	// LaunchWithArguments is [Recorder.LaunchWithArguments].
	LaunchWithArguments
	// DefaultContext is [Device.DefaultContext].
	DefaultContext
	// TypedInit is [InitDrivers].
	TypedInit
	// RootDevices is [Device.Root].
	RootDevices
	// MemoryStateQuery is [Device.MemoryState].
	MemoryStateQuery
	// MatrixQuery is the driver's answer in [Properties.Matrix].
	MatrixQuery

	featureCount
)

// requirement is what brings a feature.
type requirement struct {
	name string
	// The loader must have the call, if there is one, as it does from that release on.
	call, loader string
	// The driver must list the extension, or else have the API version.
	extension string
	api       Version
	// Intel's driver has the feature from this release on. Where the build is given, it decides for
	// Intel's driver, which reported API 1.3 long after it had later features.
	release string
	build   int
}

var requirements = [featureCount]requirement{
	InOrderImmediateLists: {name: "in-order immediate lists", api: Version{1, 7}, release: "23.30", build: 26918},
	InOrderLists:          {name: "in-order lists", api: Version{1, 7}, release: "23.35", build: 27191},
	ListWait: {
		name: "zeCommandListHostSynchronize",
		call: "zeCommandListHostSynchronize", loader: "1.10",
		api: Version{1, 6}, release: "23.22", build: 26516,
	},
	CounterEvents: {
		name:      "counter-based events",
		extension: C.GOZE_EVENT_POOL_COUNTER_BASED_EXP_NAME, release: "23.48",
	},
	PoollessEvents: {
		name:      "zexCounterBasedEventCreate2",
		extension: C.GOZE_INTEL_COUNTER_EVENTS_NAME, release: "24.48",
	},
	BlockingFree: {
		name:      "zeMemFreeExt",
		extension: C.ZE_MEMORY_FREE_POLICIES_EXT_NAME, release: "22.43",
	},
	CopyOffload: {
		name:      "copy offload",
		extension: C.GOZE_INTEL_COPY_OFFLOAD_NAME, api: Version{1, 14}, release: "24.26",
	},
	LaunchWithArguments: {
		name: "zeCommandListAppendLaunchKernelWithArguments",
		call: "zeCommandListAppendLaunchKernelWithArguments", loader: "1.25",
		api: Version{1, 14}, release: "25.48",
	},
	DefaultContext: {
		name: "zeDriverGetDefaultContext",
		call: "zeDriverGetDefaultContext", loader: "1.25",
		api: Version{1, 14}, release: "25.48",
	},
	TypedInit: {
		name: "zeInitDrivers",
		call: "zeInitDrivers", loader: "1.19.2",
		api: Version{1, 10}, release: "24.48", build: 31907,
	},
	RootDevices: {
		name: "zeDeviceGetRootDevice",
		call: "zeDeviceGetRootDevice", loader: "1.13",
		api: Version{1, 7}, release: "23.30", build: 26918,
	},
	MemoryStateQuery: {
		name: "zesDriverGetDeviceByUuidExp",
		call: "zesDriverGetDeviceByUuidExp", loader: "1.16",
		api: Version{1, 9}, release: "24.22", build: 29735,
	},
	MatrixQuery: {
		name:      "the query for matrix engines",
		extension: C.GOZE_INTEL_DOT_PRODUCTS_NAME, release: "23.48",
	},
}

func (f Feature) String() string {
	if f < 0 || f >= featureCount {
		return fmt.Sprintf("feature %d", int(f))
	}
	return requirements[f].name
}

// unsupported is a feature that the loader or the driver lacks.
type unsupported string

func (u unsupported) Error() string { return string(u) }
func (unsupported) Unwrap() error   { return ErrUnsupportedFeature }

// Supports returns nil if both the driver and the loader have the feature. Otherwise the error
// is an [ErrUnsupportedFeature], which names the release that brings it.
func (d *Driver) Supports(f Feature) error {
	if f < 0 || f >= featureCount {
		return misuse(fmt.Sprintf("there is no %v", f))
	}
	return d.lacks[f]
}

// probe finds out, once and for all, which features are lacking.
func (d *Driver) probe() {
	for f, needs := range requirements {
		d.lacks[f] = needs.lackIn(d, loaderLacks()[f])
	}
	if d.lacks[PoollessEvents] == nil && C.goze_wraps_handles(d.handle) {
		// The loader would take the driver's own handle of the event for one of its wrappers.
		d.lacks[PoollessEvents] = unsupported("beside a second driver, the loader cannot take events " +
			"from zexCounterBasedEventCreate2: upgrade to the newest loader and drivers")
	}
}

func (r requirement) lackIn(d *Driver, loaderLack error) error {
	hasExtension := r.extension != "" && slices.Contains(d.Extensions, r.extension)
	hasAPI := r.api != Version{} && d.API.atLeast(r.api)
	hasBuild := r.build != 0 && d.build >= r.build
	switch {
	case hasExtension || hasAPI || hasBuild:
		return loaderLack
	case loaderLack != nil:
		return unsupported(fmt.Sprintf("%v, and to Intel's driver %s", loaderLack, r.release))
	}
	return unsupported(fmt.Sprintf("the driver lacks %s: upgrade to Intel's driver %s", r.name, r.release))
}

// loaderLacks has an error for each feature that the loader lacks. The loader must be open.
var loaderLacks = sync.OnceValue(func() (lacks [featureCount]error) {
	for f, needs := range requirements {
		if needs.call != "" && !loaderHas(needs.call) {
			lacks[f] = unsupported(fmt.Sprintf("the loader lacks %s: upgrade to loader %s", needs.name, needs.loader))
		}
	}
	// An old loader passes on flags that it does not know, unless it validates them.
	validates := os.Getenv("ZE_ENABLE_VALIDATION_LAYER") == "1" && os.Getenv("ZE_ENABLE_PARAMETER_VALIDATION") == "1"
	cameWithTheFlags := RootDevices
	if validates && lacks[cameWithTheFlags] != nil {
		lacks[InOrderLists] = unsupported("the loader's validation layer refuses in-order lists: upgrade to loader " +
			requirements[cameWithTheFlags].loader)
		lacks[InOrderImmediateLists] = lacks[InOrderLists]
	}
	return lacks
})

func loaderHas(call string) bool {
	name := C.CString(call)
	defer C.free(unsafe.Pointer(name))
	return bool(C.goze_has(name))
}
