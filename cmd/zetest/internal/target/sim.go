package target

import (
	"fmt"
	"path/filepath"
	"strings"

	"zetest/cmd/zetest/internal/family"
)

const simLibrary = "libze_sim.so"

func findSimulator(refer Refer) (string, error) {
	return ownLibrary(simLibrary, "zetest's simulator", refer)
}

// HasSimulator reports whether the simulator is installed beside this binary.
func HasSimulator() bool {
	_, err := findSimulator(ByPath)
	return err == nil
}

// simulate preloads the simulator.
func (env environment) simulate(model family.Model, refer Refer) error {
	library, err := findSimulator(refer)
	if err != nil {
		return err
	}
	if strings.ContainsAny(library, ":;") {
		return fmt.Errorf("the dynamic linker cannot preload %s, as it splits paths at colons and semicolons", library)
	}
	// LD_PRELOAD splits at spaces too, and the search path does not.
	if strings.Contains(library, " ") {
		env.append("LD_LIBRARY_PATH", filepath.Dir(library))
		library = simLibrary
	}
	env.append("LD_PRELOAD", library) // last, since a sanitizer's runtime insists on being first
	env["ZETEST_SIM_GPU"] = model.Name
	env.disableCache()
	return nil
}
