package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/suite"
)

// cannotExecute is every check that the cpu target does not execute, and why. The simulator executes them all.
var cannotExecute = map[string]string{
	"block/vadd-raw-send":       "it needs an Intel GPU",
	"subgroup/divergent-branch": "PoCL cannot shuffle under a divergent branch",
	"math/*/fp16":               "PoCL has no fp16 on a CPU; the same code judges fp32 and fp64",
	"atomic/*/fp16":             "PoCL has no fp16 on a CPU",
	"matrix/convert":            "PoCL has no conversions of bfloat16",
	"matrix/dot":                "PoCL has no dot products on a CPU",
	"matrix/product":            "it needs a matrix engine",
	"matrix/tiled":              "it needs a matrix engine",
	"memory/pattern-most":       "it would take half the machine's memory; memory/pattern is the same code",
}

// executable lists the other checks.
func executable() (names []string) {
	var excused pattern.List
	for p := range cannotExecute {
		excused = append(excused, p)
	}
	for _, c := range suite.All() {
		if !excused.Matches(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

var (
	strict      = []string{"ZE_OPENCL_STRICT=1"}
	newLoader   = []string{"LD_LIBRARY_PATH=" + filepath.Join(dataDir, "loader/lib")}
	spillChecks = pattern.List{"subgroup/spill-reported", "subgroup/no-spill"}
)

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	t.Parallel()
}

// expectOnly fails for each result that has none of the statuses, and each skip with no reason.
func (r checkRun) expectOnly(t *testing.T, statuses ...report.Status) {
	t.Helper()
	for _, result := range r.Results {
		if !slices.Contains(statuses, result.Status) || result.Status == report.Skip && result.Detail == "" {
			t.Errorf("%s on device %d: %s: %s", result.Name, result.Device, result.Status, result.Detail)
		}
	}
	if r.code != 0 {
		t.Errorf("exit code %d\n%s", r.code, r.stderr)
	}
}

func TestSuitePassesOnCPU(t *testing.T) {
	slow(t)
	run := runJSON(t, nil, "all", "--target", "cpu")
	run.Results = slices.DeleteFunc(run.Results, busyTimer)
	run.expectOnly(t, report.Pass, report.Skip)

	variant := regexp.MustCompile(`/(simd\d+|int\d+|fp\d+|\w+-engine)`)
	distinct := map[string]bool{}
	for _, name := range run.with(report.Pass) {
		distinct[variant.ReplaceAllString(name, "")] = true
	}
	t.Logf("%d distinct checks pass", len(distinct))
	if len(distinct) < 60 {
		t.Error("want at least 60")
	}
}

// In strict mode the second device has a peer, sub-devices and a copy engine, and the new loader has every call.
// So nothing may skip.
func TestSuitePassesInStrictMode(t *testing.T) {
	slow(t)
	names := slices.DeleteFunc(executable(), spillChecks.Matches)
	args := append([]string{"run", "--target", "cpu", "--device", "1", "--seed", "2"}, names...)
	run := runJSON(t, slices.Concat(strict, newLoader), args...)
	if len(run.Results) != len(names) {
		t.Errorf("%d results for %d checks", len(run.Results), len(names))
	}
	run.Results = slices.DeleteFunc(run.Results, busyTimer)
	run.expectOnly(t, report.Pass)
}

func TestSuitePassesWithoutUSM(t *testing.T) {
	slow(t)
	run := runJSON(t, []string{"ZE_OPENCL_NO_USM=1"},
		"run", "usm", "memory", "kernel", "--skip", "memory/pattern", "--target", "cpu")
	run.expectOnly(t, report.Pass, report.Skip)
}

func TestThreadsAndQuickLevel(t *testing.T) {
	t.Parallel()
	run := runJSON(t, strict, "run", "*", "sync/threads", "--level", "quick", "--target", "cpu")
	run.expectOnly(t, report.Pass)
	passed := run.with(report.Pass)
	if !slices.Contains(passed, "sync/threads") || slices.Contains(passed, "sync/chain") {
		t.Errorf("want the quick checks and the one named, got %v", passed)
	}
}

func TestSuiteBuildsOnEveryDryGPU(t *testing.T) {
	slow(t)
	for _, gpu := range dryGPUs {
		t.Run(gpu, func(t *testing.T) {
			t.Parallel()
			run := runJSON(t, nil, "all", "--target", "dry:"+gpu)
			run.Results = slices.DeleteFunc(run.Results, knownCrash)
			run.expectOnly(t, report.Pass, report.Built, report.Skip)
			passed := run.with(report.Pass)
			if !slices.Contains(passed, "subgroup/spill-reported") ||
				!slices.Contains(passed, "subgroup/no-spill/simd16") {
				t.Errorf("the spill checks did not pass: %v", passed)
			}
			needNoExecution := append(pattern.List{"kernel/link/missing-symbol"}, spillChecks...)
			if executed := slices.DeleteFunc(passed, needNoExecution.Matches); len(executed) > 0 {
				t.Errorf("%v passed, though nothing executed", executed)
			}
			built := run.with(report.Built)
			if len(built) < 120 || !slices.Contains(built, "block/vadd-raw-send") {
				t.Errorf("built only %v", built)
			}
			if hasImages := gpu != "pvc"; slices.Contains(built, "image/sample/linear/3d") != hasImages {
				t.Errorf("want images built on all but pvc, got %v", built)
			}
		})
	}
}

var validation = []string{"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"}

func TestSuiteIsCleanUnderValidation(t *testing.T) {
	slow(t)
	run := runJSON(t, append(validation, "LD_DEBUG=files"), "all", "--target", "dry:pvc", "--verbose")
	run.Results = slices.DeleteFunc(run.Results, knownCrash)
	run.expectOnly(t, report.Pass, report.Built, report.Skip)
	if !strings.Contains(run.stderr, "libze_validation_layer") { // the loader skips a missing layer in silence
		t.Error("the layer was not loaded")
	}
}

func TestSuiteIsCleanUnderNewCheckers(t *testing.T) {
	slow(t)
	env := slices.Concat(validation, strict, newLoader, []string{
		"ZE_ENABLE_HANDLE_LIFETIME=1", "ZEL_ENABLE_BASIC_LEAK_CHECKER=1",
	})
	for _, target := range []string{"cpu", "dry:dg2"} {
		run := runJSON(t, env, "all", "--target", target, "--device", "0", "--skip", "memory/pattern", "--verbose")
		run.Results = slices.DeleteFunc(run.Results, knownCrash)
		run.Results = slices.DeleteFunc(run.Results, busyTimer)
		run.expectOnly(t, report.Pass, report.Built, report.Skip)
		counted := strings.Contains(run.Loader, "1.33") && strings.Contains(run.stderr, "zeMemFree")
		if !counted || strings.Contains(run.stderr, "LEAK") {
			t.Errorf("want loader 1.33 to count objects, and no leak; %s on %s:\n%s", run.Loader, target, run.stderr)
		}
	}
}

// busyTimer is the one warning that a loaded test machine can earn honestly.
func busyTimer(r report.Result) bool {
	return r.Name == "sync/timestamp/kernel" && r.Status == report.Warn
}
