package render

import (
	"regexp"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// This file says each distinct thing that went wrong in an inspection once, and counts the modules that it hit.

// A trouble is one thing that went wrong with one module.
type trouble struct {
	heading string
	colour  colour
	// file is the module's place among the report's files, and gpu is "" if no GPU was involved.
	file int
	gpu  string
	// text is the evidence, and advice what to try.
	text, advice string
}

// namesAndNumbers are what differs between two cases of one error: names and numbers.
var namesAndNumbers = regexp.MustCompile(`'.*'|".*"|\b_Z\w+|kernel : \w+|%\w+|\b0x[0-9a-fA-F]+|\b\d+\b`)

type troubleKind struct{ heading, gist, advice string }

func (t trouble) kind() troubleKind {
	gists := splitLines(gistOf(t.text))
	slices.Sort(gists)
	return troubleKind{heading: t.heading, gist: strings.Join(slices.Compact(gists), "\n"), advice: t.advice}
}

func gistOf(text string) string { return namesAndNumbers.ReplaceAllString(text, "") }

// distinctLines is for a log, which repeats an error for each kernel and instruction that has it.
func distinctLines(text string) []string {
	var lines []string
	for _, alike := range partition.By(splitLines(text), gistOf) {
		lines = append(lines, alike[0])
	}
	return lines
}

// invalidityMatters tells a module that fails for being invalid, or may. Nearly all of DPC++'s are, and build.
func invalidityMatters(r *report.Inspection, file report.File) bool {
	failed := slices.ContainsFunc(file.Builds, func(build report.ModuleBuild) bool { return build.Error != "" })
	return r.Condemns(file) || file.Invalid() && !file.SYCL && failed && !builtSomewhere(file)
}

// listTroubles gives the failures apart from what is only worth knowing.
func listTroubles(r *report.Inspection) (failures, remarks []trouble) {
	for i, file := range r.Files {
		fail := func(heading, text string) {
			failures = append(failures, trouble{heading: heading, colour: bad, file: i, text: text})
		}
		if file.BadInput != "" {
			fail("Refused", file.BadInput)
		}
		for _, text := range file.Errors {
			fail("Not fully read", text)
		}
		if invalidityMatters(r, file) {
			fail("Invalid by the specification", file.Reason)
		}
		for _, note := range file.Notes {
			remarks = append(remarks, trouble{heading: "Noted", colour: doubtful, file: i, text: note})
		}
		for _, build := range file.Builds {
			found := trouble{file: i, gpu: build.Label(), advice: build.Advice}
			switch {
			case build.Error != "":
				found.heading = "Failed to build"
				found.colour = bad
				found.text = build.Error + "\n" + errorLines(build.Log)
				failures = append(failures, found)
			case build.Skipped != "":
				found.heading = "Skipped, as it " + build.Skipped
				found.colour = doubtful
				remarks = append(remarks, found)
			}
		}
	}
	return failures, remarks
}

// errorLines leaves out a log's warnings, which differ between modules that fail alike.
func errorLines(log string) string {
	isWarning := func(line string) bool { return strings.HasPrefix(strings.ToLower(line), "warning") }
	return strings.Join(slices.DeleteFunc(splitLines(log), isWarning), "\n")
}

func (t *textWriter) troubles(r *report.Inspection) {
	failures, remarks := listTroubles(r)
	groups := append(commonestFirst(failures, trouble.kind), commonestFirst(remarks, trouble.kind)...)
	if len(groups) > 0 {
		t.line("")
	}
	for _, alike := range groups {
		const mostLines, mostColumns = 4, 300
		first := alike[0]
		t.WriteString(t.paint(first.colour, first.heading))
		t.line(": " + victims(r, alike))
		for _, line := range clip(distinctLines(first.text), mostLines) {
			t.block("    ", fitText(line, mostColumns))
		}
		t.block("    ", first.advice)
	}
}

// victims is such as "3 modules on dry:dg2, such as #17".
func victims(r *report.Inspection, alike []trouble) string {
	files := map[int]bool{}
	var gpus []string
	for _, one := range alike {
		files[one.file] = true
		if one.gpu != "" && !slices.Contains(gpus, one.gpu) {
			gpus = append(gpus, one.gpu)
		}
	}
	where := prefixed(" on ", strings.Join(gpus, ", "))
	example := moduleLabel(r, r.Files[alike[0].file])
	if len(files) == 1 {
		return example + where
	}
	return output.Count(len(files), "module") + where + ", such as " + example
}
