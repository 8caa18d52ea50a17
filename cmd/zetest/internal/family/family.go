// Package family is the one table of Intel's GPUs: how to recognise each, what it needs
// of the kernel and the driver, and which of them a dry or sim target can stand in for.
package family

import "slices"

// IntelVendor is Intel's PCI vendor ID.
const IntelVendor = 0x8086

// ExplicitSIMD is the subgroup size that ESIMD kernels require. No GPU lists it.
const ExplicitSIMD = 1

// Family is GPUs that need the same kernel, firmware and driver.
type Family struct {
	Name       string
	Generation Generation
	Support    Support
	// OpenCLOnly marks a NoLevelZero family that the OpenCL driver in Intel's legacy1 packages serves.
	OpenCLOnly bool
	Discrete   bool
	// Module is the kernel driver that takes the family by default.
	Module string
	// Kernel is the first Linux release in which it does so without force_probe, for the
	// family's oldest IDs; empty if none is known to. KernelsOf tells it for one ID.
	Kernel string
	// GuC is how the name of the scheduler firmware starts, below the firmware
	// folder; empty if Module runs the family without it.
	GuC string
	// Model is zero for a family that no target stands in for.
	Model Model
}

// Generation is families that run the same machine code, and so share the compiler's defects.
// It is empty where zetest does not know it.
type Generation string

// The generations that checks and known defects tell apart.
const (
	Gen9     Generation = "Gen9"
	Gen11    Generation = "Gen11"
	XeLP     Generation = "Xe-LP"
	XeHPG    Generation = "Xe-HPG"
	XeHPC    Generation = "Xe-HPC"
	XeLPG    Generation = "Xe-LPG"
	Xe2      Generation = "Xe2"
	Xe3      Generation = "Xe3"
	NovaLake Generation = "Nova Lake"
)

// Simulated reports whether the simulator has a GPU of this generation.
func (g Generation) Simulated() bool {
	return slices.ContainsFunc(table, func(r row) bool { return r.Generation == g && r.Model.Simulated() })
}

// Support says which of Intel's Level Zero drivers serves a family.
type Support int

// The levels of support, from the least.
const (
	Unknown     Support = iota // not in the table, so probably newer than it
	NoLevelZero                // no release ever did
	Legacy                     // releases before LegacySplit, and the legacy1 packages
	Current                    // the regular packages
)

// Model is the GPU that stands for a family on a dry or sim target.
type Model struct {
	// Name follows "dry:" or "sim:".
	Name string
	// ID is the PCI device ID of a first GPU of the model.
	ID uint16
	// Product and Configuration select it in the no-hardware mode of Intel's driver.
	Product, Configuration string
	// SimulatedWith names the releases of Intel's driver that have run it on the simulator.
	// It is empty unless ze/simulator/common/gpu.cc has the model.
	SimulatedWith string
}

// Simulated reports whether the simulator has the model.
func (m Model) Simulated() bool { return m.SimulatedWith != "" }

// Models lists every model, oldest first.
func Models() []Model {
	var models []Model
	for _, r := range table {
		if r.Model.Name != "" {
			models = append(models, r.Model)
		}
	}
	return models
}

var unknown = Family{Name: "unknown Intel GPU"}

// ByID finds the family of a PCI device ID, and the first release of the driver that knows that ID.
// The release is zero if it is from before 20.45, or if there is none: see Unserved.
func ByID(id uint16) (Family, Release) {
	for _, r := range table {
		if since, listed := r.lists(id); listed {
			return r.Family, since
		}
	}
	return unknown, Release{}
}

// Unserved reports whether Intel's newest driver for a family lacks this one of its IDs, so that no upgrade
// is known to help. Linux reserves IDs for GPUs that may never be sold.
func Unserved(id uint16) bool {
	return slices.ContainsFunc(table, func(r row) bool { return slices.Contains(r.unservedIDs, id) })
}

// IPVersion is the hardware version that a driver reports. Both parts are 0 before release 23.09.
type IPVersion interface {
	Architecture() int
	Release() int
}

// Of finds the family of an Intel GPU that a driver lists. The IP version counts for more than
// the device ID, since it also places a GPU that is newer than the table's IDs.
func Of(ip IPVersion, deviceID uint32) Family {
	hasIP := ip.Architecture() != 0
	var sameIP []Family
	for _, r := range table {
		if hasIP && !r.ip.includes(ip) {
			continue
		}
		if _, listed := r.lists(uint16(deviceID)); listed {
			return r.Family
		}
		sameIP = append(sameIP, r.Family)
	}
	if hasIP && len(sameIP) > 0 {
		return sameIP[0]
	}
	return unknown
}

func (r ipRange) includes(ip IPVersion) bool {
	return ip.Architecture() == r.architecture && r.firstRelease <= ip.Release() && ip.Release() <= r.lastRelease
}

func (r row) lists(id uint16) (since Release, listed bool) {
	for release, list := range r.ids {
		if slices.Contains(list, id) {
			return release, true
		}
	}
	return Release{}, slices.Contains(r.unsoldIDs, id) || slices.Contains(r.unservedIDs, id)
}
