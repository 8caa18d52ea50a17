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
const subgroupGroups, subgroupGroupSize = 96, 64

// lane is one work-item's view of a collective operation.
type lane struct {
	values []uint64 // the subgroup's, cut to the width under test
	whole  []uint64 // the same, uncut
	index  int
	group  int
	leader uint64 // the first value of the group
}

// laneOp is the host's answer for one operation of a kernel in kernels/subgroup.cl.
type laneOp struct {
	name string
	want func(lane) uint64
}

func sum(values []uint64) (total uint64) {
	for _, v := range values {
		total += v
	}
	return total
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func shuffled(l lane) uint64 { return l.values[l.whole[l.index]%uint64(len(l.values))] }

// collective checks a kernel that writes a column for each operation at each width.
func collective(name, kernel, summary string, widths []int, ops ...laneOp) []check.Check {
	return atEachSize(check.Check{Name: "subgroup/" + name, Summary: summary, Module: subgroup}, func(t *check.T, size int) {
		const n = subgroupGroups * subgroupGroupSize
		in, out := check.Random[uint64](t, n), check.Output[uint64](t, n*len(ops)*len(widths))
		t.Launch(kernel, check.Groups(subgroupGroups, subgroupGroupSize), check.Upload(t, in), out)
		for w, width := range widths {
			mask := uint64(math.MaxUint64) >> (64 - width)
			cut := check.Generate(n, func(i int) uint64 { return in[i] & mask })
			for o, op := range ops {
				start := (o*len(widths) + w) * n
				check.Equal(t, out.Part(fmt.Sprintf("%s, %d bits", op.name, width), start, start+n), func(i int) uint64 {
					first, group := i-i%size, i/subgroupGroupSize
					return op.want(lane{cut[first:][:size], in[first:][:size], i % size, group, in[group*subgroupGroupSize]}) & mask
				})
			}
		}
	})
}

var allWidths = []int{16, 32, 64}

func collectiveChecks() []check.Check {
	return slices.Concat(
		collective("reduce", "reduce", "a subgroup's sum, minimum and maximum, at 16, 32 and 64 bits", allWidths,
			laneOp{"add", func(l lane) uint64 { return sum(l.values) }},
			laneOp{"min", func(l lane) uint64 { return slices.Min(l.values) }},
			laneOp{"max", func(l lane) uint64 { return slices.Max(l.values) }}),
		collective("scan", "scan", "inclusive and exclusive scans across a subgroup", allWidths,
			laneOp{"inclusive add", func(l lane) uint64 { return sum(l.values[:l.index+1]) }},
			laneOp{"exclusive add", func(l lane) uint64 { return sum(l.values[:l.index]) }},
			laneOp{"inclusive max", func(l lane) uint64 { return slices.Max(l.values[:l.index+1]) }}),
		collective("broadcast", "broadcast", "one lane's value reaches all, from a fixed and from a computed lane", allWidths,
			laneOp{"last lane", func(l lane) uint64 { return l.values[len(l.values)-1] }},
			laneOp{"computed lane", func(l lane) uint64 { return l.values[l.group%len(l.values)] }}),
		collective("vote", "vote", "a subgroup agrees on any and all", []int{64},
			laneOp{"any", func(l lane) uint64 { return truth(l.hasRemainder(0)) }},
			laneOp{"all", func(l lane) uint64 { return truth(!l.hasRemainder(1)) }}),
		collective("shuffle", "shuffle", "lanes read each other's values, by index and by xor", allWidths,
			laneOp{"by index", shuffled},
			laneOp{"by xor", func(l lane) uint64 { return l.values[l.index^5] }}),
		collective("shuffle-up-down", "shuffle_up_down", "values slide across a subgroup, and a second value fills the gap", allWidths,
			laneOp{"down", func(l lane) uint64 { return l.slide(3) }},
			laneOp{"up", func(l lane) uint64 { return l.slide(-3) }}),
		collective("uniform-branch", "uniform_branch", "a shuffle and a reduction under a branch that whole groups take", allWidths,
			laneOp{"shuffle or sum", func(l lane) uint64 {
				if l.leader%2 == 1 {
					return shuffled(l)
				}
				return sum(l.values)
			}}),
		needing(divergentShuffles, collective("divergent-branch", "divergent_branch", "a shuffle under a branch that only some lanes take", allWidths,
			laneOp{"swap", func(l lane) uint64 { return l.values[l.index^int(l.whole[l.index&^1]%2)] }})),
	)
}

// PoCL makes each shuffle a barrier for the whole group, so all its lanes follow the first one's branch.
func divergentShuffles(d *ze.Device) string {
	if strings.Contains(d.Driver.Version, "Portable Computing Language") {
		return "PoCL cannot shuffle under a branch that only some lanes take"
	}
	return ""
}

func (l lane) hasRemainder(r uint64) bool {
	return slices.ContainsFunc(l.values, func(v uint64) bool { return v%uint64(len(l.values)) == r })
}

// slide reads past either end from the inverted values.
func (l lane) slide(by int) uint64 {
	from, n := l.index+by, len(l.values)
	if from < 0 || from >= n {
		return ^l.values[(from+n)%n]
	}
	return l.values[from]
}
