package doctor

import (
	"fmt"
	"io"
	"strings"

	"zetest/cmd/zetest/internal/output"
)

// WriteText prints the findings, then the inventory, then the verdict.
func (r Report) WriteText(w io.Writer) {
	source := ""
	if !r.Live {
		source = ", from a tree of files"
	}
	fmt.Fprintf(w, "target %s%s; zetest %s\n\n", r.Target.Label(), source, r.Version)
	for _, finding := range r.Findings {
		finding.write(w)
		fmt.Fprintln(w)
	}
	var rows [][]string
	for _, layer := range r.Stack {
		rows = append(rows, []string{layer.Name, layer.Detail})
	}
	output.Table(w, "", rows)
	fmt.Fprintf(w, "\n%s\n", r.Verdict)
}

var colours = map[Severity]output.Colour{Error: output.Red, Warn: output.Yellow, Info: output.Dim}

func (f Finding) write(w io.Writer) {
	fmt.Fprintf(w, "%s %s: %s\n", output.Paint(w, colours[f.Severity], string(f.Severity)), f.Code, output.Line(f.Message))
	fmt.Fprint(w, output.Block("  ", strings.Join(f.Evidence, "\n")))
	if f.Fix != "" {
		fmt.Fprint(w, "  fix:\n", output.Block("    ", f.Fix))
	}
}

// WriteJUnit writes a case for each finding. With no error, the verdict is one
// more, which counts as skipped if nothing was run.
func (r Report) WriteJUnit(w io.Writer) error {
	suite := output.Suite{Name: "doctor on " + r.Target.Label()}
	for _, layer := range r.Stack {
		suite.Properties = append(suite.Properties, output.Property{Name: layer.Name, Value: layer.Detail})
	}
	for _, finding := range r.Findings {
		var text strings.Builder
		finding.write(&text)
		test := output.Case{Name: string(finding.Code), Class: "doctor"}
		message := &output.Message{Summary: finding.Message, Text: text.String()}
		switch {
		case finding.Severity == Error:
			test.Failure = message
		case finding.Code == unknown:
			test.Skipped = message
		default:
			test.Note = message.Text
		}
		suite.Cases = append(suite.Cases, test)
	}
	if len(r.Errors()) == 0 {
		test := output.Case{Name: "verdict", Class: "doctor", Note: r.Verdict}
		if !r.Live {
			test.Skipped = &output.Message{Summary: r.Verdict}
		}
		suite.Cases = append(suite.Cases, test)
	}
	return output.JUnit(w, suite)
}
