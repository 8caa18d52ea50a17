package target

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]report.Target{
		"gpu": "gpu", "SIM:DG2\r\n": "sim:dg2", "dry:skl": "dry:skl",
		"sim:skl": "", "dry:": "", "cpu:dg2": "", "": "",
	} {
		if got, err := Parse(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
}

func TestTheSimulatorHasEverySimTarget(t *testing.T) {
	source, err := os.ReadFile("../../../../ze/simulator/common/gpu.cc")
	if err != nil {
		t.Fatal(err)
	}
	var modelled []report.Target
	for _, match := range regexp.MustCompile(`(?m)^ +\{"(\w+)",`).FindAllSubmatch(source, -1) {
		modelled = append(modelled, report.Target(report.SimPrefix+string(match[1])))
	}
	if diff := cmp.Diff(modelled, Simulated()); diff != "" {
		t.Error(diff)
	}
}

func TestTheEnvironmentCannotChangeWhatATargetTests(t *testing.T) {
	inherited := []string{
		"ZE_ENABLE_ALT_DRIVERS=theirs.so", "ZE_ENABLE_NULL_DRIVER=1", "ZE_AFFINITY_MASK=1",
		"ZE_OPENCL_DEVICE_TYPE=gpu", "NEO_ProductFamilyOverride=skl",
	}
	for _, setting := range inherited {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	for _, c := range []struct {
		target       report.Target
		driver       string
		want, unwant []string
	}{
		{target: "gpu", want: inherited[:3], unwant: inherited[3:4]},
		{target: "gpu", driver: "mine.so", want: []string{"ZE_ENABLE_ALT_DRIVERS=mine.so"}, unwant: inherited[:2]},
		{target: "cpu", driver: "mine.so", want: []string{"ZE_OPENCL_DEVICE_TYPE=cpu"}, unwant: inherited[:4]},
		{target: "dry:dg2", want: []string{"ProductFamilyOverride=acm-g10"}, unwant: inherited[4:]},
		{target: "dry:dg2", unwant: inherited[:3]},
	} {
		setup, err := Setup(c.target, c.driver, ByPath)
		for _, setting := range slices.Concat(c.want, c.unwant) {
			if slices.Contains(setup.Env, setting) != slices.Contains(c.want, setting) {
				t.Errorf("%s with driver %q is wrong about %s: %v", c.target, c.driver, setting, err)
			}
		}
	}
}

func TestSetupSaysWhatItCannotLoad(t *testing.T) {
	if _, err := Setup(report.TargetGPU, "a,b.so", ByPath); err == nil || !strings.Contains(err.Error(), "commas") {
		t.Errorf("a path with a comma: got %v", err)
	}
	// This test's binary has no lib folder beside it.
	if _, err := Setup("sim:dg2", "", ByPath); err == nil || !strings.Contains(err.Error(), "CMake builds") {
		t.Errorf("no simulator: got %v", err)
	}
}
