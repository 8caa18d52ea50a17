package doctor

import (
	"errors"
	"io/fs"
	"slices"

	"zetest/cmd/zetest/internal/pattern"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

// mainTrial is a check that no working device skips.
const mainTrial = "usm/round-trip"

// trialChecks are doctor's live run: a kernel, and a small job on each engine.
var trialChecks = pattern.List{mainTrial, "engine/every-queue"}

// probe is the outcome of a live run. listed, passed and built are false for a nil one.
type probe struct {
	target    report.Target
	simulated fs.FS  // as in scope
	failure   string // why no device was listed
	hung      bool   // the driver never answered when asked for its devices
	trials    []trial
}

// trial is what one device made of the live run.
type trial struct {
	device  string
	address string // on the PCI bus; empty if the driver does not tell

	queryFailure string
	buildFailure string
	runFailure   string
	// ailment says that runFailure is the device's own doing.
	ailment *report.Ailment

	built    bool // a module did build
	executed bool // false on a dry target
}

// failedProbe is the probe of a target that has no usable device.
func failedProbe(failure *stack.Unusable) *probe {
	crash, crashed := errors.AsType[*worker.Crash](failure)
	return &probe{
		target:    failure.Target,
		simulated: failure.Simulated,
		failure:   failure.Cause.Error(),
		hung:      crashed && crash.Late(),
	}
}

// probeOf makes a trial of each listed device's results.
func probeOf(s *stack.Stack, rows []report.Row) *probe {
	p := &probe{target: s.Target, simulated: s.Simulated}
	for _, device := range s.Devices {
		unlisted := !device.Usable() && device.QueryError == ""
		if unlisted {
			continue // the rules find for themselves what the driver leaves out
		}
		t := trial{device: device.Name, address: device.PCIAddress, queryFailure: device.QueryError}
		for _, row := range rows {
			if row.Device == device.Index {
				t.note(row, s.Target)
			}
		}
		p.trials = append(p.trials, t)
	}
	return p
}

// note takes in one result. Of a longer run, only a trial check or a sick device shows that the stack does not work.
func (t *trial) note(row report.Row, target report.Target) {
	if row.Ailment.Serious() {
		// Results are not in the order of time, so the last ailment need not be the one that counts.
		if gravity(row.Ailment) > gravity(t.ailment) {
			t.failToRun(row)
		}
		return
	}
	if !trialChecks.Matches(row.Name) || !t.passed() {
		return
	}

	// On the simulator a skip is for something that it lacks, and no fault of the stack.
	wronglySkipped := row.Name == mainTrial && row.Status == report.Skip && !target.Sim()
	switch {
	case row.Status.Good():
		t.built = t.built || row.Name == mainTrial
		t.executed = row.Status != report.Built
	case row.InBuild:
		t.buildFailure = row.Detail
	case row.Status.Broken() || wronglySkipped:
		t.built = true
		t.failToRun(row)
	}
}

func (t *trial) failToRun(row report.Row) {
	t.runFailure = string(row.Status) + ": " + row.Detail
	t.ailment = row.Ailment
}

// gravity ranks ailments, so that of several the one that most calls for a reboot is told. nil ranks lowest.
func gravity(ailment *report.Ailment) int {
	const (
		well = iota
		recoveredFromHang
		recoveredFromReset
		partlyDown
		whollyDown
	)
	switch {
	case ailment == nil:
		return well
	case slices.Contains(ailment.Parts, report.WholeDevice):
		return whollyDown
	case ailment.Persists():
		return partlyDown
	case ailment.Symptom == report.Reset:
		return recoveredFromReset
	}
	return recoveredFromHang
}

func (t trial) passed() bool {
	return t.queryFailure == "" && t.buildFailure == "" && t.runFailure == ""
}

// hungOrReset tells trouble in the GPU itself from a refusal or a crash, which a broken library can cause too.
func (t trial) hungOrReset() bool {
	return t.ailment != nil && (t.ailment.Symptom == report.Hang || t.ailment.Symptom == report.Reset)
}

// place tells the device from others of its model.
func (t trial) place() string {
	if t.address == "" {
		return t.device
	}
	return t.device + " at " + t.address
}

// listed reports whether the driver listed any device.
func (p *probe) listed() bool { return p != nil && len(p.trials) > 0 }

func (p *probe) passed() bool {
	failed := func(t trial) bool { return !t.passed() }
	return p.listed() && !slices.ContainsFunc(p.trials, failed)
}

// built reports whether the loader, a driver and its compiler are proven to work.
func (p *probe) built() bool {
	return p.listed() && slices.ContainsFunc(p.trials, func(t trial) bool { return t.built })
}

// safeToRepeat is false after a hang, which would cost a deadline each time, and after a reset,
// since more resets can bring a desktop down. Both also come and go, so a pass would prove nothing.
func (p *probe) safeToRepeat() bool {
	return !p.hung && !slices.ContainsFunc(p.trials, trial.hungOrReset)
}
