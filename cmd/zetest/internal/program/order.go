package program

import "slices"

// origin is where the first command of a handoff runs.
type origin int

const (
	// sameList shows a lost wait on a device that overlaps the commands of a list.
	sameList origin = iota
	// otherList shows it on one whose queues run side by side.
	otherList
	// lateHost shows it on any device, since the second command has all the time it needs to overtake.
	lateHost
)

// handoff is two commands on the same memory. Only one event of those that the second waits for keeps them apart.
type handoff struct {
	origin origin
	// waiter is the second command, or a Barrier or a Wait in front of it.
	waiter Op
	// waits counts the events, and decisive is the index of that one. With none, the list alone keeps the order.
	waits, decisive int
	// pins are for the second command.
	pins []pin
}

// manyWaits is past any small array that a driver may keep events in.
const manyWaits = 65

func (b *builder) order(effort Effort) {
	for range effort.Sweeps {
		for _, from := range []origin{sameList, otherList, lateHost} {
			b.waitCounts(from)
			b.waitsEverywhere(from)
		}
		for _, lane := range b.limits.lanes() {
			b.listOrder(lane)
			b.eventReuse(lane)
		}
	}
	for _, engine := range b.limits.Engines {
		b.submissions(engine)
		b.longList(Lane{Engine: engine}, effort.LongList)
		b.longList(Lane{Engine: engine, Mode: Mode{Immediate: true}}, effort.LongList)
	}
}

// unordered leaves a list nothing but events to go by.
func unordered(c *draft) { c.Lane.Mode = Mode{Immediate: c.Lane.Immediate} }

// waitCounts has each kind of command wait for few events and for many, with the decisive one in each place.
func (b *builder) waitCounts(from origin) {
	for _, waiter := range slices.Concat(workOps, []Op{Barrier, Wait}) {
		some := hostWaits + b.IntN(manyWaits-hostWaits)
		for _, h := range []handoff{
			{waits: 1},
			{waits: 2},
			{waits: 2, decisive: 1},
			{waits: some, decisive: 1 + b.IntN(some-2)},
			{waits: manyWaits, decisive: manyWaits - 1},
		} {
			h.origin, h.waiter, h.pins = from, waiter, []pin{unordered}
			b.addHandoff(h)
			b.endProgram()
		}
	}
}

// waitsEverywhere has a wait in each kind of list, and before each way of copying pageable memory.
func (b *builder) waitsEverywhere(from origin) {
	for _, lane := range b.limits.lanes() {
		b.addHandoff(handoff{origin: from, waiter: b.opFor(lane), waits: 1, pins: []pin{onLane(lane)}})
		b.endProgram()
	}
	for _, pageable := range []pin{
		func(c *draft) { c.From.Kind = Pageable },
		func(c *draft) { c.To.Kind = Pageable },
	} {
		for _, immediate := range []bool{false, true} {
			inList := func(c *draft) { c.Lane.Mode = Mode{Immediate: immediate} }
			b.addHandoff(handoff{origin: from, waiter: Copy, waits: 1, pins: []pin{pageable, inList}})
			b.endProgram()
		}
	}
}

// opFor draws a command that no known defect keeps off the lane.
func (d dice) opFor(lane Lane) Op {
	if lane.Engine.Compute {
		return pick(d, workOps)
	}
	return pick(d, []Op{Fill, Copy})
}

// listOrder counts on barriers alone, or on nothing at all if the list keeps its order.
func (b *builder) listOrder(lane Lane) {
	for _, op := range workOps {
		if lane.Engine.takes(op) {
			b.addHandoff(handoff{origin: sameList, waiter: op, pins: []pin{onLane(lane)}})
		}
	}
	b.endProgram()
}

// eventReuse has an event serve again after the host resets it, and after the list does.
func (b *builder) eventReuse(lane Lane) {
	h := handoff{origin: sameList, waiter: b.opFor(lane), waits: 1, pins: []pin{onLane(lane)}}
	resetInList := func() {
		b.add(Command{Op: Barrier, Lane: lane})
		b.add(Command{Op: Reset, Lane: lane, Event: b.events})
		b.add(Command{Op: Barrier, Lane: lane})
		b.events--
	}
	b.addHandoff(h)
	b.endRound(2)
	b.addHandoff(h)
	resetInList()
	b.addHandoff(h)
	resetInList()
	b.endProgram()
}

// addHandoff adds nothing if the device has no way to run it.
func (b *builder) addHandoff(h handoff) {
	op := h.waiter
	if op == Barrier || op == Wait {
		op = Copy
	}
	for range attempts {
		second := b.placed(b.pinned(op, h.pins))
		first := b.forerunner(second, h.origin)
		// A few bytes could come out the same in either order.
		showsOrder := second.Target().Size >= cacheLine && (op != CopyRegion || second.Count[0] >= vectorBytes)
		if showsOrder && b.limits.allows(first) && b.limits.allows(second) {
			b.addPair(h, first, second)
			return
		}
	}
}

// forerunner draws a command that is late to write the first bytes of an operand of another.
func (b *builder) forerunner(second Command, from origin) Command {
	shared := second.Target()
	if second.From.Kind != Nowhere && b.oneIn(2) {
		shared = second.Source()
	}
	first := draft{Command: Command{Lane: second.Lane}}
	switch from {
	case otherList:
		first.Lane = b.lane()
		first.Lane.Synchronous = false
	case lateHost:
		first.Lane = Lane{Host: true}
	}
	first.To = Operand{Kind: shared.Kind, Offset: shared.Offset - shared.Offset%wordBytes}
	first.Slow = first.Lane.Host || first.Lane.Engine.Compute
	if first.Lane.Engine.Compute {
		first.Op, first.Count = Launch, line(1)
		b.setKernel(&first, 0)
	} else {
		first.Op, first.Count = Fill, line(cacheLine)
		// This is no byte that memory starts with, or that a Fill of chance writes.
		first.Data = []byte{0}
	}
	return first.Command
}

func (b *builder) addPair(h handoff, first, second Command) {
	waits := make([]Event, h.waits)
	for i := range waits {
		waits[i] = b.newEvent()
		if i == h.decisive {
			first.Event = waits[i]
		} else {
			b.add(Command{Op: Signal, Lane: Lane{Host: true}, Event: waits[i]})
		}
	}
	b.add(first)
	if h.origin == otherList && first.Lane == second.Lane {
		b.endList(Submit)
	}
	if h.waits == 0 && !second.Lane.keepsOrder() {
		b.add(Command{Op: Barrier, Lane: second.Lane})
	}
	b.addAfter(second, waits, h.waiter)
}

// submissions hold few lists and many. In the last program a list signals an event, and the next waits for it.
func (b *builder) submissions(engine Engine) {
	const manyLists = 33
	lane := Lane{Engine: engine}
	for _, lists := range []int{2, manyLists} {
		for range lists {
			b.addNew(pick(b.dice, []Op{Fill, Copy}), onLane(lane))
			b.endList(NextList)
		}
		b.endProgram()
	}

	signal := Command{Op: Signal, Lane: lane, Event: b.newEvent()}
	b.add(signal)
	b.endList(NextList)
	b.addNew(Fill, onLane(lane), func(c *draft) { c.Waits = []Event{signal.Event} })
	b.endProgram()
}

// longList has more commands than a driver's first buffer may hold.
func (b *builder) longList(lane Lane, commands int) {
	if b.limits.SpoilsLongList != nil && b.limits.SpoilsLongList(lane) {
		return
	}
	short := func(c *draft) {
		c.Count = line(1)
		c.To.Kind = Device
		c.To.Offset %= cacheLine
	}
	op := Fill
	if lane.Engine.Compute {
		op = Launch
	}
	for range commands {
		b.addNew(op, onLane(lane), short, func(c *draft) { c.From = Operand{} })
	}
	b.endProgram()
}
