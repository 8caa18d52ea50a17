package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

var exampleCases = must(filepath.Abs("../../kernels/cases"))

// The expectations are right, by the word of a compiler that is not Intel's.
func TestExampleCasesPassOnTheCPU(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	run := runJSON(t, nil, "run", exampleCases, "--target", "cpu")
	needDotProducts := []string{"case/dot-saturation-wraps"}
	if run.code != 0 || !slices.Equal(run.with(report.Skip), needDotProducts) {
		t.Errorf("exit code %d: %+v", run.code, run.Results)
	}
}

func TestExampleCasesShowTheirDefects(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	// No release is known to fix these.
	wrongValues := map[string]string{
		"case/signed-divide-merged": "[1] expected -3, got 2147483645",
		"case/mad-sat-zero-product": "[0] expected 5, got -9223372036854775808",
		"case/char-abs-widens":      "[0] expected -128, got 128",
	}
	run := runJSON(t, nil, "run", exampleCases, "--target", "sim:dg2")
	for name, want := range wrongValues {
		showsIt := func(r report.Result) bool {
			return r.Name == name && r.Status == report.Fail && strings.Contains(r.Detail, want)
		}
		if run.code != 1 || !slices.ContainsFunc(run.Results, showsIt) {
			t.Errorf("exit code %d, and %s must fail with %q: %+v", run.code, name, want, run.Results)
		}
	}

	// Tiger Lake divides in hardware.
	division := filepath.Join(exampleCases, "signed-divide-merged.toml")
	runJSON(t, nil, "run", division, "--target", "sim:tgllp").expect(t, 0, report.Pass)
	runJSON(t, nil, "run", division, "--target", "sim:dg2", "--expect-fail", "case").expect(t, 3, report.XFail)
}
