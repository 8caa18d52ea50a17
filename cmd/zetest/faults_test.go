package main

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
)

// fault is a row of the matrix.
type fault struct {
	name string
	// catcher is a check that must notice it.
	catcher string
	// proves says that noticing this fault shows a check to compare values or properties. A crash shows nothing.
	proves bool
	dry    bool
}

// Faults in the work itself come first, so that a check is proven by one that
// breaks what it is about, and not by one that breaks the harness's own copies.
var faults = []fault{
	{name: "drop-launch", catcher: "usm/round-trip", proves: true},
	{name: "ignore-fill-offset", catcher: "memory/fill/copy-engine", proves: true},
	{name: "wrong-timer", catcher: "sync/timestamp/kernel", proves: true},
	{name: "truncate-copy", catcher: "memory/copy/host-to-host/copy-engine", proves: true},
	{name: "phantom-spill", catcher: "subgroup/no-spill/simd16", proves: true, dry: true},
	{name: "hide-spill", catcher: "subgroup/spill-reported", proves: true, dry: true},
	{name: "wrong-subgroup-size", catcher: "subgroup/required-size/simd16", proves: true, dry: true},
	{name: "flip-bit", catcher: "math/basic/fp32", proves: true},
	{name: "drop-last-group", catcher: "kernel/index-3d"},
	{name: "overrun", catcher: "call/kernel"},
	{name: "drop-barriers", catcher: "sync/barrier"},
	{name: "drop-waits", catcher: "sync/event/in-list"},
	{name: "signal-early", catcher: "sync/event/device-to-host"},
	{name: "wrong-group-limit", catcher: "kernel/largest-group"},
	{name: "ignore-spec-constants", catcher: "kernel/specialization-constants"},
	{name: "drop-read-back", catcher: "call/kernel"},
	{name: "error", catcher: "call/kernel"},
	{name: "lose-device", catcher: "call/kernel"},
	{name: "hang", catcher: "call/kernel"},
	{name: "abort", catcher: "call/kernel"},
	{name: "segfault", catcher: "call/kernel"},
	{name: "flood", catcher: "call/kernel"},
}

// testedElsewhere are the faults that no one check is to notice: slowness, and trouble with a whole device.
var testedElsewhere = []string{"slow", "fail-query", "vanish"}

func (f fault) run(t *testing.T, names ...string) checkRun {
	t.Helper()
	env := injecting(f.name, openCLDriver, strict...)
	args := []string{"run", "--driver", faultDriver, "--target", "cpu", "--device", "1"}
	if f.dry {
		env = injecting(f.name, intelDriver)
		args = []string{"run", "--driver", faultDriver, "--target", "dry:dg2"}
	}
	if f.name == "hang" {
		env = append(env, "ZE_FAULT_KERNEL=call_kernel") // a hung device is another test's
		args = append(args, "--timeout", "3s")
	}
	return runJSON(t, env, append(args, names...)...)
}

func noticed(r report.Result) bool { return r.Status.Broken() || r.Status == report.Warn }

// harnessFinding matches what the harness finds for every check: broken guard bytes or copies, and refused calls.
var harnessFinding = regexp.MustCompile(`^(guard|plain copies|module |.*\bze[A-Z]\w+: )`)

func byItsOwnComparison(r report.Result) bool {
	return noticed(r) && r.Status != report.Error && !harnessFinding.MatchString(r.Detail)
}

func TestEveryCheckCanFail(t *testing.T) {
	slow(t)
	unproven := executable()
	for _, f := range faults {
		// A run over dry can prove only the checks that need no execution.
		outOfReach := func(name string) bool { return f.dry != spillChecks.Matches(name) }
		names := slices.DeleteFunc(slices.Clone(unproven), outOfReach)
		if !f.proves || len(names) == 0 {
			continue
		}
		before := len(unproven)
		for _, r := range f.run(t, names...).Results {
			if byItsOwnComparison(r) {
				unproven = slices.DeleteFunc(unproven, func(name string) bool { return name == r.Name })
			}
		}
		t.Logf("%s proves %d checks", f.name, before-len(unproven))
	}
	if len(unproven) > 0 {
		t.Errorf("no fault makes these fail: %v", unproven)
	}
}

func TestEveryFaultIsNoticed(t *testing.T) {
	slow(t)
	source, err := os.ReadFile("../../ze/fault-driver/fault.cc")
	offered := regexp.MustCompile(`\{"([a-z-]+)", Fault::`).FindAllStringSubmatch(string(source), -1)
	if err != nil || len(offered) != len(faults)+len(testedElsewhere) {
		t.Errorf("the driver offers %d faults, and the matrix has %d: %v", len(offered), len(faults), err)
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			if r := f.run(t, f.catcher).Results[0]; !noticed(r) {
				t.Errorf("%s is %s: %s", r.Name, r.Status, r.Detail)
			}
		})
	}
	t.Run("none", func(t *testing.T) { // or the wrapper itself could be what they notice
		var catchers pattern.List
		for _, f := range faults {
			catchers = append(catchers, f.catcher)
		}
		run := fault{}.run(t, catchers...)
		run.Results = slices.DeleteFunc(run.Results, busyTimer)
		run.expectOnly(t, report.Pass, report.Skip)
	})
}
