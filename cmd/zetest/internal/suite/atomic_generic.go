package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
)

const genericAtomics kernels.Module = "atomic_generic"

func genericAtomic[E word](other string, bits int) check.Check {
	c := check.Check{
		Name:    fmt.Sprintf("atomic/generic/local-%s/int%d", other, bits),
		Summary: "an atomic add through a generic pointer that is local or " + other + " by the item's parity",
		Needs:   atomicNeeds(bits),
		Module:  genericAtomics.Variant(fmt.Sprintf("%s%d", other, bits)),
		Run: func(t *check.T) {
			const items = 16
			values := check.Random[E](t, items)
			old, left := check.Output[E](t, items).Named("returned"), check.Output[E](t, items).Named("left in memory")
			t.Launch("generic_add", check.Groups(1, items), check.Upload(t, values), check.Output[E](t, items), old, left)
			check.Equal(t, old, check.At(values))
			check.Equal(t, left, func(i int) E { return 2 * values[i] })
		},
	}
	if other == "private" {
		c.Lenient = "atomics on private memory are undefined in OpenCL"
	}
	return c
}

func atomicNeeds(bits int) []check.Need {
	if bits == 64 {
		return []check.Need{check.Atomics, check.Int64Atomics}
	}
	return []check.Need{check.Atomics}
}

func genericAtomicChecks() []check.Check {
	return []check.Check{
		genericAtomic[uint32]("global", 32), genericAtomic[uint64]("global", 64),
		genericAtomic[uint32]("private", 32), genericAtomic[uint64]("private", 64),
	}
}
