package render

import (
	"fmt"
	"io"
	"strings"

	"zetest/cmd/zetest/internal/partition"
	"zetest/cmd/zetest/internal/report"
)

func writeJUnit(w io.Writer, document report.Document) error {
	switch d := document.(type) {
	case *report.Diagnosis:
		return encodeJUnit(w, []junitSuite{diagnosisSuite(d)})
	case *report.Burn:
		return encodeJUnit(w, checkSuites(&report.Checks{Header: d.Header, Seed: d.Settings.Seed, Results: d.Results}))
	}
	return encodeJUnit(w, checkSuites(document.(*report.Checks)))
}

// checkSuites makes a suite for each device.
func checkSuites(checks *report.Checks) []junitSuite {
	var suites []junitSuite
	for _, results := range partition.By(append(verdictResults(checks), checks.Results...), deviceOf) {
		suite := junitSuite{
			Name: fmt.Sprintf("Target %s. %s", checks.Target.Label(), deviceTitle(&checks.Header, results[0].Device)),
			Properties: []junitProperty{
				{Name: "target", Value: string(checks.Target)},
				{Name: "driver_override", Value: checks.Driver},
				{Name: "zetest", Value: checks.Version},
				{Name: "seed", Value: fmt.Sprint(checks.Seed)},
				{Name: "label", Value: checks.Host.Label},
				{Name: "compiler", Value: checks.Compiler},
			},
		}
		for _, result := range results {
			suite.add(checkCase(checks.Target, result))
		}
		suites = append(suites, suite)
	}
	return suites
}

// verdictResults stand for a bad verdict that no check shows. A reader of JUnit takes mere skips for a success.
func verdictResults(checks *report.Checks) []report.Result {
	row := report.Row{Device: report.NoDevice, Status: report.Error}
	switch {
	case checks.Error != "":
		row.Name = report.StackUsable
		row.Detail = checks.Error
	case checks.Verdict() == report.Interrupted || checks.Verdict() == report.NothingPassed:
		row.Name = report.StackVerdict
		row.Detail = verdictLine(checks)
	default:
		return nil
	}
	return []report.Result{{Row: row}}
}

func checkCase(target report.Target, result report.Result) junitCase {
	test := junitCase{Name: result.Name, Class: "zetest." + string(target), Seconds: junitSeconds(result.Seconds)}
	if result.Device != report.NoDevice {
		test.Class += fmt.Sprintf(".device%d", result.Device)
	}
	text := string(result.Status) + prefixed(": ", result.Detail)
	if result.Runs > 1 {
		text += fmt.Sprintf("\nfailed %d of %d runs", result.Failures, result.Runs)
	}
	text += prefixed("\nrerun: ", result.Rerun)
	summary, _, _ := strings.Cut(text, "\n")
	message := &junitMessage{Summary: summary, Text: text}
	switch result.Status {
	case report.Fail, report.XPass:
		test.Failure = message
	case report.Error:
		test.Error = message
	case report.Skip, report.NotRun, report.XFail:
		test.Skipped = message
	case report.Built:
		test.Note = text + "\ncompiled and submitted, but nothing executed"
	case report.Warn, report.Pass:
		test.Note = text
	}
	return test
}

// diagnosisSuite has a case for each finding. With no error, the verdict is one more.
func diagnosisSuite(d *report.Diagnosis) junitSuite {
	suite := junitSuite{Name: "doctor on " + d.Target.Label()}
	for _, layer := range d.Stack {
		suite.Properties = append(suite.Properties, junitProperty{Name: layer.Name, Value: layer.Detail})
	}
	if d.Program != nil {
		told := strings.Join(programLines(d.Program), "\n")
		suite.Properties = append(suite.Properties, junitProperty{Name: "program", Value: told})
	}
	for _, o := range d.Outlook {
		suite.Properties = append(suite.Properties, junitProperty{Name: o.API.Title(), Value: prospectText(o)})
	}
	for _, finding := range d.Findings {
		test := junitCase{Name: string(finding.Code), Class: "doctor"}
		message := &junitMessage{Summary: finding.Message, Text: Findings(finding)}
		switch {
		case finding.Severity == report.SeverityError:
			test.Failure = message
		case finding.Code == report.CodeUnknown:
			test.Skipped = message
		default:
			test.Note = message.Text
		}
		suite.add(test)
	}
	if len(report.Causes(d.Findings)) > 0 {
		return suite
	}
	verdict := junitCase{Name: "verdict", Class: "doctor", Note: d.Verdict}
	switch {
	case d.Interrupted:
		verdict.Error = &junitMessage{Summary: d.Verdict}
	case !d.Live:
		verdict.Skipped = &junitMessage{Summary: d.Verdict}
	}
	suite.add(verdict)
	return suite
}
