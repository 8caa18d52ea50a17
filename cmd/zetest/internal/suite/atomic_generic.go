package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

const genericAtomicModule kernels.Module = "atomic_generic"

func genericAtomicChecks() []check.Check {
	return []check.Check{
		genericAtomicCheck[uint32](globalSpace, 32),
		genericAtomicCheck[uint64](globalSpace, 64),
		genericAtomicCheck[uint32](privateSpace, 32),
		genericAtomicCheck[uint64](privateSpace, 64),
	}
}

// genericAtomicCheck covers a pointer that leads to local memory in some items, and to the other space in the rest.
func genericAtomicCheck[E atomicInteger](other addressSpace, bits int) check.Check {
	variant := fmt.Sprintf("%s%d", other, bits)
	c := check.Check{
		Name:    fmt.Sprintf("atomic/generic/local-%s/int%d", other, bits),
		Summary: fmt.Sprintf("an atomic add through a generic pointer that is local or %s by the item's parity", other),
		Needs:   atomicNeeds(bits),
		Module:  genericAtomicModule.Variant(variant),
		Run:     func(t *check.T) { genericAdd[E](t, other) },
	}
	if other == privateSpace {
		c.Lenient = "atomics on private memory are undefined in OpenCL"
	}
	return c
}

// genericAdd has each item add its value to a cell that already holds that value.
func genericAdd[E atomicInteger](t *check.T, other addressSpace) {
	const items = 16
	values := check.Random[E](t, items)
	returned := check.Output[E](t, items).Named("returned")
	left := check.Output[E](t, items).Named("left in memory")
	in := check.Upload(t, values)
	globalCells := check.Output[E](t, items).Named("global cells")
	t.Launch("generic_add", check.Groups(1, items), in, globalCells, returned, left)
	check.Equal(t, returned, check.At(values))
	check.Equal(t, left, func(i int) E { return 2 * values[i] })
	check.Equal(t, globalCells, func(i int) E {
		if other == globalSpace && i%2 == 1 {
			return 2 * values[i]
		}
		return check.Poison[E]()
	})
}
