package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const atomicModule kernels.Module = "atomic"

const (
	atomicCells     = 4 // in one set, as in kernels/atomic.clh
	atomicGroupSize = 64
)

// atomicInteger is the types that kernels/atomic.cl is built for.
type atomicInteger interface{ uint32 | uint64 }

// addressSpace is the kind of memory that a kernel's pointer leads to, by its name in OpenCL C.
type addressSpace string

const (
	globalSpace  addressSpace = "global"
	localSpace   addressSpace = "local"
	privateSpace addressSpace = "private"
)

// setsOfCells is one in global memory, for which all items contend. In local memory each group has its own.
func (s addressSpace) setsOfCells(groups int) int {
	if s == localSpace {
		return groups
	}
	return 1
}

func atomicChecks() []check.Check {
	return slices.Concat(atomicChecksOf[uint32](32), atomicChecksOf[uint64](64))
}

// atomicChecksOf returns the checks for type E, which has so many bits.
func atomicChecksOf[E atomicInteger](bits int) []check.Check {
	typeName := fmt.Sprintf("int%d", bits)
	module := atomicModule.Variant(typeName)
	adds := contendedAdd[E]()
	contentions := []contention[E]{
		adds,
		contendedMinMax[E](bits),
		contendedBitwise[E](bits),
		contendedCompareExchange[E](),
	}

	var checks []check.Check
	for _, c := range contentions {
		for _, space := range []addressSpace{globalSpace, localSpace} {
			checks = append(checks, check.Check{
				Name:    fmt.Sprintf("atomic/%s/%s/%s", c.name, space, typeName),
				Summary: fmt.Sprintf("%s, in %s memory", c.summary, space),
				Needs:   atomicNeeds(bits),
				Module:  module,
				Run:     func(t *check.T) { c.run(t, space) },
			})
		}
	}
	checks = append(checks, check.Check{
		Name:    "atomic/returned-values/" + typeName,
		Summary: "increments and exchanges return each old value exactly once",
		Needs:   atomicNeeds(bits),
		Module:  module,
		Run:     takeTurns[E],
	})
	subgroupAdds := atEachSize(check.Check{
		Name:    "atomic/subgroup-add/" + typeName,
		Summary: "contended adds give exact totals at each subgroup size",
		Needs:   atomicNeeds(bits),
		Module:  module,
	}, func(t *check.T, _ int) {
		adds.run(t, globalSpace)
		adds.run(t, localSpace)
	})
	return append(checks, subgroupAdds...)
}

func atomicNeeds(bits int) []check.Need {
	if bits == 64 {
		return []check.Need{check.Atomics, check.Int64Atomics}
	}
	return []check.Need{check.Atomics}
}

// contention is one of the operations in kernels/atomic.cl. Each commutes, so any order gives the same cells.
type contention[E atomicInteger] struct {
	name    string
	summary string
	kernel  string // without the address space that ends its name
	groups  int
	start   []E // what a set of cells holds at first; random if nil
	// apply does on the host what an item with the input x does to its set of cells.
	apply func(cells []E, x E)
}

func contendedAdd[E atomicInteger]() contention[E] {
	return contention[E]{
		name:    "add",
		summary: "contended adds and subtractions give exact totals",
		kernel:  "add",
		groups:  1024,
		apply: func(cells []E, x E) {
			cells[0] += 3
			cells[1] += x
			cells[2+x%2] -= x
		},
	}
}

func contendedMinMax[E atomicInteger](bits int) contention[E] {
	sign := E(1) << (bits - 1)
	return contention[E]{
		name:    "min-max",
		summary: "contended signed and unsigned minimum and maximum",
		kernel:  "min_max",
		groups:  256,
		start:   []E{^E(0), 0, sign - 1, sign}, // the greatest and the least, unsigned and then signed
		apply: func(cells []E, x E) {
			cells[0] = min(cells[0], x)
			cells[1] = max(cells[1], x)
			// With their sign bits flipped, signed values sort as unsigned ones do.
			cells[2] = min(cells[2]^sign, x^sign) ^ sign
			cells[3] = max(cells[3]^sign, x^sign) ^ sign
		},
	}
}

func contendedBitwise[E atomicInteger](bits int) contention[E] {
	// Only one item in so many clears and sets a bit, or the cells would saturate whatever happened.
	const rarity = 256
	return contention[E]{
		name:    "bitwise",
		summary: "contended and, or and xor",
		kernel:  "bitwise",
		groups:  64,
		start:   []E{^E(0), 0, 0, 0},
		apply: func(cells []E, x E) {
			if x%rarity == 0 {
				bit := E(1) << (x / rarity % E(bits))
				cells[0] &^= bit
				cells[1] |= bit
			}
			cells[2+x%2] ^= x
		},
	}
}

func contendedCompareExchange[E atomicInteger]() contention[E] {
	return contention[E]{
		name:    "compare-exchange",
		summary: "contended compare-and-exchange loops lose no update",
		kernel:  "compare_exchange",
		groups:  16, // few, since the tries grow with the square of the items
		apply:   func(cells []E, x E) { cells[x%atomicCells] += x },
	}
}

func (c contention[E]) run(t *check.T, space addressSpace) {
	sets := space.setsOfCells(c.groups)
	in := check.Random[E](t, c.groups*atomicGroupSize)
	want := check.Random[E](t, sets*atomicCells)
	if c.start != nil {
		want = slices.Repeat(c.start, sets)
	}
	cells := check.Upload(t, want)
	kernel := c.kernel + "_" + string(space)
	t.Launch(kernel, check.Groups(c.groups, atomicGroupSize), check.Upload(t, in), cells)

	for item, x := range in {
		group := item / atomicGroupSize
		set := group % sets
		c.apply(want[set*atomicCells:], x)
	}
	check.Equal(t, cells.Named(string(space)), check.At(want))
}

// takeTurns has each item take a ticket from a counter, and swap its input for the value in a second cell.
func takeTurns[E atomicInteger](t *check.T) {
	const items = 8192
	in := check.Random[E](t, items)
	firstTicket := E(1<<32 - items/2) // half way through, the tickets carry or wrap
	firstSwapped := E(t.Rand.Uint64())
	cells := check.Upload(t, []E{firstTicket, firstSwapped})
	tickets := check.Output[E](t, items)
	swapped := check.Output[E](t, items)
	t.Launch("take_turns", check.Items(items), check.Upload(t, in), cells, tickets, swapped)

	counter := cells.Part("counter", 0, 1)
	check.Equal(t, counter, func(int) E { return firstTicket + items })

	allTickets := check.Generate(items, func(i int) E { return firstTicket + E(i) })
	eachOnce(t, allTickets, tickets.Named("tickets"))

	lastSwapped := cells.Part("left after the exchanges", 1, 2)
	eachOnce(t, append(in, firstSwapped), swapped.Named("exchanged"), lastSwapped)
}

// eachOnce checks that the buffers hold the values, in any order.
func eachOnce[E ze.Element](t *check.T, values []E, buffers ...*check.Buffer[E]) {
	unclaimed := map[E]int{}
	for _, value := range values {
		unclaimed[value]++
	}
	for _, buffer := range buffers {
		check.Each(t, buffer, func(_ int, got E) string {
			if unclaimed[got] == 0 {
				return fmt.Sprintf("expected a value that no other item has, got %v", got)
			}
			unclaimed[got]--
			return ""
		})
	}
}
