package program

import "slices"

// builder puts commands into programs. It finds them memory, and orders those that would race.
type builder struct {
	dice
	done    []Program
	current Program
	// free is the first page of each allocation that the current program has left alone.
	free map[Kind]int
	// round has the commands since the last Finish, and events counts the events that they use.
	round  []entry
	events Event
	// lastLane is that of the latest command, and list numbers its regular list.
	lastLane Lane
	list     int
}

// entry says where a command is in the current program, and in which regular list.
type entry struct{ index, list int }

// endProgram starts another program, unless the current one is empty.
func (b *builder) endProgram() {
	if len(b.current) > 0 {
		b.done = append(b.done, b.current)
	}
	b.current, b.round, b.events = nil, nil, 0
	b.free = map[Kind]int{}
}

// endRound has the round run that many times. The next takes the same events again.
func (b *builder) endRound(runs int) {
	b.current = append(b.current, Command{Op: Finish, Count: line(runs)})
	b.round, b.events = nil, 0
}

// endList takes NextList or Submit.
func (b *builder) endList(op Op) {
	b.current = append(b.current, Command{Op: op})
	b.list++
}

func (b *builder) newEvent() Event {
	b.events++
	return b.events
}

// pageAfter is the first page that is clear of a range and its margin.
func pageAfter(r Range) int { return roundUp(r.End()+2*margin, Alignment) }

// placed puts the operands where no command has been. One that is at base needs a new program.
func (b *builder) placed(d draft) Command {
	c := d.Command
	if d.atBase {
		c.To.Offset, c.From.Offset = 0, 0
	} else {
		c.To.Offset += b.free[c.To.Kind]
	}
	switch {
	case c.From.Kind == c.To.Kind:
		c.From.Offset += pageAfter(c.Target())
	case !d.atBase:
		c.From.Offset += b.free[c.From.Kind]
	}
	return c
}

// add appends a command as it is.
func (b *builder) add(c Command) {
	for _, r := range []Range{c.Target(), c.Source()} {
		if r.Kind != Nowhere {
			b.free[r.Kind] = max(b.free[r.Kind], pageAfter(r))
		}
	}
	if c.Lane != b.lastLane {
		b.list++
	}
	b.lastLane = c.Lane
	b.round = append(b.round, entry{index: len(b.current), list: b.list})
	b.current = append(b.current, c)
}

// addInOrder has the command follow those that it conflicts with, by any means that the specification offers.
func (b *builder) addInOrder(c Command) {
	needsOwnWaits := slices.ContainsFunc(b.round, func(e entry) bool {
		return b.limits.overtakes(c, b.current[e.index])
	})
	trustsList := !b.oneIn(3) && !needsOwnWaits
	needsBarrier := false
	var waits []Event
	for _, e := range b.round {
		earlier := &b.current[e.index]
		if !c.conflicts(*earlier) {
			continue
		}
		if trustsList && b.sharesList(e, c.Lane) {
			needsBarrier = !c.Lane.keepsOrder()
			continue
		}
		if earlier.Event == 0 {
			earlier.Event = b.newEvent()
		}
		waits = append(waits, earlier.Event)
	}
	if needsBarrier {
		b.add(Command{Op: Barrier, Lane: c.Lane})
	}
	b.Shuffle(len(waits), func(i, j int) { waits[i], waits[j] = waits[j], waits[i] })
	waiter := pick(b.dice, []Op{c.Op, c.Op, Barrier, Wait})
	if needsOwnWaits {
		waiter = c.Op
	}
	b.addAfter(c, waits, waiter)
}

// sharesList reports whether the next command of a lane goes into the same list as an earlier one did.
func (b *builder) sharesList(e entry, lane Lane) bool {
	stillOpen := lane.Immediate || e.list == b.list
	return b.current[e.index].Lane == lane && stillOpen
}

// addAfter has the command wait for events: by itself, or behind a waiter that is a Barrier or a Wait.
func (b *builder) addAfter(c Command, waits []Event, waiter Op) {
	if len(waits) > 0 && slices.Contains([]Op{Barrier, Wait}, waiter) {
		b.add(Command{Op: waiter, Lane: c.Lane, Waits: waits})
	} else {
		c.Waits = waits
	}
	b.add(c)
}

// attempts is how often a command is drawn before it counts as one that the device cannot have.
// The rarest that it can have comes up once in some tens of draws.
const attempts = 1000

// draw returns a command with the pins, in new memory, that the device takes. It may start a program.
func (b *builder) draw(op Op, pins ...pin) (Command, bool) {
	for attempt := range attempts {
		d := b.pinned(op, pins)
		// This gets round a known defect that is about pointers into an allocation.
		d.atBase = d.atBase || attempt >= attempts/2
		c := b.placed(d)
		if !b.limits.allows(c) {
			continue
		}
		if d.atBase {
			b.endProgram()
		}
		return c, true
	}
	return Command{}, false
}

// pinned mostly keeps to the last lane, so that lists hold several commands.
func (b *builder) pinned(op Op, pins []pin) draft {
	lane := b.lastLane
	if len(b.current) == 0 || lane.Host || b.oneIn(4) {
		lane = b.lane()
	}
	d := b.ordinary(op, lane)
	for _, pin := range pins {
		pin(&d)
	}
	return d
}

// addNew adds what draw gives. No other command touches its memory, so nothing can hide what it does.
func (b *builder) addNew(op Op, pins ...pin) {
	if c, ok := b.draw(op, pins...); ok {
		b.add(c)
	}
}

func onLane(lane Lane) pin { return func(c *draft) { c.Lane = lane } }

func (d dice) onEngine(engine Engine) pin {
	return func(c *draft) {
		if c.Lane.Engine != engine {
			c.Lane = d.laneOn(engine)
		}
	}
}
