package suite

import (
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

const (
	atomics                      kernels.Module = "atomic"
	atomicCells, atomicGroupSize                = 4, 64
)

type word interface{ uint32 | uint64 }

// contention is one of the operations in kernels/atomic.cl. Each commutes, so any order gives the same cells.
type contention[E word] struct {
	name, summary string
	groups        int
	start         []E // random if nil
	apply         func(cell []E, x E)
}

func (c contention[E]) run(t *check.T, space string) {
	sets := 1
	if space == "local" {
		sets = c.groups
	}
	in, want := check.Random[E](t, c.groups*atomicGroupSize), check.Random[E](t, sets*atomicCells)
	if c.start != nil {
		want = slices.Repeat(c.start, sets)
	}
	cells := check.Upload(t, want)
	t.Launch(strings.ReplaceAll(c.name, "-", "_")+"_"+space, check.Groups(c.groups, atomicGroupSize), check.Upload(t, in), cells)
	for i, x := range in {
		c.apply(want[i/atomicGroupSize%sets*atomicCells:], x)
	}
	check.Equal(t, cells.Named(space), check.At(want))
}

func atomicChecks[E word](bits int) (checks []check.Check) {
	width := fmt.Sprintf("int%d", bits)
	module, sign := atomics.Variant(width), E(1)<<(bits-1)
	adds := contention[E]{"add", "contended adds and subtractions give exact totals", 1024, nil, func(cell []E, x E) {
		cell[0] += 3
		cell[1] += x
		cell[2+x%2] -= x
	}}
	for _, c := range []contention[E]{
		adds,
		{"min-max", "contended signed and unsigned minimum and maximum", 256, []E{^E(0), 0, sign - 1, sign}, func(cell []E, x E) {
			cell[0], cell[1] = min(cell[0], x), max(cell[1], x)
			cell[2], cell[3] = min(cell[2]^sign, x^sign)^sign, max(cell[3]^sign, x^sign)^sign
		}},
		{"bitwise", "contended and, or and xor", 64, []E{^E(0), 0, 0, 0}, func(cell []E, x E) {
			if bit := E(1) << (x / 256 % E(bits)); x%256 == 0 {
				cell[0] &^= bit
				cell[1] |= bit
			}
			cell[2+x%2] ^= x
		}},
		// Few groups, since the tries grow with the square of the items.
		{"compare-exchange", "contended compare-and-exchange loops lose no update", 16, nil, func(cell []E, x E) { cell[x%atomicCells] += x }},
	} {
		for _, space := range []string{"global", "local"} {
			checks = append(checks, check.Check{
				Name: fmt.Sprintf("atomic/%s/%s/%s", c.name, space, width), Summary: c.summary + ", in " + space + " memory",
				Needs: atomicNeeds(bits), Module: module, Run: func(t *check.T) { c.run(t, space) },
			})
		}
	}
	checks = append(checks, check.Check{
		Name: "atomic/returned-values/" + width, Summary: "increments and exchanges return each old value exactly once",
		Needs: atomicNeeds(bits), Module: module, Run: takeTurns[E],
	})
	return append(checks, atEachSize(check.Check{
		Name: "atomic/subgroup-add/" + width, Summary: "contended adds give exact totals at each subgroup size",
		Needs: atomicNeeds(bits), Module: module,
	}, func(t *check.T, _ int) {
		adds.run(t, "global")
		adds.run(t, "local")
	})...)
}

func contentionChecks() []check.Check {
	return slices.Concat(atomicChecks[uint32](32), atomicChecks[uint64](64))
}

func takeTurns[E word](t *check.T) {
	const n = 8192
	in, start := check.Random[E](t, n), []E{1<<32 - n/2, E(t.Rand.Uint64())} // the tickets carry, or wrap
	cells, tickets, swapped := check.Upload(t, start), check.Output[E](t, n), check.Output[E](t, n)
	t.Launch("take_turns", check.Items(n), check.Upload(t, in), cells, tickets, swapped)

	check.Equal(t, cells.Part("counter", 0, 1), func(int) E { return start[0] + n })
	eachOnce(t, check.Generate(n, func(i int) E { return start[0] + E(i) }), tickets.Named("tickets"))
	eachOnce(t, append(in, start[1]), swapped.Named("exchanged"), cells.Part("left after the exchanges", 1, 2))
}

// eachOnce checks that the buffers hold the values, in any order.
func eachOnce[E word](t *check.T, values []E, buffers ...*check.Buffer[E]) {
	left := map[E]int{}
	for _, v := range values {
		left[v]++
	}
	for _, b := range buffers {
		check.Each(t, b, func(_ int, got E) string {
			if left[got]--; left[got] < 0 {
				return fmt.Sprintf("expected a value that no other item has, got %d", got)
			}
			return ""
		})
	}
}
