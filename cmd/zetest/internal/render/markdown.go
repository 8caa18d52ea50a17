package render

import (
	"fmt"
	"io"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

// mostMarkdownLines keeps a bug report short enough to be read.
const mostMarkdownLines = 120

// room is how much a Markdown report may say of each thing that can be many or long.
type room struct {
	// entries bounds each list: of problems, findings and devices.
	entries int
	// evidence bounds the lines about one entry.
	evidence int
}

// tighter cuts evidence before entries, since an entry's one line matters more than another's tenth.
func (r room) tighter() room {
	const leastEvidence, fewEntries = 1, 6
	switch {
	case r.evidence > leastEvidence+2:
		r.evidence--
	case r.entries > fewEntries:
		r.entries--
	case r.evidence > leastEvidence:
		r.evidence--
	default:
		r.entries--
	}
	return r
}

// writeMarkdown writes the fullest form of the report that fits. With one entry a list, any does.
func writeMarkdown(w io.Writer, document report.Document) error {
	m := &markdown{room: room{entries: 24, evidence: 12}}
	m.document(document)
	for len(m.lines) > mostMarkdownLines && m.entries > 1 {
		m = &markdown{room: m.tighter()}
		m.document(document)
	}
	_, err := io.WriteString(w, strings.Join(m.lines, "\n")+"\n")
	return err
}

// markdown builds a page. All that a report says goes in code spans and fences,
// where no site makes a link, a mention or a tag of it.
type markdown struct {
	room
	lines []string
}

func (m *markdown) document(document report.Document) {
	switch d := document.(type) {
	case *report.Checks:
		m.checks(d)
	case *report.Benchmarks:
		m.benchmarks(d)
	case *report.Diagnosis:
		m.diagnosis(d)
	}
}

// add takes lines that are Markdown already.
func (m *markdown) add(lines ...string) { m.lines = append(m.lines, lines...) }

func (m *markdown) section(title string) { m.add("", "## "+title, "") }

// fact adds an item to a list, unless its value is empty.
func (m *markdown) fact(name, value string) {
	if value != "" {
		m.add(fmt.Sprintf("- %s: %s", name, codeSpan(value)))
	}
}

// fence adds a block of plain text. Each of lines stays one line.
func (m *markdown) fence(lines []string) {
	const shortestFence = 3
	marks := backticks(strings.Join(lines, "\n"), shortestFence)
	m.add(marks + "text")
	for _, line := range lines {
		m.add(safeLine(line))
	}
	m.add(marks)
}

func codeSpan(text string) string {
	marks := backticks(text, 1)
	if len(marks) > 1 { // or a backtick at either end would join the marks
		text = " " + text + " "
	}
	return marks + safeLine(text) + marks
}

// backticks gives a run of at least this length, and longer than any in the text.
func backticks(text string, least int) string {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", max(longest+1, least))
}

// safeLine also bounds a line's length, as sites bound a comment's.
func safeLine(text string) string {
	const mostRunes = 500
	runes := []rune(output.Line(strings.ReplaceAll(text, "\t", "    ")))
	if len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "..."
	}
	return string(runes)
}

// some gives the lines of as many entries as there is room for, and counts the rest.
func some[T any](r room, entries []T, noun string, linesOf func(T) []string) []string {
	var lines []string
	shown := min(len(entries), r.entries)
	for _, entry := range entries[:shown] {
		lines = append(lines, linesOf(entry)...)
	}
	if left := len(entries) - shown; left > 0 {
		lines = append(lines, fmt.Sprintf("... and %s, which --format json has", output.Count(left, "more "+noun)))
	}
	return lines
}

func indented(lines []string) []string {
	shifted := make([]string, len(lines))
	for i, line := range lines {
		shifted[i] = "    " + line
	}
	return shifted
}
