package ze_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"zetest/ze"
)

var validationLayer = []string{"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"}

// The OpenCL-backed driver gives its version text only for its own handle. Without that text, the binding
// falls back to a bare number.
func TestVersionIsAskedWithTheDriversOwnHandle(t *testing.T) {
	// The loader would take the same file twice for one library.
	secondLibrary := filepath.Join(t.TempDir(), "libze_second.so")
	if !isChild() {
		try(os.WriteFile(secondLibrary, must(os.ReadFile(openCLLibrary)), 0o755))
	}
	setups := []struct {
		name      string
		libraries []string
		working   int // how many of the libraries start
		extra     []string
	}{
		{name: "one", libraries: []string{openCLLibrary}, working: 1},
		{name: "one-validated", libraries: []string{openCLLibrary}, working: 1, extra: validationLayer},
		{name: "two", libraries: []string{openCLLibrary, secondLibrary}, working: 2},
		{name: "two-validated", libraries: []string{openCLLibrary, secondLibrary}, working: 2, extra: validationLayer},
		// With nothing to wrap, the fault driver fails zeInit, as a driver without its hardware does.
		{name: "first-fails", libraries: []string{faultLibrary, openCLLibrary}, working: 1},
		{name: "second-fails", libraries: []string{openCLLibrary, faultLibrary}, working: 1},
	}
	loaderFolders := map[string]string{"system": "", "newer": newLoaderFolder}
	for loader, folder := range loaderFolders {
		for _, setup := range setups {
			t.Run(loader+"-"+setup.name, func(t *testing.T) {
				environment := slices.Concat(strictDriver(), setup.extra)
				environment = append(environment, "ZE_ENABLE_ALT_DRIVERS="+strings.Join(setup.libraries, ","))
				if folder != "" {
					environment = append(environment, "LD_LIBRARY_PATH="+folder)
				}
				if !inChild(t, environment...) {
					return
				}
				if path := must(ze.LoaderPath()); !strings.HasPrefix(path, folder) {
					t.Fatalf("the loader is %s, and not from %s; run scripts/setup test", path, folder)
				}
				expectVersionTexts(t, setup.working)
			})
		}
	}
}

func expectVersionTexts(t *testing.T, atLeast int) {
	t.Helper()
	drivers := must(ze.Drivers())
	if len(drivers) < atLeast {
		t.Errorf("got %d drivers, want at least %d", len(drivers), atLeast)
	}
	for i, driver := range drivers {
		if !strings.Contains(driver.Version, "(Portable Computing Language") {
			t.Errorf("driver %d: got version %q, want the driver's own text", i, driver.Version)
		}
	}
}
