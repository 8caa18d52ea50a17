package report

import (
	"fmt"
	"io"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
)

// WriteJUnit writes a suite for each device.
func (c *Checks) WriteJUnit(w io.Writer) error {
	var suites []output.Suite
	results := c.Results
	if c.Error != "" { // or a reader would see no tests, and no reason
		results = []Result{{Name: "stack/usable", Device: NoDevice, Status: check.Error, Detail: c.Error}}
	}
	for i, r := range results {
		if i == 0 || results[i-1].Device != r.Device {
			suites = append(suites, output.Suite{
				Name: fmt.Sprintf("Target %s. %s", c.Target.Label(), c.DeviceTitle(r.Device)),
				Properties: []output.Property{
					{Name: "target", Value: string(c.Target)},
					{Name: "driver_override", Value: c.Driver},
					{Name: "zetest", Value: c.Version},
					{Name: "seed", Value: fmt.Sprint(c.Seed)},
				},
			})
		}
		suite := &suites[len(suites)-1]
		suite.Cases = append(suite.Cases, c.junitCase(r))
	}
	return output.JUnit(w, suites...)
}

func (c *Checks) junitCase(r Result) output.Case {
	test := output.Case{Name: r.Name, Class: "zetest." + string(c.Target), Seconds: output.Seconds(r.Seconds)}
	if r.Device != NoDevice {
		test.Class += fmt.Sprintf(".device%d", r.Device)
	}
	text := strings.TrimSuffix(fmt.Sprintf("%s: %s", r.Status, r.Detail), ": ")
	if r.Runs > 1 {
		text += fmt.Sprintf("\nfailed %d of %d runs", r.Failures, r.Runs)
	}
	if r.Rerun != "" {
		text += "\nrerun: " + r.Rerun
	}
	summary, _, _ := strings.Cut(text, "\n")
	message := &output.Message{Summary: summary, Text: text}
	switch r.Status {
	case check.Fail, check.XPass:
		test.Failure = message
	case check.Error:
		test.Error = message
	case check.Skip, check.NotRun, check.XFail:
		test.Skipped = message
	case check.Built:
		test.Note = text + "\ncompiled and submitted, but nothing executed"
	case check.Warn, check.Pass:
		test.Note = text
	}
	return test
}
