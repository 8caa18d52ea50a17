package main

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/suite"
)

// testBed is a healthy stack for the fault driver to break.
type testBed struct {
	driver string
	env    []string
	args   []string
}

var (
	// In strict mode the second device has everything, and the new loader has every call.
	overCPU = testBed{
		driver: openCLDriver,
		env:    slices.Concat(strict, newLoader),
		args:   []string{"--target", "cpu", "--device", "1"},
	}
	overSim = testBed{driver: intelDriver, args: []string{"--target", "sim:dg2"}}
	overDry = testBed{driver: intelDriver, args: []string{"--target", "dry:dg2"}}
)

// run runs checks under a fault.
func (b testBed) run(t *testing.T, fault string, seed int, names []string) checkRun {
	t.Helper()
	env := injecting(fault, b.driver, b.env...)
	args := []string{"run", "--driver", faultDriver, "--seed", strconv.Itoa(seed)}
	if fault == "hang" {
		env = append(env, "ZE_FAULT_KERNEL=call_kernel") // a hung device is another test's
		args = append(args, "--timeout", "3s")
	}
	return runJSON(t, env, slices.Concat(args, b.args, names)...)
}

// noticed leaves out the warning of a known defect, which needs no fault.
func noticed(r report.Result) bool {
	return r.Status.Broken() || r.Status == report.Warn && r.KnownDefect == ""
}

// harnessFinding matches what the harness finds for every check: broken guard bytes or copies, and refused calls.
var harnessFinding = regexp.MustCompile(`^(guard|plain copies|module |.*\bze[A-Z]\w+: )`)

func byItsOwnComparison(r report.Result) bool {
	return noticed(r) && r.Status != report.Error && !harnessFinding.MatchString(r.Detail)
}

// matching lists the checks that match, but for one that would take half the machine's memory.
func matching(patterns pattern.List) []string {
	return slices.DeleteFunc(check.Names(suite.All()), func(name string) bool {
		return !patterns.Matches(name) || name == "memory/pattern-most"
	})
}

// missed runs the checks under a fault, and returns the results of those that do not catch it.
// What PoCL cannot run goes to the simulator.
func (b testBed) missed(t *testing.T, fault string, seed int, names []string, caught catch) []report.Result {
	t.Helper()
	var missed []report.Result
	var skipped []string
	for _, r := range b.run(t, fault, seed, names).Results {
		switch {
		case r.Status == report.Skip && b.driver == openCLDriver:
			skipped = append(skipped, r.Name)
		case !caught(r):
			missed = append(missed, r)
		}
	}
	if len(skipped) > 0 {
		missed = append(missed, overSim.missed(t, fault, seed, skipped, caught)...)
	}
	return missed
}

// expectCaught fails the test unless each check catches the fault. One that misses it gets further seeds:
// a race can go well, and a flipped bit can be one that the specifications leave open.
func (b testBed) expectCaught(t *testing.T, fault string, names []string, caught catch) {
	t.Helper()
	const seeds = 3
	for seed := 1; len(names) > 0; seed++ {
		missed := b.missed(t, fault, seed, names, caught)
		names = nil
		for _, r := range missed {
			if seed == seeds {
				t.Errorf("under %s, %s is %s: %s", fault, r.Name, r.Status, r.Detail)
				continue
			}
			t.Logf("with seed %d, %s is %s", seed, r.Name, r.Status)
			names = append(names, r.Name)
		}
	}
}

// A flip changes one bit of what a check's own commands write, and leaves the harness's copies sound.
// So a check that notices one compares its output.
func TestEveryCheckNoticesOneWrongBit(t *testing.T) {
	slow(t)
	taken := slices.Clone(writeNothing)
	for _, flip := range flips {
		names := slices.DeleteFunc(matching(flip.checks), taken.Matches)
		taken = append(taken, flip.checks...)
		t.Run(flip.fault, func(t *testing.T) {
			t.Logf("%d checks", len(names))
			overCPU.expectCaught(t, flip.fault, names, byItsOwnComparison)
		})
	}
}

func TestEveryFaultIsNoticed(t *testing.T) {
	slow(t)
	for _, section := range faultMatrix {
		for _, fault := range slices.Sorted(maps.Keys(section.catchers)) {
			t.Run(fault, func(t *testing.T) {
				catchers := section.catchers[fault]
				if err := catchers.Check(check.Names(suite.All()), "check"); err != nil {
					t.Fatal(err)
				}
				section.over.expectCaught(t, fault, matching(catchers), section.caught)
			})
		}
	}
}

// Otherwise the wrapper itself could be what the checks notice. This fault hooks every call, and then spares
// every kernel that there is.
func TestTheFaultDriverAloneDoesNoHarm(t *testing.T) {
	slow(t)
	bed := overCPU
	bed.env = append([]string{"ZE_FAULT_KERNEL=no_such_kernel"}, bed.env...)
	run := bed.run(t, "drop-launch", 1, matching(pattern.List{"*"}))
	run.Results = slices.DeleteFunc(run.Results, busyTimer)
	run.expectOnly(t, report.Pass, report.Skip)
}

// catchersOf lists the checks that must catch any of the faults.
func catchersOf(tables ...faultTable) pattern.List {
	var all pattern.List
	for _, table := range tables {
		for _, catchers := range table {
			all = append(all, catchers...)
		}
	}
	return all
}

func TestNoCheckEscapesTheMatrix(t *testing.T) {
	for _, name := range matching(writeNothing) {
		if !catchersOf(clockFaults, answerFaults, compilerFaults, orderingFaults).Matches(name) {
			t.Errorf("%s writes nothing to flip, and no false answer is tried on it", name)
		}
	}
	for _, name := range matching(claimOrder) {
		if !catchersOf(orderingFaults).Matches(name) && !claimNoOrder.Matches(name) {
			t.Errorf("%s is about order, and no fault in ordering is tried on it", name)
		}
	}
}

// offeredFaults are those that the driver lists when it is asked for another.
func offeredFaults(t *testing.T) []string {
	t.Helper()
	cmd := exec.Command("zetest", "devices", "--target", "cpu", "--driver", faultDriver, "--verbose")
	cmd.Env = append(os.Environ(), injecting("unheard-of", openCLDriver)...)
	printed, _ := cmd.CombinedOutput()
	list := regexp.MustCompile(`want one of (.*)`).FindSubmatch(printed)
	if list == nil {
		t.Fatalf("the driver lists no faults:\n%s", printed)
	}
	return strings.Fields(string(list[1]))
}

func TestNoFaultEscapesTheMatrixOrTheManual(t *testing.T) {
	tried := slices.Clone(testedElsewhere)
	for _, flip := range flips {
		tried = append(tried, flip.fault)
	}
	for _, section := range faultMatrix {
		tried = slices.AppendSeq(tried, maps.Keys(section.catchers))
	}
	manual := string(must(os.ReadFile("../../docs/faults.md")))
	for _, fault := range offeredFaults(t) {
		if !slices.Contains(tried, fault) {
			t.Errorf("no check is to notice %s", fault)
		}
		if !strings.Contains(manual, "`"+fault+"`") {
			t.Errorf("docs/faults.md lacks %s", fault)
		}
	}
}
