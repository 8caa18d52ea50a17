package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

const syclModule = "kernel/sycl-module"

// hasDefect is for a defect that all of Intel's GPUs have, until a release of the driver.
func hasDefect(known *defect.Defect, device report.Device) bool {
	return known.Affects(ze.Properties{GPU: true, VendorID: device.VendorID}, device.DriverVersion)
}

// knownCrash is the one known defect that shows with no execution.
func knownCrash(r report.Result) bool {
	return r.Name == syclModule && r.Status == report.Warn && r.KnownDefect == defect.BuiltinCast.ID
}

func TestTheCompilersKnownCrashCostsOtherChecksNothing(t *testing.T) {
	t.Parallel()
	// The leak checker counts the calls of a worker that exits in good order.
	leakChecker := append([]string{
		"LD_LIBRARY_PATH=" + filepath.Join(dataDir, "loader/lib"), "ZEL_ENABLE_BASIC_LEAK_CHECKER=1",
	}, validation...)
	allocations := regexp.MustCompile(`zeMemAllocDevice = [1-9]\d*`)
	// One check runs before the crash, and one after it.
	args := []string{"run", "--target", "dry:dg2", "--verbose", "memory/fill/compute-engine", "atomic/fence/chain"}

	with := runJSON(t, leakChecker, append(args, syclModule)...)
	if !hasDefect(defect.BuiltinCast, with.Devices[0]) {
		with.expect(t, 0, report.Built, report.Built, report.Built)
		return
	}
	with.expect(t, 0, report.Built, report.Warn, report.Built)
	if got := with.Results[1]; !knownCrash(got) || !strings.Contains(got.Detail, "SIGSEGV") {
		t.Errorf("got %+v", got)
	}
	got := allocations.FindAllString(with.stderr, -1)
	want := allocations.FindAllString(runJSON(t, leakChecker, args...).stderr, -1)
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("one worker should have served both other checks: got %q, want %q", got, want)
	}
	runJSON(t, nil, "run", syclModule, "--target", "dry:dg2", "--strict").expect(t, 1, report.Fail)
}

// PoCL lacks these features, and Debian 12's driver does not advertise them. So they execute only by name.
func TestNarrowTypesPassOnTheSimulator(t *testing.T) {
	slow(t)
	const saturating = "matrix/dot/saturating"
	names := matching(pattern.List{"atomic/*/fp16", "matrix/convert", "matrix/dot"})

	healthy := runJSON(t, nil, append([]string{"run", "--target", "sim:dg2"}, names...)...)
	healthy.expectOnly(t, report.Pass, report.Warn)
	var wantWarnings []string
	if hasDefect(defect.DotSaturation, healthy.Devices[0]) {
		wantWarnings = []string{saturating}
	}
	if got := healthy.expectHealthySim(t); !slices.Equal(got, wantWarnings) {
		t.Errorf("known defects in %v, want them in %v", got, wantWarnings)
	}
}
