package doctor

import (
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/pci"
	"zetest/cmd/zetest/internal/report"
)

// modelIDs has the PCI ID of a first GPU of each model that a dry target imitates.
var modelIDs = map[string]uint16{
	"skl":   0x1912,
	"icllp": 0x8a52,
	"tgllp": 0x9a49,
	"dg1":   0x4905,
	"dg2":   0x56a0,
	"pvc":   0x0bd5,
	"mtl":   0x7d55,
	"lnl":   0x64a0,
	"bmg":   0xe20b,
	"ptl":   0xb080,
}

// treeScope is what is examined of a tree of files, for the gpu target or a dry one.
func treeScope(target report.Target) scope {
	id, isDry := modelIDs[target.Model()]
	if !isDry {
		return scope{hardware: target == report.TargetGPU}
	}
	model := pci.GPU{ID: id}
	model.Family, model.Since = family.ByID(id)
	return scope{dryModel: &gpu{GPU: model}}
}
