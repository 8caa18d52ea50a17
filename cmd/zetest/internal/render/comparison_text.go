package render

import (
	"fmt"
	"path/filepath"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

// changeLine is a change in words, for text and HTML alike.
type changeLine struct {
	Verdict  report.Trend
	Label    string
	Old, New string
	// Difference is the change of a figure and how likely that is to be chance, or "".
	Difference string
}

// changeSection is the changes on one device.
type changeSection struct {
	Title string
	Lines []changeLine
}

// shownChanges leaves out what has no figure and did not change, and what only follows from a missing device.
func shownChanges(comparison *report.Comparison) []report.Change {
	var shown []report.Change
	for _, change := range comparison.Changes {
		hasNews := change.Verdict != report.Same || change.Percent != nil
		if hasNews && !change.DeviceMissing {
			shown = append(shown, change)
		}
	}
	return shown
}

func changeSections(comparison *report.Comparison) []changeSection {
	var sections []changeSection
	for _, changes := range partition.By(shownChanges(comparison), changePlace) {
		section := changeSection{Title: changePlace(changes[0])}
		for _, change := range changes {
			section.Lines = append(section.Lines, describeChange(change))
		}
		sections = append(sections, section)
	}
	return sections
}

func changePlace(change report.Change) string {
	if change.Device == report.NoDevice {
		return wholeStack
	}
	return fmt.Sprintf("Device %d: %s", change.Device, change.DeviceName)
}

func describeChange(change report.Change) changeLine {
	line := changeLine{
		Verdict: change.Verdict,
		Label:   sizedName(change.Name, change.Parameters),
		Old:     describeSide(change.Old, change.Unit),
		New:     describeSide(change.New, change.Unit),
	}
	if change.Module != "" {
		line.Label = shortName(change.Name, nameColumnsBeforeFigures) + " in " + filepath.Base(change.Module)
		line.Difference, _, _ = strings.Cut(change.New.Detail, "\n")
	}
	if change.Percent != nil {
		line.Difference = fmt.Sprintf("%+.1f%% (p=%.3f)", *change.Percent, *change.P)
	}
	if change.Percent != nil && change.BestPercent != nil {
		line.Difference = fmt.Sprintf("%+.1f%% (%+.1f%% at best)", *change.Percent, *change.BestPercent)
	}
	return line
}

func describeSide(side report.Side, unit report.Unit) string {
	switch {
	case side.Status == "":
		return "absent"
	case side.Median != nil:
		return figure(*side.Median, unit)
	case side.Spill != nil && *side.Spill == 0:
		return "no spill"
	case side.Spill != nil:
		return "spills " + output.Bytes(*side.Spill)
	}
	return string(side.Status)
}

func comparisonSummary(comparison *report.Comparison) string {
	regressions := output.Count(comparison.Regressions, "regression")
	summary := regressions + " in " + output.Count(len(comparison.Changes), "result")
	fromMissing := 0
	for _, change := range comparison.Changes {
		if change.DeviceMissing {
			fromMissing++
		}
	}
	if fromMissing > 0 {
		summary += fmt.Sprintf("; a missing device accounts for %d", fromMissing)
	}
	return summary
}

func (t *textWriter) comparison(comparison *report.Comparison) {
	t.line("Target " + comparison.Target.Label())
	t.changes(comparison)
	t.line("")
	t.verdict(comparison.Regressions == 0, comparisonSummary(comparison))
}

func (t *textWriter) changes(comparison *report.Comparison) {
	for _, change := range comparison.Stack {
		t.line(change)
	}
	for _, section := range changeSections(comparison) {
		var rows [][]string
		for _, line := range section.Lines {
			rows = append(rows, []string{string(line.Verdict), line.Label, line.Old, "->", line.New, line.Difference})
		}
		t.heading(section.Title)
		t.table("  ", rows)
	}
}
