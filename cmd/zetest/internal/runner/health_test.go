package runner

import (
	"testing"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
)

func TestWhatTheSimulatorLacksIsASkip(t *testing.T) {
	const lack = "driver noise\nzetest simulator: not modelled: the instruction dpas.8x8, in: dpas.8x8 (8|M0)"
	for name, c := range map[string]struct {
		crash worker.Crash
		want  check.Status
	}{
		"the simulator's own exit":          {worker.Crash{ExitCode: 77, LastWords: lack}, check.Skip},
		"a driver that exits with its code": {worker.Crash{ExitCode: 77, LastWords: "not modelled: this"}, check.Error},
		"a crash after its words":           {worker.Crash{ExitCode: 2, Signal: "SIGSEGV", LastWords: lack}, check.Error},
		"no decoder":                        {worker.Crash{ExitCode: 69, LastWords: "zetest simulator: no libiga64"}, check.Error},
	} {
		got := new(Health).Attempt(t.Context(), &stack.Stack{}, name, func() (check.Outcome, error) { return check.Outcome{}, &c.crash })
		const want = "the simulator does not model the instruction dpas.8x8, in: dpas.8x8 (8|M0)"
		if got.Status != c.want || got.Lost || c.want == check.Skip && got.Detail != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
