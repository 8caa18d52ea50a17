package target

import (
	"fmt"
	"slices"
	"strings"

	"zetest/ze"
)

// Generation is a range of Intel GPUs.
type Generation struct {
	architecture, firstRelease, lastRelease int
	idPrefixes                              []string
}

// NewGeneration takes a range of IP versions and, for drivers too old to give
// one, the first hex digits of the device IDs.
func NewGeneration(architecture, firstRelease, lastRelease int, idPrefixes ...string) Generation {
	return Generation{architecture, firstRelease, lastRelease, idPrefixes}
}

// Includes reports whether an Intel GPU is of this generation.
func (g Generation) Includes(d ze.Properties) bool {
	if ip := d.IPVersion; ip != 0 {
		return ip.Architecture() == g.architecture && g.firstRelease <= ip.Release() && ip.Release() <= g.lastRelease
	}
	id := fmt.Sprintf("%04x", d.DeviceID)
	return slices.ContainsFunc(g.idPrefixes, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// The generations that checks and known defects tell apart.
var (
	Gen9       = NewGeneration(9, 0, 7, "19", "3e", "59", "9b")
	Gen11      = NewGeneration(11, 0, 0, "8a", "ff05")
	XeLP       = NewGeneration(12, 0, 10, "46", "490", "4c", "9a", "a7", "ff20") // Tiger Lake to Raptor Lake, and DG1
	DG2        = NewGeneration(12, 55, 57, "4f8", "56")
	PVC        = NewGeneration(12, 60, 61, "0bd")
	MeteorLake = NewGeneration(12, 70, 74) // and Arrow Lake
	Xe2        = NewGeneration(20, 1, 4)   // Battlemage and Lunar Lake
	Xe3        = NewGeneration(30, 0, 3)   // Panther Lake and Wildcat Lake
	NovaLake   = NewGeneration(30, 4, 5)
)
