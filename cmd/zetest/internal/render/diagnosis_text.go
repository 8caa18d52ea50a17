package render

import (
	"fmt"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// diagnosis writes the findings, then the inventory, then the verdict.
func (t *textWriter) diagnosis(d *report.Diagnosis) {
	source := ""
	if !d.Live {
		source = ", from a tree of files"
	}
	host := prefixed("; host ", d.Host.Label)
	t.line(fmt.Sprintf("target %s%s; zetest %s%s", d.Target.Label(), source, d.FullVersion(), host))
	t.line("")
	for _, finding := range d.Findings {
		t.finding(finding)
		t.line("")
	}
	var rows [][]string
	for _, layer := range d.Stack {
		rows = append(rows, []string{layer.Name, layer.Detail})
	}
	t.table("", rows)
	t.heading(d.Verdict)
}

func severityColour(severity report.Severity) colour {
	switch severity {
	case report.SeverityError:
		return bad
	case report.SeverityWarn:
		return doubtful
	}
	return unimportant
}

func (t *textWriter) finding(finding report.Finding) {
	t.WriteString(t.paint(severityColour(finding.Severity), string(finding.Severity)))
	t.line(fmt.Sprintf(" %s: %s", finding.Code, finding.Message))
	t.block("  ", strings.Join(finding.Evidence, "\n"))
	if finding.Fix != "" {
		t.line("  fix:")
		t.block("    ", finding.Fix)
	}
}

// Findings gives findings as plain text, as doctor prints them.
func Findings(findings ...report.Finding) string {
	var text textWriter
	for _, finding := range findings {
		text.finding(finding)
	}
	return text.String()
}
