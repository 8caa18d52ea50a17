package ze

// #include "loader.h"
import "C"

import (
	"fmt"
	"os"
	"sync"
)

// MemoryState is the size of a device's memory and how much of it is free, in bytes.
type MemoryState struct{ Free, Size int }

// MemoryState asks Sysman, the management API, as PyTorch's torch.xpu.mem_get_info does. It needs
// [MemoryStateQuery]. Sysman may know of no memory for an integrated GPU, which is an [ErrUnsupportedFeature] too.
// The i915 kernel driver shows all memory as free to a process without CAP_PERFMON.
func (d *Device) MemoryState() (MemoryState, error) {
	if err := d.Driver.Supports(MemoryStateQuery); err != nil {
		return MemoryState{}, err
	}
	managed, err := d.managed()
	if err != nil {
		return MemoryState{}, err
	}
	modules, err := enumerate("zesDeviceEnumMemoryModules", nil,
		func(n *C.uint32_t, out *C.zes_mem_handle_t) C.ze_result_t {
			return C.dl_zesDeviceEnumMemoryModules(managed.handle, n, out)
		})
	if err != nil {
		return MemoryState{}, err
	}
	if len(modules) == 0 {
		return MemoryState{}, unsupported("Sysman knows of no memory on the device")
	}
	var total MemoryState
	for _, module := range modules {
		state, err := managed.stateOf(module)
		if err != nil {
			return MemoryState{}, err
		}
		total.Free += state.Free
		total.Size += state.Size
	}
	return total, nil
}

// managedDevice is a device as Sysman knows it: a whole card, of which it may be one tile.
type managedDevice struct {
	handle C.zes_device_handle_t
	isTile C.ze_bool_t
	tile   C.uint32_t
}

var sysmanDrivers = sync.OnceValues(func() ([]C.zes_driver_handle_t, error) {
	defer C.goze_repair_signals()
	if err := status("zesInit", C.dl_zesInit(0)); err != nil {
		return nil, err
	}
	return enumerate("zesDriverGet", nil, func(n *C.uint32_t, out *C.zes_driver_handle_t) C.ze_result_t {
		return C.dl_zesDriverGet(n, out)
	})
})

func (d *Device) managed() (managedDevice, error) {
	drivers, err := sysmanDrivers()
	// This variable starts Sysman in an older way, which rules out zesInit and shares the device's handle.
	if err != nil && os.Getenv("ZES_ENABLE_SYSMAN") == "1" {
		return managedDevice{handle: d.handle}, nil
	}
	if err != nil {
		return managedDevice{}, err
	}
	for _, driver := range drivers {
		var found managedDevice
		uuid := C.struct__zes_uuid_t{id: d.uuid}
		result := C.dl_zesDriverGetDeviceByUuidExp(driver, uuid, &found.handle, &found.isTile, &found.tile)
		if result == C.ZE_RESULT_SUCCESS {
			return found, nil
		}
	}
	return managedDevice{}, fmt.Errorf("zesDriverGetDeviceByUuidExp: no driver knows the device %s", d.UUID)
}

// stateOf gives nothing for the memory of another tile.
func (m managedDevice) stateOf(module C.zes_mem_handle_t) (MemoryState, error) {
	properties := C.zes_mem_properties_t{stype: C.ZES_STRUCTURE_TYPE_MEM_PROPERTIES}
	if err := status("zesMemoryGetProperties", C.dl_zesMemoryGetProperties(module, &properties)); err != nil {
		return MemoryState{}, err
	}
	if m.isTile != 0 && properties.subdeviceId != m.tile {
		return MemoryState{}, nil
	}
	state := C.zes_mem_state_t{stype: C.ZES_STRUCTURE_TYPE_MEM_STATE}
	err := status("zesMemoryGetState", C.dl_zesMemoryGetState(module, &state))
	return MemoryState{Free: saturate(state.free), Size: saturate(state.size)}, err
}
