package suite

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/kernels"
	"zetest/ze"
)

const floatAtomicModule kernels.Module = "atomic_float"

const (
	// The groups are few, since a GPU that lacks the instruction loops on compare-and-exchange.
	floatAtomicGroups = 32
	floatAtomicItems  = floatAtomicGroups * atomicGroupSize
)

var floatAtomicSpaces = []addressSpace{globalSpace, localSpace}

func floatAtomicChecks() []check.Check {
	return slices.Concat(
		floatAtomics[uint16]{fp16, func(d *ze.Device) ze.FloatAtomics { return d.FP16Atomics }}.checks(),
		floatAtomics[float32]{fp32, func(d *ze.Device) ze.FloatAtomics { return d.FP32Atomics }}.checks(),
		floatAtomics[float64]{fp64, func(d *ze.Device) ze.FloatAtomics { return d.FP64Atomics }}.checks(),
	)
}

// floatAtomics makes the checks of one floating-point type.
type floatAtomics[E ze.Element] struct {
	floatFormat[E]
	advertised func(*ze.Device) ze.FloatAtomics
}

// floatAtomicOperation is one of the operations in kernels/atomic_float.cl.
type floatAtomicOperation struct {
	name, summary string
	isIn          func(ze.FloatOperations) bool
	run           func(*check.T, addressSpace)
}

func (f floatAtomics[E]) operations() []floatAtomicOperation {
	add := floatAtomicOperation{
		name:    "add",
		summary: "contended floating-point adds give exact totals, and return each old value once",
		isIn:    func(o ze.FloatOperations) bool { return o.Add },
		run:     f.add,
	}
	minMax := floatAtomicOperation{
		name:    "min-max",
		summary: "contended floating-point minimum and maximum, of either sign",
		isIn:    func(o ze.FloatOperations) bool { return o.MinMax },
		run:     f.minMax,
	}
	exchange := floatAtomicOperation{
		name:    "exchange",
		summary: "contended floating-point exchanges return each old value once",
		isIn:    func(o ze.FloatOperations) bool { return o.LoadStore },
		run:     f.exchange,
	}
	if f.name == fp16.name { // its module has no add
		return []floatAtomicOperation{minMax, exchange}
	}
	return []floatAtomicOperation{add, minMax, exchange}
}

func (f floatAtomics[E]) checks() []check.Check {
	var checks []check.Check
	for _, operation := range f.operations() {
		for _, space := range floatAtomicSpaces {
			checks = append(checks, check.Check{
				Name:    fmt.Sprintf("atomic/%s/%s/%s", operation.name, space, f.name),
				Summary: fmt.Sprintf("%s, in %s memory", operation.summary, space),
				// Intel's driver advertises fp64 atomics even on a GPU with no fp64.
				Needs: append(slices.Clone(f.needs), check.Atomics),
				Run: func(t *check.T) {
					f.feature(operation, space).require(t)
					f.skipIfRightlyRefused(t)
					operation.run(t, space)
				},
			})
		}
	}
	return checks
}

func (f floatAtomics[E]) module() kernels.Module { return floatAtomicModule.Variant(f.name) }

func (f floatAtomics[E]) feature(operation floatAtomicOperation, space addressSpace) lateFeature {
	return lateFeature{
		what: fmt.Sprintf("atomic %s of %s in %s memory", operation.name, f.name, space),
		advertised: func(d *ze.Device) bool {
			if space == localSpace {
				return operation.isIn(f.advertised(d).Local)
			}
			return operation.isIn(f.advertised(d).Global)
		},
		since: family.Release{Name: "23.17", Build: 26241},
	}
}

// skipIfRightlyRefused is for a driver that advertises only some of the operations. They
// share a module, to save builds, and Intel's compiler takes it all the same. Another need not.
func (f floatAtomics[E]) skipIfRightlyRefused(t *check.T) {
	_, err := t.TryModule(f.module())
	if !errors.Is(err, ze.ErrModuleBuildFailure) {
		return
	}
	for _, operation := range f.operations() {
		for _, space := range floatAtomicSpaces {
			if other := f.feature(operation, space); !other.advertised(t.Device) {
				t.Skip("the driver refuses a module that also has " + other.what + ", which it does not advertise")
			}
		}
	}
}

// draw gives n values of either sign, each a whole number of quarters that has at most so many bits. None
// is zero, whose sign an atomic minimum need not respect.
func (f floatAtomics[E]) draw(t *check.T, n, bits int) []E {
	return check.Generate(n, func(int) E {
		quarters := 1 + t.Rand.Int64N(1<<bits-1)
		sign := float64(1 - 2*t.Rand.IntN(2))
		return f.encode(sign * float64(quarters) / 4)
	})
}

// contend launches a kernel. It returns what the items left in place of their inputs, and the cells.
func (f floatAtomics[E]) contend(t *check.T, operation string, space addressSpace, in, start []E) (
	returned, cells *check.Buffer[E],
) {
	returned = check.Upload(t, in).Named("returned")
	cells = check.Upload(t, start).Named(string(space))
	kernel := operation + "_" + string(space)
	t.Use(t.Module(f.module()), kernel)
	t.Launch(kernel, check.Groups(floatAtomicGroups, atomicGroupSize), returned, cells)
	return returned, cells
}

// fold is what the cells hold once apply has taken each item's input to its set of them.
func (f floatAtomics[E]) fold(in, start []E, apply func(cells []float64, x float64)) func(cell int) E {
	cells := check.Generate(len(start), func(i int) float64 { return f.decode(start[i]) })
	sets := len(cells) / atomicCells
	for item, x := range in {
		set := item / atomicGroupSize % sets
		apply(cells[set*atomicCells:], f.decode(x))
	}
	return func(cell int) E { return f.encode(cells[cell]) }
}

func (f floatAtomics[E]) add(t *check.T, space addressSpace) {
	// A sum of any of the inputs fits the type's precision, so that no order of adding rounds.
	bitsOfCount := int(math.Ceil(math.Log2(floatAtomicItems)))
	in := f.draw(t, floatAtomicItems, f.significantBits-bitsOfCount)
	sets := space.setsOfCells(floatAtomicGroups)
	start := make([]E, sets*atomicCells)
	returned, cells := f.contend(t, "add", space, in, start)

	check.Equal(t, cells, f.fold(in, start, func(cells []float64, x float64) {
		cells[0]++
		cells[1] += x
		cells[2+oneIf(x < 0)] += x
	}))
	itemsOfSet := floatAtomicItems / sets
	tickets := check.Generate(floatAtomicItems, func(i int) E { return f.encode(float64(i % itemsOfSet)) })
	eachOnce(t, tickets, returned)
}

func (f floatAtomics[E]) minMax(t *check.T, space addressSpace) {
	in := f.draw(t, floatAtomicItems, f.significantBits)
	greatest := f.encode(math.Inf(1))
	least := f.encode(math.Inf(-1))
	start := slices.Repeat([]E{greatest, least, greatest, least}, space.setsOfCells(floatAtomicGroups))
	_, cells := f.contend(t, "min_max", space, in, start)

	check.Equal(t, cells, f.fold(in, start, func(cells []float64, x float64) {
		cells[0] = min(cells[0], x)
		cells[1] = max(cells[1], x)
		cells[2] = min(cells[2], math.Abs(x))
		cells[3] = max(cells[3], -math.Abs(x))
	}))
}

func (f floatAtomics[E]) exchange(t *check.T, space addressSpace) {
	in := f.draw(t, floatAtomicItems, f.significantBits)
	start := f.draw(t, space.setsOfCells(floatAtomicGroups)*atomicCells, f.significantBits)
	returned, cells := f.contend(t, "exchange", space, in, start)

	eachOnce(t, slices.Concat(in, start), returned, cells)
	// Were nothing exchanged, each value would still be there once.
	t.Expect(!slices.Equal(cells.Get(), start), "the cells still hold their first values")
}
