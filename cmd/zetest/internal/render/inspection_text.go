package render

import (
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

// inspection turns all but a disassembly into comments if there is one, so that the whole still assembles.
func (t *textWriter) inspection(r *report.Inspection) {
	commented := slices.ContainsFunc(r.Files, func(f report.File) bool { return f.Disassembly != "" })
	section := func(write func(*textWriter)) {
		if !commented {
			write(t)
			return
		}
		var plain textWriter
		write(&plain)
		t.block("; ", plain.String())
	}
	section(func(t *textWriter) { t.inspectedGPUs(r) })
	brief := isBrief(r)
	if !brief {
		section(func(t *textWriter) { t.overview(r) })
	}
	detailed := brief || commented || t.EveryKernel
	if detailed {
		for _, file := range r.Files {
			section(func(t *textWriter) { t.inspectedFile(file) })
			t.block("", file.Disassembly)
			t.line("")
		}
	}
	section(func(t *textWriter) { t.inspectionVerdict(r, detailed) })
}

// isBrief tells a few loose modules, which are best read one by one.
func isBrief(r *report.Inspection) bool {
	const mostFiles, mostKernels = 10, 100
	return len(r.Binaries) == 0 && len(r.Files) <= mostFiles && r.Tally().Kernels <= mostKernels
}

func (t *textWriter) inspectedGPUs(r *report.Inspection) {
	if len(r.GPUs) == 0 {
		return
	}
	var rows [][]string
	for _, gpu := range r.GPUs {
		rows = append(rows, []string{gpu.Label(), gpu.Name, "driver " + gpu.DriverVersion})
	}
	t.table("", rows)
	if len(r.LeftOut) > 0 {
		var names []string
		for _, left := range r.LeftOut {
			names = append(names, string(left.Target))
		}
		t.line("Left out, as the installed driver does not imitate them: " + strings.Join(names, ", "))
	}
	if r.BuildFlags != "" {
		t.line("Build flags: " + r.BuildFlags)
	}
	t.line("")
}

func (t *textWriter) inspectionVerdict(r *report.Inspection, detailed bool) {
	anyBuilt := r.Tally().KernelsBuilt > 0
	if anyBuilt && detailed {
		t.line("Sizes are in bytes. PRIVATE is per hardware thread, and LOCAL per group.")
	}
	rounding := slices.IndexFunc(r.GPUs, func(gpu report.GPU) bool { return gpu.RoundsSpill })
	if anyBuilt && rounding >= 0 {
		t.line("Driver " + r.GPUs[rounding].DriverVersion + " is older than release 24.05: " +
			"it rounds a spill up to a power of two, and can count private arrays as spill.")
	}
	t.verdict(r.Outcome() == report.Passed && !r.Refused(), inspectionSummary(r))
}

func inspectionSummary(r *report.Inspection) string {
	tally := r.Tally()
	var parts []string
	add := func(n int, noun, what string) {
		if n > 0 {
			parts = append(parts, output.Count(n, noun)+" "+what)
		}
	}
	switch {
	case len(r.GPUs) > 0: // the builds say more than validity does
	case slices.ContainsFunc(r.Files, func(f report.File) bool { return f.SYCL }):
		add(tally.Valid+tally.Invalid+tally.Unjudged, "module", "with "+output.Count(tally.Kernels, "kernel")+" read")
		add(len(filesWhere(r, r.Condemns)), "module", "invalid")
	default:
		add(tally.Valid, "module", "valid")
		add(tally.Invalid, "module", "invalid")
		add(tally.Unjudged, "module", "too new for SPIRV-Tools "+r.Tools)
	}
	add(tally.Errors, "module", "that SPIRV-Tools failed on")
	add(tally.BadInputs, "input", "refused")
	add(tally.Built, "build", "succeeded")
	add(tally.Skipped, "build", "skipped")
	add(tally.Failed, "build", "failed")
	switch {
	case r.Outcome() == report.NothingPassed:
		parts = append(parts, "so no kernel was held against --max-spill")
	case r.MaxSpill != nil:
		spills := output.Count(tally.OverLimit, "spill")
		parts = append(parts, spills+" over the limit of "+output.Bytes(*r.MaxSpill))
	}
	if r.Interrupted {
		parts = append(parts, "interrupted before the rest")
	}
	return strings.Join(parts, ", ") + "."
}

func filesWhere(r *report.Inspection, wanted func(report.File) bool) []report.File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(file report.File) bool { return !wanted(file) })
}
