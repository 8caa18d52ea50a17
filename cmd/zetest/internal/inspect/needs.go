package inspect

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/offload"
	"zetest/ze"
)

// This file says when a module is skipped on a GPU, and not failed.

const needsLinking = "needs code that the SYCL runtime links in"

// declaredLack gives the first need that the GPU does not meet, or "".
func declaredLack(needs offload.Needs, gpu ze.Properties) string {
	switch {
	case needs.FP64 && !gpu.FP64:
		return "needs fp64"
	case needs.FP16 && !gpu.FP16:
		return "needs fp16"
	case needs.Int64Atomics && !gpu.Int64Atomics:
		return "needs 64-bit atomics"
	case needs.Matrix && !gpu.Matrix && !family.KnownMatrixEngine(gpu.IPVersion, gpu.DeviceID):
		return "needs a matrix engine"
	}
	return ""
}

// excuse turns a refusal into a skip if the module asks for what the GPU lacks. It is asked only after
// the build, since a module may declare a capability that none of its kernels uses, and then build.
func excuse(result *built, o order, gpu ze.Properties) {
	lack := moduleLack(o, gpu)
	if lack != "" && result.Refused {
		*result = built{Flags: result.Flags, Log: result.Log, Skipped: lack}
	}
	for i, kernel := range result.Kernels {
		if kernel.Unlinked && o.settings.Linked {
			result.Kernels[i] = builtKernel{KernelProperties: kernel.KernelProperties, Skipped: needsLinking}
		}
	}
}

// moduleLack is declaredLack for what the module itself asks for.
func moduleLack(o order, gpu ze.Properties) string {
	if o.description == nil {
		return ""
	}
	for _, kernel := range o.description.Kernels {
		size := kernel.RequiredSubgroupSize
		if size > family.ExplicitSIMD && !slices.Contains(gpu.SubgroupSizes, size) {
			return fmt.Sprintf("needs subgroup size %d", size)
		}
	}
	declares := func(capability string) bool { return slices.Contains(o.description.Capabilities, capability) }
	needs := offload.Needs{FP16: declares("Float16"), FP64: declares("Float64"), Int64Atomics: declares("Int64Atomics")}
	return declaredLack(needs, gpu)
}
