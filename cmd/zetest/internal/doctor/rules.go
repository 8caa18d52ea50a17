package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// judge returns the findings: errors first, from the bottom of the stack up.
func judge(f *facts) findings {
	hardware, software := judgeFiles(f)
	all := slices.Concat(hardware, software)
	if f.probe != nil && software.firstError() == nil {
		for _, failure := range liveFailures(f, hardware.firstError() != nil) {
			all.add(explain(f, all, failure))
		}
	}
	rank := map[Severity]int{Error: 0, Warn: 1, Info: 2}
	slices.SortStableFunc(all, func(a, b *Finding) int { return cmp.Compare(rank[a.Severity], rank[b.Severity]) })
	return all
}

func judgeFiles(f *facts) (hardware, software findings) {
	if f.hardware {
		hardware = judgeHardware(f)
	}
	software = judgeLibraries(f)
	software.add(judgeEnvironment(f)...)
	hardware.add(emptyTree(f))
	return hardware, software
}

// emptyTree keeps a tree that shows nothing from passing for one that shows no fault.
func emptyTree(f *facts) *Finding {
	showsHardware := f.busError == nil || len(f.gpus) > 0 || f.wsl != nil
	switch {
	case f.libraries.readable:
		return nil
	case !f.hardware:
		return Error.finding(nothingToJudge, "the tree holds no libraries, and this target is about nothing else").
			fix("# Give --root the folder that holds usr.")
	case !showsHardware:
		return Error.finding(nothingToJudge, "the tree holds neither PCI devices nor libraries").
			fix("# Give --root the folder that holds sys, dev, proc, etc or usr.")
	}
	return nil
}

const reportIt = "# If that does not help, send this report to https://github.com/intel/compute-runtime/issues"

// compilerRefused matches the result, and the place of the abort, by which Intel's driver says it cannot use IGC.
var compilerRefused = regexp.MustCompile(`DEPENDENCY_UNAVAILABLE|/compiler_interface/`)

// liveFailures returns what went wrong in the live run, leaving out what
// follows from a fault already found in the hardware.
func liveFailures(f *facts, hardwareFault bool) findings {
	var list findings
	list.add(compilerFailure(f, f.probe), compilerFailure(f, f.standIn))
	if len(list) > 0 {
		return list[:1]
	}
	if !f.probe.listed() && !hardwareFault {
		failure := Error.finding(initFailed, "Level Zero lists no device for target %s", f.probe.target).seen(f.probe.failure)
		if f.standIn.passed() {
			failure.seen("the loader, the driver and the compiler do work on " + f.standIn.target)
		}
		list.add(failure.fix(f.remedy()...))
	} else if f.standIn != nil && !f.standIn.listed() {
		// Only a warning, as the no-hardware mode is no stable interface.
		list.add(Warn.finding(initFailed, "the driver does not start on %s either", f.standIn.target).seen(f.standIn.failure).fix(f.remedy()...))
	}
	if f.standIn.listed() && f.standIn.trials[0].runFailure != "" {
		// Only a warning too, as the simulator may be the one that is wrong.
		list.add(Warn.finding(executionFailed, "a small kernel fails on %s", f.standIn.target).seen(f.standIn.trials[0].runFailure).fix(f.remedy()...))
	}
	for _, g := range passedOver(f) {
		list.add(Error.finding(gpuNotListed, "the driver lists other devices, but not %s", g).seen(g.log...).fix(f.remedy()...))
	}
	for _, t := range f.probe.trials {
		list.add(trialFailure(f, t))
	}
	return list
}

func compilerFailure(f *facts, p *probe) *Finding {
	if p == nil {
		return nil
	}
	text, device := p.failure, ""
	for _, t := range p.trials {
		if t.buildFailure != "" && device == "" {
			text, device = t.buildFailure, t.device
		}
	}
	compiler := f.libraries.compiler
	if compiler.found() && compilerRefused.MatchString(text) {
		return Error.finding(compilerMismatch, "the driver cannot use the compiler (IGC) at %s", compiler[0].Path).
			seen(text, "driver: "+f.libraries.driver[0].Path).
			fix("# Take the driver and IGC from the same source and release.", f.distro.installDriver(), f.distro.installCompiler(compiler[0].Name))
	}
	if device != "" {
		return Error.finding(buildFailed, "a small module does not build for %s", device).seen(text).fix(f.remedy()...)
	}
	return nil
}

// remedy is the fix for a failure whose cause is not known.
func (f *facts) remedy() []string {
	if f.probe != nil && f.probe.target == string(report.TargetCPU) && f.probe.failure != "" {
		return []string{
			"# The cpu target needs an OpenCL runtime that takes SPIR-V, such as this PoCL:",
			`micromamba create -y -p "${XDG_DATA_HOME:-$HOME/.local/share}/zetest/pocl" -c conda-forge pocl-cpu=7.1`,
		}
	}
	if f.driver != "" {
		return []string{"# The evidence is the word of the driver, or of the OpenCL runtime behind it."}
	}
	return []string{"# Bring the kernel, the driver and IGC up to date.", f.distro.upgrade(), reportIt}
}

// explain puts the cause in place of a live failure, where one is known. It
// returns nil after turning one of the suspects into that cause.
func explain(f *facts, suspects findings, failure *Finding) *Finding {
	if len(f.cure) > 0 && !strings.HasPrefix(f.cure[0], "LD_") {
		return curedByUnsetting(f, failure)
	}
	for _, s := range suspects {
		if slices.Contains(s.suspectIn, failure.symptom()) {
			s.Severity = Error
			s.seen(failure.Message).seen(failure.Evidence...)
			s.Fix = strings.TrimSpace(failure.rebootAdvice + "\n" + s.Fix)
			return nil
		}
	}
	if len(f.cure) > 0 {
		return curedByUnsetting(f, failure)
	}
	return failure
}
