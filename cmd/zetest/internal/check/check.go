// Package check is the harness that checks are written against. It owns
// allocation, clean-up, guard bytes and mismatch reports; a check never prints.
// All but [Settle] runs in a worker.
package check

import (
	"time"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
)

// Check is one question put to a device.
type Check struct {
	Name    string
	Summary string
	Level   report.Level
	Needs   []Need
	// Module holds the kernels that the check launches by name.
	Module kernels.Module
	// Lenient, if set, is why the specifications leave this check's result open. Wrong values or a
	// refused build are then a warning. A crash, a hang, an overrun or any other refusal is never excused.
	Lenient string
	// Sidesteps is a known defect that this check failed on in an earlier release, and now leaves to a narrow one.
	Sidesteps *defect.Defect
	// CrashesBuild is a known defect by which the compiler dies on Module. On a stack that has it, the
	// module is not built beforehand, and the check gets a worker of its own. See [Check.ExcuseCrash].
	CrashesBuild *defect.Defect
	Run          func(t *T)
}

// Names lists the checks' names.
func Names(checks []Check) []string {
	names := make([]string, len(checks))
	for i, c := range checks {
		names[i] = c.Name
	}
	return names
}

// Settings are what the user chose for a run.
type Settings struct {
	Target report.Target
	Level  report.Level
	Seed   uint32
	// Named says that the user asked for this check by its exact name.
	Named bool
	// Timeout is how long the check, or each [T.Step] of it, has before it counts as hung.
	Timeout time.Duration
}
