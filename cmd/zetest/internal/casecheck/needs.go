package casecheck

import (
	"fmt"

	"zetest/cmd/zetest/internal/casefile"
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// capabilityNeeds are the capabilities of a module that a device advertises, or may refuse.
var capabilityNeeds = map[string]check.Need{
	"Float16":                    check.FP16,
	"Float64":                    check.FP64,
	"Int64Atomics":               check.Int64Atomics,
	"SubgroupDispatch":           check.Subgroups,
	"SubgroupShuffleINTEL":       check.Subgroups,
	"SubgroupBufferBlockIOINTEL": check.Subgroups,
	"GroupNonUniform":            check.Subgroups,
	// SPIRV-Tools has had two names for it.
	"DotProduct":    dotProducts,
	"DotProductKHR": dotProducts,
}

// dotProducts lets Intel's GPUs try, since their compiler had these instructions long before their driver said so.
func dotProducts(d *ze.Device) string {
	if d.DotProduct || stack.IsIntelGPU(d.Properties) {
		return ""
	}
	return "the device does not advertise dot products"
}

func needsOf(c *casefile.Case) []check.Need {
	var needs []check.Need
	for _, capability := range c.Capabilities {
		if need, optional := capabilityNeeds[capability]; optional {
			needs = append(needs, need)
		}
	}
	for _, size := range c.SubgroupSizes {
		if size != family.ExplicitSIMD {
			needs = append(needs, check.SubgroupSize(size))
		}
	}
	return append(needs, func(d *ze.Device) string { return limitPassed(d, c) })
}

// limitPassed says which of the device's limits the launch is beyond, or gives "".
func limitPassed(d *ze.Device, c *casefile.Case) string {
	switch {
	case exceeds(c.GroupSize, d.MaxGroupSize):
		return "the device's largest group_size is " + spell(d.MaxGroupSize)
	case items(c.GroupSize) > d.MaxGroupItems:
		return fmt.Sprintf("the device's groups have at most %d items", d.MaxGroupItems)
	case exceeds(c.Groups, d.MaxGroupCount):
		return "the device's most groups are " + spell(d.MaxGroupCount)
	}
	return ""
}

// kernelLacks is limitPassed for what is known only once the kernel is built.
func kernelLacks(t *check.T, kernel *ze.Kernel, c *casefile.Case) string {
	localBytes := kernel.LocalMemory
	for _, argument := range c.Arguments {
		localBytes += argument.LocalBytes
	}
	if localBytes > t.Device.LocalMemory {
		return fmt.Sprintf("it needs %d bytes of local memory, and the device has %d", localBytes, t.Device.LocalMemory)
	}
	if largest := t.LargestGroup(c.Kernel); items(c.GroupSize) > largest {
		return fmt.Sprintf("as compiled for this device, the kernel's groups have at most %d items", largest)
	}
	return ""
}

func exceeds(size, limit ze.Dim) bool {
	return size.X > limit.X || size.Y > limit.Y || size.Z > limit.Z
}

func items(size ze.Dim) int { return size.X * size.Y * size.Z }

func spell(size ze.Dim) string { return fmt.Sprintf("[%d, %d, %d]", size.X, size.Y, size.Z) }
