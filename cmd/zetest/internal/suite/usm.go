package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
)

func usmChecks() []check.Check {
	return []check.Check{
		{
			Name:    "usm/round-trip",
			Summary: "host memory reaches a kernel through device memory, and comes back",
			Level:   report.Quick,
			Module:  core,
			Run:     roundTrip,
		},
	}
}

func roundTrip(t *check.T) {
	const (
		valueLimit    = 32
		hostAlignment = 16
	)
	grids := []check.Grid{
		check.Groups(1, 8),
		check.Groups(15875, 63), // the odd size leaves each group's last subgroup partly empty
	}
	for _, grid := range grids {
		items := grid.Groups.X * grid.Size.X
		in := check.RandomBelow[int32](t, items, valueLimit)
		sent := check.New(t, check.Host, hostAlignment, items, check.From(in))
		back := check.New[int32](t, check.Host, hostAlignment, items, nil)
		src := check.Output[int32](t, items)
		dst := check.Output[int32](t, items)
		t.Do(func(l check.List) {
			l.Copy(src, sent)
			l.Barrier()
			l.Launch("add_index", grid, src, dst)
			l.Barrier()
			l.Copy(back, dst)
		})
		check.Equal(t, back, func(i int) int32 { return in[i] + int32(i) })
	}
}
