package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func workloadChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "workload/matrix-product",
		Summary: "a matrix product, tiled through local memory",
		Level:   check.Quick,
		Module:  core,
		Run: func(t *check.T) {
			const rows, inner, columns, tile = 112, 160, 144, 16
			// Small whole numbers make every sum exact, in any order and with or without fusing.
			a, b := check.RandomBelow[float32](t, rows*inner, 64), check.RandomBelow[float32](t, inner*columns, 64)
			c := check.Output[float32](t, rows*columns)
			grid := check.Grid{Groups: ze.Dim{X: columns / tile, Y: rows / tile}, Size: ze.Dim{X: tile, Y: tile}}
			t.Launch("matrix_product", grid, check.Upload(t, a), check.Upload(t, b), c, ze.Value[uint32](inner))
			check.Equal(t, c, func(i int) (dot float32) {
				for k := range inner {
					dot += a[i/columns*inner+k] * b[k*columns+i%columns]
				}
				return dot
			})
		},
	}, check.Check{
		Name:    "workload/reduction",
		Summary: "a million values are summed in two passes of a tree reduction",
		Module:  core,
		Run: func(t *check.T) {
			const n, groups, size = 1_000_003, 200, 128
			in := check.Random[uint32](t, n)
			src, partial, total := check.Upload(t, in), check.Output[uint32](t, groups), check.Output[uint32](t, 1)
			t.Do(func(l check.List) {
				l.Launch("reduce", check.Groups(groups, size), src, ze.Value[uint32](n), partial)
				l.Barrier()
				l.Launch("reduce", check.Groups(1, size), partial, ze.Value[uint32](groups), total)
			})
			var want [groups]uint32
			for i, v := range in {
				want[i/size%groups] += v
			}
			check.Equal(t, partial.Named("first pass"), check.At(want[:]))
			check.Equal(t, total.Named("second pass"), func(int) uint32 { return uint32(sum(widen(in))) })
		},
	}, check.Check{
		Name:    "workload/histogram",
		Summary: "a megabyte's bytes are counted with local and then global atomics",
		Needs:   atomicNeeds(32),
		Module:  atomics.Variant("int32"),
		Run: func(t *check.T) {
			const n = 262_147
			in := check.Generate(n, func(int) uint32 { return t.Rand.Uint32() & t.Rand.Uint32() }) // skewed, so that some bins are hot
			want := make([]uint32, 256)
			bins := check.Upload(t, want)
			t.Launch("histogram", check.Groups(32, 256), check.Upload(t, in), ze.Value[uint32](n), bins)
			for _, v := range in {
				for shift := 0; shift < 32; shift += 8 {
					want[v>>shift&255]++
				}
			}
			check.Equal(t, bins, check.At(want))
		},
	}}
}
