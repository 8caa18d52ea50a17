package fleet

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"zetest/cmd/zetest/internal/report"
)

// resultOf finds one in a report of checksOf that still has all.
func resultOf(checks *report.Checks, device int, name string) *report.Result {
	return &checks.Results[device*len(checkNames)+slices.Index(checkNames, name)]
}

// keepDevices leaves only some, and their results.
func keepDevices(checks *report.Checks, indexes ...int) {
	gone := func(d report.Device) bool { return !slices.Contains(indexes, d.Index) }
	checks.Devices = slices.DeleteFunc(checks.Devices, gone)
	checks.Results = resultsOf(checks.Devices, checkNames...)
}

func later(checks *report.Checks) *report.Checks {
	checks.Started = checks.Started.Add(time.Hour)
	return checks
}

func TestEveryKindOfReportOfAHealthyFleet(t *testing.T) {
	digests := slices.Concat(
		digestsOf(fleetOf(4, checksOf)...),
		digestsOf(fleetOf(4, burnOf)...),
		digestsOf(benchFleet(4)...),
		digestsOf(diagnosisOf(0), diagnosisOf(1), diagnosisOf(2), diagnosisOf(3)),
	)
	fleet := Reports{digests: digests}.Judge(defaults)
	expectClear(t, fleet)
	if fleet.Files != 16 || fleet.Nodes != 4 || fleet.GPUs != 24 {
		t.Errorf("got %d files, %d nodes and %d GPUs", fleet.Files, fleet.Nodes, fleet.GPUs)
	}
}

func TestWorstFirst(t *testing.T) {
	all := fleetOf(12, checksOf)
	all[0].Host.Kernel = "6.5"
	all[1].Interrupted = true
	resultOf(all[1], 0, "call/kernel").Status = report.NotRun
	for i := range all[2].Results {
		all[2].Results[i].Status = report.Skip
	}
	keepDevices(all[3], 0, 1, 2, 4, 5)
	keepDevices(all[4])
	all[4].Error = "no usable device\nmore"
	resultOf(all[5], 1, "call/kernel").Status = report.Fail
	resultOf(all[6], 2, "usm/round-trip").Status = report.NotRun
	resultOf(all[6], 2, "memory/copy").Status = report.Error
	resultOf(all[7], 0, "call/kernel").Status = report.XFail
	resultOf(all[8], 0, "call/kernel").Status = report.XPass
	wedged := report.Finding{Code: "gpu-wedged", Severity: report.SeverityError}
	fleet := Reports{digests: append(digestsOf(all...), digestsOf(diagnosisOf(9, wedged))...)}.Judge(defaults)
	expectFindings(t, fleet,
		"n6 0000:30:00.0 failed memory/copy",
		"n5 0000:20:00.0 failed call/kernel",
		"n4 missing stack/usable",
		"n3 0000:40:00.0 missing stack/device-count",
		"n9 doctor gpu-wedged",
		"n1 incomplete stack/verdict",
		"n2 incomplete stack/verdict",
		"n0 version kernel",
	)
	expectMessage(t, fleet.Findings[0], "nor did these pass: usm/round-trip")
	expectNote(t, fleet.Notes, "n8", "--expect-fail")
}

func TestAMissedGateIsAFailure(t *testing.T) {
	benches := benchFleet(3)
	benches[1].Gates = []report.Gate{{Name: "compute/fp32", Device: 2, Bound: report.AtLeast, Limit: 2000}}
	fleet := judged(benches...)
	expectFindings(t, fleet, "n1 0000:30:00.0 failed compute/fp32")
	expectMessage(t, fleet.Findings[0], "--min")
}

func TestAGPUThatTheDriverDoesNotListIsNamedOnce(t *testing.T) {
	all := fleetOf(4, checksOf)
	for node, status := range []report.Status{report.Fail, report.XFail} {
		keepDevices(all[node], 0, 1, 2, 3, 4)
		dead := report.Device{Index: 5, PCIAddress: address(5)}
		row := dead.Failure()
		row.Status = status
		all[node].Devices = append(all[node].Devices, dead)
		all[node].Results = append(all[node].Results, report.Result{Row: row})
	}
	for _, expected := range []int{0, gpusPerNode} {
		fleet := Reports{digests: digestsOf(all...)}.Judge(Options{ExpectDevices: expected})
		expectFindings(t, fleet, "n0 0000:60:00.0 missing stack/device-listed")
	}
}

func TestTheNumberOfGPUs(t *testing.T) {
	all := fleetOf(4, checksOf)
	keepDevices(all[0], 0, 1, 2, 3, 4)
	keepDevices(all[1], 0, 1, 2, 3, 4)
	tie := judged(all...)
	expectFindings(t, tie)
	expectNote(t, tie.NotJudged, "n0", "--expect-devices")
	expectFindings(t, Reports{digests: digestsOf(all...)}.Judge(Options{ExpectDevices: 6}),
		"n0 missing stack/device-count", "n1 missing stack/device-count")
	expectFindings(t, Reports{digests: digestsOf(all...)}.Judge(Options{ExpectDevices: 5}),
		"n2 extra stack/device-count", "n3 extra stack/device-count")
}

func TestSmallerServersLackNoGPU(t *testing.T) {
	all := fleetOf(13, checksOf)
	for _, small := range all[:3] {
		keepDevices(small, 0, 1)
		small.Host.CPUs = 32
	}
	for _, other := range all[3:6] {
		keepDevices(other, 0)
		other.Devices[0].DeviceID++
		other.Devices[0].DriverVersion = "1.3"
	}
	expectClear(t, judged(all...))
	// One node with fewer CPUs is no class of its own.
	keepDevices(all[12], 0, 1, 2, 3, 4)
	all[12].Host.CPUs = 48
	expectFindings(t, judged(all...), "n12 0000:60:00.0 missing stack/device-count")
}

func TestANodeThatIsLeftWithItsIntegratedGPU(t *testing.T) {
	all := fleetOf(4, checksOf)
	for _, checks := range all {
		keepDevices(checks, 0, 1)
		checks.Devices[0].DeviceID++
		checks.Devices[0].EUs = 32
	}
	keepDevices(all[2], 0)
	expectFindings(t, judged(all...), "n2 0000:20:00.0 missing stack/device-count")
}

func TestTilesAtOneAddressAreToldApart(t *testing.T) {
	all := fleetOf(3, checksOf)
	for _, checks := range all {
		checks.Devices[1].PCIAddress = address(0)
	}
	resultOf(all[0], 0, "call/kernel").Status = report.Fail
	resultOf(all[0], 1, "call/kernel").Status = report.Fail
	fleet := judged(all...)
	expectFindings(t, fleet, "n0 0000:10:00.0 failed call/kernel", "n0 0000:10:00.0 failed call/kernel")
	expectMessage(t, fleet.Findings[1], "device 1: ")
}

func TestVersions(t *testing.T) {
	all := fleetOf(4, checksOf)
	for i := range all[0].Devices {
		all[0].Devices[i].DriverVersion = "1.3"
	}
	all[0].Loader = "libze_loader.so.1.8"
	all[1].Loader = "libze_loader.so.1.8"
	all[1].Version = "0.1.0"
	for _, checks := range all[1:] { // release 0.1.0 recorded none
		checks.Compiler = "libigc.so.2"
	}
	fleet := judged(all...)
	expectFindings(t, fleet, "n0 version driver")
	expectMessage(t, fleet.Findings[0], "1.3, where 3 of 4 like nodes have 1.6.1")
	expectNote(t, fleet.NotJudged, "n1", "no version has a majority among 4 like nodes, and 2 have libze_loader.so.1.8")
}

func TestWarnings(t *testing.T) {
	all := fleetOf(5, checksOf)
	for _, checks := range all {
		resultOf(checks, 0, "memory/copy").Status = report.Warn
		checks.Findings = []report.Finding{{Code: "loader-too-old", Severity: report.SeverityWarn}}
	}
	resultOf(all[1], 1, "call/kernel").Status = report.Warn
	known := resultOf(all[2], 1, "usm/round-trip")
	known.Status = report.Warn
	known.KnownDefect = "a-race"
	all[3].Findings = append(all[3].Findings, report.Finding{Code: "small-bar", Severity: report.SeverityWarn})
	all[4].Findings = append(all[4].Findings, report.Finding{Code: "env-set", Severity: report.SeverityInfo})
	fleet := judged(all...)
	expectFindings(t, fleet, "n1 0000:20:00.0 warning call/kernel", "n3 warning small-bar")
	expectNote(t, fleet.Notes, "n0", "many peers share")
}

func TestANodeThatTestedSomethingElseIsNotCleared(t *testing.T) {
	all := fleetOf(8, checksOf)
	for _, checks := range all[:3] {
		checks.Target = report.TargetCPU
	}
	fleet := judged(all...)
	expectFindings(t, fleet)
	expectNote(t, fleet.NotJudged, "n0", "no report of all on target gpu")
}

func TestARunOnSomeDevicesMakesNoOtherMissing(t *testing.T) {
	one := later(checksOf(0))
	one.OnlyDevices = []string{"1"}
	keepDevices(one, 1)
	expectClear(t, judged(checksOf(0), one, checksOf(1), checksOf(2)))

	alone := judged(one, checksOf(1), checksOf(2), checksOf(3))
	expectFindings(t, alone)
	expectNote(t, alone.NotJudged, "n0", "--device left some GPUs out")
}

func TestAFleetInWhichEveryRunWasOnSomeDevices(t *testing.T) {
	all := fleetOf(3, checksOf)
	for _, checks := range all {
		checks.OnlyDevices = []string{"0", "1"}
		keepDevices(checks, 0, 1)
	}
	unjudged := judged(all...)
	expectFindings(t, unjudged)
	expectNote(t, unjudged.NotJudged, "n0", "--device left some GPUs out")

	tooMany := Reports{digests: digestsOf(all[0])}.Judge(Options{ExpectDevices: 1})
	expectFindings(t, tooMany, "n0 extra stack/device-count")
}

// anyHealthyRun is of any kind, and sometimes on only the first few devices.
func anyHealthyRun(node int, started time.Time, random *rand.Rand) report.Document {
	checks := checksOf(node)
	bench := benchOf(node, fewFigures, 0, random)
	burn := burnOf(node)
	run := []report.Run{checks, bench, burn}[random.IntN(3)]
	header := run.Head()
	header.Started = started
	if random.IntN(2) == 0 {
		return run
	}
	kept := 1 + random.IntN(gpusPerNode)
	header.Devices = header.Devices[:kept]
	header.OnlyDevices = []string{"some"}
	leftOut := func(r report.Result) bool { return r.Device >= kept }
	checks.Results = slices.DeleteFunc(checks.Results, leftOut)
	burn.Results = slices.DeleteFunc(burn.Results, leftOut)
	burn.Courses = burn.Courses[:kept]
	bench.Results = bench.Results[:kept*len(fewFigures)]
	return run
}

func TestHealthyNodesAreNotBlamedHoweverTheyWereRun(t *testing.T) {
	const fleets, mostNodes, mostRuns = 300, 6, 3
	random := rand.New(rand.NewPCG(1, 1))
	for range fleets {
		var runs []report.Document
		for node := range 1 + random.IntN(mostNodes) {
			for hour := range 1 + random.IntN(mostRuns) {
				runs = append(runs, anyHealthyRun(node, noon.Add(time.Duration(hour)*time.Hour), random))
			}
		}
		options := Options{Threshold: defaults.Threshold, ExpectDevices: gpusPerNode * random.IntN(2)}
		expectFindings(t, Reports{digests: digestsOf(runs...)}.Judge(options))
	}
}

func TestOnlyABurnAsLongReplacesAFailedOne(t *testing.T) {
	burnFor := func(seconds float64, start time.Duration) *report.Burn {
		burn := burnOf(0)
		burn.Settings.Seconds = seconds
		burn.Seconds = seconds + 1
		burn.Started = burn.Started.Add(start)
		return burn
	}
	failed := burnFor(3600, 0)
	failed.Results[0].Status = report.Fail
	expectFindings(t, judged(failed, burnFor(60, 2*time.Hour)), "n0 0000:10:00.0 failed burn/memory")
	expectFindings(t, judged(failed, burnFor(3600, 2*time.Hour)))
}

func TestASkipDoesNotMendAFailure(t *testing.T) {
	failed, skipped := checksOf(0), later(checksOf(0))
	resultOf(failed, 1, "call/kernel").Status = report.Fail
	resultOf(skipped, 1, "call/kernel").Status = report.Skip
	expectFindings(t, judged(failed, skipped), "n0 0000:20:00.0 failed call/kernel")
}

func TestALaterReportReplacesWhatItRepeats(t *testing.T) {
	failed := checksOf(0)
	resultOf(failed, 1, "call/kernel").Status = report.Fail
	const failure = "n0 0000:20:00.0 failed call/kernel"

	mended := judged(later(checksOf(0)), failed)
	expectFindings(t, mended)
	expectNote(t, mended.Notes, "n0", "had failures")

	short := later(checksOf(0))
	short.Results = resultsOf(short.Devices, "usm/round-trip")
	expectFindings(t, judged(failed, short), failure)

	none := checksOf(0)
	keepDevices(none)
	none.Error = "no usable device"
	expectFindings(t, judged(none, later(checksOf(0))))
	expectFindings(t, judged(later(failed), checksOf(0)), failure)
	expectFindings(t, judged(later(none), checksOf(0)), "n0 missing stack/usable")

	lost := later(checksOf(0))
	keepDevices(lost, 1, 2, 3, 4, 5)
	expectFindings(t, judged(checksOf(0), lost, checksOf(1), checksOf(2)), "n0 0000:10:00.0 missing stack/device-count")
}

func TestOnlyTheLatestFigureCounts(t *testing.T) {
	benches := benchFleet(5)
	old := benchFleet(1)[0]
	old.Started = noon.Add(-time.Hour)
	scale(old, 0, "compute", 0.5)
	fleet := judged(append(benches, old)...)
	expectClear(t, fleet)
	if fleet.Distributions[0].GPUs != 30 {
		t.Errorf("got %+v", fleet.Distributions[0])
	}
}

func TestAReportForEachGPU(t *testing.T) {
	all := fleetOf(3, checksOf)[1:]
	for device := range gpusPerNode {
		part := checksOf(0)
		part.Started = noon.Add(time.Duration(device) * time.Hour)
		keepDevices(part, device)
		all = append(all, part)
	}
	expectClear(t, judged(all...))
}

func TestTwoMachinesWithOneLabel(t *testing.T) {
	failed := checksOf(0)
	resultOf(failed, 1, "call/kernel").Status = report.Fail
	other := checksOf(0)
	other.Started = noon.Add(time.Second)
	expectFindings(t, judged(failed, other), "n0 0000:20:00.0 failed call/kernel", "n0 duplicate label")
}

func TestTheNamesOfNodes(t *testing.T) {
	tests := []struct {
		// The first file's report has a failure. None has a label.
		files []string
		want  string
		nodes int
	}{
		{[]string{"a.b.json", "c.JSON"}, "a.b", 2},
		{[]string{"r/a/all.json", "r/b/all.json"}, "a", 2},
		{[]string{"a/out/all.json", "b/out/all.json"}, "a", 2},
		{[]string{"a/x.json", "b/x.json"}, "a/x", 2},
		{[]string{"a.json", ".snapshot/b.json", "._a.json", "c.txt"}, "a", 1},
	}
	for _, test := range tests {
		t.Chdir(t.TempDir())
		for i, path := range test.files {
			checks := checksOf(0)
			checks.Host.Label = ""
			checks.Started = noon.Add(time.Duration(i) * time.Hour)
			if i == 0 {
				checks.Results[0].Status = report.Fail
			}
			save(t, path, checks)
		}
		fleet := judgedFiles(t, ".", test.files[0])
		expectFindings(t, fleet, test.want+" 0000:10:00.0 failed usm/round-trip")
		if fleet.Nodes != test.nodes {
			t.Errorf("%v: got %d nodes", test.files, fleet.Nodes)
		}
	}
}

func TestFilesThatHoldNoReport(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in/n0/out.json", checksOf(0))
	save(t, "in/n1/out.json", checksOf(1))
	save(t, "in/n2/out.json", nil)
	save(t, "in/copy.json", checksOf(0))
	save(t, "in/fleet.json", nil)
	save(t, "in/earlier.json", judged(checksOf(9)))
	save(t, "elsewhere/all/n3.json", nil)
	save(t, "elsewhere/bench/n3.json", nil)
	for _, err := range []error{
		os.WriteFile("in/n4.json", []byte(`{"schema": 1, "resu`), 0o644),
		syscall.Mkfifo("in/n5.json", 0o644),
		os.Symlink("nowhere", "in/n6.json"),
		os.Symlink("../elsewhere", "in/link"),
		os.Symlink(".", "in/loop"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	fleet := judgedFiles(t, "in", "n7.json")
	expectFindings(t, fleet, "n2 unreadable report", "n3 unreadable report", "n4 unreadable report",
		"n5 unreadable report", "n6 unreadable report", "n7 unreadable report")
	expectMessage(t, fleet.Findings[2], "in/n4.json: it is truncated")
	expectNote(t, fleet.Notes, "n0", "copy")
}

// FuzzAnyReportsAreJudged starts from pairs of the small reports that releases have saved.
func FuzzAnyReportsAreJudged(f *testing.F) {
	for _, name := range []string{"checks", "checks-failed", "checks-no-device", "benchmarks", "doctor"} {
		text, err := os.ReadFile("../report/testdata/0.1.0/" + name + ".json")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text, text)
	}
	f.Fuzz(func(t *testing.T, usual, odd []byte) {
		var digests []*digest
		for node, text := range [][]byte{odd, usual, usual, usual, usual, usual, usual} {
			saved, err := report.Read(bytes.NewReader(text))
			if err != nil {
				return
			}
			// The first two are of one node.
			digests = append(digests, reduce(nodeName(node)+".json", saved, noon))
			digests[node].label = nodeName(max(node, 1))
		}
		text, err := json.Marshal(Reports{digests: digests}.Judge(Options{ExpectDevices: 2}))
		if err == nil {
			_, err = report.Read(bytes.NewReader(text))
		}
		if err != nil {
			t.Errorf("the result cannot be saved and read back: %v", err)
		}
	})
}
