package suite

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// A fault that needs a second group, or a second subgroup in one, gets many of both.
const (
	subgroupGroups    = 96
	subgroupGroupSize = 64
	subgroupItems     = subgroupGroups * subgroupGroupSize
)

// These are as in kernels/subgroup.cl.
const (
	shuffleXorMask = 5
	slideDistance  = 3
)

// collective is a kernel of kernels/subgroup.cl that writes a column for each operation at each width.
type collective struct {
	name    string
	summary string
	needs   []check.Need
	kernel  string
	widths  []int // of the operands, in bits
	ops     []laneOp
}

// laneOp is the host's answer for one operation of a collective.
type laneOp struct {
	name string
	want func(lane) uint64
}

var allWidths = []int{16, 32, 64}

var collectives = []collective{
	{
		name:    "reduce",
		summary: "a subgroup's sum, minimum and maximum, at 16, 32 and 64 bits",
		kernel:  "reduce",
		widths:  allWidths,
		ops: []laneOp{
			{"add", func(l lane) uint64 { return sum(l.values) }},
			{"min", func(l lane) uint64 { return slices.Min(l.values) }},
			{"max", func(l lane) uint64 { return slices.Max(l.values) }},
		},
	},
	{
		name:    "scan",
		summary: "inclusive and exclusive scans across a subgroup",
		kernel:  "scan",
		widths:  allWidths,
		ops: []laneOp{
			{"inclusive add", func(l lane) uint64 { return sum(l.values[:l.index+1]) }},
			{"exclusive add", func(l lane) uint64 { return sum(l.values[:l.index]) }},
			{"inclusive max", func(l lane) uint64 { return slices.Max(l.values[:l.index+1]) }},
		},
	},
	{
		name:    "broadcast",
		summary: "one lane's value reaches all, from a fixed and from a computed lane",
		kernel:  "broadcast",
		widths:  allWidths,
		ops: []laneOp{
			{"last lane", func(l lane) uint64 { return l.values[len(l.values)-1] }},
			{"computed lane", func(l lane) uint64 { return l.values[l.group%len(l.values)] }},
		},
	},
	{
		name:    "vote",
		summary: "a subgroup agrees on any and all",
		kernel:  "vote",
		widths:  []int{64},
		ops: []laneOp{
			{"any", func(l lane) uint64 { return oneIf(l.anyHasRemainder(0)) }},
			{"all", func(l lane) uint64 { return oneIf(!l.anyHasRemainder(1)) }},
		},
	},
	{
		name:    "shuffle",
		summary: "lanes read each other's values, by index and by xor",
		kernel:  "shuffle",
		widths:  allWidths,
		ops: []laneOp{
			{"by index", lane.shuffle},
			{"by xor", func(l lane) uint64 { return l.values[l.index^shuffleXorMask] }},
		},
	},
	{
		name:    "shuffle-up-down",
		summary: "values slide across a subgroup, and a second value fills the gap",
		kernel:  "shuffle_up_down",
		widths:  allWidths,
		ops: []laneOp{
			{"down", func(l lane) uint64 { return l.slide(slideDistance) }},
			{"up", func(l lane) uint64 { return l.slide(-slideDistance) }},
		},
	},
	{
		name:    "uniform-branch",
		summary: "a shuffle and a reduction under a branch that whole groups take",
		kernel:  "uniform_branch",
		widths:  allWidths,
		ops:     []laneOp{{"shuffle or sum", lane.shuffleOrSum}},
	},
	{
		name:    "divergent-branch",
		summary: "a shuffle under a branch that only some lanes take",
		needs:   []check.Need{divergentShuffles},
		kernel:  "divergent_branch",
		widths:  allWidths,
		ops:     []laneOp{{"swap", lane.swapInPair}},
	},
}

func collectiveChecks() []check.Check {
	var checks []check.Check
	for _, c := range collectives {
		variants := atEachSize(check.Check{
			Name:    "subgroup/" + c.name,
			Summary: c.summary,
			Module:  subgroup,
		}, c.run)
		for _, variant := range variants {
			// These come last, so that a missing subgroup size is the first reason to skip.
			variant.Needs = append(variant.Needs, c.needs...)
			checks = append(checks, variant)
		}
	}
	return checks
}

func isPoCL(d *ze.Device) bool {
	return strings.Contains(d.Driver.Version, "Portable Computing Language")
}

// divergentShuffles is a need that rules out PoCL. It makes each shuffle a barrier for the whole group, so all
// its lanes follow the first one's branch.
func divergentShuffles(d *ze.Device) string {
	if isPoCL(d) {
		return "PoCL cannot shuffle under a branch that only some lanes take"
	}
	return ""
}

func (c collective) run(t *check.T, size int) {
	columns := len(c.ops) * len(c.widths)
	in := check.Random[uint64](t, subgroupItems)
	out := check.Output[uint64](t, columns*subgroupItems)
	t.Launch(c.kernel, check.Groups(subgroupGroups, subgroupGroupSize), check.Upload(t, in), out)

	for widthIndex, width := range c.widths {
		mask := uint64(math.MaxUint64) >> (64 - width)
		cut := check.Generate(subgroupItems, func(i int) uint64 { return in[i] & mask })
		for opIndex, op := range c.ops {
			name := fmt.Sprintf("%s, %d bits", op.name, width)
			start := (opIndex*len(c.widths) + widthIndex) * subgroupItems
			check.Equal(t, out.Part(name, start, start+subgroupItems), func(item int) uint64 {
				return op.want(laneOf(item, size, cut, in)) & mask
			})
		}
	}
}

// lane is one work-item's view of a collective operation.
type lane struct {
	values []uint64 // the subgroup's, cut to the width under test
	whole  []uint64 // the same, uncut
	index  int      // within the subgroup
	group  int
	leader uint64 // the first value of the group
}

// laneOf picks one item's view out of the values of the whole launch, in subgroups of the given size.
func laneOf(item, size int, cut, whole []uint64) lane {
	index := item % size
	first := item - index
	group := item / subgroupGroupSize
	return lane{
		values: cut[first : first+size],
		whole:  whole[first : first+size],
		index:  index,
		group:  group,
		leader: whole[group*subgroupGroupSize],
	}
}

// shuffle reads the lane that this one's own value picks.
func (l lane) shuffle() uint64 {
	from := l.whole[l.index] % uint64(len(l.values))
	return l.values[from]
}

// shuffleOrSum follows the branch that the first value of the group picks.
func (l lane) shuffleOrSum() uint64 {
	if l.leader%2 == 1 {
		return l.shuffle()
	}
	return sum(l.values)
}

// swapInPair exchanges the values of two neighbouring lanes if the first of them is odd.
func (l lane) swapInPair() uint64 {
	firstOfPair := l.index &^ 1
	if l.whole[firstOfPair]%2 == 1 {
		return l.values[l.index^1]
	}
	return l.values[l.index]
}

// anyHasRemainder reports whether some lane's value leaves this remainder when divided by the subgroup size.
func (l lane) anyHasRemainder(remainder uint64) bool {
	size := uint64(len(l.values))
	return slices.ContainsFunc(l.values, func(v uint64) bool { return v%size == remainder })
}

// slide reads the lane so many places on. Past either end it reads from the inverted values.
func (l lane) slide(by int) uint64 {
	size := len(l.values)
	from := l.index + by
	if from < 0 || from >= size {
		return ^l.values[(from+size)%size]
	}
	return l.values[from]
}

func sum(values []uint64) uint64 {
	var total uint64
	for _, v := range values {
		total += v
	}
	return total
}

// oneIf is a condition as a kernel writes it: 1 or 0.
func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}
