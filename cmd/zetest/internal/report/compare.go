package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/perf/benchmath"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
)

// Comparison is what changed between two reports.
type Comparison struct {
	Schema      int           `json:"schema"`
	Target      target.Target `json:"target"`
	Simulated   bool          `json:"simulated,omitempty"`
	Threshold   float64       `json:"threshold_percent"`
	Regressions int           `json:"regressions"`
	// Stack is what differs in the software, in words.
	Stack   []string `json:"stack_changes"`
	Changes []Change `json:"changes"`
}

// Change is one check or benchmark in both reports, or in only one.
type Change struct {
	Name       string     `json:"name"`
	Parameters Parameters `json:"parameters"`
	Device     int        `json:"device"` // in the old report, unless only the new one has the result
	DeviceName string     `json:"device_name"`
	Verdict    Trend      `json:"verdict"`
	Old        Side       `json:"old"`
	New        Side       `json:"new"`
	Unit       Unit       `json:"unit,omitempty"`
	Better     Direction  `json:"better,omitempty"`
	Percent    *float64   `json:"percent,omitempty"`
	P          *float64   `json:"p,omitempty"`
}

// Side is a result in one report. An absent one has no status.
type Side struct {
	Status check.Status `json:"status,omitempty"`
	Median *float64     `json:"median,omitempty"`
	Detail string       `json:"detail,omitempty"`
}

// Trend is the verdict on a change.
type Trend string

// The trends.
const (
	Same      Trend = "same"
	Improved  Trend = "improved"
	Regressed Trend = "regressed"
	// Changed is a difference that is neither: a new check, say, or a benchmark that was not run.
	Changed Trend = "changed"
)

// significance is strict because a report makes dozens of comparisons. With six workers
// a side, it means that all of one side beat all of the other.
const significance = 0.003

var errInterrupted = errors.New("a report is from an interrupted run, which is too little to judge by")

// Comparable says why a saved report cannot be the baseline for a new one.
func (s *Saved) Comparable(t target.Target, benchmarks bool) error {
	switch {
	case (s.Benchmarks != nil) != benchmarks:
		return errors.New("one report holds checks and the other benchmarks")
	case s.Target != t:
		return fmt.Errorf("the reports are from different targets, %s and %s", s.Target, t)
	case s.Interrupted:
		return errInterrupted
	case len(s.Checks)+len(s.Benchmarks) == 0:
		return errors.New("the old report has no results")
	}
	return nil
}

// rows gives checks and benchmarks one form: a check is a benchmark with no figure.
func (s *Saved) rows() []Benchmark {
	rows := slices.Clone(s.Benchmarks)
	for _, r := range s.Checks {
		rows = append(rows, Benchmark{Name: r.Name, Device: r.Device, Status: r.Status, Detail: r.Detail})
	}
	return rows
}

// Compare matches results by name, parameters and device. threshold is in percent.
func Compare(before, after *Saved, threshold float64) (*Comparison, error) {
	benchmarks := after.Benchmarks != nil
	if err := before.Comparable(after.Target, benchmarks); err != nil {
		return nil, err
	} else if after.Interrupted {
		return nil, errInterrupted
	}
	successor := matchDevices(before.Devices, after.Devices)
	c := &Comparison{
		Schema: output.Schema, Target: after.Target, Simulated: after.Simulated, Threshold: threshold,
		Stack: stackChanges(before.Header, after.Header, successor),
	}

	olds, news := before.rows(), after.rows()
	unmatched := map[rowKey]Benchmark{}
	for i, r := range news {
		unmatched[keyOf(news, i, r.Device)] = r
	}
	shared := 0
	for i, old := range olds {
		device, present := successor[old.Device]
		var now Benchmark
		if key := keyOf(olds, i, device); present && unmatched[key].Status != "" {
			now = unmatched[key]
			delete(unmatched, key)
			shared++
		}
		change := judge(old, now, threshold)
		if benchmarks && present && now.Status == "" { // benchmarks are often run a few at a time
			change.Verdict = Changed
		}
		c.add(change, before.Header, old.Device)
	}
	for i, r := range news {
		if _, isNew := unmatched[keyOf(news, i, r.Device)]; isNew {
			c.add(judge(Benchmark{Name: r.Name, Parameters: r.Parameters}, r, threshold), after.Header, r.Device)
		}
	}
	if shared == 0 && c.Regressions == 0 {
		return nil, errors.New("the reports have no result in common")
	}
	return c, nil
}

type rowKey struct {
	name       string
	parameters Parameters
	device     int
}

// keyOf leaves the size out for a benchmark's last row. That one picks its own size from
// what the driver reports, so a new driver can change it, and a failure can leave it unset.
func keyOf(rows []Benchmark, i, device int) rowKey {
	key := rowKey{name: rows[i].Name, device: device}
	if i+1 < len(rows) && rows[i+1].Name == rows[i].Name && rows[i+1].Device == rows[i].Device {
		key.parameters = rows[i].Parameters
	}
	return key
}

// KeepDevices drops the results of devices that have no match among these.
func (s *Saved) KeepDevices(devices []stack.Device) {
	successor := matchDevices(s.Devices, devices)
	gone := func(index int) bool { _, present := successor[index]; return !present }
	s.Benchmarks = slices.DeleteFunc(s.Benchmarks, func(b Benchmark) bool { return gone(b.Device) })
	s.Devices = slices.DeleteFunc(s.Devices, func(d stack.Device) bool { return gone(d.Index) })
}

func (c *Comparison) add(change Change, h Header, device int) {
	change.Device, change.DeviceName = device, h.device(device).Name
	if change.Verdict == Regressed {
		c.Regressions++
	}
	c.Changes = append(c.Changes, change)
}

// matchDevices maps old indexes to new ones: by UUID, and then by model, since a driver upgrade can change a UUID.
func matchDevices(before, after []stack.Device) map[int]int {
	successor, free := map[int]int{NoDevice: NoDevice}, slices.Clone(after)
	for _, same := range []func(a, b stack.Device) bool{
		func(a, b stack.Device) bool { return a.UUID != "" && a.UUID == b.UUID },
		func(a, b stack.Device) bool {
			return a.VendorID == b.VendorID && a.DeviceID == b.DeviceID && (a.DeviceID != 0 || a.Name == b.Name) && a.Listed() == b.Listed()
		},
	} {
		for _, old := range before {
			_, matched := successor[old.Index]
			if i := slices.IndexFunc(free, func(d stack.Device) bool { return same(old, d) }); i >= 0 && !matched {
				successor[old.Index] = free[i].Index
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return successor
}

func stackChanges(before, after Header, successor map[int]int) []string {
	changes := []string{}
	note := func(what, old, now string) {
		if old != now {
			changes = append(changes, fmt.Sprintf("%s: %s -> %s", what, old, now))
		}
	}
	note("zetest", before.Version, after.Version)
	note("Linux", before.Host.Kernel, after.Host.Kernel)
	note("--driver", cmp.Or(before.Driver, "none"), cmp.Or(after.Driver, "none"))
	note("loader", before.Loader, after.Loader)
	for _, d := range before.Devices {
		if now, present := successor[d.Index]; present {
			note("driver of "+d.Name, d.DriverVersion, after.device(now).DriverVersion)
		} else {
			changes = append(changes, d.Name+" is gone")
		}
	}
	return changes
}

func judge(old, now Benchmark, threshold float64) Change {
	c := Change{
		Name: old.Name, Parameters: old.Parameters, Verdict: Same, Unit: max(old.Unit, now.Unit), Better: now.Better,
		Old: Side{old.Status, old.Median, old.Detail}, New: Side{now.Status, now.Median, now.Detail},
	}
	worked, works := old.Status.Good() || old.Status == check.XPass, now.Status.Good() || now.Status == check.XPass
	switch {
	case worked && !works:
		c.Verdict = Regressed
	case works && (old.Status.Broken() || old.Status == check.XFail):
		c.Verdict = Improved
	case old.Status != now.Status:
		c.Verdict = Changed
	case old.Median != nil && now.Median != nil:
		c.Percent = new(100 * (*now.Median / *old.Median - 1))
		// Other work on a machine only ever slows a sample, so each worker's best is the steadiest witness.
		c.P = new(benchmath.AssumeNothing.Compare(sample(old.WorkerBests), sample(now.WorkerBests)).P)
		gains := []float64{*c.Percent, 100 * (median(now.WorkerBests)/median(old.WorkerBests) - 1)}
		if now.Better == Lower {
			gains = []float64{-gains[0], -gains[1]}
		}
		if *c.P < significance && slices.Max(gains) < -threshold {
			c.Verdict = Regressed
		} else if *c.P < significance && slices.Min(gains) > threshold {
			c.Verdict = Improved
		}
	}
	return c
}
