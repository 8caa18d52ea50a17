package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/target"
)

// scripts/test-latest asks for more than CI has time for.
var (
	simLevel = cmp.Or(os.Getenv("ZETEST_SIM_TEST_LEVEL"), "default")
	simSeeds = strings.Split(cmp.Or(os.Getenv("ZETEST_SIM_TEST_SEEDS"), "1"), ",")
)

// simExpectations is what a healthy driver gives on each simulated GPU: the fewest passes, and
// the checks that meet a defect of the compiler.
var simExpectations = map[string]struct {
	passes  int
	defects []string
}{
	"tgllp": {170, []string{zeroProduct}},
	"dg2":   {190, []string{bothSigns, zeroProduct}},
	"pvc":   {215, []string{zeroProduct, floorSign, ceilSign}},
	"mtl":   {215, []string{bothSigns, zeroProduct, floorSign, ceilSign}},
	"lnl":   {215, []string{bothSigns, zeroProduct, floorSign, ceilSign}},
	"bmg":   {215, []string{bothSigns, zeroProduct, floorSign, ceilSign}},
}

const (
	bothSigns   = "math/integer/both-signs"
	zeroProduct = "math/integer/zero-product"
	floorSign   = "math/floor-zero-sign/fp64"
	ceilSign    = "math/ceil-zero-sign/fp64"
)

// expectHealthySim allows passes, the skips of images and of what a GPU lacks, and known defects.
// It returns the checks that met those.
func (r checkRun) expectHealthySim(t *testing.T) (defects []string) {
	t.Helper()
	r.Results = slices.DeleteFunc(slices.Clone(r.Results), busyTimer)
	r.expectOnly(t, report.Pass, report.Skip, report.Warn)
	for _, result := range r.Results {
		unexplained := result.Status == report.Warn && result.KnownDefect == ""
		unmodelled := strings.Contains(result.Detail, "simulator") && result.Detail != check.ImagesNotSimulated
		if unexplained || unmodelled {
			t.Errorf("%s: %s: %s", result.Name, result.Status, result.Detail)
		}
	}
	if !r.Simulated {
		t.Error("the report does not say that it was simulated")
	}
	return r.with(report.Warn)
}

// expectedDefects adds the checks that meet a defect of the installed driver to those of the compiler.
func expectedDefects(gpu string, device report.Device) []string {
	checks := slices.Clone(simExpectations[gpu].defects)
	if hasDefect(defect.BuiltinCast, device) {
		checks = append(checks, syclModule)
	}
	if hasDefect(defect.FillHalfWord, device) {
		checks = append(checks, "memory/fill-half-word/compute-engine")
	}
	if hasDefect(defect.RegionOneSlice, device) {
		checks = append(checks, "memory/region-one-slice/compute-engine")
	}
	battlemage := familytest.IntelGPU(0xe20b, 20, 1)
	isXe2 := gpu == "lnl" || gpu == "bmg"
	if isXe2 && defect.PageableReadEarly.Affects(battlemage, device.DriverVersion) {
		checks = append(checks, "sync/event/pageable-source")
	}
	convertsEvents := gpu == "pvc" || gpu == "bmg"
	if convertsEvents && defect.EventReset.Affects(battlemage, device.DriverVersion) {
		checks = append(checks, "stream/event-reset")
	}
	hasCopyEngine := gpu != "tgllp"
	if hasCopyEngine && hasDefect(defect.RegionInterior, device) {
		checks = append(checks, "memory/region-interior/copy-engine")
	}
	return checks
}

func TestSuitePassesOnEverySimulatedGPU(t *testing.T) {
	slow(t)
	if len(simExpectations) != len(target.Simulated()) {
		t.Errorf("want expectations for each of %v", target.Simulated())
	}
	for _, gpu := range simGPUs {
		for _, seed := range simSeeds {
			t.Run(gpu+"/"+seed, func(t *testing.T) {
				run := runJSON(t, nil, "all", "--target", "sim:"+gpu, "--level", simLevel, "--seed", seed)
				met := run.expectHealthySim(t)
				want := expectedDefects(gpu, run.Devices[0])
				if !slices.Equal(slices.Sorted(slices.Values(met)), slices.Sorted(slices.Values(want))) {
					t.Errorf("known defects in %v, want them in %v", met, want)
				}
				passed := run.with(report.Pass)
				if len(passed) < simExpectations[gpu].passes || !slices.Contains(passed, "block/vadd-raw-send") {
					t.Errorf("only these pass: %v", passed)
				}
				skipped := run.with(report.Skip)
				t.Logf("%d pass, %d warn, %d skip, in %.1f s", len(passed), len(met), len(skipped), run.Seconds)
			})
		}
	}
}

func TestTwoSimulatedGPUs(t *testing.T) {
	slow(t)
	for _, gpu := range simGPUs {
		run := runJSON(t, []string{"ZETEST_SIM_GPUS=2"},
			"run", "usm", "multi/peer-copy", "--target", "sim:"+gpu, "--expect-devices", "2")
		run.expectOnly(t, report.Pass)
		first, second := run.Devices[0], run.Devices[1]
		if first.UUID == second.UUID || first.PCIAddress == second.PCIAddress {
			t.Errorf("%s: cannot tell %+v from %+v", gpu, first, second)
		}
	}
}

// The fault driver sits between the loader and Intel's driver, on a GPU that has the defects.
func TestAKnownDefectExcusesNothingElse(t *testing.T) {
	slow(t)
	for fault, names := range map[string][]string{
		"flip-bit":           {bothSigns, zeroProduct},
		"ignore-fill-offset": {"memory/fill-half-word/compute-engine"},
		"truncate-copy":      {"memory/region-interior/copy-engine"},
	} {
		env := injecting(fault, intelDriver)
		run := runJSON(t, env, append([]string{"run", "--target", "sim:dg2", "--driver", faultDriver}, names...)...)
		for _, result := range run.Results {
			excused := result.KnownDefect != "" || strings.Contains(result.Detail, "known defect")
			if result.Status != report.Fail || excused {
				t.Errorf("with %s: %+v", fault, result)
			}
		}
	}
}

func TestExecPassesOnASignal(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("zetest", "exec", "--target", "sim:tgllp", "--", "sh", "-c", "echo ready; exec sleep 60")
	ready := must(cmd.StdoutPipe())
	try(cmd.Start())
	must(ready.Read(make([]byte, 1)))
	try(cmd.Process.Signal(syscall.SIGUSR1))
	_ = cmd.Wait() // the state says more
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGUSR1 {
		t.Errorf("got %v", cmd.ProcessState)
	}
}

// The examples of ze are a Go program like any user's.
func TestExecRunsTheExamples(t *testing.T) {
	slow(t)
	examples := filepath.Join(t.TempDir(), "examples")
	compile := exec.Command("go", "test", "-c", "-o", examples, "zetest/ze")
	if printed, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for _, gpu := range simGPUs {
		cmd := exec.Command("zetest", "exec", "--target", "sim:"+gpu, "--",
			examples, "-test.v", "-test.run", "^Example", "-test.skip", "^ExampleImage$") // it has no images
		cmd.Dir = "../../ze"
		if printed, err := cmd.CombinedOutput(); err != nil || bytes.Count(printed, []byte("--- PASS")) < 3 {
			t.Errorf("%s: %v\n%s", gpu, err, printed)
		}
	}
}
