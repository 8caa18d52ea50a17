package report

import (
	"fmt"
	"io"
	"slices"

	"zetest/cmd/zetest/internal/output"
)

// Where names the device.
func (c Change) Where() string {
	if c.Device == NoDevice {
		return wholeStack
	}
	return fmt.Sprintf("Device %d: %s", c.Device, c.DeviceName)
}

// Label is the name, with the parameters.
func (c Change) Label() string { return c.Parameters.label(c.Name) }

// Text is one side of a change in words.
func (c Change) Text(s Side) string {
	switch {
	case s.Status == "":
		return "absent"
	case s.Median != nil:
		return figure(*s.Median, c.Unit)
	}
	return string(s.Status)
}

// Difference is the change of a figure and how likely it is to be chance, or "".
func (c Change) Difference() string {
	if c.Percent == nil {
		return ""
	}
	return fmt.Sprintf("%+.1f%% (p=%.3f)", *c.Percent, *c.P)
}

// WriteText writes every figure, the checks that changed, and the verdict.
func (c *Comparison) WriteText(w io.Writer) {
	fmt.Fprintf(w, "Target %s\n", output.Line(c.Target.Label()))
	c.writeChanges(w)
	colour := output.Green
	if c.Regressions > 0 {
		colour = output.Red
	}
	fmt.Fprintf(w, "\n%s\n", output.Paint(w, colour, c.Summary()))
}

// Summary is the verdict in a line.
func (c *Comparison) Summary() string {
	return fmt.Sprintf("%s in %s", output.Count(c.Regressions, "regression"), output.Count(len(c.Changes), "result"))
}

// Shown leaves out the results that have no figure and did not change.
func (c *Comparison) Shown() []Change {
	return slices.DeleteFunc(slices.Clone(c.Changes), func(c Change) bool { return c.Verdict == Same && c.Percent == nil })
}

func (c *Comparison) writeChanges(w io.Writer) {
	for _, line := range c.Stack {
		fmt.Fprintln(w, output.Line(line))
	}
	for shown := c.Shown(); len(shown) > 0; {
		first := shown[0]
		var rows [][]string
		for ; len(shown) > 0 && shown[0].Where() == first.Where(); shown = shown[1:] {
			change := shown[0]
			rows = append(rows, []string{string(change.Verdict), change.Label(), change.Text(change.Old), "->", change.Text(change.New), change.Difference()})
		}
		fmt.Fprintf(w, "\n%s\n", output.Line(first.Where()))
		output.Table(w, "  ", rows)
	}
}
