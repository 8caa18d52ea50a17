// Package report holds the results of a run of checks, and writes, reads and compares them.
package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/output"
)

// Checks is the document of "all" and "run".
type Checks struct {
	Header
	Level check.Level `json:"level"`
	Seed  uint32      `json:"seed"`
	// Strict says that a known defect counted as a failure.
	Strict  bool     `json:"strict,omitempty"`
	Results []Result `json:"results"`
}

// Result is one check on one device.
type Result struct {
	Name    string       `json:"name"`
	Device  int          `json:"device"` // a device's index, or NoDevice
	Status  check.Status `json:"status"`
	Detail  string       `json:"detail"`
	Seconds float64      `json:"seconds"`
	// Runs and Failures count the rounds of a soak.
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"`
	Rerun    string `json:"rerun,omitempty"`
	// KnownDefect is the ID of the defect of Intel's that explains the result.
	KnownDefect string `json:"known_defect,omitempty"`
}

// NoDevice is the device of a result about the whole stack.
const NoDevice = -1

// Verdict is what a run comes to.
type Verdict int

// The verdicts, which are also exit codes.
const (
	Passed      Verdict = 0
	Failed      Verdict = 1
	NothingRan  Verdict = 3
	Interrupted Verdict = 130
)

// Judge gives the verdict on a run whose results ended in these statuses.
func (h Header) Judge(statuses []check.Status) Verdict {
	switch {
	case h.Interrupted:
		return Interrupted
	case slices.ContainsFunc(statuses, func(s check.Status) bool { return s.Broken() || s == check.XPass || s == check.NotRun }):
		return Failed
	case slices.ContainsFunc(statuses, func(s check.Status) bool { return s.Good() || s == check.XFail }):
		return Passed
	}
	return NothingRan
}

// Summary is the verdict in a line. It says what was tested, since it is often quoted alone.
func (h Header) Summary(statuses []check.Status) string {
	verdict := h.Judge(statuses)
	line := map[Verdict]string{Passed: "PASSED", Failed: "FAILED", NothingRan: "NOTHING RAN", Interrupted: "INTERRUPTED"}[verdict]
	if verdict == Passed && h.Target.Dry() {
		line = "BUILT, NOT EXECUTED,"
	}
	line += " on target " + h.Target.Label()
	if h.Driver != "" {
		line += " with the driver replaced by " + output.Line(filepath.Base(h.Driver))
	}
	var counts []string
	for _, status := range check.Statuses {
		if n := len(slices.DeleteFunc(slices.Clone(statuses), func(s check.Status) bool { return s != status })); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(counts) == 0 {
		return line
	}
	return fmt.Sprintf("%s: %s, in %.1f s", line, strings.Join(counts, ", "), h.Seconds)
}

// Statuses lists the status of each result.
func (c *Checks) Statuses() []check.Status {
	statuses := make([]check.Status, len(c.Results))
	for i, r := range c.Results {
		statuses[i] = r.Status
	}
	return statuses
}

// Colour is how a terminal shows a status.
func Colour(s check.Status) output.Colour {
	switch {
	case s == check.Pass || s == check.Built:
		return output.Green
	case s.Broken() || s == check.XPass:
		return output.Red
	case s == check.Skip:
		return output.Dim
	}
	return output.Yellow
}
