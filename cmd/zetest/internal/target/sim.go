package target

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const simLibrary = "libze_sim.so"

// simulated is a GPU of the simulator's table, ze/simulator/common/gpu.cc.
type simulated struct {
	name string
	// drivers are the releases of Intel's driver that have run on it.
	drivers string
}

var simulatedGPUs = []simulated{
	{"tgllp", "22.43 and 26.27"},
	{"dg2", "22.43 and 26.27"},
	{"pvc", "26.27"},
	{"mtl", "26.27"},
	{"lnl", "26.27"},
	{"bmg", "26.27"},
}

// SimGPUs lists what may follow "sim:", oldest first. The installed driver may know fewer.
func SimGPUs() []string {
	names := make([]string, len(simulatedGPUs))
	for i, gpu := range simulatedGPUs {
		names[i] = gpu.name
	}
	return names
}

func (t Target) simulated() (simulated, bool) {
	i := slices.IndexFunc(simulatedGPUs, func(gpu simulated) bool { return Target(simPrefix+gpu.name) == t })
	if i < 0 {
		return simulated{}, false
	}
	return simulatedGPUs[i], true
}

// Sim reports whether the target is Intel's driver on a simulated GPU.
func (t Target) Sim() bool {
	_, ok := t.simulated()
	return ok
}

// SimDrivers names the releases of Intel's driver that are known to run on a sim target.
func (t Target) SimDrivers() string {
	gpu, _ := t.simulated()
	return gpu.drivers
}

func findSimulator() (string, error) { return ownLibrary(simLibrary, "zetest's simulator") }

// HasSimulator reports whether the simulator is installed beside this binary.
func HasSimulator() bool {
	_, err := findSimulator()
	return err == nil
}

func (gpu simulated) setSim(env environment) error {
	library, err := findSimulator()
	if err != nil {
		return err
	}
	if strings.ContainsAny(library, ":;") {
		return fmt.Errorf("the dynamic linker cannot preload %s, because it splits paths at colons and semicolons", library)
	}
	// LD_PRELOAD splits at spaces too, and the search path does not.
	if strings.Contains(library, " ") {
		env.append("LD_LIBRARY_PATH", filepath.Dir(library))
		library = simLibrary
	}
	env.append("LD_PRELOAD", library) // last, since a sanitizer's runtime insists on being first
	env["ZETEST_SIM_GPU"] = gpu.name
	env["NEO_CACHE_PERSISTENT"] = "0" // compile for real, and leave no file behind
	return nil
}
