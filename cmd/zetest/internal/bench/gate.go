package bench

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"zetest/cmd/zetest/internal/report"
)

// ParseGate reads NAME=VALUE, where NAME is among names.
func ParseGate(bound report.Bound, text string, names []string) (report.Gate, error) {
	name, value, _ := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	limit, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || limit <= 0 || math.IsInf(limit, 0) || math.IsNaN(limit) {
		return report.Gate{}, fmt.Errorf("--%s %q: want NAME=VALUE, with a positive number that has no unit "+
			"or comma, such as compute/fp32=1500.5", bound, text)
	}
	if !slices.Contains(names, name) {
		return report.Gate{}, fmt.Errorf("--%s: %q is not the full name of a benchmark in this run", bound, name)
	}
	return report.Gate{Name: name, Bound: bound, Limit: limit}, nil
}

// ApplyGates judges each gate on each device.
func ApplyGates(document *report.Benchmarks, gates []report.Gate) {
	for _, device := range document.Devices {
		for _, gate := range gates {
			gate.Device = device.Index
			gate.Met = meets(gate, document.Gated(gate).Median)
			document.Gates = append(document.Gates, gate)
		}
	}
}

func meets(gate report.Gate, figure *float64) bool {
	switch {
	case figure == nil:
		return false
	case gate.Bound == report.AtLeast:
		return *figure >= gate.Limit
	}
	return *figure <= gate.Limit
}
