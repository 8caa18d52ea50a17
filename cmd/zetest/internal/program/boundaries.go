package program

import (
	"math"
	"slices"
)

// Where Intel's driver changes its ways. docs/programs.md says what happens at each.
const (
	// vectorBytes is what one item of its fast fill and of its copy moves.
	vectorBytes = 16
	// fillGroupBytes is what the largest group of its fast fill writes.
	fillGroupBytes = 1024 * vectorBytes
	// offloadedFillBytes is the longest fill that it moves to a copy engine.
	offloadedFillBytes = 8 * kibibyte
	// blitExtent is the most pixels in a row, and the most rows, of one command of a copy engine.
	blitExtent = 0x4000
	// blitFillBytes is the longest row of a fill, from PVC on.
	blitFillBytes = 0x1ff80
	// blitPitch is the first that does not fit a command of a copy engine.
	blitPitch = 1 << 18
	// stagingBytes is the piece in which it moves pageable memory through buffers of its own.
	stagingBytes = 2 * mebibyte
	// splitBytes is the shortest copy that it spreads over several copy engines.
	splitBytes = 4 * mebibyte
	// hostWaits is the fewest events that it has the device wait for, before a copy by the processor.
	hostWaits = 5
)

// route is a copy of some size from one kind of memory to another.
type route struct {
	from, to Kind
	size     int
}

// processorCopies are the longest that Intel's driver may leave to the processor, on an immediate list.
// One more, from pageable memory to the device, is as long as splitBytes.
var processorCopies = []route{
	{Device, Host, 128},
	{Device, Pageable, kibibyte},
	{Host, Device, 50 * kibibyte},
	{Host, Host, 200 * kibibyte},
	{Host, Pageable, 500 * kibibyte},
	{Pageable, Host, mebibyte},
	{Pageable, Pageable, mebibyte},
}

// pin sets a dimension of a command to a boundary. Chance has set the others.
type pin func(*draft)

func pinEach[T any](values []T, set func(*draft, T)) []pin {
	pins := make([]pin, len(values))
	for i, value := range values {
		pins[i] = func(c *draft) { set(c, value) }
	}
	return pins
}

// around lists each number between its two neighbours.
func around(numbers ...int) []int {
	var all []int
	for _, n := range numbers {
		all = append(all, n-1, n, n+1)
	}
	return all
}

// offsets has every place in a word, each alignment that a driver may look for, and the end of a page.
var offsets = []int{0, 1, 2, 3, wordBytes, 2 * wordBytes, vectorBytes, cacheLine - 1, cacheLine, Alignment - 1}

func pinAtBase(c *draft) { c.atBase = true }

// boundaries are those of a command on one engine.
func (d dice) boundaries(op Op, engine Engine) []pin {
	var pins []pin
	switch op {
	case Fill:
		pins = d.fillBoundaries(engine)
	case Copy:
		pins = d.copyBoundaries()
	case CopyRegion:
		pins = d.regionBoundaries()
	case Launch:
		pins = d.launchBoundaries()
	}
	return append(pins, pinAtBase)
}

func (d dice) fillBoundaries(engine Engine) []pin {
	widths := patternWidths(engine.LongestPattern)
	sizes := around(wordBytes, vectorBytes, cacheLine, offloadedFillBytes, fillGroupBytes, blitFillBytes)
	pins := slices.Concat(
		pinEach(sizes, func(c *draft, size int) {
			d.setPattern(c, 1)
			c.Count = line(size)
		}),
		pinEach(offsets, func(c *draft, offset int) {
			d.setPattern(c, 1)
			c.To.Offset = offset
		}),
		pinEach(d.limits.reachableKinds(), func(c *draft, kind Kind) { c.To.Kind = kind }),
	)
	for _, width := range widths {
		pins = append(pins, d.patternBoundaries(width)...)
	}
	return pins
}

// patternBoundaries are those of fills with patterns of one size.
func (d dice) patternBoundaries(width int) []pin {
	const signBit = 0x80
	counts := []int{1, 2, 3}
	if width <= vectorBytes {
		counts = append(counts, blitExtent+1)
	}
	pins := slices.Concat(
		pinEach(counts, func(c *draft, count int) {
			d.setPattern(c, width)
			c.Count = line(count)
		}),
		pinEach([]byte{0, signBit, math.MaxUint8}, func(c *draft, value byte) {
			d.setPattern(c, width)
			c.setAllBytes(value)
		}),
		// The least alignment that the pattern allows.
		pinEach([]int{width}, func(c *draft, offset int) {
			d.setPattern(c, width)
			c.To.Offset = offset
		}),
	)
	if width > wordBytes {
		return pins
	}
	fastSizes := []int{vectorBytes, fillGroupBytes, 3 * fillGroupBytes}
	return append(pins, pinEach(fastSizes, func(c *draft, size int) {
		d.setPattern(c, width)
		c.To.Offset = d.offset(vectorBytes)
		c.Count = line(size / width)
	})...)
}

// operandBoundaries are each pair of kinds, and each offset on either side.
func (d dice) operandBoundaries(kinds []Kind, offsets []int) []pin {
	pins := slices.Concat(
		pinEach(offsets, func(c *draft, offset int) { c.To.Offset = offset }),
		pinEach(offsets, func(c *draft, offset int) { c.From.Offset = offset }),
	)
	for _, from := range kinds {
		pins = append(pins, pinEach(kinds, func(c *draft, to Kind) { c.From.Kind, c.To.Kind = from, to })...)
	}
	return pins
}

func (d dice) copyBoundaries() []pin {
	sizes := append(around(wordBytes, vectorBytes, cacheLine, Alignment, blitExtent, math.MaxUint16+1), 1, 2)
	var routes []route
	for _, r := range processorCopies {
		routes = append(routes, r, route{r.from, r.to, r.size + 1})
	}
	return slices.Concat(
		pinEach(sizes, func(c *draft, size int) { c.Count = line(size) }),
		d.operandBoundaries(d.limits.Kinds, offsets),
		pinEach(routes, func(c *draft, r route) {
			c.Lane.Immediate = true
			d.setRoute(c, r)
		}),
	)
}

// setRoute aligns the operands, since a long copy that goes byte by byte is slow.
func (d dice) setRoute(c *draft, r route) {
	c.From = Operand{Kind: r.from, Offset: d.offset(cacheLine)}
	c.To = Operand{Kind: r.to, Offset: d.offset(cacheLine)}
	c.Count = line(r.size)
}

func (d dice) regionBoundaries() []pin {
	boxes := []Dim{
		{1, 1, 1}, {1, 7, 3}, {37, 1, 3}, {37, 7, 1}, {37, 1, 1}, {cacheLine, vectorBytes, 2}, {3, 2, 257},
		{blitExtent, 2, 1}, {blitExtent + 1, 2, 1}, {2, blitExtent, 1}, {2, blitExtent + 1, 1},
	}
	const width, height, depth = 40, 6, 3
	solid, flat := Dim{width, height, depth}, Dim{width, height, 1}
	// Each layout is of both sides.
	layout := func(box, origin Dim, rowPitch, sliceRows int) pin {
		return func(c *draft) {
			c.Count = box
			for _, o := range []*Operand{&c.To, &c.From} {
				o.Origin, o.RowPitch, o.SliceRows = origin, rowPitch, sliceRows
			}
		}
	}
	return slices.Concat(
		pinEach(boxes, d.setBox),
		d.operandBoundaries(d.limits.Kinds, []int{0, 1, wordBytes, Alignment - 1}),
		[]pin{
			layout(flat, Dim{}, width, 0),
			layout(flat, Dim{1, 1, 0}, width+1, 0),
			layout(flat, Dim{vectorBytes, 0, 0}, cacheLine, 0),
			layout(flat, Dim{0, 0, 1}, width, height),
			layout(solid, Dim{}, width, height),
			layout(solid, Dim{}, width, height+1),
			layout(solid, Dim{1, 1, 1}, width+1, height+1),
			layout(Dim{width, 2, 1}, Dim{}, blitPitch, 0),
			layout(Dim{width, 2, 1}, Dim{}, blitPitch+1, 0),
		},
	)
}

func (d dice) launchBoundaries() []pin {
	const pastSixteenBits = math.MaxUint16 + 2
	counts := []Dim{line(1), {2, 3, 5}, line(pastSixteenBits - 1)}
	groups := slices.Clone(fewGroups)
	for axis := range len(Dim{}) {
		counts = append(counts, along(axis, min(pastSixteenBits, d.limits.GroupCount[axis])))
		groups = append(groups, along(axis, min(d.limits.GroupItems, d.limits.GroupSize[axis])))
	}
	if d.limits.AnyGroupSize {
		for _, size := range around(8, 16, 32) { // the sizes of subgroups
			groups = append(groups, line(size))
		}
	}
	wordOffsets := []int{0, wordBytes, 2 * wordBytes, vectorBytes, cacheLine, Alignment - wordBytes}
	return slices.Concat(
		pinEach(counts, func(c *draft, count Dim) {
			d.setGroup(c, line(1))
			c.Count = count
		}),
		pinEach(groups, func(c *draft, size Dim) {
			d.setGroup(c, size)
			c.Count = Dim{2, 2, 2}
		}),
		d.operandBoundaries(d.limits.reachableKinds(), wordOffsets),
	)
}

// along is n on one axis, and 1 on the others.
func along(axis, n int) Dim {
	d := line(1)
	d[axis] = n
	return d
}

// argumentBoundaries are for one program, in order, since a driver may keep a value from the launch before.
func (d dice) argumentBoundaries(kernel int, oneCall bool) []pin {
	changes := []pin{
		func(*draft) {},
		func(*draft) {},
		func(c *draft) { c.setAllBytes(0) },
		func(c *draft) { c.setAllBytes(math.MaxUint8) },
		func(c *draft) { c.From = Operand{} },
		func(*draft) {},
	}
	return pinEach(changes, func(c *draft, change pin) {
		d.setKernel(c, kernel)
		c.OneCall = oneCall
		change(c)
	})
}
