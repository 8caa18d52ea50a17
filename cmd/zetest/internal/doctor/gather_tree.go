package doctor

import (
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/pci"
	"zetest/cmd/zetest/internal/report"
)

// treeScope is what is examined of a tree of files, for the gpu target or a dry one.
func treeScope(target report.Target) scope {
	for _, model := range family.Models() {
		if model.Name == target.Model() {
			imitated := pci.GPU{ID: model.ID}
			imitated.Family, imitated.Since = family.ByID(model.ID)
			return scope{dryModel: &gpu{GPU: imitated}}
		}
	}
	return scope{hardware: target == report.TargetGPU}
}
