package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// This file sums up an inspection in about one screen, however many kernels it has.

const mostKernelRows = 10

func (t *textWriter) overview(r *report.Inspection) {
	t.inventory(r)
	if len(r.GPUs) == 0 {
		t.firstKernels(r)
	} else {
		t.line("")
		t.table("", tallyRows(r))
		t.worstSpills(r)
	}
	t.troubles(r)
	t.line("")
	t.footnotes(r)
	if t.EveryKernel {
		t.line("")
	}
}

// inventory says what the inputs hold.
func (t *textWriter) inventory(r *report.Inspection) {
	for _, binary := range r.Binaries {
		line := binary.Path + ": " + holding(binary.Modules, binary.Kernels)
		if r.Interrupted {
			line += " seen so far"
		}
		t.line(line)
		for _, note := range binary.Notes {
			t.line("  note: " + note)
		}
	}
	loose := filesWhere(r, func(f report.File) bool { return f.Module == nil && f.BadInput == "" })
	switch {
	case len(r.KernelPatterns) > 0:
		picked := filesWhere(r, func(f report.File) bool { return len(f.Kernels) > 0 })
		t.line("--kernel picks " + holding(len(picked), countKernels(picked)))
	case len(loose) > 0:
		t.line("In files of their own: " + holding(len(loose), countKernels(loose)))
	}

	const mostOptionLines = 3
	withOptions := filesWhere(r, func(f report.File) bool { return f.BuildOptions != "" })
	var lines []string
	for _, alike := range commonestFirst(withOptions, func(f report.File) string { return f.BuildOptions }) {
		lines = append(lines, "Build options of "+output.Count(len(alike), "module")+": "+alike[0].BuildOptions)
	}
	for _, line := range clip(lines, mostOptionLines) {
		t.line(line)
	}
}

func holding(modules, kernels int) string {
	return output.Count(modules, "module") + " with " + output.Count(kernels, "kernel")
}

func countKernels(files []report.File) int {
	count := 0
	for _, file := range files {
		count += len(file.Kernels)
	}
	return count
}

func commonestFirst[T any, Key comparable](items []T, keyOf func(T) Key) [][]T {
	groups := partition.By(items, keyOf)
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

func tallyRows(r *report.Inspection) [][]string {
	rows := [][]string{{"GPU", "MODULES BUILT", "SKIPPED", "FAILED", "KERNELS BUILT", "THAT SPILL"}}
	for _, gpu := range r.GPUs {
		tally := r.TallyOn(gpu.Place)
		row := []string{gpu.Label()}
		for _, count := range []int{tally.Built, tally.Skipped, tally.Failed, tally.KernelsBuilt, tally.Spills} {
			row = append(row, humanize.Comma(int64(count)))
		}
		rows = append(rows, row)
	}
	return rows
}

// moduleLabel leaves the path out if there is only one.
func moduleLabel(r *report.Inspection, file report.File) string {
	onePath := len(r.Binaries) == 1 && r.Files[0].Path == r.Files[len(r.Files)-1].Path
	if onePath && file.Module != nil {
		return fmt.Sprintf("#%d", *file.Module)
	}
	return file.Name()
}

func (t *textWriter) firstKernels(r *report.Inspection) {
	rows := [][]string{{"MODULE", "KERNEL"}}
	shown := 0
	for _, file := range r.Files {
		for _, kernel := range file.Kernels[:min(len(file.Kernels), mostKernelRows-shown)] {
			rows = append(rows, []string{moduleLabel(r, file), shortName(kernel.Name, nameColumnsAfterFigures)})
			shown++
		}
	}
	if shown > 0 {
		t.line("")
		t.table("", rows)
		t.more(countKernels(r.Files)-shown, "kernel")
	}
}

func (t *textWriter) more(count int, noun string) {
	if count > 0 && !t.EveryKernel {
		t.line("... and " + output.Count(count, "more "+noun) + "; --kernel picks some, and --every-kernel lists all")
	}
}

// A figured is one kernel on one GPU that built it.
type figured struct {
	module, name string
	report.KernelBuild
}

// worstSpills lists the kernels that do not spill only if there is room for all.
func (t *textWriter) worstSpills(r *report.Inspection) {
	var all []figured
	for _, file := range r.Files {
		for _, kernel := range file.Kernels {
			for _, build := range kernel.Builds {
				if build.Spill != nil {
					all = append(all, figured{module: moduleLabel(r, file), name: kernel.Name, KernelBuild: build})
				}
			}
		}
	}
	if len(all) > mostKernelRows {
		all = slices.DeleteFunc(all, func(f figured) bool { return *f.Spill == 0 })
	}
	if len(all) == 0 {
		return
	}
	slices.SortStableFunc(all, func(a, b figured) int { return cmp.Compare(*b.Spill, *a.Spill) })
	shown := all[:min(len(all), mostKernelRows)]
	rows := [][]string{{"GPU", "SIMD", "SPILL/THREAD", "SPILL/LANE", "MODULE", "KERNEL"}}
	for _, f := range shown {
		rows = append(rows, []string{
			f.Label(),
			numberOrDash(f.SubgroupSize),
			strconv.Itoa(*f.Spill),
			numberOrDash(f.SpillPerLane),
			f.module,
			shortName(f.name, nameColumnsAfterFigures),
		})
	}
	if *shown[0].Spill > 0 {
		t.heading("The worst spills, in bytes:")
	} else {
		t.heading("No kernel spills:")
	}
	t.table("", rows)
	t.more(len(all)-len(shown), "spill")
}

// footnotes are on what fails nothing.
func (t *textWriter) footnotes(r *report.Inspection) {
	excused := filesWhere(r, func(f report.File) bool { return f.Invalid() && !invalidityMatters(r, f) })
	if len(excused) > 0 {
		t.line("Footnote: invalid by the specification, which drivers often overlook: " +
			output.Count(len(excused), "module") + ".")
	}
	unjudged := r.Tally().Unjudged
	if unjudged > 0 {
		t.line("Footnote: too new for SPIRV-Tools " + r.Tools + " to validate: " +
			output.Count(unjudged, "module") + ".")
	}
}
