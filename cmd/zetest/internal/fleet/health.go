package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"unique"

	"zetest/cmd/zetest/internal/report"
)

// This file finds what one report shows by itself: failures, no device, a run that was cut short.

func (d *digest) reduceResults(document report.Run, byIndex map[int]*gpu) {
	header := document.Head()
	knownDefects := map[report.Key]bool{}
	if checks, isChecks := document.(*report.Checks); isChecks {
		for _, result := range checks.Results {
			knownDefects[result.Key()] = result.KnownDefect != ""
		}
	}
	tried := map[*gpu][]string{}
	for _, row := range document.Rows() {
		g := byIndex[row.Device]
		if d.kind == report.KindBenchmarks && row.Status == report.Fail {
			row.Detail = cmp.Or(row.Detail, "it missed its --min or --max, or regressed against --baseline")
		}
		if row.Status != report.NotRun && row.Status != report.Skip {
			tried[g] = append(tried[g], row.Name)
		}
		switch {
		case row.Status == report.NotRun && header.Interrupted:
		case row.Status == report.Warn && knownDefects[report.Key{Name: row.Name, Device: row.Device}]:
			// It is the software's, and may strike one node and spare the next by chance.
		case g == nil:
			d.reduceStackResult(row)
		default:
			g.reduceResult(row)
		}
	}
	for _, g := range d.gpus {
		g.tried = namesOf(tried[g])
	}
	d.reduceVerdict(document)
}

func (d *digest) reduceStackResult(row report.Row) {
	p := problem{kind: report.TroubleFailed, name: row.Name, message: failureWords(row), weight: 1}
	switch {
	case row.Status == report.Warn:
		d.warnings = append(d.warnings, warningOf(row.Name, row.Detail))
	case row.Status.Broken() && row.Name == report.DeviceCount:
		p.kind = report.TroubleMissing
		d.problems = append(d.problems, p)
	case row.Status.Broken():
		d.problems = append(d.problems, p)
	}
}

func (g *gpu) reduceResult(row report.Row) {
	switch {
	case row.Status == report.Warn:
		g.warnings = append(g.warnings, warningOf(row.Name, row.Detail))
	case row.Status == report.XFail && row.Name == report.DeviceListed:
		g.excused = true
	case row.Status.FailsRun():
		// When a driver is bad, hundreds of checks fail in the same words on every node.
		row.Name = unique.Make(row.Name).Value()
		row.Detail = unique.Make(gist(row.Detail)).Value()
		g.broken = append(g.broken, row)
	}
}

func (d *digest) reduceVerdict(document report.Run) {
	header := document.Head()
	incomplete := problem{kind: report.TroubleIncomplete, name: report.StackVerdict}
	switch verdict := document.Verdict(); {
	case header.Error != "":
		message := gist(header.Error)
		for _, cause := range report.Causes(header.Findings) {
			message += "; " + string(cause.Code) + ": " + gist(cause.Message)
		}
		// Losing every GPU is worse than losing any number of them.
		const everyGPU = 1e6
		noDevice := problem{kind: report.TroubleMissing, name: report.StackUsable, message: message, weight: everyGPU}
		d.problems = append(d.problems, noDevice)
	case verdict == report.Interrupted:
		incomplete.message = fmt.Sprintf("%s was cut short, or still runs; its report ends after %.0f s",
			commands[d.kind], header.Seconds)
		d.problems = append(d.problems, incomplete)
	case verdict == report.NothingPassed:
		incomplete.message = "nothing passed in " + commands[d.kind] + ", so nothing shows that the node works"
		d.problems = append(d.problems, incomplete)
	case verdict == report.Passed: // after a failure, doctor's findings only restate it
		d.warnings = append(d.warnings, doctorsWarnings(header.Findings)...)
	}
}

func diagnosedProblems(diagnosis *report.Diagnosis) []problem {
	var problems []problem
	for _, cause := range report.Causes(diagnosis.Findings) {
		p := problem{kind: report.TroubleDoctor, name: string(cause.Code), message: gist(cause.Message)}
		problems = append(problems, p)
	}
	if diagnosis.Interrupted {
		cutShort := problem{kind: report.TroubleIncomplete, name: report.StackVerdict, message: "doctor was cut short"}
		problems = append(problems, cutShort)
	}
	return problems
}

func judgeHealth(v *verdicts, reports []*digest) {
	for _, d := range reports {
		for _, g := range d.gpus {
			judgeResults(v, g)
		}
		if d.replaced {
			continue
		}
		for _, p := range d.problems {
			v.blameNode(d, p)
		}
		if d.unproven != "" && d.countProblems() == 0 {
			v.notJudged.add(d.unproven, "", d.node)
		}
	}
}

// judgeResults makes one finding of all that failed on a GPU in one run.
func judgeResults(v *verdicts, g *gpu) {
	var failures []report.Row
	for _, row := range g.broken {
		if row.Status == report.XPass {
			v.notes.add("passed, although --expect-fail names it", row.Name, g.source.node)
		} else {
			failures = append(failures, row)
		}
	}
	if len(failures) == 0 {
		return
	}
	slices.SortStableFunc(failures, func(a, b report.Row) int { return cmp.Compare(telling(b), telling(a)) })
	first := failures[0]
	p := problem{kind: report.TroubleFailed, name: first.Name, message: failureWords(first)}
	p.weight = float64(len(failures))
	if first.Name == report.DeviceListed {
		p.kind = report.TroubleMissing
	}
	var others []string
	for _, row := range failures[1:] {
		others = append(others, row.Name)
	}
	if len(others) > 0 {
		p.message += "; nor did these pass: " + some(others)
	}
	v.blameGPU(g, p)
}

// telling ranks failures by how much they say about the cause.
func telling(row report.Row) int {
	switch {
	case row.Ailment != nil:
		return 2
	case row.Status.Broken():
		return 1
	}
	return 0
}

func failureWords(row report.Row) string {
	words := cmp.Or(gist(row.Detail), "it ended in "+string(row.Status))
	if row.Ailment != nil {
		words += " (" + string(row.Ailment.Symptom) + ")"
	}
	return words
}

// judgeCoverage names the nodes that lack a kind of report that most have.
func judgeCoverage(v *verdicts, reports []*digest) {
	nodes := map[string]bool{}
	nodesByRun := sets[run, string]{}
	for _, d := range reports {
		nodes[d.node] = true
		nodesByRun.add(d.run, d.node)
	}
	for usual, have := range nodesByRun {
		if 2*len(have) <= len(nodes) {
			continue
		}
		for node := range nodes {
			if !have[node] && !v.silent[node] {
				v.notJudged.add("there is no report of "+usual.words()+", which most nodes have", "", node)
			}
		}
	}
}
