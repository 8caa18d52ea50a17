// Package defect is the one table of known defects in Intel's driver and compiler.
// docs/known-defects.md has a reproducer for each.
package defect

import (
	"regexp"
	"slices"
	"strconv"

	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
	"zetest/ze"
)

// Defect is one way in which a healthy install of Intel's stack computes wrong values.
type Defect struct {
	// ID never changes. Reports carry it.
	ID      string
	Summary string
	// gpus are those that have it; none means all of Intel's.
	gpus []target.Generation
	// fixed is the first release of the driver without it; the zero value if there is none.
	fixed release
	// outlook is what to say where there is no such release.
	outlook string
}

// release is a release of Intel's driver, which itself reports only the build.
type release struct {
	name  string
	build int
}

const (
	noFixYet          = "No release is known to fix it, so there is nothing to upgrade to yet."
	fixedInSourceOnly = "Upgrade to the first compiler (IGC) after 2.40.14 that has commit 27011208c; no release is known to have it yet."
)

// The known defects.
var (
	SignedDivide = &Defect{
		ID:      "signed-divide-merged",
		Summary: "Intel's compiler makes one unsigned division of a signed and an unsigned 32-bit one of the same operands",
		gpus:    []target.Generation{target.DG2, target.MeteorLake, target.Xe2, target.Xe3, target.NovaLake},
		outlook: noFixYet,
	}
	SaturatedZeroProduct = &Defect{
		ID:      "mad-sat-zero-product",
		Summary: "Intel's compiler gives LONG_MIN for mad_sat of a negative long and zero",
		outlook: noFixYet,
	}
	FloorZero = &Defect{
		ID:      "floor-loses-zero-sign",
		Summary: "Intel's compiler gives +0 for floor(-0.0) in double precision",
		outlook: fixedInSourceOnly,
	}
	CeilZero = &Defect{
		ID:      "ceil-loses-zero-sign",
		Summary: "Intel's compiler gives +0 for the ceil of a double between -1 and -0",
		outlook: fixedInSourceOnly,
	}
	FillHalfWord = &Defect{
		ID:      "fill-half-word-misplaced",
		Summary: "Intel's driver misplaces a fill that starts in the middle of a 4-byte word, on a compute engine",
		fixed:   release{"23.22", 26516},
	}
	RegionInterior = &Defect{
		ID:      "region-copy-ignores-offset",
		Summary: "Intel's driver copies a region from and to the start of each allocation, not the pointers given, on a copy engine",
		fixed:   release{"23.17", 26241},
	}

	All = []*Defect{SignedDivide, SaturatedZeroProduct, FloorZero, CeilZero, FillHalfWord, RegionInterior}
)

// Affects reports whether the GPU and its driver's version are among those that have the defect.
func (d *Defect) Affects(gpu ze.Properties, driverVersion string) bool {
	includes := func(g target.Generation) bool { return g.Includes(gpu) }
	if !stack.IsIntelGPU(gpu) || d.gpus != nil && !slices.ContainsFunc(d.gpus, includes) {
		return false
	}
	if d.fixed == (release{}) {
		return true
	}
	build, known := buildOf(driverVersion)
	return known && build < d.fixed.build
}

// Explain names the defect, and says what to do about it.
func (d *Defect) Explain() string {
	advice := d.outlook
	if d.fixed != (release{}) {
		advice = "Upgrade Intel's driver to release " + d.fixed.name + " or later."
	}
	return "known defect " + d.ID + ": " + d.Summary + ".\n" + advice
}

// Every release has a build of five digits. One from source may report any small number, and is of unknown age.
var releasedVersion = regexp.MustCompile(`^1\.\d+\.([1-9]\d{4})\b`)

func buildOf(driverVersion string) (build int, known bool) {
	match := releasedVersion.FindStringSubmatch(driverVersion)
	if match == nil {
		return 0, false
	}
	build, err := strconv.Atoi(match[1])
	return build, err == nil
}
