package render

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"zetest/cmd/zetest/internal/report"
)

// savedTexts are the reports that releases have saved, of every kind.
func savedTexts(t testing.TB) map[string][]byte {
	const folder = "../report/testdata/"
	paths, _ := filepath.Glob(folder + "*/*.json")
	if len(paths) == 0 {
		t.Fatal("no saved reports")
	}
	texts := map[string][]byte{}
	for _, path := range paths {
		texts[strings.TrimPrefix(path, folder)], _ = os.ReadFile(path)
	}
	return texts
}

func rendered(t testing.TB, document report.Document, options Options) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, document, options); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// hostile tries to be markup in every format.
const hostile = "=cmd|'x'<script>alert(1)</script>\x1b[2J\u202e\u009b\r\"]]>&@owner [a](b)\n```\n# heading `"

// freeText matches each string of a report but those that must be one of a few words, or a time.
var freeText = regexp.MustCompile(`(?m)^( +(?:"(\w+)": )?)".*"(,?)$`)

func withHostileText(text []byte) []byte {
	quoted, _ := json.Marshal(hostile)
	fixed := regexp.MustCompile(`^(kind|status|level|started|better)$`)
	return freeText.ReplaceAllFunc(text, func(line []byte) []byte {
		parts := freeText.FindSubmatch(line)
		if fixed.Match(parts[2]) {
			return line
		}
		// The old text stays at the end, so that names stay distinct.
		oldText := line[len(parts[1])+1:]
		return fmt.Appendf(nil, "%s%s%s", parts[1], quoted[:len(quoted)-1], oldText)
	})
}

func TestForeignTextStaysText(t *testing.T) {
	for name, text := range savedTexts(t) {
		saved, err := report.Read(bytes.NewReader(withHostileText(text)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, format := range Formats(report.KindOf(saved.Document)) {
			t.Run(name+"/"+string(format), func(t *testing.T) {
				for _, every := range []bool{false, true} {
					options := Options{Format: format, EveryCheck: every, EveryKernel: every}
					expectInert(t, format, rendered(t, saved.Document, options))
				}
			})
		}
	}
}

func expectInert(t *testing.T, format Format, text string) {
	t.Helper()
	if format == NodeList && text == "" { // it leaves out a name that Slurm would misread
		return
	}
	if !strings.Contains(text, "alert(1)") {
		t.Fatal("the text was dropped")
	}
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
		t.Errorf("a control character got through: %q", text[max(i-60, 0):i+1])
	}
	switch format {
	case HTML:
		if strings.Contains(text, "<script") {
			t.Error("a tag got through")
		}
	case JUnit:
		var document struct{}
		if err := xml.Unmarshal([]byte(text), &document); err != nil || strings.Contains(text, "<script") {
			t.Errorf("got %v", err)
		}
	case JSON:
		if !json.Valid([]byte(text)) {
			t.Error("it is not JSON")
		}
	case CSV:
		expectNoFormula(t, text)
	case Markdown:
		if prose := outsideCode(text); strings.Contains(prose, "alert") || strings.Contains(prose, "heading") {
			t.Errorf("outside code spans and fences:\n%s", prose)
		}
	}
}

func expectNoFormula(t *testing.T, text string) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for i, cell := range row {
			if strings.HasPrefix(cell, "=") {
				t.Errorf("column %s holds a formula", csvColumns[i])
			}
		}
	}
}

// outsideCode drops fenced blocks and code spans by CommonMark's rules: a fence ends at a line of at
// least as many backticks, and a span at the next run of just as many.
func outsideCode(page string) string {
	runs := regexp.MustCompile("`+")
	var prose strings.Builder
	fence := ""
	for line := range strings.Lines(page) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, "`") == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "```"):
			fence = runs.FindString(line)
		default:
			open := ""
			marks := runs.FindAllString(line, -1)
			for i, piece := range runs.Split(line, -1) {
				if open == "" {
					prose.WriteString(piece)
				}
				switch {
				case i == len(marks):
				case open == "":
					open = marks[i]
				case open == marks[i]:
					open = ""
				}
			}
		}
	}
	return prose.String()
}

// FuzzAnyReportRenders starts from the small reports, as the fuzzer crawls on large ones.
func FuzzAnyReportRenders(f *testing.F) {
	for _, text := range savedTexts(f) {
		if len(text) < 4096 {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		saved, err := report.Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, format := range Formats(report.KindOf(saved.Document)) {
			page := rendered(t, saved.Document, Options{Format: format})
			if format == Markdown && strings.Count(page, "\n") > mostMarkdownLines {
				t.Errorf("too long:\n%s", page)
			}
		}
	})
}

func TestTheRecapOfASoundRunThatWasCutShort(t *testing.T) {
	checks := &report.Checks{Header: report.Header{Interrupted: true}}
	checks.Results = []report.Result{{Row: report.Row{Name: "call/kernel", Status: report.Pass}, Runs: 7}}
	const want = "nothing had failed when the run was cut short; the soak got to round 7."
	if got := recap(checks); got != want {
		t.Errorf("got %q", got)
	}
}
