package stack

import "zetest/ze"

// ref finds a device again in another worker. A position would not do: a GPU that vanishes moves those after it.
type ref struct {
	PCIAddress string
	// UUID is empty where the address is enough, since an old driver makes UUIDs from positions.
	UUID string
	// Twin counts the earlier devices that look just the same, as when two drivers list one GPU.
	Twin int
}

// refTo names one of the devices.
func refTo(position int, devices []ze.Properties) ref {
	device := devices[position]
	r := ref{PCIAddress: device.PCIAddress}
	addressIsEnough := r.PCIAddress != "" && r.count(devices) == 1 // the tiles of a GPU share one
	if !addressIsEnough {
		r.UUID = device.UUID
	}
	r.Twin = r.count(devices[:position])
	return r
}

func (r ref) describes(device ze.Properties) bool {
	return device.PCIAddress == r.PCIAddress && (r.UUID == "" || device.UUID == r.UUID)
}

func (r ref) count(devices []ze.Properties) int {
	n := 0
	for _, device := range devices {
		if r.describes(device) {
			n++
		}
	}
	return n
}

// position finds the device among those that a worker lists.
func (r ref) position(devices []ze.Properties) (position int, found bool) {
	for i, device := range devices {
		if r.describes(device) && r.count(devices[:i]) == r.Twin {
			return i, true
		}
	}
	return 0, false
}
