// Package render writes any report in any of its formats. It needs only the report,
// so a saved one comes out as it did when it was made.
//
// Every string in a report may come from a driver, a module or a file, and stays text in every format.
package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text       Format = "text"
	JSON       Format = "json"
	JUnit      Format = "junit"
	Markdown   Format = "markdown"
	CSV        Format = "csv"
	HTML       Format = "html"
	NodeList   Format = "nodelist"
	Prometheus Format = "prometheus"
)

// AllFormats are those of any kind of document.
var AllFormats = []Format{Text, JSON, JUnit, Markdown, CSV, HTML, NodeList, Prometheus}

// Formats lists those of one kind of document.
func Formats(kind report.Kind) []Format {
	switch kind {
	case report.KindChecks, report.KindDoctor:
		return []Format{Text, JSON, JUnit, Markdown, Prometheus}
	case report.KindBenchmarks:
		return []Format{Text, JSON, CSV, HTML, Markdown, Prometheus}
	case report.KindBurn:
		return []Format{Text, JSON, JUnit, HTML, Prometheus}
	case report.KindFleet:
		return []Format{Text, JSON, CSV, HTML, NodeList}
	case report.KindComparison:
		return []Format{Text, JSON, HTML}
	}
	return []Format{Text, JSON}
}

// Names gives formats as the command line has them.
func Names(formats []Format) []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = string(format)
	}
	return names
}

// Options say how to write a document.
type Options struct {
	Format Format
	// Colour and EveryCheck are for text. The second gives each check a line, and folds nothing.
	Colour, EveryCheck bool
	// EveryKernel adds all that is known of each module to the text of an inspection.
	EveryKernel bool
}

// Write writes the document.
func Write(w io.Writer, document report.Document, options Options) error {
	kind := report.KindOf(document)
	if !slices.Contains(Formats(kind), options.Format) {
		return fmt.Errorf("a report of kind %s has no %s format: use %s",
			kind, options.Format, strings.Join(Names(Formats(kind)), ", "))
	}
	switch options.Format {
	case JSON:
		return writeJSON(w, document)
	case JUnit:
		return writeJUnit(w, document)
	case Markdown:
		return writeMarkdown(w, document)
	case CSV:
		return writeCSV(w, document)
	case NodeList:
		return writeNodeList(w, document.(*report.Fleet))
	case Prometheus:
		return writePrometheus(w, document)
	case HTML:
		return writeHTML(w, document)
	}
	text := &textWriter{Options: options}
	text.document(document)
	_, err := io.WriteString(w, text.String())
	return err
}

// Summary is what a document comes to, for a log. It is "" for one that has no verdict.
func Summary(document report.Document) string {
	switch d := document.(type) {
	case report.Run:
		return strings.TrimSpace(d.Head().Error + "\n" + verdictLine(d))
	case *report.Devices:
		return d.Error
	case *report.Diagnosis:
		return d.Verdict
	case *report.Inspection:
		return inspectionSummary(d)
	case *report.Comparison:
		return comparisonSummary(d)
	case *report.Fleet:
		return fleetSummary(d)
	}
	return ""
}
