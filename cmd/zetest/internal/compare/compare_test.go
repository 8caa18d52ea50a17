package compare

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stats"
)

var card = report.Device{Name: "Card", UUID: "a", PCIAddress: "0000:03:00.0", DeviceID: 1, DriverVersion: "1"}

const threshold = 10

// measured is a benchmark whose six workers scatter by the given share around a value.
func measured(unit report.Unit, value, scatter float64, seed uint64) report.Benchmark {
	random := rand.New(rand.NewPCG(seed, 0))
	var byWorker [][]float64
	for range 6 {
		offset := scatter * (2*random.Float64() - 1)
		byWorker = append(byWorker, []float64{value * (1 + offset)})
	}
	b := report.Benchmark{Row: report.Row{Name: "compute/x", Status: report.Pass}, Unit: unit, Better: unit.Better()}
	stats.Summarize(&b, byWorker)
	return b
}

func header(kind report.Kind) report.Header {
	return report.Header{Preamble: report.NewPreamble(kind), Target: report.TargetGPU, Devices: []report.Device{card}}
}

func benchmarks(results ...report.Benchmark) *report.Benchmarks {
	return &report.Benchmarks{Header: header(report.KindBenchmarks), Results: results}
}

// checks has one result with this name and status, unless that is absent, beside one that passes.
func checks(name string, status report.Status) *report.Checks {
	document := &report.Checks{Header: header(report.KindChecks)}
	for _, row := range []report.Row{{Name: name, Status: status}, {Name: "usm/round-trip", Status: report.Pass}} {
		if row.Status != absent {
			document.Results = append(document.Results, report.Result{Row: row})
		}
	}
	return document
}

func trendOf(t *testing.T, name string, old, now report.Status) report.Trend {
	t.Helper()
	comparison, err := Runs(checks(name, old), checks(name, now), threshold)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range comparison.Changes {
		if change.Name == name {
			return change.Verdict
		}
	}
	return report.Same
}

func TestEveryNewFailureIsARegression(t *testing.T) {
	for _, old := range append([]report.Status{absent}, report.Statuses...) {
		for _, now := range []report.Status{report.Fail, report.Error, report.NotRun} {
			wasAsBad := old == now || old == report.Error || old == report.Fail && now == report.NotRun
			if got := trendOf(t, "call/kernel", old, now); (got == report.Regressed) == wasAsBad {
				t.Errorf("%q -> %s is %s", old, now, got)
			}
		}
	}
}

func TestOtherChangesOfStatus(t *testing.T) {
	for _, c := range []struct {
		name     string
		old, now report.Status
		want     report.Trend
	}{
		{"call/kernel", report.Pass, report.Skip, report.Regressed},
		{"call/kernel", report.Pass, report.XFail, report.Regressed},
		{"call/kernel", report.Warn, absent, report.Regressed},
		{"call/kernel", report.XFail, report.XPass, report.Improved},
		{"call/kernel", report.Error, report.Pass, report.Improved},
		{"call/kernel", absent, report.Pass, report.Changed},
		{"call/kernel", report.Fail, absent, report.Changed},
		{report.Shutdown, report.Warn, absent, report.Improved},
		{report.DeviceListed, report.Fail, absent, report.Improved},
	} {
		if got := trendOf(t, c.name, c.old, c.now); got != c.want {
			t.Errorf("%s, %q -> %q: got %s, want %s", c.name, c.old, c.now, got, c.want)
		}
	}
}

func TestARegressionNeedsSizeDirectionAndSignificance(t *testing.T) {
	for name, c := range map[string]struct {
		unit           report.Unit
		after, scatter float64
		want           report.Trend
	}{
		"slower":                     {report.GFLOPS, 83, 0.02, report.Regressed},
		"faster":                     {report.GFLOPS, 120, 0.02, report.Improved},
		"longer":                     {report.Microseconds, 120, 0.02, report.Regressed},
		"shorter":                    {report.Microseconds, 83, 0.02, report.Improved},
		"sure, but small":            {report.GFLOPS, 93, 0.001, report.Same},
		"large, but workers scatter": {report.GFLOPS, 80, 0.6, report.Same},
	} {
		before := benchmarks(measured(c.unit, 100, c.scatter, 1))
		after := benchmarks(measured(c.unit, c.after, c.scatter, 2))
		if got, err := Runs(before, after, threshold); err != nil || got.Changes[0].Verdict != c.want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestABenchmarkThatNoLongerWorksIsARegression(t *testing.T) {
	sized := measured(report.GBPerSecond, 100, 0.01, 1)
	sized.Parameters.Bytes = 4096
	other := measured(report.GFLOPS, 1, 0.01, 1)
	other.Name = "other"
	endsIn := func(status report.Status) report.Benchmark {
		return report.Benchmark{Row: report.Row{Name: sized.Name, Status: status}}
	}
	noGPU := benchmarks()
	noGPU.Devices = nil
	for name, c := range map[string]struct {
		after *report.Benchmarks
		want  int
	}{
		"skips":                   {benchmarks(other, endsIn(report.Skip)), 1},
		"crashes":                 {benchmarks(other, endsIn(report.Error)), 1},
		"is slower at a new size": {benchmarks(other, measured(report.GBPerSecond, 50, 0.01, 2)), 1},
		"was not chosen":          {benchmarks(other), 0},
		"lost its GPU":            {noGPU, 2},
	} {
		if got, err := Runs(benchmarks(sized, other), c.after, threshold); err != nil || got.Regressions != c.want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestSweptSizesPairUpInAnyOrder(t *testing.T) {
	at := func(bytes int, value float64) report.Benchmark {
		b := measured(report.GBPerSecond, value, 0.01, 1)
		b.Parameters.Bytes = bytes
		b.Swept = true
		return b
	}
	own := measured(report.GBPerSecond, 100, 0.01, 1)
	got, err := Runs(benchmarks(at(4, 1), at(16, 10), own), benchmarks(own, at(16, 10), at(4, 1)), threshold)
	if err != nil || got.Regressions != 0 || len(got.Changes) != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBenchmarksMustShareAFigure(t *testing.T) {
	skipped := report.Benchmark{Row: report.Row{Name: "compute/fp16", Status: report.Skip}}
	_, err := Runs(benchmarks(skipped, measured(report.GFLOPS, 1, 0, 1)), benchmarks(skipped), threshold)
	if err == nil || !strings.Contains(err.Error(), "share no figure") {
		t.Errorf("got %v", err)
	}
}

func TestDevicesMatchByAddressThenUUIDThenModel(t *testing.T) {
	device := func(index int, address, uuid string, model uint32) report.Device {
		return report.Device{Index: index, PCIAddress: address, UUID: uuid, DeviceID: model, DriverVersion: "1"}
	}
	for name, c := range map[string]struct {
		before, after []report.Device
		want          map[int]int
	}{
		"with no addresses": {
			before: []report.Device{device(0, "", "a", 1), device(1, "", "b", 1), device(2, "", "c", 2)},
			after:  []report.Device{device(0, "", "b", 1), device(1, "", "y", 1)},
			want:   map[int]int{0: 1, 1: 0},
		},
		"the second GPU inherits the UUID of the first": {
			before: []report.Device{device(0, "03", "first", 1), device(1, "07", "second", 1)},
			after:  []report.Device{device(0, "07", "first", 1)},
			want:   map[int]int{1: 0},
		},
		"a card moves to another slot": {
			before: []report.Device{device(0, "03", "a", 1)},
			after:  []report.Device{device(0, "07", "b", 1)},
			want:   map[int]int{0: 0},
		},
	} {
		got := map[int]int{}
		for old, now := range matchDevices(c.before, c.after).successor {
			if old != report.NoDevice {
				got[old] = now.Index
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAGPUThatGoesIsARegressionHoweverSickItWas(t *testing.T) {
	second := report.Device{Index: 1, PCIAddress: "0000:07:00.0", DeviceID: 2, DriverVersion: "1"}
	unlisted := report.Device{Index: 1, PCIAddress: second.PCIAddress}
	with := func(device report.Device, row report.Row) *report.Checks {
		document := checks("call/kernel", report.Pass)
		row.Device = device.Index
		document.Devices = append(document.Devices, device)
		document.Results = append(document.Results, report.Result{Row: row})
		return document
	}
	failing := with(second, report.Row{Name: "call/kernel", Status: report.Fail})
	passing := with(second, report.Row{Name: "call/kernel", Status: report.Pass})
	dead := with(unlisted, unlisted.Failure())
	gone := checks("call/kernel", report.Pass)
	for name, c := range map[string]struct {
		before, after *report.Checks
		regressed     bool
	}{
		"failing, then gone":     {failing, gone, true},
		"failing, then unlisted": {failing, dead, true},
		"unlisted, then gone":    {dead, gone, true},
		"unlisted twice":         {dead, dead, false},
		"unlisted, then mended":  {dead, passing, false},
	} {
		if got, err := Runs(c.before, c.after, threshold); err != nil || (got.Regressions > 0) != c.regressed {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestStackChangesNameWhatBothReportsKnow(t *testing.T) {
	before, after := checks("call/kernel", report.Pass), checks("call/kernel", report.Pass)
	before.Compiler = "1.0"
	after.Compiler = "2.0"
	after.Gmmlib = "12" // as beside a report of release 0.1.0
	before.Devices = append(before.Devices, report.Device{Index: 1, Name: "Card", PCIAddress: "07", DriverVersion: "1"})
	got, err := Runs(before, after, threshold)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"compiler: 1.0 -> 2.0", "Card at 07 is gone"}, got.Stack); diff != "" {
		t.Error(diff)
	}
}

func FuzzAReportEqualsItself(f *testing.F) {
	paths, _ := filepath.Glob("../report/testdata/*/[bc]*s.json")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		saved, _ := report.Read(bytes.NewReader(text))
		run, isRun := saved.Document.(report.Run)
		if !isRun {
			return
		}
		if comparison, err := Runs(run, run, threshold); err == nil && comparison.Regressions > 0 {
			t.Errorf("got %+v", comparison)
		}
	})
}
