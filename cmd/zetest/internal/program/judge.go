package program

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"

	"zetest/cmd/zetest/internal/output"
)

// Machine runs programs, in one allocation of each kind.
type Machine interface {
	// Write sets memory while no program runs.
	Write(r Range, data []byte)
	// Run returns once the program is done, with the events that it left signalled.
	Run(p Program) map[Event]bool
	// Read shows memory to see in order, a piece at a time.
	Read(r Range, see func(piece []byte))
}

// Judge holds a machine against the model.
type Judge struct {
	machine Machine
	model   image
	// Memory starts with bytes from 1 to 127, but from 128 to 254 at and around each target. So a byte that is
	// not written, or is written by mistake, cannot be right by chance.
	low, high tape
}

// NewJudge draws what memory holds before each program. programs are those that it is to have room for.
func NewJudge(machine Machine, random *rand.Rand, programs []Program) *Judge {
	j := &Judge{machine: machine, low: newTape(random)}
	j.high = bytes.Clone(j.low)
	for i := range j.high {
		j.high[i] += math.MaxInt8
	}

	var largest []Range
	for _, p := range programs {
		if footprint := p.Footprint(); totalSize(footprint) > totalSize(largest) {
			largest = footprint
		}
	}
	j.model.cover(largest)
	return j
}

func totalSize(ranges []Range) int {
	total := 0
	for _, r := range ranges {
		total += r.Size
	}
	return total
}

// tape is random bytes that repeat through memory, which is far quicker than drawing them all.
type tape []byte

func newTape(random *rand.Rand) tape {
	// A prime, so that data which is misplaced by a power of two, or a multiple of one, shows.
	const period = 65521
	t := make(tape, period)
	for i := range t {
		t[i] = 1 + byte(random.UintN(math.MaxInt8))
	}
	return t
}

// play gives the bytes for the start of a range.
func (t tape) play(to []byte, r Range) {
	const kindsApart = 10007
	start := (r.Offset + int(r.Kind)*kindsApart) % len(t)
	for done := copy(to, t[start:]); done < len(to); {
		done += copy(to[done:], t)
	}
}

// Try runs the program, and returns the first thing that is wrong afterwards, or "".
func (j *Judge) Try(p Program) string {
	j.prepare(p)
	signalled := j.machine.Run(p)
	want := j.model.run(p)
	if wrong := j.compare(p); wrong != "" {
		return wrong
	}
	for event := Event(1); event <= p.Events(); event++ {
		if signalled[event] != want[event] {
			states := map[bool]string{true: "signalled", false: "not signalled"}
			got, wanted := states[signalled[event]], states[want[event]]
			return fmt.Sprintf("%v is %s at the end, and must be %s", event, got, wanted)
		}
	}
	return ""
}

// CanSee reports whether the program's memory reads back as it was written, when nothing runs.
// If not, what Try finds says nothing about the program.
func (j *Judge) CanSee(p Program) bool {
	j.prepare(p)
	return j.compare(p) == ""
}

// prepare gives the model and the machine the same memory.
func (j *Judge) prepare(p Program) {
	j.model.cover(p.Footprint())
	for _, r := range j.model.ranges {
		j.low.play(j.model.bytes(r), r)
	}
	for _, c := range p {
		if c.To.Kind != Nowhere {
			around := c.Target().widened(margin/2, 1)
			j.high.play(j.model.bytes(around), around)
		}
	}
	for _, r := range j.model.ranges {
		j.machine.Write(r, j.model.bytes(r))
	}
}

// compare describes the first wrong byte, or returns "".
func (j *Judge) compare(p Program) string {
	first := ""
	wrong := 0
	for _, r := range j.model.ranges {
		want := j.model.bytes(r)
		j.machine.Read(r, func(piece []byte) {
			count, at := differences(piece, want[:len(piece)])
			if count > 0 && wrong == 0 {
				place := Range{Kind: r.Kind, Offset: r.End() - len(want) + at, Size: 1}
				first = fmt.Sprintf("%s: expected %#02x, got %#02x", p.locate(place), want[at], piece[at])
			}
			wrong += count
			want = want[len(piece):]
		})
	}
	if wrong == 0 {
		return ""
	}
	return fmt.Sprintf("%s wrong, first at %s", output.Bytes(wrong), first)
}

// differences counts the bytes that differ, and finds the first.
func differences(got, want []byte) (count, first int) {
	const block = 16 * kibibyte
	for start := 0; start < len(got); start += block {
		end := min(start+block, len(got))
		if bytes.Equal(got[start:end], want[start:end]) {
			continue
		}
		for i := end - 1; i >= start; i-- {
			if got[i] == want[i] {
				continue
			}
			if count == 0 || i < first {
				first = i
			}
			count++
		}
	}
	return count, first
}
