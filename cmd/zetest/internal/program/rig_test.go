package program

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

var (
	computeEngine = Engine{Compute: true, Queues: 4, LongestPattern: 1 << 30}
	renderEngine  = Engine{Ordinal: 1, Compute: true, Queues: 1, LongestPattern: 1 << 30}
	copyEngine    = Engine{Ordinal: 2, Queues: 1, LongestPattern: 16}

	plainLane     = Lane{Engine: computeEngine}
	copyLane      = Lane{Engine: copyEngine}
	inOrderLane   = Lane{Engine: computeEngine, Mode: Mode{InOrder: true}}
	immediateLane = Lane{Engine: computeEngine, Mode: Mode{Immediate: true}}

	oldModes = []Mode{{}, {Synchronous: true}, {Immediate: true}, {Immediate: true, Synchronous: true}}
	newModes = []Mode{
		{InOrder: true}, {Immediate: true, InOrder: true}, {Immediate: true, InOrder: true, Offload: true},
	}

	// card has everything.
	card = Limits{
		Engines:      []Engine{computeEngine, renderEngine, copyEngine},
		Modes:        slices.Concat(oldModes, newModes),
		Kinds:        []Kind{Host, Device, Shared, Pageable},
		GroupItems:   1024,
		GroupSize:    Dim{1024, 1024, 1024},
		GroupCount:   Dim{1 << 30, 1 << 30, 1 << 30},
		AnyGroupSize: true,
		OneCall:      true,
	}
	// humble has as little as a device may.
	humble = Limits{
		Engines:    []Engine{{Compute: true, Queues: 1, LongestPattern: 1}},
		Modes:      oldModes,
		Kinds:      []Kind{Host, Device, Pageable},
		GroupItems: 256,
		GroupSize:  Dim{256, 256, 64},
		GroupCount: Dim{65535, 65535, 65535},
	}

	topics = []Topic{Fills, Copies, Regions, Launches, Order, Large, Mixed}
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func fillOf(lane Lane, kind Kind, offset, size int) Command {
	return Command{Op: Fill, Lane: lane, To: Operand{Kind: kind, Offset: offset}, Count: line(size), Data: []byte{7}}
}

func (c Command) signalling(event Event) Command {
	c.Event = event
	return c
}

func (c Command) after(events ...Event) Command {
	c.Waits = events
	return c
}

// slowMachine runs commands a byte or an item at a time, and shares no code with the model but the key.
type slowMachine struct {
	memory map[Kind][]byte
	// lie alters each command before it runs. It may be nil.
	lie func(c *Command)
}

func judgeOf(programs []Program, lie func(c *Command)) *Judge {
	m := &slowMachine{memory: map[Kind][]byte{}, lie: lie}
	for kind, size := range Sizes(programs) {
		m.memory[kind] = make([]byte, size)
	}
	return NewJudge(m, seeded(1), programs)
}

func (m *slowMachine) Write(r Range, data []byte) { copy(m.memory[r.Kind][r.Offset:r.End()], data) }

func (m *slowMachine) Read(r Range, see func([]byte)) {
	for piece := range slices.Chunk(m.memory[r.Kind][r.Offset:r.End()], 5000) {
		see(piece)
	}
}

func (m *slowMachine) Run(p Program) map[Event]bool {
	signalled := map[Event]bool{}
	for _, round := range p.Rounds() {
		for range round.Runs {
			clear(signalled)
			for _, c := range round.commands() {
				if m.lie != nil {
					m.lie(&c)
				}
				m.execute(c)
				signalled[c.Event] = c.Op != Reset
			}
		}
	}
	return signalled
}

func (m *slowMachine) execute(c Command) {
	to := m.memory[c.To.Kind][c.To.Offset:]
	from := m.memory[c.From.Kind][c.From.Offset:]
	switch c.Op {
	case Fill:
		for i := range c.Count[0] * len(c.Data) {
			to[i] = c.Data[i%len(c.Data)]
		}
	case Copy:
		copy(to, from[:c.Count[0]])
	case CopyRegion:
		at := func(o Operand, id Dim) int {
			return ((o.Origin[2]+id[2])*o.SliceRows+o.Origin[1]+id[1])*o.RowPitch + o.Origin[0] + id[0]
		}
		for i := range c.Count.product() {
			id := idOf(i, c.Count)
			to[at(c.To, id)] = from[at(c.From, id)]
		}
	case Launch:
		key := c.key()
		grid := Dim{c.Count[0] * c.Group[0], c.Count[1] * c.Group[1], c.Count[2] * c.Group[2]}
		for i := range grid.product() {
			id := idOf(i, grid)
			place := id[0]%c.Group[0] + id[1]%c.Group[1]*1024 + id[2]%c.Group[2]*1024*1024
			word := binary.LittleEndian.Uint32(to[4*i:])*3 + key + uint32(place)
			if c.From.Kind != Nowhere {
				word += binary.LittleEndian.Uint32(from[4*i:])
			}
			binary.LittleEndian.PutUint32(to[4*i:], word)
		}
	}
}

func idOf(i int, extent Dim) Dim {
	return Dim{i % extent[0], i / extent[0] % extent[1], i / extent[0] / extent[1]}
}
