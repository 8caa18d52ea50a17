package suite

import (
	"errors"
	"math"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
	"zetest/kernels"
	"zetest/ze"
)

// syclModule is kernels/sycl.spvasm.
const syclModule kernels.Module = "sycl"

func syclModuleChecks() []check.Check {
	return []check.Check{{
		Name:         "kernel/sycl-module",
		Summary:      "a module with the SPIR-V version, extensions and habits of DPC++ builds and runs",
		Needs:        []check.Need{takesSYCL},
		Module:       syclModule,
		CrashesBuild: defect.BuiltinCast,
		Run:          scaleAndCount,
	}}
}

// servesSYCL reports whether the driver is Intel's own, to which DPC++ sends its modules whatever that advertises.
func servesSYCL(d *ze.Device) bool {
	_, released := family.BuildOf(d.Driver.Version)
	return stack.IsIntelGPU(d.Properties) && released
}

func takesSYCL(d *ze.Device) string {
	const minorOfDPCPP = 4
	if servesSYCL(d) || d.SPIRV.Major > 1 || d.SPIRV.Minor >= minorOfDPCPP {
		return ""
	}
	return "the device does not advertise SPIR-V 1.4"
}

func scaleAndCount(t *check.T) {
	const (
		items = 1024
		count = 3001 // no multiple of the items, so some go round the loop once more than others
		// Small whole numbers make every result exact, however the compiler contracts and reorders.
		valueLimit = 1 << 10
		scale      = -2.5
	)
	// Level Zero cannot advertise SPIR-V extensions, so another vendor's driver may rightly refuse these.
	_, err := t.TryModule(syclModule)
	if errors.Is(err, ze.ErrModuleBuildFailure) && !stack.IsIntelGPU(t.Device.Properties) {
		t.Skip("the driver does not take the SPIR-V extensions that DPC++ uses: " + err.Error())
	}

	in := check.RandomBelow[float32](t, count, valueLimit)
	out := check.Output[float32](t, count)
	captured := ze.Value(count, math.Float32bits(scale))
	t.Launch("scale_and_count", check.Items(items), captured, check.Upload(t, in), out)
	check.Equal(t, out, func(i int) float32 { return in[i]*scale + float32(i) })
}
