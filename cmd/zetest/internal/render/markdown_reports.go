package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

func (m *markdown) checks(checks *report.Checks) {
	m.add("# zetest: checks", "")
	m.fact("Verdict", verdictLine(checks))
	m.fact("Recap", recap(checks))
	settings := fmt.Sprintf("level %s, seed %d", checks.Level, checks.Seed)
	if checks.Strict {
		settings += ", strict"
	}
	m.fact("Settings", settings)
	m.stack(&checks.Header)
	m.problems(&checks.Header, checks.Results)
	m.findings(checks.Findings)
	if len(checks.Results) == 0 {
		return
	}
	var groups []string
	for _, line := range groupLines(checks.Results) {
		groups = append(groups, strings.TrimSpace(fmt.Sprintf("%-7s %-8s  %s", line.status, line.name, line.remark)))
	}
	const everyGroup = 20
	m.section("Groups, over all devices")
	m.fence(clip(groups, everyGroup))
}

func (m *markdown) benchmarks(document *report.Benchmarks) {
	m.add("# zetest: benchmarks", "")
	m.fact("Verdict", verdictLine(document))
	m.stack(&document.Header)
	var results []report.Result
	var figures []string
	for _, b := range document.Results {
		results = append(results, report.Result{Row: b.Row, Rerun: benchmarkRerun(&document.Header, b)})
		if line := describeBenchmark(b); line.Figure != "" && !b.Swept {
			text := fmt.Sprintf("device %d  %-58s %s %s", b.Device, line.Label, line.Figure, line.Spread)
			figures = append(figures, strings.TrimSpace(text+"  "+sensorRemarks(b)))
		}
	}
	m.problems(&document.Header, results)
	m.findings(document.Findings)
	// What fails the run comes first, as the end may be cut.
	if lines := append(shortfalls(document), figures...); len(lines) > 0 {
		const linesPerEntry = 3
		m.section("Figures")
		m.fence(clip(lines, linesPerEntry*m.entries))
	}
}

func benchmarkRerun(header *report.Header, b report.Benchmark) string {
	if !b.Status.Broken() || report.AboutStack(b.Name) {
		return ""
	}
	words := report.CommandLine(header.Target, header.Driver, "bench", b.Name)
	if b.Swept {
		words = append(words, "--sweep")
	}
	return output.Command(append(words, "--device", fmt.Sprint(b.Device))...)
}

// shortfalls are the missed gates and the regressions.
func shortfalls(document *report.Benchmarks) []string {
	var lines []string
	for _, gate := range document.Gates {
		if !gate.Met {
			lines = append(lines, "missed    "+gate.Name+" "+describeGate(document, gate))
		}
	}
	if document.Comparison == nil {
		return lines
	}
	lines = append(lines, document.Comparison.Stack...)
	for _, change := range shownChanges(document.Comparison) {
		if line := describeChange(change); change.Verdict == report.Regressed {
			lines = append(lines, fmt.Sprintf("regressed %s on device %d: %s -> %s",
				line.Label, change.Device, line.Old, line.New))
		}
	}
	return lines
}

func (m *markdown) diagnosis(d *report.Diagnosis) {
	m.add("# zetest: doctor", "")
	m.fact("Verdict", d.Verdict)
	for _, o := range d.Outlook {
		title := o.API.Title()
		if title == string(o.API) { // one that this release does not know is the report's own text
			title = codeSpan(title)
		}
		m.fact(title, prospectText(o))
	}
	m.fact("Target", d.Target.Label())
	rerun := report.CommandLine(d.Target, "", "doctor")
	if d.Program != nil {
		rerun = slices.Concat(rerun, []string{"--"}, d.Program.Command)
	}
	m.fact("Rerun", output.Command(rerun...))
	m.machine(d.Build, d.Host)
	m.libraries(d.Libraries)
	m.findings(d.Findings)
	if d.Program != nil {
		m.section("Program")
		m.fence(some(m.room, programLines(d.Program), "line", func(line string) []string { return []string{line} }))
	}

	// Each GPU adds lines of the same names, so cutting those keeps every library.
	const everyName = 20
	var inventory []string
	sameNames := partition.By(d.Stack, func(layer report.Layer) string { return layer.Name })
	for _, layers := range sameNames[:min(len(sameNames), everyName)] {
		inventory = append(inventory, some(m.room, layers, "line", func(layer report.Layer) []string {
			return []string{fmt.Sprintf("%-14s %s", layer.Name, layer.Detail)}
		})...)
	}
	m.section("Inventory")
	m.fence(inventory)
}

// stack adds every version, and the devices.
func (m *markdown) stack(header *report.Header) {
	m.fact("Target", string(header.Target)+": "+header.Target.Meaning())
	m.machine(header.Build, header.Host)
	m.fact("Loader", header.Loader)
	m.libraries(header.Libraries)
	m.fact("Driver replaced by", header.Driver)
	cause, _, _ := strings.Cut(header.Error, "\n") // the rest repeats the findings
	m.fact("Error", cause)
	if len(header.Devices) == 0 {
		return
	}
	m.section("Devices")
	m.fence(some(m.room, partition.By(header.Devices, deviceKind), "kind", func(alike []report.Device) []string {
		var places []string
		for _, device := range alike {
			places = append(places, fmt.Sprint(device.Index)+prefixed(" at ", device.PCIAddress))
		}
		return []string{deviceKind(alike[0]), "    device " + strings.Join(places, ", ")}
	}))
}

// deviceKind is what like devices have in common.
func deviceKind(d report.Device) string {
	if !d.Usable() {
		return fmt.Sprintf("%s (%s), not usable", d.Name, deviceID(d))
	}
	return fmt.Sprintf("%s (%s), driver %s, %s", d.Name, deviceID(d), d.DriverVersion, deviceVersions(d))
}

func (m *markdown) machine(build report.Build, host report.Host) {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(host.Environment)) {
		settings = append(settings, name+"="+host.Environment[name])
	}
	m.fact("Host", host.Label)
	m.fact("zetest", build.FullVersion())
	m.fact("Distribution", host.Distribution)
	m.fact("Linux", host.Kernel)
	m.fact("Environment", strings.Join(settings, " "))
}

func (m *markdown) libraries(libraries report.Libraries) {
	m.fact("Compiler (IGC)", libraries.Compiler)
	m.fact("gmmlib", libraries.Gmmlib)
}

func (m *markdown) problems(header *report.Header, results []report.Result) {
	problems := problemsOf(results)
	if len(problems) == 0 {
		return
	}
	m.section("What went wrong")
	m.fence(some(m.room, problems, "kind", func(p problem) []string {
		title := fmt.Sprintf("%s: %s", p[0].Status, p.title(header))
		return append([]string{title}, indented(p.lines(m.evidence))...)
	}))
}

func (m *markdown) findings(findings []report.Finding) {
	m.section("Doctor's findings")
	switch {
	case findings == nil:
		m.add("None were recorded; `zetest doctor` gives them.")
	case len(findings) == 0:
		m.add("Doctor finds nothing to remark on.")
	default:
		m.fence(some(m.room, findings, "finding", m.findingLines))
	}
}

func (m *markdown) findingLines(finding report.Finding) []string {
	title := fmt.Sprintf("%s %s: %s", finding.Severity, finding.Code, finding.Message)
	if finding.Severity == report.SeverityInfo {
		return []string{title}
	}
	evidence := clip(finding.Evidence, m.evidence/2)
	fix := clip(splitLines(finding.Fix), m.evidence)
	return append([]string{title}, indented(slices.Concat(evidence, fix))...)
}
