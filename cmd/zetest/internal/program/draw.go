package program

import (
	"bytes"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// widestPattern is the size of the widest OpenCL type. Compute engines advertise patterns of any size.
	widestPattern = 128
	// ordinaryBytes bounds a command whose size is left to chance.
	ordinaryBytes = 8 * kibibyte
)

// usualGroup is a size that every device takes, and that every kernel is launched with.
var usualGroup = line(64)

// draft is a command that has no place in memory yet: its offsets count from the start of some page.
type draft struct {
	Command
	// atBase puts it at the very start of its allocations.
	atBase bool
}

// dice draws the parts of commands. Left alone, each part is one that hides no fault in another.
type dice struct {
	*rand.Rand
	limits Limits
}

func pick[T any](d dice, values []T) T { return values[d.IntN(len(values))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// upTo draws from 1 to most. Each number of binary digits is as likely as any other.
func (d dice) upTo(most int) int {
	least := 1 << d.IntN(bits.Len(uint(most)))
	return least + d.IntN(min(least, most-least+1))
}

// offset draws a place in a page. Each alignment from grain up is as likely as any other.
func (d dice) offset(grain int) int {
	alignment := grain << d.IntN(bits.Len(uint(Alignment/grain)))
	return (d.IntN(Alignment) | 1) * alignment % Alignment
}

// lowBytes differ from all that a target starts with: see [Judge].
func (d dice) lowBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = 1 + byte(d.UintN(math.MaxInt8))
	}
	return data
}

func (d dice) anyBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(d.Uint32())
	}
	return data
}

// laneOn draws any queue of the engine, and any kind of list.
func (d dice) laneOn(engine Engine) Lane {
	return Lane{Engine: engine, Queue: d.IntN(engine.Queues), Mode: pick(d, d.limits.modesOn(engine))}
}

func (d dice) lane() Lane { return d.laneOn(pick(d, d.limits.Engines)) }

func (d dice) operand(kinds []Kind, grain int) Operand {
	return Operand{Kind: pick(d, kinds), Offset: d.offset(grain)}
}

// ordinary draws a small Fill, Copy, CopyRegion or Launch. The lane may not take it.
func (d dice) ordinary(op Op, lane Lane) draft {
	c := draft{Command: Command{Op: op, Lane: lane}}
	switch op {
	case Fill:
		c.To = d.operand(d.limits.reachableKinds(), 1)
		d.setPattern(&c, pick(d, patternWidths(lane.Engine.LongestPattern)))
		c.Count = line(d.upTo(ordinaryBytes / len(c.Data)))
	case Copy:
		c.To = d.operand(d.limits.Kinds, 1)
		c.From = d.operand(d.limits.Kinds, 1)
		c.Count = line(d.upTo(ordinaryBytes))
	case CopyRegion:
		c.To = d.operand(d.limits.Kinds, 1)
		c.From = d.operand(d.limits.Kinds, 1)
		d.setBox(&c, Dim{d.upTo(200), d.upTo(12), d.upTo(4)})
	case Launch:
		c.To = d.operand(d.limits.reachableKinds(), wordBytes)
		c.From = d.operand(d.limits.reachableKinds(), wordBytes)
		c.Count = Dim{d.upTo(8), d.upTo(3), d.upTo(3)}
		c.OneCall = d.limits.OneCall && d.oneIn(2)
		d.setGroup(&c, d.group())
		if d.oneIn(4) {
			d.setKernel(&c, d.IntN(len(Kernels)))
		}
	}
	return c
}

// patternWidths lists the powers of two that an engine takes.
func patternWidths(longest int) []int {
	widths := []int{1}
	for width := 2; width <= min(longest, widestPattern); width *= 2 {
		widths = append(widths, width)
	}
	return widths
}

// setPattern gives a Fill another pattern, and an address that suits it.
func (d dice) setPattern(c *draft, width int) {
	c.Data = d.lowBytes(width)
	c.To.Offset -= c.To.Offset % width
}

// setBox gives a CopyRegion another box, and origins and pitches that hold it.
func (d dice) setBox(c *draft, box Dim) {
	const mostSlack = 4
	c.Count = box
	flat := box[2] == 1 && d.oneIn(2)
	for _, o := range []*Operand{&c.To, &c.From} {
		o.Origin = Dim{d.IntN(mostSlack), d.IntN(mostSlack), d.IntN(mostSlack)}
		o.RowPitch = o.Origin[0] + box[0] + d.IntN(mostSlack)
		o.SliceRows = o.Origin[1] + box[1] + d.IntN(mostSlack)
		if flat {
			o.Origin[2], o.SliceRows = 0, 0
		}
		if d.oneIn(4) {
			o.pack(box)
		}
	}
}

// pack leaves no gap between the rows or the slices of a box.
func (o *Operand) pack(box Dim) {
	o.Origin[0], o.RowPitch = 0, box[0]
	if o.SliceRows != 0 {
		o.Origin[1], o.SliceRows = 0, box[1]
	}
}

// fewGroups are the sizes that need no [Limits.AnyGroupSize].
var fewGroups = []Dim{line(1), usualGroup, {3, 5, 2}}

func (d dice) group() Dim {
	if d.limits.AnyGroupSize {
		return Dim{d.upTo(70), d.upTo(3), d.upTo(3)}
	}
	return pick(d, fewGroups)
}

// setGroup also picks the plainest kernel, so that a runtime need not compile every kernel for every size.
func (d dice) setGroup(c *draft, size Dim) {
	d.setKernel(c, 0)
	c.Group = size
}

// setKernel gives a Launch another kernel, new values, and the usual group.
func (d dice) setKernel(c *draft, kernel int) {
	c.Kernel = kernel
	c.Data = d.anyBytes(Kernels[kernel].valueBytes())
	c.Group = usualGroup
}

// setAllBytes makes a pattern or the values one byte throughout.
func (c *draft) setAllBytes(value byte) { c.Data = bytes.Repeat([]byte{value}, len(c.Data)) }

func (l Limits) modesOn(engine Engine) []Mode {
	return slices.DeleteFunc(slices.Clone(l.Modes), func(m Mode) bool { return m.Offload && !engine.Compute })
}

// reachableKinds are those that fills and kernels may use.
func (l Limits) reachableKinds() []Kind {
	return slices.DeleteFunc(slices.Clone(l.Kinds), func(kind Kind) bool { return kind == Pageable })
}

// lanes lists each kind of list on each engine's first queue, and a regular list on its last.
func (l Limits) lanes() []Lane {
	var lanes []Lane
	for _, engine := range l.Engines {
		for _, mode := range l.modesOn(engine) {
			lanes = append(lanes, Lane{Engine: engine, Mode: mode})
		}
		if engine.Queues > 1 {
			lanes = append(lanes, Lane{Engine: engine, Queue: engine.Queues - 1})
		}
	}
	return lanes
}
