package render

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/output"
	"zetest/cmd/zetest/internal/report"
)

func withStatus(results []report.Result, statuses ...report.Status) []report.Result {
	others := func(r report.Result) bool { return !slices.Contains(statuses, r.Status) }
	return slices.DeleteFunc(slices.Clone(results), others)
}

// recap says in a sentence what a run of checks found.
func recap(checks *report.Checks) string {
	var parts []string
	add := func(one, many string, results []report.Result) {
		switch len(results) {
		case 0:
		case 1:
			parts = append(parts, results[0].Name+" "+one)
		default:
			parts = append(parts, fmt.Sprintf("%d checks %s", len(results), many))
		}
	}
	failed := withStatus(checks.Results, report.Fail, report.Error)
	add("failed", "failed, in "+strings.Join(groupCounts(failed), ", "), failed)
	add("was not run", "were not run", withStatus(checks.Results, report.NotRun))
	add("passed against expectation", "passed against expectation", withStatus(checks.Results, report.XPass))
	add("failed as expected", "failed as expected", withStatus(checks.Results, report.XFail))

	var known, otherWarnings []report.Result
	for _, warning := range withStatus(checks.Results, report.Warn) {
		if warning.KnownDefect != "" {
			known = append(known, warning)
		} else {
			otherWarnings = append(otherWarnings, warning)
		}
	}
	add("met a known defect", "met known defects", known)
	add("gave a warning", "gave warnings", otherWarnings)

	switch {
	case checks.Verdict() == report.Passed:
		parts = slices.Insert(parts, 0, "all that had to pass did")
	case checks.Error != "":
		parts = append(parts, "there was no device to check")
	case len(parts) == 0 && len(withStatus(checks.Results, report.Pass, report.Built)) > 0:
		parts = append(parts, "nothing had failed when the run was cut short")
	case len(parts) == 0:
		parts = append(parts, "no check ran")
	}
	if rounds := mostRuns(checks.Results); rounds > 1 {
		parts = append(parts, fmt.Sprintf("the soak got to round %d", rounds))
	}
	return strings.Join(parts, "; ") + "."
}

func mostRuns(results []report.Result) int {
	most := 0
	for _, result := range results {
		most = max(most, result.Runs)
	}
	return most
}

// nextStep says what to do about a run.
func nextStep(run report.Run) string {
	header := run.Head()
	const bugReport = "For a bug report, run this again with --format markdown."
	const caseReport = "A case that fails on other targets too is likely wrong itself. " +
		"For a bug report, attach its folder, and this run with --format markdown."
	rows := run.Rows()
	ailing := slices.IndexFunc(rows, func(row report.Row) bool { return row.Ailment.Serious() })
	has := func(statuses ...report.Status) bool {
		return slices.ContainsFunc(rows, func(row report.Row) bool { return slices.Contains(statuses, row.Status) })
	}
	brokenBuiltIn := func(row report.Row) bool {
		return row.Status.Broken() && report.Group(row.Name) != report.CaseGroup
	}
	caseNotRun := func(row report.Row) bool {
		return row.Status == report.NotRun && report.Group(row.Name) == report.CaseGroup
	}
	switch {
	case ailing >= 0 && report.Group(rows[ailing].Name) == report.CaseGroup: // a wild pointer resets a healthy GPU
		return rows[ailing].Ailment.Advice() + " " + caseReport
	case ailing >= 0:
		return rows[ailing].Ailment.Advice() + " " + bugReport
	case has(report.Fail, report.Error) && !slices.ContainsFunc(rows, brokenBuiltIn):
		return caseReport
	case has(report.Fail, report.Error):
		return zetestCommand(header, "doctor") + " looks for the cause in the install. " + bugReport
	case header.Interrupted:
		return "Run it again, to its end."
	case header.Error != "":
		return "Mend the cause above. " + bugReport
	case slices.ContainsFunc(rows, caseNotRun):
		return "Mend what kept the cases above from running, or leave them out with --skip."
	case has(report.XPass):
		return "Take what passes out of --expect-fail."
	case run.Verdict() != report.Passed:
		return "Add a check that this device can run and should pass; zetest list shows them all."
	case header.Target != report.TargetGPU:
		return "Run zetest all on a machine with an Intel GPU, as this target tests none."
	}
	return zetestCommand(header, "bench") + " measures how fast it is."
}

// zetestCommand is the line that runs a command on the same target and driver.
func zetestCommand(header *report.Header, name string) string {
	return output.Command(report.CommandLine(header.Target, header.Driver, name)...)
}
