package ze

// #include "loader.h"
import "C"

import (
	"errors"
	"fmt"
	"strings"
)

// SurveyError is a driver or a device that is left out of a listing because a query of it failed.
type SurveyError struct {
	// Driver is nil if the driver itself could not be described.
	Driver *Driver
	// Properties holds as much as could be read, since every query is tried even after one fails.
	// VendorID is 0 if the core query failed, or if the failure is a driver's.
	Properties Properties
	// Position is how many usable devices come before this one.
	Position int
	Err      error
}

// Error names the device as far as it is known, and otherwise its driver.
func (e *SurveyError) Error() string {
	if e.Driver == nil {
		return fmt.Sprintf("cannot query a driver: %v", e.Err)
	}
	device := strings.TrimSpace(e.Properties.Name)
	if device == "" {
		device = "a device of driver " + e.Driver.Version
	}
	if e.Properties.PCIAddress != "" {
		device += " at " + e.Properties.PCIAddress
	}
	return fmt.Sprintf("cannot query %s: %v", device, e.Err)
}

func (e *SurveyError) Unwrap() error { return e.Err }

// joinFailures returns nil if there are none.
func joinFailures(failures []*SurveyError) error { return errors.Join(causesOf(failures)...) }

func causesOf(failures []*SurveyError) []error {
	causes := make([]error, len(failures))
	for i, failure := range failures {
		causes[i] = failure
	}
	return causes
}

// Survey returns the usable devices of every driver, and the drivers and devices that could not be queried,
// both in the loader's order. It returns an error only if Level Zero does not start or cannot list its drivers.
func Survey() (devices []*Device, failures []*SurveyError, err error) {
	handles, err := driverHandles()
	if err != nil {
		return nil, nil, err
	}
	var found survey
	for _, handle := range handles {
		found.addDriver(handle)
	}
	return found.devices, found.failures, nil
}

// survey collects devices, and sorts them into those that answer every query and those that do not.
type survey struct {
	devices  []*Device
	failures []*SurveyError
}

func (s *survey) addDriver(handle C.ze_driver_handle_t) {
	driver, err := newDriver(handle)
	if err != nil {
		s.addFailure(&SurveyError{Err: err})
		return
	}
	s.addDevicesOf(driver)
}

func (s *survey) addDevicesOf(driver *Driver) {
	handles, err := enumerate("zeDeviceGet", nil, func(n *C.uint32_t, out *C.ze_device_handle_t) C.ze_result_t {
		return C.dl_zeDeviceGet(driver.handle, n, out)
	})
	if err != nil {
		s.addFailure(&SurveyError{Driver: driver, Err: err})
		return
	}
	for _, handle := range handles {
		device := &Device{Driver: driver, handle: handle}
		if err := device.readProperties(); err != nil {
			s.addFailure(&SurveyError{Driver: driver, Properties: device.Properties, Err: err})
			continue
		}
		s.devices = append(s.devices, device)
	}
}

func (s *survey) addFailure(failure *SurveyError) {
	failure.Position = len(s.devices)
	s.failures = append(s.failures, failure)
}
