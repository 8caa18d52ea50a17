package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/kernelname"
	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// This file writes all that is known of one module.

// builtSomewhere reports whether a driver took the module, which makes its validity a footnote.
func builtSomewhere(file report.File) bool {
	return slices.ContainsFunc(file.Builds, func(b report.ModuleBuild) bool { return b.Error == "" && b.Skipped == "" })
}

func fileHeadline(file report.File) (colour, string) {
	module := strings.TrimSpace("SPIR-V " + file.Version)
	switch {
	case file.BadInput != "":
		return bad, file.BadInput
	case file.Valid != nil && *file.Valid:
		return good, "valid " + module
	case builtSomewhere(file):
		return good, module
	case file.Invalid() && !file.SYCL:
		return bad, module + ", " + validity(file)
	}
	return doubtful, module + ", " + validity(file)
}

// validity is for a module that is not known to be valid.
func validity(file report.File) string {
	if file.Invalid() {
		return "invalid by the specification"
	}
	return "validity unknown"
}

func (t *textWriter) inspectedFile(file report.File) {
	t.WriteString(output.Line(file.Name()) + ": " + t.paint(fileHeadline(file)) + "\n")
	isFootnote := builtSomewhere(file)
	if !isFootnote {
		t.block("    ", file.Reason)
	}
	for _, text := range file.Errors {
		t.block("    ", text)
	}
	t.table("  ", contentRows(file))
	if len(file.Builds) > 0 && len(file.Kernels) > 0 {
		t.line("")
		t.table("  ", figureRows(file.Kernels))
	}
	t.buildLogs(file.Builds)
	if isFootnote && file.Reason != "" {
		t.heading("  It builds; " + validity(file) + ":")
		t.block("    ", file.Reason)
	}
}

// contentRows are what a module holds, whatever it is built for.
func contentRows(file report.File) [][]string {
	var rows [][]string
	for _, note := range file.Notes {
		rows = append(rows, []string{"note", note})
	}
	if file.BuildOptions != "" {
		rows = append(rows, []string{"build options", file.BuildOptions})
	}
	if len(file.Capabilities) > 0 {
		rows = append(rows, []string{"capabilities", strings.Join(file.Capabilities, " ")})
	}
	if len(file.Extensions) > 0 {
		rows = append(rows, []string{"extensions", strings.Join(file.Extensions, " ")})
	}
	for _, kernel := range file.Kernels {
		if kernel.Demangled == "" {
			rows = append(rows, []string{"kernel", kernel.Signature})
		} else {
			rows = append(rows, []string{"kernel", kernel.Demangled}, []string{"", "  " + kernel.Signature})
		}
		if kernel.RequiredSubgroupSize != 0 {
			rows = append(rows, []string{"", fmt.Sprintf("  requires subgroup size %d", kernel.RequiredSubgroupSize)})
		}
		if size := kernel.RequiredGroupSize; size != [3]int{} {
			requirement := fmt.Sprintf("  requires group size %d x %d x %d", size[0], size[1], size[2])
			rows = append(rows, []string{"", requirement})
		}
	}
	return rows
}

func figureRows(kernels []report.Kernel) [][]string {
	rows := [][]string{{"KERNEL", "GPU", "SIMD", "SPILL/THREAD", "SPILL/LANE", "PRIVATE", "LOCAL", ""}}
	for _, kernel := range kernels {
		for _, build := range kernel.Builds {
			rows = append(rows, []string{
				shortName(kernel.Name, nameColumnsBeforeFigures),
				build.Label(),
				numberOrDash(build.SubgroupSize),
				numberOrDash(build.Spill),
				numberOrDash(build.SpillPerLane),
				numberOrDash(build.PrivateMemory),
				numberOrDash(build.LocalMemory),
				buildRemark(build),
			})
		}
	}
	return rows
}

func numberOrDash(number *int) string {
	if number == nil {
		return "-"
	}
	return strconv.Itoa(*number)
}

func buildRemark(build report.KernelBuild) string {
	switch {
	case build.Error != "":
		return "failed"
	case build.Skipped != "":
		return "skipped: " + build.Skipped
	case build.OverLimit:
		return "over --max-spill"
	}
	return ""
}

// The room for a kernel's name in a table, so that a line fits a wide terminal.
const (
	nameColumnsBeforeFigures = 47
	nameColumnsAfterFigures  = 70
)

func shortName(name string, columns int) string { return fitText(kernelname.Short(name), columns) }

// compilerAnswer is what a GPU's compiler said of a module.
type compilerAnswer struct{ err, log, advice string }

func answerOf(build report.ModuleBuild) compilerAnswer {
	if build.Skipped != "" { // its kernels' rows say why
		return compilerAnswer{}
	}
	// Old drivers give each warning twice, with empty lines between.
	lines := slices.Compact(splitLines(build.Log))
	return compilerAnswer{err: build.Error, log: strings.Join(lines, "\n"), advice: build.Advice}
}

// buildLogs gives each distinct answer once, with the GPUs that gave it.
func (t *textWriter) buildLogs(builds []report.ModuleBuild) {
	for _, alike := range partition.By(builds, answerOf) {
		answer := answerOf(alike[0])
		if answer == (compilerAnswer{}) {
			continue
		}
		outcome := "built with messages"
		if answer.err != "" {
			outcome = t.paint(bad, "failed to build")
		}
		var places []string
		for _, build := range alike {
			places = append(places, build.Label())
		}
		t.WriteString("\n  " + outcome)
		t.line(" on " + strings.Join(places, ", ") + ":")
		t.block("    ", answer.log)
		t.block("    ", answer.err)
		t.block("    ", answer.advice)
	}
}
