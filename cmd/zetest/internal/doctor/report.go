package doctor

import (
	"runtime"

	"zetest/cmd/zetest/internal/report"
)

// diagnose judges the facts. What it gives names no user and no host.
func diagnose(f *facts, target report.Target) *report.Diagnosis {
	all := judge(f)
	diagnosis := &report.Diagnosis{
		Preamble:  report.NewPreamble(report.KindDoctor),
		Target:    target,
		Simulated: target.Sim(),
		Live:      f.live,
		Host:      f.host(),
		Libraries: f.versions,
		Verdict:   verdict(f, all),
		Findings:  []report.Finding{},
	}
	for _, found := range all {
		diagnosis.Findings = append(diagnosis.Findings, f.names.publish(found))
	}
	for _, layer := range inventory(f) {
		layer.Detail = f.names.hide(layer.Detail)
		diagnosis.Stack = append(diagnosis.Stack, layer)
	}
	return diagnosis
}

// publish hides the names in a finding. Its fix has them as shell variables already.
func (n names) publish(found *finding) report.Finding {
	public := report.Finding{
		Code:     found.code,
		Severity: found.severity,
		Message:  n.hide(found.message),
		Evidence: []string{},
		Fix:      found.remedy,
	}
	if found.ailment != nil {
		public.Fix = "# " + found.ailment.Advice() + "\n" + found.remedy
	}
	for _, line := range found.evidence {
		public.Evidence = append(public.Evidence, n.hide(line))
	}
	return public
}

// recordedVariables filter, renumber or reorder devices, or change simulated ones.
var recordedVariables = []string{
	"ZE_AFFINITY_MASK", "ZE_FLAT_DEVICE_HIERARCHY", "ZE_ENABLE_PCI_ID_DEVICE_ORDER",
	"ZETEST_SIM_GPUS", "ZETEST_SIM_FAULT",
}

// host describes the machine, for the header of any report.
func (f *facts) host() report.Host {
	host := report.Host{Distribution: f.distro.pretty, Kernel: f.kernel, Environment: map[string]string{}}
	if f.live {
		host.Architecture = runtime.GOARCH
		host.CPUs = runtime.NumCPU()
	}
	for _, name := range recordedVariables {
		if value, set := f.env[name]; set {
			host.Environment[name] = value
		}
	}
	return host
}

// verdict says in a sentence or two what the findings come to, and claims no more than was tried.
func verdict(f *facts, all findings) string {
	switch {
	case all.hasError():
		return "The stack does not work: " + string(all.firstError().code) + "."
	case !f.live:
		return "The files show no error. Nothing was run, so whether the stack works is unknown."
	case f.probe == nil:
		return "Interrupted. The files show no error, and whether the stack works is unknown."
	case f.simulated != nil && f.probe.trials[0].executed:
		return "The loader, the driver and the compiler work on a simulated GPU. No real GPU was used."
	case f.hardware && f.simulated == nil:
		return "The stack works."
	case f.probe.trials[0].executed:
		return "This target works. It says nothing about an Intel GPU."
	}
	return "The loader, the driver and the compiler work. No GPU was used."
}
