// Package defect is the one table of known defects in Intel's driver and compiler.
// docs/known-defects.md has a reproducer for each.
package defect

import (
	"slices"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/stack"
	"zetest/ze"
)

// Defect is one way in which a healthy install of Intel's stack computes wrong values, or crashes.
type Defect struct {
	// ID never changes. Reports carry it.
	ID      string
	summary string
	// gpus are those that have it; none means all of Intel's.
	gpus []family.Generation
	// since is the first release of the driver with it; the zero value if all before the fix have it.
	since family.Release
	// fixed is the first release of the driver without it; the zero value if there is none.
	fixed family.Release
	// outlook is what to say where there is no such release.
	outlook string
}

const (
	noFixYet          = "No release is known to fix it, so there is nothing to upgrade to yet."
	fixedInSourceOnly = "Upgrade to the first compiler (IGC) after 2.40.14 that has commit 27011208c; " +
		"no release is known to have it yet."
)

// The known defects.
var (
	SignedDivide = &Defect{
		ID: "signed-divide-merged",
		summary: "Intel's compiler makes one unsigned division " +
			"of a signed and an unsigned 32-bit one of the same operands",
		gpus:    []family.Generation{family.XeHPG, family.XeLPG, family.Xe2, family.Xe3, family.NovaLake},
		outlook: noFixYet,
	}
	SaturatedZeroProduct = &Defect{
		ID:      "mad-sat-zero-product",
		summary: "Intel's compiler gives LONG_MIN for mad_sat of a negative long and zero",
		outlook: noFixYet,
	}
	FloorZero = &Defect{
		ID:      "floor-loses-zero-sign",
		summary: "Intel's compiler gives +0 for floor(-0.0) in double precision",
		outlook: fixedInSourceOnly,
	}
	CeilZero = &Defect{
		ID:      "ceil-loses-zero-sign",
		summary: "Intel's compiler gives +0 for the ceil of a double between -1 and -0",
		outlook: fixedInSourceOnly,
	}
	FillHalfWord = &Defect{
		ID:      "fill-half-word-misplaced",
		summary: "Intel's driver misplaces a fill that starts in the middle of a 4-byte word, on a compute engine",
		fixed:   family.Release{Name: "23.22", Build: 26516},
	}
	RegionInterior = &Defect{
		ID: "region-copy-ignores-offset",
		summary: "Intel's driver copies a region from and to the start of each allocation, " +
			"not the pointers given, on a copy engine",
		fixed: family.Release{Name: "23.17", Build: 26241},
	}
	RegionOneSlice = &Defect{
		ID: "region-copy-ignores-slice",
		summary: "Intel's driver copies a region of one slice from and to slice 0, " +
			"whatever its origins, on a compute engine",
		fixed: family.Release{Name: "24.17", Build: 29377},
	}
	RegionGaps = &Defect{
		ID:      "region-copy-maps-too-little",
		summary: "Intel's driver maps too little pageable memory for a region that has gaps between its rows or slices",
		fixed:   family.Release{Name: "26.01", Build: 36711},
	}
	RegionLaterSlice = &Defect{
		ID:      "region-copy-maps-first-slice",
		summary: "Intel's driver maps slice 0 of pageable memory for a region that is one later slice",
		fixed:   family.Release{Name: "26.31", Build: 39395},
	}
	CopyListReplays = &Defect{
		ID: "immediate-copy-list-replays",
		summary: "Intel's driver runs the old commands of an immediate list on a copy engine again, " +
			"once they have filled a command buffer",
		fixed: family.Release{Name: "22.49", Build: 25018},
	}
	ArgumentsOverwritten = &Defect{
		ID: "immediate-list-overwrites-arguments",
		summary: "Intel's driver overwrites the arguments of launches that have yet to run, " +
			"in a long immediate list on any compute queue but the first",
		since: family.Release{Name: "22.42", Build: 24548},
		fixed: family.Release{Name: "26.31", Build: 39395},
	}
	EventReset = &Defect{
		ID: "reset-event-stays-signalled",
		summary: "Intel's driver says that an event is signalled after its reset, " +
			"if an in-order immediate list signalled it",
		gpus:  []family.Generation{family.XeHPC, family.Xe2},
		since: family.Release{Name: "24.22", Build: 29735},
		fixed: family.Release{Name: "26.31", Build: 39395},
	}
	PageableReadEarly = &Defect{
		ID: "pageable-copy-reads-early",
		summary: "Intel's driver reads a copy's pageable source as the copy is appended to an immediate list, " +
			"and not after the commands before it",
		gpus:    []family.Generation{family.Xe2, family.Xe3, family.NovaLake},
		since:   family.Release{Name: "25.31", Build: 34666},
		outlook: noFixYet,
	}
	BuiltinCast = &Defect{
		ID: "builtin-cast-crashes",
		summary: "Intel's compiler crashes on the way in which DPC++ reads a work-item's ID, " +
			"so a SYCL program will crash when it builds its kernels",
		fixed: family.Release{Name: "23.52", Build: 28202},
	}
	ShuffleInPlace = &Defect{
		ID: "shuffle-overwrites-source",
		summary: "Intel's compiler lets the first half of a subgroup of 32 overwrite " +
			"what the second half has yet to read, in a shuffle that replaces its operand",
		gpus:  []family.Generation{family.XeHPC, family.Xe2},
		since: family.Release{Name: "23.05", Build: 25593},
		fixed: family.Release{Name: "24.39", Build: 31294},
	}
	DotSaturation = &Defect{
		ID:      "dot-saturation-wraps",
		summary: "Intel's compiler lets the saturating sum of a dot product wrap around",
		fixed:   family.Release{Name: "23.09", Build: 25812},
	}
)

var all = []*Defect{
	SignedDivide, SaturatedZeroProduct, FloorZero, CeilZero, FillHalfWord, RegionInterior,
	RegionOneSlice, RegionGaps, RegionLaterSlice, CopyListReplays, EventReset, PageableReadEarly,
	ArgumentsOverwritten, BuiltinCast, ShuffleInPlace, DotSaturation,
}

// Fixed is the first release of the driver without the defect; the zero value if there is none.
func (d *Defect) Fixed() family.Release { return d.fixed }

func (d *Defect) hasFix() bool { return d.fixed != family.Release{} }

// Affects reports whether the GPU and its driver's version are among those that have the defect.
func (d *Defect) Affects(gpu ze.Properties, driverVersion string) bool {
	generation := family.Of(gpu.IPVersion, gpu.DeviceID).Generation
	generationHasIt := d.gpus == nil || slices.Contains(d.gpus, generation)
	if !stack.IsIntelGPU(gpu) || !generationHasIt {
		return false
	}
	build, known := family.BuildOf(driverVersion)
	if !d.hasFix() {
		return !known || d.since.Build <= build
	}
	return known && d.since.Build <= build && build < d.fixed.Build
}

// Explain names the defect, and says what to do about it.
func (d *Defect) Explain() string {
	advice := d.outlook
	if d.hasFix() {
		advice = "Upgrade Intel's driver to release " + d.fixed.Name + " or later."
	}
	return "known defect " + d.ID + ": " + d.summary + ".\n" + advice
}
