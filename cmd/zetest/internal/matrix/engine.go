// Package matrix is what the checks, the benchmarks and the burn share about the matrix engine: when it may be
// used, and how kernels/matrix.clh wants its operands laid out.
package matrix

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// subgroupSizes are those that there are kernels for.
var subgroupSizes = []int{8, 16}

// SubgroupSize returns the one size at which the device's matrix engine works. It skips the check if there is none.
func SubgroupSize(t *check.T) int {
	if reason := Lack(t); reason != "" {
		t.Skip(reason)
	}
	return slices.Min(t.Device.SubgroupSizes)
}

// Lack says why the device's matrix engine cannot be used, or gives "".
func Lack(t *check.T) string {
	return whyNot(t.Device.Properties, t.Device.Driver.Supports(ze.MatrixQuery), t.Named)
}

// whyNot is the reason to leave the engine alone, or "". The compiler is no guide: it builds
// matrix kernels for GPUs that have no engine, too.
func whyNot(device ze.Properties, queryLack error, named bool) string {
	knownToHave := stack.IsIntelGPU(device) && family.KnownMatrixEngine(device.IPVersion, device.DeviceID)
	switch {
	case queryLack == nil && !device.Matrix:
		return "the device does not advertise a matrix engine"
	case queryLack != nil && !knownToHave:
		return queryLack.Error()
	case len(device.SubgroupSizes) == 0 || !slices.Contains(subgroupSizes, slices.Min(device.SubgroupSizes)):
		return "zetest has matrix kernels only for GPUs whose smallest subgroup size is 8 or 16"
	case queryLack != nil:
		return check.UnlessNamed(named, queryLack.Error()+"; this GPU is known to have one")
	}
	return ""
}
