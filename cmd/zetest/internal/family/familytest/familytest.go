// Package familytest describes GPUs for tests.
package familytest

import (
	"zetest/cmd/zetest/internal/family"
	"zetest/ze"
)

// IntelGPU is what a driver says of an Intel GPU with this PCI ID and IP version.
func IntelGPU(id uint32, architecture, release int) ze.Properties {
	const (
		architectureShift = 22
		releaseShift      = 14
	)
	return ze.Properties{
		GPU:       true,
		VendorID:  family.IntelVendor,
		DeviceID:  id,
		IPVersion: ze.IPVersion(architecture<<architectureShift | release<<releaseShift),
	}
}
