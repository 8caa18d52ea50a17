package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/target"
)

// inspectJSON runs inspect among the committed modules, and expects an exit code.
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
	doc := inspectJSON(t, 0, "--target", "dry:all", "spill.spv", "raw_send_lsc.spv")
	accountedFor := len(doc.GPUs) + len(doc.LeftOut)
	if want := len(target.Dry()); accountedFor != want {
		t.Errorf("%d GPUs accounted for, of %d", accountedFor, want)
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
		spill := *spilling.Spill
		lanes := *spilling.SubgroupSize
		perLane := *spilling.SpillPerLane
		roundedUp := (spill + lanes - 1) / lanes
		if spill == 0 || perLane != roundedUp {
			t.Errorf("%s: %d bytes over %d lanes, and %d for each", gpu.Target, spill, lanes, perLane)
		}

		// A kernel that did not build must have no figures, rather than zeros.
		simd8 := doc.Files[1].Kernels[0].Builds[i]
		lacksSIMD8 := slices.Contains([]string{"pvc", "lnl", "bmg", "ptl"}, gpu.Target.Model())
		skipped := simd8.Skipped == "needs subgroup size 8"
		lacksFigures := simd8.Spill == nil
		if skipped != lacksSIMD8 || lacksFigures != lacksSIMD8 {
			t.Errorf("%s: %+v", gpu.Target, simd8)
		}
	}
}

func TestLargeRegisterFilePassesAGateThatTheDefaultMisses(t *testing.T) {
	t.Parallel()
	spill := func(wantCode int, flags ...string) int {
		doc := inspectJSON(t, wantCode, append(flags, "--target", "dry:dg2", "spill.spv")...)
		return *doc.Files[0].Kernels[0].Builds[0].Spill
	}
	const large = "--build-flags=-ze-opt-large-register-file"
	limit := spill(0, large)
	gate := "--max-spill=" + strconv.Itoa(limit)
	withFlag := spill(0, large, gate)
	without := spill(1, gate)
	if withFlag >= without {
		t.Errorf("spills %d with the flag, and %d without", withFlag, without)
	}
}
