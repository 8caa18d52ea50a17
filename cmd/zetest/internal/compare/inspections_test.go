package compare

import (
	"strconv"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

var dg2 = report.Place{Target: "dry:dg2"}

// inspected makes a report of modules written as PATH:KERNEL=OUTCOME, or as PATH:refused.
// An outcome is a spill, "fail" or "skip".
func inspected(modules string) *report.Inspection {
	r := &report.Inspection{GPUs: []report.GPU{{Place: dg2}}}
	for module := range strings.FieldsSeq(modules) {
		path, rest, _ := strings.Cut(module, ":")
		name, outcome, _ := strings.Cut(rest, "=")
		build := report.KernelBuild{Place: dg2}
		switch outcome {
		case "":
			r.Files = append(r.Files, report.File{Path: path, BadInput: "empty"})
			continue
		case "fail":
			build.Error = "refused"
		case "skip":
			build.Skipped = "needs fp64"
		default:
			spill, _ := strconv.Atoi(outcome)
			build.Spill = &spill
		}
		kernel := report.Kernel{Name: name, Builds: []report.KernelBuild{build}}
		r.Files = append(r.Files, report.File{Path: path, Module: new(len(r.Files)), Kernels: []report.Kernel{kernel}})
	}
	return r
}

func TestWhatCountsAsARegressionOfKernels(t *testing.T) {
	cases := []struct {
		name, old, now string
		threshold      float64
		regressions    int
	}{
		{"old troubles", "a:k=64 a:f=fail a:s=skip b:refused", "a:k=64 a:f=fail a:s=skip b:refused", 0, 0},
		{"improvements", "a:k=64 a:f=fail a:s=skip", "a:k=32 a:f=0 a:s=0", 0, 0},
		{"a spill grows by a byte", "a:k=6400", "a:k=6401", 0, 1},
		{"it grows within the threshold", "a:k=100", "a:k=110", 10.5, 0},
		{"a first spill, whatever the threshold", "a:k=0", "a:k=1", 99, 1},
		{"a kernel stops building", "a:k=0", "a:k=fail", 0, 1},
		{"it comes to need fp64", "a:k=0", "a:k=skip", 0, 1},
		{"a skipped one now spills", "a:k=skip", "a:k=64", 0, 1},
		{"a failed one now spills", "a:k=fail", "a:k=64", 0, 1},
		{"one file is mended, and another is now empty", "b:refused c:k=0", "b:l=0 c:refused", 0, 1},
		{"the copy that is left spills more", "a:k=fail a:k=0", "a:k=64", 0, 1},
		{"the better copy is removed", "a:k=64 a:k=0", "a:k=64", 0, 0},
		{"new kernels", "", "a:clean=0 a:spills=64 a:broken=fail a:double=skip", 0, 2},
		{"a kernel is removed", "a:k=64", "", 0, 0},
		{"a file is now empty", "b:k=0", "b:refused", 0, 1},
		{"modules change places", "a:k=64 a:l=0", "a:l=0 a:k=64", 0, 0},
		{"the library gets a new name", "libx.so.1:k=64", "libx.so.2:k=64", 0, 0},
		{"namesakes in files that moved", "old/b:k=64 old/c:k=0", "new/b:k=0 new/c:k=64", 0, 1},
		{"one more copy of a kernel", "a:k=64", "a:k=64 a:k=64", 0, 0},
		{"the better copy gets worse", "a:k=64 a:k=0", "a:k=32 a:k=64", 0, 1},
		{"a namesake in a new file", "b:k=64", "b:k=64 c:k=32", 0, 1},
	}
	for _, c := range cases {
		const steady = "a:steady=0 "
		got, err := Inspections(inspected(steady+c.old), inspected(steady+c.now), c.threshold)
		if err != nil || got.Regressions != c.regressions {
			t.Errorf("%s: %+v, %v", c.name, got, err)
		}
	}
}

func TestALostGPUIsARegression(t *testing.T) {
	old := inspected("a:k=0")
	old.GPUs = append(old.GPUs, report.GPU{Place: report.Place{Target: "dry:skl"}})
	lost, err := Inspections(old, inspected("a:k=0"), 0)
	if err != nil || lost.Regressions != 1 || lost.Stack[0] != "dry:skl is gone" {
		t.Errorf("%+v, %v", lost, err)
	}
	gained, err := Inspections(inspected("a:k=0"), old, 0)
	if err != nil || gained.Regressions != 0 || len(gained.Stack) != 1 {
		t.Errorf("%+v, %v", gained, err)
	}
}

func TestInspectionsThatProveNothingAreRefused(t *testing.T) {
	cases := map[string]func(*report.Inspection){
		"interrupted":       func(r *report.Inspection) { r.Interrupted = true },
		"no builds":         func(r *report.Inspection) { r.GPUs = nil },
		"different targets": func(r *report.Inspection) { r.GPUs[0].Target = "dry:pvc" },
		"share no figure":   func(r *report.Inspection) { r.Files[0].Kernels[0].Name = "other" },
	}
	for want, change := range cases {
		now := inspected("a:k=0")
		change(now)
		if _, err := Inspections(inspected("a:k=0"), now, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
