package check

import (
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
)

// IntelBefore reports whether the driver is Intel's, and older than the release. One built from source is not.
func (t *T) IntelBefore(release family.Release) bool {
	build, known := family.BuildOf(t.Device.Driver.Version)
	return stack.IsIntelGPU(t.Device.Properties) && known && build < release.Build
}
