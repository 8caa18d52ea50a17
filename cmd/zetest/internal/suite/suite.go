// Package suite holds the checks. docs/adding-a-check.md shows how to write one.
package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

// The modules that several files use. Each is kernels/NAME.cl.
const (
	core     kernels.Module = "core"
	spill    kernels.Module = "spill"
	subgroup kernels.Module = "subgroup"
)

const (
	wordBytes = 4 // a word is a uint32, which most kernels work on
	kibibyte  = 1 << 10
	mebibyte  = 1 << 20
	gibibyte  = 1 << 30
)

// All returns every check, in the order of a run. The simplest things come first, so that the first
// failure is nearest the cause.
func All() []check.Check {
	return slices.Concat(
		usmChecks(),
		engineChecks(),
		memoryAccessChecks(),
		copyChecks(),
		fillChecks(),
		regionChecks(),
		largeMemoryChecks(),
		syncChecks(),
		listChecks(),
		timestampChecks(),
		argumentChecks(),
		buildChecks(),
		linkChecks(),
		syclModuleChecks(),
		launchChecks(),
		callChecks(),
		collectiveChecks(),
		shuffleChecks(),
		subgroupPropertyChecks(),
		blockChecks(),
		rawSendChecks(),
		atomicChecks(),
		genericAtomicChecks(),
		floatAtomicChecks(),
		memoryOrderChecks(),
		mathDefectChecks(),
		floatChecks(),
		integerChecks(),
		conversionChecks(),
		streamChecks(),
		matrixChecks(),
		narrowMathChecks(),
		imageChecks(),
		programChecks(),
		workloadChecks(),
		multiDeviceChecks(),
	)
}
