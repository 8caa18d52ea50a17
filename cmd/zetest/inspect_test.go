package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/target"
)

func inspectJSON(t *testing.T, wantCode int, args ...string) (doc report.Inspection) {
	t.Helper()
	cmd := exec.Command("zetest", append([]string{"inspect", "--format", "json"}, args...)...)
	cmd.Dir = "../../kernels/spv"
	stdout, err := cmd.Output()
	if code := exitCode(err); code != wantCode {
		t.Fatalf("exit code %d, want %d:\n%s", code, wantCode, stdout)
	}
	if err := json.Unmarshal(stdout, &doc); err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestInspectOnEveryDryGPU(t *testing.T) {
	t.Parallel()
	doc := inspectJSON(t, 1, "--target", "dry:all", "spill.spv", "raw_send_lsc.spv")
	if got, want := len(doc.GPUs)+len(doc.LeftOut), len(target.Dry()); got != want {
		t.Errorf("%d GPUs accounted for, of %d", got, want)
	}
	for _, gpu := range dryGPUs {
		if !slices.ContainsFunc(doc.GPUs, func(g report.GPU) bool { return string(g.Target) == "dry:"+gpu }) {
			t.Errorf("%s was left out: %+v", gpu, doc.LeftOut)
		}
	}
	for i, gpu := range doc.GPUs {
		spilling := doc.Files[0].Kernels[0].Builds[i]
		if spilling.Place != gpu.Place || spilling.Error != "" {
			t.Fatalf("%s: %+v", gpu.Target, spilling)
		}
		if spill, lanes := *spilling.Spill, *spilling.SubgroupSize; spill == 0 || *spilling.SpillPerLane != (spill+lanes-1)/lanes {
			t.Errorf("%s: %d bytes over %d lanes, and %d for each", gpu.Target, spill, lanes, *spilling.SpillPerLane)
		}
		// A kernel that did not build must have no figures, rather than zeros.
		simd8 := doc.Files[1].Kernels[0].Builds[i]
		lacksSIMD8 := slices.Contains([]string{"pvc", "lnl", "bmg", "ptl"}, strings.TrimPrefix(string(gpu.Target), "dry:"))
		if lacksSIMD8 != (simd8.Error != "") || lacksSIMD8 != (simd8.Spill == nil) {
			t.Errorf("%s: %+v", gpu.Target, simd8)
		}
	}
}

func TestLargeRegisterFilePassesAGateThatTheDefaultMisses(t *testing.T) {
	t.Parallel()
	spill := func(code int, flags ...string) int {
		return *inspectJSON(t, code, append(flags, "--target", "dry:dg2", "spill.spv")...).Files[0].Kernels[0].Builds[0].Spill
	}
	const large = "--build-flags=-ze-opt-large-register-file"
	limit := spill(0, large)
	gate := "--max-spill=" + strconv.Itoa(limit)
	if withFlag, without := spill(0, large, gate), spill(1, gate); withFlag >= without {
		t.Errorf("spills %d with the flag, and %d without", withFlag, without)
	}
}
