package report

import "testing"

func TestOnlyAWorkingCheckPassesARun(t *testing.T) {
	check := func(status Status) Row { return Row{Name: "call/kernel", Status: status} }
	shutdownWarning := Row{Name: Shutdown, Status: Warn}
	for name, c := range map[string]struct {
		rows []Row
		want Verdict
	}{
		"a pass beside an expected failure": {[]Row{check(Pass), check(XFail), check(Skip)}, Passed},
		"a known defect":                    {[]Row{check(Warn)}, Passed},
		"only expected failures":            {[]Row{check(XFail), check(Skip)}, NothingPassed},
		"and a warning about the stack":     {[]Row{check(XFail), shutdownWarning}, NothingPassed},
		"and a check that warns":            {[]Row{check(XFail), check(Warn)}, NothingPassed},
		"nothing":                           {nil, NothingPassed},
		"a check that was not run":          {[]Row{check(Built), check(NotRun)}, Failed},
		"an unexpected pass":                {[]Row{check(Pass), check(XPass)}, Failed},
	} {
		if got := judge(Header{}, c.rows); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
		if got := judge(Header{Interrupted: true}, c.rows); got != Interrupted {
			t.Errorf("%s, interrupted: got %d", name, got)
		}
	}
}
