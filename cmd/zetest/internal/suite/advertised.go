package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// lateFeature is something that DG2 and PVC could do before Intel's driver began to advertise it.
type lateFeature struct {
	what       string
	advertised func(*ze.Device) bool
	// since is the first release of Intel's driver that advertises it on every GPU that has it.
	since family.Release
}

// whyNot is the reason to leave the feature alone, or "". A check that was named in full may use it on
// those two GPUs with an older driver.
func (f lateFeature) whyNot(d *ze.Device, named bool) string {
	if f.advertised(d) {
		return ""
	}
	lack := "the device does not advertise " + f.what
	build, released := family.BuildOf(d.Driver.Version)
	if !stack.IsIntelGPU(d.Properties) || !released || build >= f.since.Build {
		return lack
	}
	generation := family.Of(d.IPVersion, d.DeviceID).Generation
	if generation != family.XeHPG && generation != family.XeHPC {
		return fmt.Sprintf("%s; where a GPU can, Intel's driver says so from %s", lack, f.since.Name)
	}
	return check.UnlessNamed(named, fmt.Sprintf("%s, as Intel's driver does from %s", lack, f.since.Name))
}

// require skips the check unless it may use the feature. Such a check has no [check.Check.Module],
// which is built beforehand: a compiler is not given what its driver does not advertise.
func (f lateFeature) require(t *check.T) {
	if reason := f.whyNot(t.Device, t.Named); reason != "" {
		t.Skip(reason)
	}
}
