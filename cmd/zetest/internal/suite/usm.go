package suite

import "zetest/cmd/zetest/internal/check"

func usmChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "usm/round-trip",
		Summary: "host memory reaches a kernel through device memory, and comes back",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			// The odd group size leaves each group's last subgroup partly empty.
			for _, grid := range []check.Grid{check.Groups(1, 8), check.Groups(15875, 63)} {
				n := grid.Groups.X * grid.Size.X
				in := check.RandomBelow[int32](t, n, 32)
				sent := check.New(t, check.Host, 16, n, check.From(in))
				back := check.New[int32](t, check.Host, 16, n, nil)
				src, dst := check.Output[int32](t, n), check.Output[int32](t, n)
				t.Do(func(l check.List) {
					l.Copy(src, sent)
					l.Barrier()
					l.Launch("add_index", grid, src, dst)
					l.Barrier()
					l.Copy(back, dst)
				})
				check.Equal(t, back, func(i int) int32 { return in[i] + int32(i) })
			}
		},
	}}
}
