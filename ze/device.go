package ze

// #include "loader.h"
import "C"

import "errors"

// Device is a GPU, or one tile of one. Its properties are read when it is listed.
type Device struct {
	Properties
	Driver *Driver

	handle C.ze_device_handle_t
}

// Devices returns the devices of every driver. It leaves out a driver or a device that cannot be queried;
// [Survey] tells what was left out. If no device is left, it returns an error that joins the causes, each
// a [*ListError]. It never returns none without an error.
func Devices() ([]*Device, error) {
	devices, failures, err := Survey()
	switch {
	case err != nil:
		return nil, err
	case len(devices) > 0:
		return devices, nil
	case len(failures) > 0:
		return nil, joinFailures(failures)
	default:
		return nil, errors.New("no Level Zero driver lists a device")
	}
}

// Devices returns the driver's devices. It leaves out a device that cannot be queried, and makes that an
// error only if no device is left.
func (d *Driver) Devices() ([]*Device, error) {
	var found survey
	found.addDevicesOf(d)
	if len(found.devices) == 0 {
		return nil, joinFailures(found.failures)
	}
	return found.devices, nil
}

// SubDevices returns the device's tiles, if it shows any. It fails if any of them cannot be queried.
func (d *Device) SubDevices() ([]*Device, error) {
	handles, err := enumerate("zeDeviceGetSubDevices", nil,
		func(n *C.uint32_t, out *C.ze_device_handle_t) C.ze_result_t {
			return C.dl_zeDeviceGetSubDevices(d.handle, n, out)
		})
	if err != nil {
		return nil, err
	}
	tiles := make([]*Device, len(handles))
	for i, handle := range handles {
		tiles[i] = &Device{Driver: d.Driver, handle: handle}
		if err := tiles[i].readProperties(); err != nil {
			return nil, err
		}
	}
	return tiles, nil
}

// CanAccess reports whether the device can reach the memory of peer, a device of the same driver.
func (d *Device) CanAccess(peer *Device) (bool, error) {
	if d.Driver.handle != peer.Driver.handle {
		return false, nil
	}
	var can C.ze_bool_t
	err := status("zeDeviceCanAccessPeer", C.dl_zeDeviceCanAccessPeer(d.handle, peer.handle, &can))
	return can != 0, err
}

// Status returns [ErrDeviceLost] while the device needs a reset.
func (d *Device) Status() error {
	return status("zeDeviceGetStatus", C.dl_zeDeviceGetStatus(d.handle))
}

// Ticks reads the device's global timer. [Timer.Global] turns two readings into a duration.
func (d *Device) Ticks() (uint64, error) {
	var onHost, onDevice C.uint64_t
	err := status("zeDeviceGetGlobalTimestamps", C.dl_zeDeviceGetGlobalTimestamps(d.handle, &onHost, &onDevice))
	return uint64(onDevice), err
}
