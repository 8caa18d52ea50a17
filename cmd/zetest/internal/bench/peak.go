package bench

// How the kernels of kernels/peak.cl are sized, launched and verified.

import (
	"fmt"
	"slices"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const peakModule kernels.Module = "peak"

// These mirror kernels/peak.cl. Its table has a row of starting values for each chain, and two rows after those.
const (
	chainRows    = 12
	factorRow    = chainRows
	addendRow    = chainRows + 1
	rowLength    = 32
	startColumns = 4  // items take turns to start at each of the first columns
	stepMultiple = 64 // the loop is unrolled by as much as this
	widestSized  = 4  // the modules for one subgroup size stop at this width
)

// peakShapes are the widths and numbers of chains that there are kernels for.
var peakShapes = []tuning{
	{Width: 1, Chains: 8},
	{Width: 2, Chains: 8},
	{Width: 4, Chains: 12},
	{Width: 8, Chains: 12},
	{Width: 16, Chains: 12},
}

// The limits on the size of a launch.
const (
	leastSteps       = 1024
	mostItems        = 1 << 22
	enoughItemsPerEU = 4096
	longestLaunch    = 50 * time.Millisecond
	simulatedSteps   = 64
	simulatedItems   = 1024
)

func peakKernel(t tuning) string {
	return fmt.Sprintf("peak_%dx%d", t.Width, t.Chains)
}

// operations is the arithmetic in one launch.
func operations(t tuning, items, steps int) float64 {
	const perMultiplyAdd = 2
	return perMultiplyAdd * float64(items) * float64(steps) * float64(t.Width*t.Chains)
}

// peakRun is what every launch of one benchmark shares, whichever form of the kernel it tries.
type peakRun[E ze.Element] struct {
	arithmetic[E]
	b      *B
	watch  *stopwatch
	values []uint32 // the table, before it is encoded
	table  *check.Buffer[E]
	out    *check.Buffer[uint32]
}

func (a arithmetic[E]) setUp(b *B) *peakRun[E] {
	values := a.drawTable(b)
	encoded := check.Generate(len(values), func(i int) E { return a.encode(values[i]) })
	table := check.Upload(b.T, encoded)
	items := mostItems
	if b.Target.Sim() {
		items = simulatedItems
	}
	return &peakRun[E]{
		arithmetic: a,
		b:          b,
		watch:      b.stopwatch(),
		values:     values,
		table:      table,
		out:        check.Output[uint32](b.T, items),
	}
}

// drawTable chooses the kernel's inputs. A float chain counts its steps: x×1 + 1, with both ones unknown to
// the compiler.
func (a arithmetic[E]) drawTable(b *B) []uint32 {
	const (
		floatStartLimit = 512 // leaves a half the room to count its steps exactly
		addend          = 1
	)
	starts := check.RandomBelow[uint32](b.T, chainRows*rowLength, floatStartLimit)
	factor := uint32(1)
	if a.integer {
		starts = check.Random[uint32](b.T, len(starts))
		factor = b.Rand.Uint32() &^ 1 // with an odd factor, the low bits would soon all be zero
	}
	factors := slices.Repeat([]uint32{factor}, rowLength)
	addends := slices.Repeat([]uint32{addend}, rowLength)
	return slices.Concat(starts, factors, addends)
}

// use makes later launches take the kernel from the module for this tuning's subgroup size.
func (r *peakRun[E]) use(t tuning) {
	module := peakModule.Variant(r.name)
	if t.Subgroup != 0 {
		module = module.Variant(check.SIMD(t.Subgroup))
	}
	r.b.Use(r.b.Module(module), peakKernel(t))
}

// size turns Work, in groups of the fewest steps, into more items and then into longer ones.
func (r *peakRun[E]) size(t tuning) (items, steps int) {
	if r.b.Target.Sim() {
		return min(2*t.Group, simulatedItems), simulatedSteps
	}

	// The same number of groups on every EU leaves none idle at the end. Long items hide their start and finish.
	eus := max(r.b.Device.EUs, 1)
	itemsPerEU := mostItems / eus
	if r.mostSteps > leastSteps {
		itemsPerEU = min(itemsPerEU, enoughItemsPerEU)
	}
	groupsPerEU := max(itemsPerEU/t.Group, 1)
	groups := min(t.Work, groupsPerEU*eus, mostItems/t.Group)

	steps = leastSteps * t.Work / groups
	steps -= steps % stepMultiple
	return groups * t.Group, min(steps, r.mostSteps)
}

// launch runs the kernel once, and returns its time on the device.
func (r *peakRun[E]) launch(t tuning) time.Duration {
	items, steps := r.size(t)
	grid := check.Groups(items/t.Group, t.Group)
	return r.watch.launch(peakKernel(t), grid, r.table, r.out, ze.Value(uint32(steps)))
}

// throughput runs the kernel once, and returns its operations in units of 10^9 a second.
func (r *peakRun[E]) throughput(t tuning) float64 {
	items, steps := r.size(t)
	return gigaPerSecond(operations(t, items, steps), r.launch(t))
}

// rate is the [rater] of these kernels.
func (r *peakRun[E]) rate(t *tuning) float64 {
	if t.Subgroup != 0 && t.Width > widestSized {
		return cannotRun
	}
	r.use(*t)
	if !r.b.fits(peakKernel(*t), t.Group) {
		return cannotRun
	}
	if r.b.Target.Sim() {
		r.verified(*t, func() { r.launch(*t) })
		return simulatedRate
	}
	t.Work = r.findWork(*t)
	return bestOf(func() float64 { return r.throughput(*t) })
}

// findWork starts tiny and grows by what it measures, so that no launch is long on any device.
// Whole powers of two share out evenly over cores.
func (r *peakRun[E]) findWork(t tuning) int {
	enough := r.b.pace() * 2 / 3
	if r.b.Device.GPU { // a GPU is steady enough for a launch's fixed cost to show
		enough = min(3*enough, longestLaunch/2)
	}
	mostGroups := mostItems / t.Group
	mostWork := mostGroups * r.mostSteps / leastSteps

	t.Work = 2
	previous := r.launch(t)
	for t.Work < mostWork {
		elapsed := r.launch(t)
		if elapsed > enough { // one slow launch may be noise
			elapsed = min(elapsed, r.launch(t))
		}
		// While twice the work takes no longer, much of the device is still idle.
		deviceIsFull := elapsed > previous*3/2
		if (elapsed > enough && deviceIsFull) || elapsed > longestLaunch {
			break
		}
		previous = elapsed
		t.Work *= 2
	}
	return t.Work
}

// measure samples the form that the tuning chose, and verifies both its results and its timestamps.
func (r *peakRun[E]) measure() {
	t := r.b.Tuning
	r.use(t)
	r.verified(t, func() {
		r.b.sample(func() float64 { return r.throughput(t) })
		r.watch.verify()
	})
}

// verified calls launches, and compares what they leave with the host's answer.
func (r *peakRun[E]) verified(t tuning, launches func()) {
	items, steps := r.size(t)
	out := r.out.Part("", 0, items)
	out.Wipe() // the search left right answers there
	launches()

	columnSums := check.Generate(startColumns+t.Width-1, func(column int) uint32 {
		return r.columnSum(column, t.Chains, steps)
	})
	// An item's vectors take as many columns as they are wide, from the one that it starts at.
	want := check.Generate(startColumns, func(start int) uint32 { return sum(columnSums[start : start+t.Width]) })
	check.Equal(r.b.T, out, func(item int) uint32 { return want[item%startColumns] })
}

// columnSum is the sum of one vector lane's chains after the steps.
func (r *peakRun[E]) columnSum(column, chains, steps int) uint32 {
	x := check.Generate(chains, func(chain int) uint32 { return r.values[chain*rowLength+column] })
	factor := r.values[factorRow*rowLength]
	addend := r.values[addendRow*rowLength]
	for range steps {
		for chain := range x {
			if r.integer { // the kernel adds a neighbour, so that no compiler can merge two steps
				addend = x[(chain+1)%chains]
			}
			x[chain] = x[chain]*factor + addend
		}
	}
	return sum(x)
}

func sum(values []uint32) uint32 {
	var total uint32
	for _, v := range values {
		total += v
	}
	return total
}
