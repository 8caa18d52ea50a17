// Package program makes seeded programs of Level Zero commands, works out on the host what each must
// leave in memory, and shrinks one that fails. It needs no device: a [Machine] runs the programs.
// docs/programs.md describes what they span.
package program

import "slices"

const (
	wordBytes = 4
	cacheLine = 64
	kibibyte  = 1 << 10
	mebibyte  = 1 << 20
)

// Alignment is what a machine's allocations must have, since an offset stands for an address.
const Alignment = 4 * kibibyte

// Kind is a kind of memory. A program has one allocation of each kind.
type Kind int

// The kinds of memory, plainest first.
const (
	Nowhere Kind = iota // an operand that the command lacks, or a null pointer
	Host
	Device
	Shared
	Pageable
)

// Range is some bytes of one allocation.
type Range struct {
	Kind         Kind
	Offset, Size int
}

// End is the offset just past the range.
func (r Range) End() int { return r.Offset + r.Size }

// widened has a margin on each side, and then starts and ends at multiples of grain.
func (r Range) widened(margin, grain int) Range {
	start := max(r.Offset-margin, 0) / grain * grain
	end := roundUp(r.End()+margin, grain)
	return Range{Kind: r.Kind, Offset: start, Size: end - start}
}

// sharesLine reports whether two ranges meet in a cache line. Not every device lets two commands share one.
func (r Range) sharesLine(other Range) bool {
	if r.Kind == Nowhere || r.Kind != other.Kind {
		return false
	}
	lines := r.widened(0, cacheLine)
	return lines.Offset < other.End() && other.Offset < lines.End()
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// Dim is a count or a place in x, y and z.
type Dim [3]int

func line(x int) Dim { return Dim{x, 1, 1} }

func (d Dim) product() int { return d[0] * d[1] * d[2] }

// Operand is a pointer. In a region copy it also says where the box lies from there.
type Operand struct {
	Kind   Kind
	Offset int

	Origin   Dim
	RowPitch int
	// SliceRows is the slice pitch in rows, or 0 in two dimensions.
	SliceRows int
}

// SlicePitch is in bytes.
func (o Operand) SlicePitch() int { return o.SliceRows * o.RowPitch }

// row is the offset in the allocation of a row of the box.
func (o Operand) row(y, z int) int {
	return o.Offset + o.Origin[0] + (o.Origin[1]+y)*o.RowPitch + (o.Origin[2]+z)*o.SlicePitch()
}

// Engine is a queue group.
type Engine struct {
	Ordinal        int
	Compute        bool
	Queues         int
	LongestPattern int
}

func (e Engine) takes(op Op) bool { return op != Launch || e.Compute }

// Mode is a kind of list. The zero value is a regular list on an asynchronous queue.
type Mode struct{ Immediate, Synchronous, InOrder, Offload bool }

// keepsOrder reports whether each command of such a list ends before the next starts.
func (m Mode) keepsOrder() bool { return m.InOrder || m.Immediate && m.Synchronous }

// Lane is where a command goes: to one queue, to one immediate list, or to the host.
type Lane struct {
	Engine Engine
	Queue  int
	Mode
	// Host has the host itself do the command, which is a Fill of host memory or a Signal.
	Host bool
}

// Event numbers a program's events from 1. Zero is none.
type Event int

// Op is what a command does.
type Op int

// The commands. The last three are steps of the host, and have no lane.
const (
	Signal Op = iota
	Fill
	Copy
	CopyRegion
	Launch
	Barrier
	Wait
	Reset

	// NextList starts another list in the same submission.
	NextList
	// Submit ends a submission. So does a change of lane.
	Submit
	// Finish ends a [Round]. So does the program's end.
	Finish
)

// HasLane is false for the steps of the host.
func (op Op) HasLane() bool { return op < NextList }

// Command is one step of a program.
type Command struct {
	Op    Op
	Lane  Lane
	Waits []Event
	// Event is signalled when the command is done. Reset resets it instead.
	Event    Event
	To, From Operand
	// Count is the bytes of a Copy, the patterns of a Fill, the box of a CopyRegion, the groups of a Launch,
	// or how many times a Finish has its round run.
	Count Dim
	// Data is the pattern of a Fill, or the values of a Launch end to end.
	Data []byte
	// Kernel is an index of [Kernels], and Group its group size.
	Kernel int
	Group  Dim
	// OneCall makes a Launch pass its group size and its arguments in the call that appends it.
	OneCall bool
	// Slow makes a Launch spin before it writes, and the host act only once all the round is under way.
	// Whatever fails to wait for the command then overtakes it.
	Slow bool
}

// Target is from the first byte that the command writes to the last.
func (c Command) Target() Range { return c.reach(c.To) }

// Source is from the first byte that the command reads to the last.
func (c Command) Source() Range { return c.reach(c.From) }

func (c Command) reach(o Operand) Range {
	if o.Kind == Nowhere {
		return Range{}
	}
	r := Range{Kind: o.Kind, Offset: o.row(0, 0), Size: c.Count[0]}
	switch c.Op {
	case Fill:
		r.Size *= len(c.Data)
	case CopyRegion:
		r.Size += o.row(c.Count[1]-1, c.Count[2]-1) - r.Offset
	case Launch:
		r.Size = c.Count.product() * c.Group.product() * wordBytes
	}
	return r
}

// conflicts reports whether the order of two commands matters.
func (c Command) conflicts(other Command) bool {
	return c.Target().sharesLine(other.Target()) ||
		c.Target().sharesLine(other.Source()) ||
		c.Source().sharesLine(other.Target())
}

// Program is commands in the order in which the host hands them over. A valid one must give
// the same result as running them one after another.
type Program []Command

// Events is the highest event that the program names.
func (p Program) Events() Event {
	var highest Event
	for _, c := range p {
		highest = max(highest, c.Event)
	}
	return highest
}

// Round is the work up to a Finish. After each run of it the host waits for everything, and resets the events.
// A second run submits the same regular lists, and the next round resets them and records them anew.
type Round struct {
	Batches []Batch
	Runs    int
}

// Batch is neighbouring commands of one lane. On a queue it is one submission.
type Batch struct {
	Lane  Lane
	Lists [][]Command
}

// Rounds groups the commands as the host hands them over.
func (p Program) Rounds() []Round {
	var rounds []Round
	var batches []Batch
	endsList, endsBatch := true, true
	for _, c := range slices.Concat(p, Program{{Op: Finish, Count: line(1)}}) {
		switch c.Op {
		case NextList:
			endsList = true
		case Submit:
			endsBatch = true
		case Finish:
			if len(batches) > 0 {
				rounds = append(rounds, Round{Batches: batches, Runs: c.Count[0]})
			}
			batches, endsBatch = nil, true
		default:
			if endsBatch || batches[len(batches)-1].Lane != c.Lane {
				batches = append(batches, Batch{Lane: c.Lane})
				endsList = true
			}
			batches[len(batches)-1].add(c, endsList)
			endsList, endsBatch = false, false
		}
	}
	return rounds
}

func (b *Batch) add(c Command, startsList bool) {
	if startsList {
		b.Lists = append(b.Lists, nil)
	}
	last := len(b.Lists) - 1
	b.Lists[last] = append(b.Lists[last], c)
}

// commands lists those of one run.
func (r Round) commands() []Command {
	var all []Command
	for _, batch := range r.Batches {
		for _, list := range batch.Lists {
			all = append(all, list...)
		}
	}
	return all
}
