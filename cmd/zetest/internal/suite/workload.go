package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func workloadChecks() []check.Check {
	return []check.Check{
		{
			Name:    "workload/matrix-product",
			Summary: "a matrix product, tiled through local memory",
			Level:   report.Quick,
			Module:  core,
			Run:     matrixProduct,
		},
		{
			Name:    "workload/reduction",
			Summary: "a million values are summed in two passes of a tree reduction",
			Module:  core,
			Run:     reduction,
		},
		{
			Name:    "workload/histogram",
			Summary: "a megabyte's bytes are counted with local and then global atomics",
			Needs:   atomicNeeds(32),
			Module:  atomicModule.Variant("int32"),
			Run:     histogram,
		},
	}
}

func matrixProduct(t *check.T) {
	const (
		tile    = 16 // as in kernels/workload.clh
		rows    = 7 * tile
		inner   = 10 * tile
		columns = 9 * tile
		// Small whole numbers make every sum exact, in any order and with or without fusing.
		valueLimit = 64
	)
	a := check.RandomBelow[float32](t, rows*inner, valueLimit)
	b := check.RandomBelow[float32](t, inner*columns, valueLimit)
	product := check.Output[float32](t, rows*columns)
	grid := check.Grid{
		Groups: ze.Dim{X: columns / tile, Y: rows / tile},
		Size:   ze.Dim{X: tile, Y: tile},
	}
	t.Launch("matrix_product", grid, check.Upload(t, a), check.Upload(t, b), product, ze.Value[uint32](inner))

	check.Equal(t, product, func(i int) float32 {
		row := i / columns
		column := i % columns
		var dot float32
		for k := range inner {
			dot += a[row*inner+k] * b[k*columns+column]
		}
		return dot
	})
}

func reduction(t *check.T) {
	const (
		values    = 1_000_003 // no multiple of the items, so some take one more than others
		groups    = 200
		groupSize = 128 // as in kernels/workload.clh
	)
	in := check.Random[uint32](t, values)
	src := check.Upload(t, in)
	partial := check.Output[uint32](t, groups)
	total := check.Output[uint32](t, 1)
	t.Do(func(l check.List) {
		l.Launch("reduce", check.Groups(groups, groupSize), src, ze.Value[uint32](values), partial)
		l.Barrier()
		l.Launch("reduce", check.Groups(1, groupSize), partial, ze.Value[uint32](groups), total)
	})

	wantPartial := make([]uint32, groups)
	var wantTotal uint32
	for i, value := range in {
		group := i / groupSize % groups
		wantPartial[group] += value
		wantTotal += value
	}
	check.Equal(t, partial.Named("first pass"), check.At(wantPartial))
	check.Equal(t, total.Named("second pass"), func(int) uint32 { return wantTotal })
}

func histogram(t *check.T) {
	const (
		words     = 262_147 // no multiple of the items, so some take one more than others
		groups    = 32
		binCount  = 256
		groupSize = binCount // each item passes one of its group's bins on to global memory
	)
	// Three bits in four are clear, so that some bins are hot.
	in := check.Generate(words, func(int) uint32 { return t.Rand.Uint32() & t.Rand.Uint32() })
	want := make([]uint32, binCount)
	bins := check.Upload(t, want)
	t.Launch("histogram", check.Groups(groups, groupSize), check.Upload(t, in), ze.Value[uint32](words), bins)

	for _, word := range in {
		for i := range wordBytes {
			bin := byte(word >> (8 * i))
			want[bin]++
		}
	}
	check.Equal(t, bins, check.At(want))
}
