package program

import (
	"cmp"
	"slices"
)

// margin is how many bytes, at least, are compared on each side of an operand.
const margin = 256

// Footprint is the memory that the program uses, with margins, in order and with no overlap.
func (p Program) Footprint() []Range {
	var used []Range
	for _, c := range p {
		for _, r := range []Range{c.Target(), c.Source()} {
			if r.Kind != Nowhere {
				used = append(used, r.widened(margin, margin))
			}
		}
	}
	slices.SortFunc(used, compareRanges)

	// Comparing a gap this small costs less than another trip to the device.
	const bridgedGap = 16 * kibibyte
	var merged []Range
	for _, r := range used {
		last := len(merged) - 1
		if last < 0 || merged[last].Kind != r.Kind || merged[last].End()+bridgedGap < r.Offset {
			merged = append(merged, r)
			continue
		}
		merged[last].Size = max(merged[last].End(), r.End()) - merged[last].Offset
	}
	return merged
}

// Sizes says how large the allocation of each kind must be. Host memory could stand in for any other,
// so that a failure can shrink to it.
func Sizes(programs []Program) map[Kind]int {
	sizes := map[Kind]int{}
	for _, p := range programs {
		for _, r := range p.Footprint() {
			sizes[r.Kind] = max(sizes[r.Kind], r.End())
			sizes[Host] = max(sizes[Host], r.End())
		}
	}
	return sizes
}

func compareRanges(a, b Range) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Offset, b.Offset))
}

// image is the host's model of a footprint.
type image struct {
	ranges []Range
	// starts says where each range lies in data.
	starts []int
	data   []byte
}

// cover lays the image out anew, and leaves its bytes as they happen to be.
func (m *image) cover(footprint []Range) {
	m.ranges = footprint
	m.starts = m.starts[:0]
	total := 0
	for _, r := range footprint {
		m.starts = append(m.starts, total)
		total += r.Size
	}
	if total > len(m.data) {
		m.data = make([]byte, total)
	}
}

// bytes returns the image's own bytes for a range within its footprint, or nil for one that is Nowhere.
func (m *image) bytes(r Range) []byte {
	if r.Kind == Nowhere {
		return nil
	}
	i, startsThere := slices.BinarySearchFunc(m.ranges, r, compareRanges)
	if !startsThere {
		i--
	}
	start := m.starts[i] + r.Offset - m.ranges[i].Offset
	return m.data[start : start+r.Size]
}

// run does what the program says, and returns the events that it leaves signalled.
func (m *image) run(p Program) map[Event]bool {
	var signalled map[Event]bool
	for _, round := range p.Rounds() {
		commands := round.commands()
		for range round.Runs {
			signalled = map[Event]bool{}
			for _, c := range commands {
				m.apply(c)
				signalled[c.Event] = c.Op != Reset
			}
		}
	}
	return signalled
}

func (m *image) apply(c Command) {
	to := m.bytes(c.Target())
	from := m.bytes(c.Source())
	switch c.Op {
	case Fill:
		repeat(to, c.Data)
	case Copy:
		copy(to, from)
	case CopyRegion:
		for z := range c.Count[2] {
			for y := range c.Count[1] {
				row := from[c.From.row(y, z)-c.From.row(0, 0):][:c.Count[0]]
				copy(to[c.To.row(y, z)-c.To.row(0, 0):], row)
			}
		}
	case Launch:
		stir(c, to, from)
	}
}

// repeat fills by doubling, up to a piece that stays in the processor's cache.
func repeat(to, pattern []byte) {
	const longestPiece = 64 * kibibyte
	for done := copy(to, pattern); done < len(to); {
		done += copy(to[done:], to[:min(done, longestPiece)])
	}
}
