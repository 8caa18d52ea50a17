package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"fmt"
)

var (
	// ErrNoLoader means that the loader library, or a call in it, could not be loaded.
	ErrNoLoader = errors.New("cannot load the Level Zero loader")
	// ErrNoDevice means that [Devices] found nothing usable, for the causes that come with it.
	ErrNoDevice = errors.New(`no usable Level Zero device ("zetest doctor" can tell why)`)
	// ErrClosed means that an object was used after Close.
	ErrClosed = errors.New("used after Close")
)

// Result is a ze_result_t other than success. Test for one with [errors.Is].
type Result uint32

// The results that a program is likely to act on.
const (
	ErrNotReady                Result = C.ZE_RESULT_NOT_READY // a wait timed out; the work is still running
	ErrDeviceLost              Result = C.ZE_RESULT_ERROR_DEVICE_LOST
	ErrOutOfHostMemory         Result = C.ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
	ErrOutOfDeviceMemory       Result = C.ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
	ErrModuleBuildFailure      Result = C.ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
	ErrInsufficientPermissions Result = C.ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS
	ErrDependencyUnavailable   Result = C.ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE
	ErrUninitialized           Result = C.ZE_RESULT_ERROR_UNINITIALIZED
	ErrUnsupportedFeature      Result = C.ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
	ErrInvalidArgument         Result = C.ZE_RESULT_ERROR_INVALID_ARGUMENT // also the binding's own refusals
	ErrUnsupportedSize         Result = C.ZE_RESULT_ERROR_UNSUPPORTED_SIZE
	ErrInvalidKernelName       Result = C.ZE_RESULT_ERROR_INVALID_KERNEL_NAME
	ErrUnsupportedImageFormat  Result = C.ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT
	ErrModuleLinkFailure       Result = C.ZE_RESULT_ERROR_MODULE_LINK_FAILURE
	ErrModuleUnlinked          Result = C.ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED // it needs [Context.Link]
)

// Each run of names has consecutive values from its key.
var resultNames = map[Result][]string{
	ErrNotReady: {"NOT_READY"},
	ErrDeviceLost: {"DEVICE_LOST", "OUT_OF_HOST_MEMORY", "OUT_OF_DEVICE_MEMORY", "MODULE_BUILD_FAILURE",
		"MODULE_LINK_FAILURE", "DEVICE_REQUIRES_RESET", "DEVICE_IN_LOW_POWER_STATE"},
	ErrInsufficientPermissions: {"INSUFFICIENT_PERMISSIONS", "NOT_AVAILABLE"},
	ErrDependencyUnavailable:   {"DEPENDENCY_UNAVAILABLE", "DROPPED_DATA"},
	ErrUninitialized: {"UNINITIALIZED", "UNSUPPORTED_VERSION", "UNSUPPORTED_FEATURE", "INVALID_ARGUMENT",
		"INVALID_NULL_HANDLE", "HANDLE_OBJECT_IN_USE", "INVALID_NULL_POINTER", "INVALID_SIZE", "UNSUPPORTED_SIZE",
		"UNSUPPORTED_ALIGNMENT", "INVALID_SYNCHRONIZATION_OBJECT", "INVALID_ENUMERATION", "UNSUPPORTED_ENUMERATION",
		"UNSUPPORTED_IMAGE_FORMAT", "INVALID_NATIVE_BINARY", "INVALID_GLOBAL_NAME", "INVALID_KERNEL_NAME",
		"INVALID_FUNCTION_NAME", "INVALID_GROUP_SIZE_DIMENSION", "INVALID_GLOBAL_WIDTH_DIMENSION",
		"INVALID_KERNEL_ARGUMENT_INDEX", "INVALID_KERNEL_ARGUMENT_SIZE", "INVALID_KERNEL_ATTRIBUTE_VALUE",
		"INVALID_MODULE_UNLINKED", "INVALID_COMMAND_LIST_TYPE", "OVERLAPPING_REGIONS", "ACTION_REQUIRED"},
	C.ZE_RESULT_ERROR_UNKNOWN: {"UNKNOWN"},
}

// Error gives the specification's name without its prefix, and the number.
func (r Result) Error() string {
	for first, names := range resultNames {
		if r >= first && r-first < Result(len(names)) {
			return fmt.Sprintf("%s (%#x)", names[r-first], uint32(r))
		}
	}
	return fmt.Sprintf("result %#x", uint32(r))
}

// CallError is a Level Zero call that did not succeed.
type CallError struct {
	Call   string // such as "zeMemAllocDevice"
	Result Result
}

func (e *CallError) Error() string { return e.Call + ": " + e.Result.Error() }
func (e *CallError) Unwrap() error { return e.Result }

// status turns the result of a call into an error, which is nil for success.
func status(call string, result C.ze_result_t) error {
	if result == C.ZE_RESULT_SUCCESS {
		return nil
	}
	return &CallError{Call: call, Result: Result(result)}
}

// noDevice is an [ErrNoDevice] that unwraps to its causes alone.
type noDevice struct{ causes []error }

func (e *noDevice) Error() string {
	if len(e.causes) == 0 {
		return ErrNoDevice.Error()
	}
	return ErrNoDevice.Error() + ": " + errors.Join(e.causes...).Error()
}

func (e *noDevice) Is(target error) bool { return target == ErrNoDevice }
func (e *noDevice) Unwrap() []error      { return e.causes }

// misuse is a call that the binding refused before it reached the driver.
type misuse string

func (m misuse) Error() string { return string(m) }
func (misuse) Unwrap() error   { return ErrInvalidArgument }
