package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/x448/float16"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/kernels"
	"zetest/ze"
)

// These mirror kernels/peak.cl.
const (
	peakModule           kernels.Module = "peak"
	tableRows, rowLength                = 12, 32
	startColumns                        = 4
	widestSized                         = 4 // the modules for one subgroup size stop at this width
)

var peakShapes = []tuning{{Width: 1, Chains: 8}, {Width: 2, Chains: 8}, {Width: 4, Chains: 12}, {Width: 8, Chains: 12}, {Width: 16, Chains: 12}}

const (
	leastSteps    = 1024
	tinySteps     = 64 // on a simulated GPU
	tinyItems     = 1024
	mostItems     = 1 << 22
	enoughPerUnit = 4096 // items
	longestLaunch = 50 * time.Millisecond
)

// arithmetic is a type that the peak kernels are built for, held on the host as E.
type arithmetic[E ze.Element] struct {
	name   string
	encode func(uint32) E
	// mostSteps keeps the count that a float chain holds exact.
	mostSteps int
	integer   bool
	// perLane is the operations in a clock on one lane of an Intel GPU, or 0 if that varies by model.
	perLane float64
}

var (
	fp16 = arithmetic[uint16]{"fp16", func(v uint32) uint16 { return float16.Fromfloat32(float32(v)).Bits() }, 1024, false, 4}
	fp32 = arithmetic[float32]{"fp32", func(v uint32) float32 { return float32(v) }, 1 << 16, false, 2}
	fp64 = arithmetic[float64]{"fp64", func(v uint32) float64 { return float64(v) }, 1 << 16, false, 0}
	i32  = arithmetic[uint32]{"int32", func(v uint32) uint32 { return v }, 1 << 16, true, 0}
)

func computeBenchmarks() []Benchmark {
	return []Benchmark{
		{Name: "compute/fp32", Summary: "peak single-precision multiply-adds", Unit: report.GFLOPS, run: fp32.peak},
		{Name: "compute/fp16", Summary: "peak half-precision multiply-adds", Unit: report.GFLOPS, needs: []check.Need{check.FP16}, run: fp16.peak},
		{Name: "compute/fp64", Summary: "peak double-precision multiply-adds", Unit: report.GFLOPS, needs: []check.Need{check.FP64}, run: fp64.peak},
		{Name: "compute/int32", Summary: "peak 32-bit integer multiply-adds", Unit: report.GIOPS, run: i32.peak},
	}
}

func subgroupBenchmarks() (all []Benchmark) {
	for _, size := range check.SubgroupSizes {
		all = append(all, Benchmark{
			Name: "subgroup/" + check.SIMD(size), Summary: "integer multiply-adds on 48 live values, with the spill that they cause",
			Unit: report.GIOPS, needs: []check.Need{check.SubgroupSize(size)},
			run: func(b *B) {
				r := i32.setUp(b)
				b.tune(tuning{Width: 4, Chains: 12, Group: 64, Subgroup: size}, r.rate)
				r.measure()
				// A runtime that is not Intel's reports 0 whatever the truth.
				if stack.IsIntelGPU(b.Device.Properties) {
					b.SpillBytes = new(b.Kernel(peakKernel(b.Tuning)).Spill)
				}
			},
		})
	}
	return all
}

func (a arithmetic[E]) peak(b *B) {
	r := a.setUp(b)
	shapes := func(best tuning) (candidates []tuning) {
		for _, shape := range peakShapes[1:] {
			best.Width, best.Chains = shape.Width, shape.Chains
			candidates = append(candidates, best)
		}
		return candidates
	}
	sizes := slices.DeleteFunc(slices.Clone(check.SubgroupSizes), func(size int) bool { return !slices.Contains(b.Device.SubgroupSizes, size) })
	b.tune(tuning{Width: 1, Chains: 8, Group: 64}, r.rate, shapes, vary(group, 16, 128, 256, 512), vary(func(t *tuning) *int { return &t.Subgroup }, sizes...))
	r.measure()
	b.Peak = theoreticalPeak(b.Device.Properties, a.perLane)
}

// theoreticalPeak is in units of 10^9, or 0 where the properties give none.
func theoreticalPeak(d ze.Properties, perLane float64) float64 {
	if !stack.IsIntelGPU(d) || len(d.SubgroupSizes) == 0 {
		return 0
	}
	lanes := max(d.EUWidth, slices.Min(d.SubgroupSizes)) // old drivers say 8 for every GPU
	return float64(d.EUs*lanes*d.ClockMHz) * perLane / 1000
}

func peakKernel(t tuning) string { return fmt.Sprintf("peak_%dx%d", t.Width, t.Chains) }

// operations counts a multiply-add as two.
func operations(t tuning, items, steps int) float64 {
	return 2 * float64(items) * float64(steps) * float64(t.Width*t.Chains)
}

type peakRun[E ze.Element] struct {
	arithmetic[E]
	b      *B
	watch  *stopwatch
	values []uint32
	table  *check.Buffer[E]
	out    *check.Buffer[uint32]
}

func (a arithmetic[E]) setUp(b *B) *peakRun[E] {
	// A float chain counts its steps: x×1 + 1, with both ones unknown to the compiler.
	values, factor := check.RandomBelow[uint32](b.T, tableRows*rowLength, 512), uint32(1)
	if a.integer { // with an odd factor, the low bits would soon all be zero
		values, factor = check.Random[uint32](b.T, len(values)), b.Rand.Uint32()&^1
	}
	values = slices.Concat(values, slices.Repeat([]uint32{factor}, rowLength), slices.Repeat([]uint32{1}, rowLength))
	table := check.Upload(b.T, check.Generate(len(values), func(i int) E { return a.encode(values[i]) }))
	items := mostItems
	if b.Target.Sim() {
		items = tinyItems
	}
	return &peakRun[E]{a, b, b.stopwatch(), values, table, check.Output[uint32](b.T, items)}
}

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
		return min(2*t.Group, tinyItems), tinySteps
	}
	// The same number of groups on every unit leaves none idle at the end. Long items hide their start and finish.
	units := max(r.b.Device.EUs, 1)
	perUnit := mostItems / units
	if r.mostSteps > leastSteps {
		perUnit = min(perUnit, enoughPerUnit)
	}
	groups := min(t.Work, max(perUnit/t.Group, 1)*units, mostItems/t.Group)
	return groups * t.Group, min(leastSteps*t.Work/groups&^63, r.mostSteps)
}

func (r *peakRun[E]) launch(t tuning) (float64, time.Duration) {
	items, steps := r.size(t)
	elapsed := r.watch.launch(peakKernel(t), check.Groups(items/t.Group, t.Group), r.table, r.out, ze.Value(uint32(steps)))
	return giga(operations(t, items, steps), elapsed), elapsed
}

func (r *peakRun[E]) rate(t *tuning) float64 {
	if t.Subgroup != 0 && t.Width > widestSized {
		return 0
	}
	if r.use(*t); !r.b.fits(peakKernel(*t), t.Group) {
		return 0
	}
	if r.b.Target.Sim() { // no form is faster than another, so each is verified instead
		r.verified(*t, func() { r.launch(*t) })
		return 1
	}
	// Start tiny and grow by what was measured, so that no launch is long on any device. Whole
	// powers of two share out evenly over cores.
	enough := r.b.pace() * 2 / 3
	if r.b.Device.GPU { // a GPU is steady enough for a launch's fixed cost to show
		enough = min(3*enough, longestLaunch/2)
	}
	t.Work = 2
	_, last := r.launch(*t)
	for mostWork := mostItems / t.Group * r.mostSteps / leastSteps; t.Work < mostWork; t.Work *= 2 {
		_, elapsed := r.launch(*t)
		if elapsed > enough {
			_, again := r.launch(*t)
			elapsed = min(elapsed, again)
		}
		// While twice the work takes no longer, much of the device is still idle.
		if elapsed > enough && elapsed > last*3/2 || elapsed > longestLaunch {
			break
		}
		last = elapsed
	}
	return bestOf(func() float64 { rate, _ := r.launch(*t); return rate })
}

func (r *peakRun[E]) measure() {
	t := r.b.Tuning
	r.use(t)
	r.verified(t, func() {
		r.b.sample(func() float64 { rate, _ := r.launch(t); return rate })
		r.watch.verify()
	})
}

// verified calls launches, and compares what they leave with the host's answer.
func (r *peakRun[E]) verified(t tuning, launches func()) {
	items, steps := r.size(t)
	out := r.out.Part("", 0, items)
	out.Wipe() // the search left right answers there
	launches()

	var want [startColumns]uint32
	for column := range startColumns + t.Width - 1 {
		sum := r.columnSum(column, t.Chains, steps)
		for start := max(column-t.Width+1, 0); start <= min(column, startColumns-1); start++ {
			want[start] += sum
		}
	}
	check.Equal(r.b.T, out, func(i int) uint32 { return want[i%startColumns] })
}

// columnSum is the sum of one vector lane's chains after the steps.
func (r *peakRun[E]) columnSum(column, chains, steps int) (sum uint32) {
	x := check.Generate(chains, func(c int) uint32 { return r.values[c*rowLength+column] })
	factor, addend := r.values[tableRows*rowLength], r.values[(tableRows+1)*rowLength]
	for range steps {
		for c := range x {
			if r.integer {
				addend = x[(c+1)%chains]
			}
			x[c] = x[c]*factor + addend
		}
	}
	for _, v := range x {
		sum += v
	}
	return sum
}
