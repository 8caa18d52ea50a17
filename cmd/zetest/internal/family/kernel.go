package family

import (
	"slices"

	"zetest/cmd/zetest/internal/dotted"
)

// Kernels is the Linux releases, such as "6.15", from which a family's Module knows one PCI device ID.
type Kernels struct {
	// Listed is the first that has the ID at all, so that force_probe can work; empty if none is known to.
	Listed string
	// Default is the first that binds the ID without force_probe; empty if none is known to.
	Default string
}

// KernelsOf finds the first kernels for a PCI device ID. They differ within a family, since Linux gains IDs over time.
func KernelsOf(id uint16) Kernels {
	listed := firstListing(id)
	found, _ := ByID(id)
	if listed == "" || found.Kernel == "" {
		return Kernels{Listed: listed}
	}
	if slices.Compare(dotted.Numbers(listed), dotted.Numbers(found.Kernel)) < 0 {
		return Kernels{Listed: listed, Default: found.Kernel}
	}
	return Kernels{Listed: listed, Default: listed}
}

func firstListing(id uint16) string {
	for _, addition := range additions {
		if slices.Contains(addition.ids, id) {
			return addition.kernel
		}
	}
	return ""
}
