package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"
)

// Feature is a part of Level Zero that an old loader or driver lacks. Ask for one with [Driver.Supports].
// Using one that is lacking returns the same error, and never goes unnoticed.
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
	// Sysman is [Device.MemoryState].
	Sysman
	// MatrixQuery is the driver's answer in [Properties.Matrix].
	MatrixQuery

	featureCount
)

// requirement is what brings a feature.
type requirement struct {
	name string
	// The loader must have the call, if there is one, as it does from that release on.
	call, loader string
	// The driver must list one of the extensions, or else have the API version.
	extensions []string
	api        Version
	// Intel's driver has the feature from this release on. Where the build is given, it decides for
	// Intel's driver, which reported API 1.3 long after it had later features.
	release string
	build   int
}

// Extensions that headers 1.8 do not name.
const counterPoolsExtension = "ZE_experimental_event_pool_counter_based"

var requirements = [featureCount]requirement{
	InOrderImmediateLists: {name: "in-order immediate lists", api: Version{1, 7}, release: "23.30", build: 26918},
	InOrderLists:          {name: "in-order lists", api: Version{1, 7}, release: "23.35", build: 27191},
	ListWait: {
		name: "zeCommandListHostSynchronize",
		call: "zeCommandListHostSynchronize", loader: "1.10",
		api: Version{1, 6}, release: "23.22", build: 26516,
	},
	CounterEvents: {
		name:       "counter-based events",
		extensions: []string{C.GOZE_INTEL_COUNTER_EVENTS_NAME, counterPoolsExtension}, release: "23.48",
	},
	CopyOffload: {
		name:       "copy offload",
		extensions: []string{C.GOZE_INTEL_COPY_OFFLOAD_NAME}, api: Version{1, 14}, release: "24.26",
	},
	LaunchWithArguments: {
		name: "zeCommandListAppendLaunchKernelWithArguments",
		call: "zeCommandListAppendLaunchKernelWithArguments", loader: "1.25",
		api: Version{1, 14}, release: "25.44",
	},
	DefaultContext: {
		name: "zeDriverGetDefaultContext",
		call: "zeDriverGetDefaultContext", loader: "1.25",
		api: Version{1, 14}, release: "25.44",
	},
	TypedInit: {
		name: "zeInitDrivers",
		call: "zeInitDrivers", loader: "1.19.2",
		api: Version{1, 10}, release: "24.48", build: 31907,
	},
	RootDevices: {
		name: "zeDeviceGetRootDevice",
		call: "zeDeviceGetRootDevice", loader: "1.13",
		api: Version{1, 7}, release: "23.35", build: 27191,
	},
	Sysman: {
		name: "zesDriverGetDeviceByUuidExp",
		call: "zesDriverGetDeviceByUuidExp", loader: "1.16",
		api: Version{1, 9}, release: "24.22", build: 29735,
	},
	MatrixQuery: {
		name:       "the query for matrix engines",
		extensions: []string{C.GOZE_INTEL_DOT_PRODUCTS_NAME}, release: "23.43",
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
		driverIsNewEnough := needs.metBy(d)
		switch loaderLack := loaderLacks()[f]; {
		case loaderLack != nil && !driverIsNewEnough:
			d.lacks[f] = unsupported(fmt.Sprintf("the loader and the driver lack %s: upgrade to loader %s and Intel's driver %s",
				needs.name, needs.loader, needs.release))
		case loaderLack != nil:
			d.lacks[f] = loaderLack
		case !driverIsNewEnough:
			d.lacks[f] = unsupported(fmt.Sprintf("the driver lacks %s: upgrade to Intel's driver %s", needs.name, needs.release))
		}
	}
}

func (r requirement) metBy(d *Driver) bool {
	listed := func(extension string) bool { return slices.Contains(d.Extensions, extension) }
	hasAPI := r.api != Version{} && d.API.atLeast(r.api)
	hasBuild := r.build != 0 && d.build >= r.build
	return hasAPI || hasBuild || slices.ContainsFunc(r.extensions, listed)
}

// loaderLacks has an error for each feature whose call the loader lacks. The loader must be open.
var loaderLacks = sync.OnceValue(func() (lacks [featureCount]error) {
	for f, needs := range requirements {
		if needs.call != "" && !loaderHas(needs.call) {
			lacks[f] = unsupported(fmt.Sprintf("the loader lacks %s: upgrade to loader %s", needs.name, needs.loader))
		}
	}
	return lacks
})

func loaderHas(call string) bool {
	name := C.CString(call)
	defer C.free(unsafe.Pointer(name))
	return bool(C.goze_has(name))
}
