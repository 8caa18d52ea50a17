package doctor

import (
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// trialFailure tells what went wrong on one device once its module was built. It gives nil
// if nothing did, or if the kernel's own word on that GPU says more.
func trialFailure(f *facts, t trial) *Finding {
	var resets []string
	for _, g := range f.gpus {
		if g.Address != t.address {
			continue
		}
		if notRunning(f, g) != nil {
			return nil
		}
		resets = g.resets
	}
	switch {
	case t.queryFailure != "":
		return Error.finding(queryFailed, "the driver lists %s, but cannot describe it", t.place()).
			seen(t.queryFailure).fix(f.remedy()...)
	case t.ailment != nil:
		sick := sickness(t).seen(t.runFailure).seen(resets...)
		sick.rebootAdvice = "# " + t.ailment.Advice()
		return sick.fix(append([]string{sick.rebootAdvice}, f.remedy()...)...)
	case t.runFailure != "":
		return Error.finding(executionFailed, "a small kernel fails on %s", t.place()).
			seen(t.runFailure).fix(f.remedy()...)
	}
	return nil
}

// sickness tells a hang from a reset from a wedged GPU.
func sickness(t trial) *Finding {
	ailment := t.ailment
	switch {
	case ailment.Wedged():
		return Error.finding(gpuWedged, "%s is wedged: it refuses all work", t.place())
	case ailment.Symptom == report.Reset:
		return Error.finding(gpuReset, "%s was reset while it worked, and the driver lost it", t.place())
	case ailment.Symptom == report.Hang && ailment.Persists():
		var parts []string
		for _, part := range ailment.Parts {
			parts = append(parts, part.Noun())
		}
		return Error.finding(gpuHang, "on %s, a hang has stopped %s", t.place(), strings.Join(parts, " and "))
	case ailment.Symptom == report.Hang:
		return Error.finding(gpuHang, "a small job did not finish in time on %s", t.place())
	}
	return Error.finding(executionFailed, "a small kernel fails on %s", t.place())
}

// place tells the device from others of its model.
func (t trial) place() string {
	if t.address == "" {
		return t.device
	}
	return t.device + " at " + t.address
}

// symptom is the code by which a suspect names this failure.
func (f *Finding) symptom() report.Code {
	switch f.Code {
	case gpuHang, gpuReset, gpuWedged:
		return executionFailed
	case queryFailed:
		return gpuNotListed
	}
	return f.Code
}
