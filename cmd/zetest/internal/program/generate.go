package program

import (
	"math/rand/v2"
	"slices"
)

// Topic is what some programs are about.
type Topic int

// The topics. All but Mixed hold the same boundaries whatever the seed.
const (
	Fills Topic = iota
	Copies
	Regions
	Launches
	// Order is events, barriers, lists and submissions.
	Order
	// Large is commands of megabytes.
	Large
	// Mixed is commands of every kind that work on each other's results.
	Mixed
)

// Launches reports whether the topic needs the [Kernels].
func (t Topic) Launches() bool { return t >= Launches }

// Effort is how much to generate.
type Effort struct {
	// Sweeps is how often each boundary comes up, with the other dimensions drawn anew.
	Sweeps int
	// Programs is how many are left wholly to chance.
	Programs int
	// LongList is the commands of the longest list.
	LongList int
	// Largest is the bytes of the largest commands, give or take a little.
	Largest int
	// Everywhere gives every engine each boundary, and each command at the largest size.
	// Otherwise only one fill and one copy have that size.
	Everywhere bool
}

// The efforts of the default level and of the full one.
var (
	Usual    = Effort{Sweeps: 1, Programs: 12, LongList: 300, Largest: 24 * mebibyte}
	Thorough = Effort{Sweeps: 4, Programs: 200, LongList: 5000, Largest: 72 * mebibyte, Everywhere: true}
)

// programLength is about how many commands a program has.
const programLength = 24

// workOps are the commands that write memory.
var workOps = []Op{Fill, Copy, CopyRegion, Launch}

// Generate returns valid programs. The same arguments give the same ones.
func Generate(topic Topic, limits Limits, effort Effort, random *rand.Rand) []Program {
	b := &builder{dice: dice{Rand: random, limits: limits}}
	b.endProgram()
	switch topic {
	case Fills:
		b.span(Fill, effort)
	case Copies:
		b.span(Copy, effort)
	case Regions:
		b.span(CopyRegion, effort)
	case Launches:
		b.arguments()
		b.span(Launch, effort)
	case Order:
		b.order(effort)
	case Large:
		b.large(effort)
	case Mixed:
		for range effort.Programs {
			b.tangle(workOps)
		}
	}
	b.endProgram()
	return b.done
}

// engines lists those that get every boundary. Groups that compute all run the same code of a driver,
// and the work is slow to simulate, so the first stands for the others unless the effort says otherwise.
func (e Effort) engines(l Limits) []Engine {
	isSpared := func(engine Engine) bool { return engine.Compute && engine != l.Engines[0] && !e.Everywhere }
	return slices.DeleteFunc(slices.Clone(l.Engines), isSpared)
}

// span takes a command to each boundary on each kind of engine, since a driver has other code for each.
// Then the command goes to each kind of list on every engine, and programs of chance follow.
func (b *builder) span(op Op, effort Effort) {
	lanes := slices.DeleteFunc(b.limits.lanes(), func(lane Lane) bool { return !lane.Engine.takes(op) })
	for range effort.Sweeps {
		for _, engine := range effort.engines(b.limits) {
			if engine.takes(op) {
				b.sweep(op, b.boundaries(op, engine), b.onEngine(engine))
			}
		}
		b.sweep(op, pinEach(lanes, func(c *draft, lane Lane) { c.Lane = lane }))
	}
	for range effort.Programs / len(workOps) {
		b.tangle([]Op{op})
	}
}

// sweep has a command for each of the pins. All of them have the common ones too.
func (b *builder) sweep(op Op, pins []pin, common ...pin) {
	b.Shuffle(len(pins), func(i, j int) { pins[i], pins[j] = pins[j], pins[i] })
	for _, own := range pins {
		c, ok := b.draw(op, slices.Concat(common, []pin{own})...)
		if !ok {
			continue
		}
		if b.oneIn(2) { // a driver ends a command in another way if it signals
			c.Event = b.newEvent()
		}
		b.add(c)
		if len(b.current) >= programLength {
			b.endProgram()
		}
	}
	b.endProgram()
}

// arguments has a program for each kernel, and for each call that launches one.
func (b *builder) arguments() {
	for kernel := range Kernels {
		for _, oneCall := range slices.Compact([]bool{false, b.limits.OneCall}) {
			for _, pin := range b.argumentBoundaries(kernel, oneCall) {
				b.addNew(Launch, pin)
			}
			b.endProgram()
		}
	}
}

// tangle makes a program whose commands read and overwrite each other's memory, across lists and engines.
func (b *builder) tangle(ops []Op) {
	b.endProgram()
	for len(b.current) < programLength {
		c := b.wild(pick(b.dice, ops))
		b.addInOrder(c)
		switch b.IntN(programLength) {
		case 0:
			b.endRound(b.runs())
		case 1, 2:
			b.endList(NextList)
		case 3, 4:
			b.endList(Submit)
		}
	}
	b.endProgram()
}

// runs is more than one only if all the round's lists are regular. An immediate list would wait for an event
// that was reset since its signal was recorded, and Intel's driver has by then forgotten how it is signalled.
func (b *builder) runs() int {
	if slices.ContainsFunc(b.round, func(e entry) bool { return b.current[e.index].Lane.Immediate }) {
		return 1
	}
	return b.upTo(3)
}

// wild draws a small command that may be at several boundaries at once, and may lie where others have been.
func (b *builder) wild(op Op) Command {
	const (
		mostPins  = 3
		mostBytes = 8 * ordinaryBytes
	)
	for {
		d := b.pinned(op, nil)
		pins := b.boundaries(op, d.Lane.Engine)
		for range b.IntN(mostPins + 1) {
			pick(b.dice, pins)(&d)
		}
		d.atBase = false
		c := b.placed(d)
		b.revisit(&c.To)
		b.revisit(&c.From)
		if max(c.Target().Size, c.Source().Size) <= mostBytes && b.limits.allows(c) {
			return c
		}
	}
}

// revisit mostly moves an operand to the memory of an earlier command, and keeps its alignment.
func (b *builder) revisit(o *Operand) {
	if o.Kind == Nowhere || len(b.current) == 0 || b.oneIn(4) {
		return
	}
	earlier := pick(b.dice, b.current)
	r := pick(b.dice, []Range{earlier.Target(), earlier.Target(), earlier.Source()})
	if r.Kind != Nowhere {
		o.Kind = r.Kind
		o.Offset = r.Offset - r.Offset%widestPattern + o.Offset%widestPattern
	}
}
