package compare

import (
	"cmp"
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/report"
)

// wholeStack stands in for the device of a result that has none.
var wholeStack = report.Device{Index: report.NoDevice}

// deviceMatch says what became of the old report's devices.
type deviceMatch struct {
	old []report.Device
	// successor is the same device in the new report, by its index in the old.
	successor map[int]report.Device
}

func sameUUID(a, b report.Device) bool { return a.UUID != "" && a.UUID == b.UUID }

func sameAddress(a, b report.Device) bool { return a.PCIAddress != "" && a.PCIAddress == b.PCIAddress }

func sameModel(a, b report.Device) bool {
	sameID := a.VendorID == b.VendorID && a.DeviceID == b.DeviceID
	return sameID && (a.DeviceID != 0 || a.Name == b.Name)
}

// likenesses go from the surest. A driver upgrade can change a UUID, and an old driver
// makes UUIDs from positions, so that the GPU after a missing one inherits its UUID.
var likenesses = []func(a, b report.Device) bool{
	func(a, b report.Device) bool { return sameAddress(a, b) && sameUUID(a, b) },
	func(a, b report.Device) bool {
		return sameAddress(a, b) && (sameModel(a, b) || !a.Usable() || !b.Usable())
	},
	sameUUID,
	func(a, b report.Device) bool { return sameModel(a, b) && a.Usable() == b.Usable() },
}

func matchDevices(before, after []report.Device) deviceMatch {
	match := deviceMatch{old: before, successor: map[int]report.Device{report.NoDevice: wholeStack}}
	free := slices.Clone(after)
	for _, alike := range likenesses {
		for _, old := range before {
			_, matched := match.successor[old.Index]
			i := slices.IndexFunc(free, func(now report.Device) bool { return alike(old, now) })
			if !matched && i >= 0 {
				match.successor[old.Index] = free[i]
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return match
}

// missing reports whether the old report's device of this index is gone, or no longer usable.
func (m deviceMatch) missing(index int) bool {
	i := slices.IndexFunc(m.old, func(d report.Device) bool { return d.Index == index })
	if i < 0 {
		return false
	}
	now, present := m.successor[index]
	if m.old[i].Usable() {
		return !now.Usable()
	}
	// Without its address, a device that the driver could not describe cannot be recognised once it is mended.
	return !present && m.old[i].PCIAddress != ""
}

// brokeDown reports whether the new report's device of this index is what is left of a missing one.
func (m deviceMatch) brokeDown(index int) bool {
	for old, now := range m.successor {
		if now.Index == index && m.missing(old) {
			return true
		}
	}
	return false
}

// stackChanges says in words what differs, other than results.
func stackChanges(before, after *report.Header, devices deviceMatch) []string {
	changes := []string{}
	// What a report does not say has not changed: older releases recorded less.
	note := func(what, old, now string) {
		line := fmt.Sprintf("%s: %s -> %s", what, old, now)
		if old != now && old != "" && now != "" && !slices.Contains(changes, line) {
			changes = append(changes, line)
		}
	}
	note("zetest", before.FullVersion(), after.FullVersion())
	note("distribution", before.Host.Distribution, after.Host.Distribution)
	note("Linux", before.Host.Kernel, after.Host.Kernel)
	note("--driver", cmp.Or(before.Driver, "none"), cmp.Or(after.Driver, "none"))
	note("loader", before.Loader, after.Loader)
	note("compiler", before.Compiler, after.Compiler)
	note("gmmlib", before.Gmmlib, after.Gmmlib)
	for _, old := range before.Devices {
		now, present := devices.successor[old.Index]
		switch {
		case !present:
			changes = append(changes, place(old)+" is gone")
		case devices.missing(old.Index):
			changes = append(changes, place(old)+" is no longer usable: "+now.Failure().Detail)
		default:
			note("driver of "+old.Name, old.DriverVersion, now.DriverVersion)
		}
	}
	return changes
}

// place tells a device from others of its model.
func place(d report.Device) string {
	if d.PCIAddress == "" {
		return fmt.Sprintf("%s (device %d)", d.Name, d.Index)
	}
	return d.Name + " at " + d.PCIAddress
}
