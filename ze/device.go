package ze

// #include "loader.h"
import "C"

// Device is a GPU, or one tile of one. Its properties are read when it is listed.
type Device struct {
	Properties
	Driver *Driver

	handle C.ze_device_handle_t
	uuid   [C.ZE_MAX_DEVICE_UUID_SIZE]C.uint8_t
}

// Devices returns the devices of every driver. It leaves out a driver or a device that cannot be queried;
// [Survey] tells what was left out. It never returns none without an error, which is an [ErrNoDevice]
// that joins the causes: why Level Zero did not start, or else a [*SurveyError] for each that was left out.
func Devices() ([]*Device, error) {
	devices, failures, err := Survey()
	if err != nil {
		return nil, &noDevice{causes: []error{err}}
	}
	if len(devices) == 0 {
		return nil, &noDevice{causes: causesOf(failures)}
	}
	return devices, nil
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

// Root returns the device of which this is a tile, or nil if it is shown as a whole one. It needs [RootDevices].
func (d *Device) Root() (*Device, error) {
	if err := d.Driver.Supports(RootDevices); err != nil {
		return nil, err
	}
	root := &Device{Driver: d.Driver}
	err := status("zeDeviceGetRootDevice", C.dl_zeDeviceGetRootDevice(d.handle, &root.handle))
	if err != nil || root.handle == nil {
		return nil, err
	}
	if err := root.readProperties(); err != nil {
		return nil, err
	}
	return root, nil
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
