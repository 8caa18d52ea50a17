package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// Inspections finds the kernels that spill more, or have stopped building.
// threshold is the percentage by which a spill that was there before may grow.
func Inspections(before, after *report.Inspection, threshold float64) (*report.Comparison, error) {
	switch {
	case before.Interrupted || after.Interrupted:
		return nil, errInterrupted
	case len(before.GPUs) == 0 || len(after.GPUs) == 0:
		return nil, errors.New("a report has no builds to compare: give inspect a --target, such as dry:all")
	case !slices.ContainsFunc(before.GPUs, func(gpu report.GPU) bool { return successorOf(gpu, after) != nil }):
		return nil, fmt.Errorf("the reports are from different targets, %s and %s", targetsOf(before), targetsOf(after))
	}
	comparison := &report.Comparison{
		Preamble:  report.NewPreamble(report.KindComparison),
		Target:    targetsOf(after),
		Threshold: threshold,
		Stack:     inspectionChanges(before, after),
	}
	for index, old := range before.GPUs {
		for _, change := range changesOn(old, before, after, threshold) {
			change.Device = index
			change.DeviceName = old.Name + " on " + old.Label()
			if change.Verdict == report.Regressed {
				comparison.Regressions++
			}
			comparison.Changes = append(comparison.Changes, change)
		}
	}
	hasTwoSpills := func(c report.Change) bool { return c.Old.Spill != nil && c.New.Spill != nil }
	if comparison.Regressions == 0 && !slices.ContainsFunc(comparison.Changes, hasTwoSpills) {
		return nil, errors.New("the reports share no figure: no kernel was built in both")
	}
	return comparison, nil
}

// successorOf gives nil for a GPU that the new report did not build for.
func successorOf(old report.GPU, after *report.Inspection) *report.GPU {
	i := slices.IndexFunc(after.GPUs, func(gpu report.GPU) bool { return gpu.Place == old.Place })
	if i < 0 {
		return nil
	}
	return &after.GPUs[i]
}

// targetsOf is the list that inspect would take for these GPUs.
func targetsOf(r *report.Inspection) report.Target {
	var names []string
	for _, gpu := range r.GPUs {
		names = append(names, string(gpu.Target))
	}
	return report.Target(strings.Join(slices.Compact(names), ","))
}

// inspectionChanges says in words what differs, other than the kernels.
func inspectionChanges(before, after *report.Inspection) []string {
	changes := []string{}
	note := func(what, old, now string) {
		if old != now {
			changes = append(changes, fmt.Sprintf("%s: %s -> %s", what, cmp.Or(old, "none"), cmp.Or(now, "none")))
		}
	}
	note("--build-flags", before.BuildFlags, after.BuildFlags)
	note("--kernel", strings.Join(before.KernelPatterns, " or "), strings.Join(after.KernelPatterns, " or "))
	for _, old := range before.GPUs {
		now := successorOf(old, after)
		if now == nil {
			changes = append(changes, old.Label()+" is gone")
			continue
		}
		note(old.Label(), old.Name, now.Name)
		note("driver of "+old.Label(), old.DriverVersion, now.DriverVersion)
		if old.RoundsSpill != now.RoundsSpill {
			changes = append(changes, "only one of those drivers rounds spills up to a power of two")
		}
	}
	for _, now := range after.GPUs {
		if successorOf(now, before) == nil {
			changes = append(changes, now.Label()+" is new, and so is not compared")
		}
	}
	return changes
}

// changesOn compares the kernels on one GPU, and puts the regressions first.
func changesOn(gpu report.GPU, before, after *report.Inspection, threshold float64) []report.Change {
	if successorOf(gpu, after) == nil { // or a gate would quietly cover less
		return []report.Change{{
			Name:          gpu.Label(),
			DeviceMissing: true,
			Verdict:       report.Regressed,
			Old:           report.Side{Status: report.Built},
		}}
	}
	var regressions, others []report.Change
	for _, p := range pairKernels(kernelsOn(gpu.Place, before), kernelsOn(gpu.Place, after)) {
		known := cmp.Or(p.now, p.old)
		change := report.Change{
			Name:    known.name,
			Module:  known.module,
			Verdict: kernelTrend(p.old.Side, p.now.Side, threshold),
			Old:     p.old.Side,
			New:     p.now.Side,
		}
		if change.Verdict == report.Regressed {
			regressions = append(regressions, change)
		} else {
			others = append(others, change)
		}
	}
	return append(regressions, others...)
}

func kernelTrend(old, now report.Side, threshold float64) report.Trend {
	switch {
	case old.Spill != nil && now.Spill != nil:
		return spillTrend(*old.Spill, *now.Spill, threshold)
	case old.Status == now.Status:
		return report.Same
	case now.Status == absent:
		return report.Changed
	case now.Status == report.Fail, old.Status == report.Built:
		return report.Regressed
	case now.Spill != nil && *now.Spill > 0:
		return report.Regressed
	case old.Status == report.Fail && now.Status == report.Built:
		return report.Improved
	}
	return report.Changed
}

func spillTrend(old, now int, threshold float64) report.Trend {
	switch {
	case now == old:
		return report.Same
	case now < old:
		return report.Improved
	case old == 0 || percentChange(float64(old), float64(now)) > threshold:
		return report.Regressed
	}
	return report.Changed
}
