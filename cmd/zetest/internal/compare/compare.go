// Package compare finds what changed between two reports of checks, of benchmarks or of inspect.
package compare

import (
	"errors"
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/report"
)

var errInterrupted = errors.New("a report is from an interrupted run, which is too little to judge by")

// Comparable says why a report cannot be the baseline for a new one of this kind and target.
func Comparable(before report.Run, kind report.Kind, target report.Target) error {
	header := before.Head()
	switch {
	case header.Kind != kind:
		return errors.New("one report holds checks and the other benchmarks")
	case header.Target != target:
		return fmt.Errorf("the reports are from different targets, %s and %s", header.Target, target)
	case header.Interrupted:
		return errInterrupted
	case len(results(before)) == 0:
		return errors.New("the old report has no results")
	}
	return nil
}

// results gives checks and benchmarks one form: a check is a benchmark with no figure.
func results(run report.Run) []report.Benchmark {
	if benchmarks, ok := run.(*report.Benchmarks); ok {
		return benchmarks.Results
	}
	var all []report.Benchmark
	for _, row := range run.Rows() {
		all = append(all, report.Benchmark{Row: row})
	}
	return all
}

// Runs matches results by their keys, once it has matched the devices. threshold is in percent.
func Runs(before, after report.Run, threshold float64) (*report.Comparison, error) {
	old, now := before.Head(), after.Head()
	if err := Comparable(before, now.Kind, now.Target); err != nil {
		return nil, err
	}
	if now.Interrupted {
		return nil, errInterrupted
	}
	devices := matchDevices(old.Devices, now.Devices)
	comparison := &report.Comparison{
		Preamble:  report.NewPreamble(report.KindComparison),
		Target:    now.Target,
		Simulated: now.Simulated,
		Threshold: threshold,
		Stack:     stackChanges(old, now, devices),
	}
	for _, p := range pairUp(before, after, devices) {
		change := judge(p, threshold)
		if change.Verdict == report.Regressed {
			comparison.Regressions++
		}
		comparison.Changes = append(comparison.Changes, change)
	}
	if err := proves(comparison, now.Kind); err != nil {
		return nil, err
	}
	return comparison, nil
}

// proves refuses to call two reports alike when nothing in them could have differed.
func proves(comparison *report.Comparison, kind report.Kind) error {
	inBoth := func(c report.Change) bool { return c.Old.Status != "" && c.New.Status != "" }
	hasTwoFigures := func(c report.Change) bool { return c.Old.Median != nil && c.New.Median != nil }
	switch {
	case comparison.Regressions > 0:
		return nil
	case !slices.ContainsFunc(comparison.Changes, inBoth):
		return errors.New("the reports have no result in common")
	case kind == report.KindBenchmarks && !slices.ContainsFunc(comparison.Changes, hasTwoFigures):
		return errors.New("the reports share no figure: no benchmark has one in both")
	}
	return nil
}

// pair is one result in both reports. The side that lacks it has a name, but no status.
type pair struct {
	old, now report.Benchmark
	device   report.Device
	// deviceMissing says that the device is gone, or no longer usable.
	deviceMissing bool
	// mayBeLeftOut says that the new run need not have tried it, as benchmarks are often run a few at a time.
	mayBeLeftOut bool
}

// pairUp goes in the order of the old report, and then takes what only the new one has.
func pairUp(before, after report.Run, devices deviceMatch) []pair {
	unpaired := map[report.Key]report.Benchmark{}
	for _, result := range results(after) {
		unpaired[result.Key()] = result
	}
	var pairs []pair
	for _, old := range results(before) {
		p := pair{old: old, device: deviceOf(before, old), deviceMissing: devices.missing(old.Device)}
		p.mayBeLeftOut = after.Head().Kind == report.KindBenchmarks
		if successor, present := devices.successor[old.Device]; present {
			key := old.Key()
			key.Device = successor.Index
			p.now = unpaired[key]
			delete(unpaired, key)
		}
		pairs = append(pairs, p)
	}
	for _, now := range results(after) {
		if _, isNew := unpaired[now.Key()]; isNew {
			absent := report.Benchmark{Row: report.Row{Name: now.Name}, Parameters: now.Parameters}
			p := pair{old: absent, now: now, device: deviceOf(after, now), deviceMissing: devices.brokeDown(now.Device)}
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func deviceOf(run report.Run, result report.Benchmark) report.Device {
	if device, listed := run.Head().Device(result.Device); listed {
		return device
	}
	return wholeStack
}

// Narrow drops from a baseline what a new run does not try: other benchmarks and,
// unless devices is nil, the devices that have no match among those.
func Narrow(baseline *report.Benchmarks, names []string, devices []report.Device) {
	baseline.Results = slices.DeleteFunc(baseline.Results, func(b report.Benchmark) bool {
		return !slices.Contains(names, b.Name) && !report.AboutStack(b.Name)
	})
	if devices == nil {
		return
	}
	match := matchDevices(baseline.Devices, devices)
	leftOut := func(index int) bool {
		_, present := match.successor[index]
		return !present
	}
	baseline.Results = slices.DeleteFunc(baseline.Results, func(b report.Benchmark) bool { return leftOut(b.Device) })
	baseline.Devices = slices.DeleteFunc(baseline.Devices, func(d report.Device) bool { return leftOut(d.Index) })
}
