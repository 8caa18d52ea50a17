package inspect

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func TestIdentifyNamesWhatIsNotAModule(t *testing.T) {
	cases := map[string]string{
		"":                        "empty",
		"BC\xc0\xde5\x14":         "LLVM bitcode",
		"; ModuleID = 'k.cl'\n":   "LLVM IR text",
		"\x7fELF\x02\x01":         "ELF file, compressed",
		"\xff\xfeO\x00p\x00":      "UTF-16",
		"\ufeff#version 450\r\n":  "GLSL",
		"/* k */\r\nkernel\nvoid": "OpenCL C",
		"__kernel void k() {}":    "OpenCL C",
		"\x03\x02":                `starts with "\x03\x02"`,
	}
	for content, want := range cases {
		if _, err := identify([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestNamedTargetsStayRequiredBesideDryAll(t *testing.T) {
	choices, err := ParseTargets("dry:pvc, DRY:ALL,dry:dg2,dry:pvc")
	if err != nil {
		t.Fatal(err)
	}
	var required []string
	for _, c := range choices {
		if !c.optional {
			required = append(required, string(c.Target))
		}
	}
	if diff := cmp.Diff([]string{"dry:pvc", "dry:dg2"}, required); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyOldDriversAreSaidToRoundSpills(t *testing.T) {
	cases := map[string]bool{
		"1.3.24595":    true,
		"1.3.28454":    false,
		"1.15.39122+4": false,
		"1.3.0":        false,
		"":             false,
	}
	for version, want := range cases {
		if got := roundsSpill(version); got != want {
			t.Errorf("%q: got %v", version, got)
		}
	}
}

func TestGateCoversEveryKernelThatEitherSideKnows(t *testing.T) {
	const limit = 64
	inspection := report.Inspection{GPUs: []report.GPU{{}}, MaxSpill: new(limit)}
	file := report.File{Valid: new(true), Kernels: []report.Kernel{{Name: "dropped"}}}
	unknown := builtKernel{KernelProperties: ze.KernelProperties{Name: "undescribed", Spill: limit + 1}}
	results := []built{{Kernels: []builtKernel{unknown}}}
	file.Kernels = append(file.Kernels, undescribed(nil, results)...)
	addBuilds(&inspection, &file, results)
	inspection.Files = []report.File{file}

	want := report.Tally{
		Valid:      1,
		Kernels:    2,
		BuildTally: report.BuildTally{Failed: 1, KernelsBuilt: 1, Spills: 1, OverLimit: 1},
	}
	if diff := cmp.Diff(want, inspection.Tally()); diff != "" {
		t.Error(diff)
	}
}
