package program

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// Limits are what a device takes.
type Limits struct {
	// Engines starts with one that computes.
	Engines []Engine
	Modes   []Mode
	Kinds   []Kind

	GroupItems            int
	GroupSize, GroupCount Dim
	// AnyGroupSize allows random group sizes. Some runtimes compile a kernel again for each.
	AnyGroupSize bool
	// OneCall allows [Command.OneCall].
	OneCall bool
	// Memory has the size of each allocation, as [Sizes] gives it. With nil, there is no bound.
	Memory map[Kind]int
	// Avoids reports whether a command would meet a known defect. It may be nil.
	Avoids func(Command) bool
	// ReadsEarly reports whether a known defect has a command read its source as it is appended,
	// unless it has wait events of its own. It may be nil.
	ReadsEarly func(Command) bool
	// SpoilsLongList reports whether a known defect breaks a list of hundreds of commands on a lane. It may be nil.
	SpoilsLongList func(Lane) bool
}

// overtakes reports whether the command would read too early what an earlier one of its round writes.
func (l Limits) overtakes(c, earlier Command) bool {
	return len(c.Waits) == 0 && c.Source().sharesLine(earlier.Target()) && l.ReadsEarly != nil && l.ReadsEarly(c)
}

func (l Limits) allows(c Command) bool { return l.takes(c) && (l.Avoids == nil || !l.Avoids(c)) }

// Validate returns why a healthy device need not run the program as the model does, or nil if it must.
func (l Limits) Validate(p Program) error {
	for i, c := range p {
		if !l.allows(c) {
			return fmt.Errorf("the device does not take command %d", i+1)
		}
	}
	for kind, size := range Sizes([]Program{p}) {
		if l.Memory != nil && size > l.Memory[kind] {
			return fmt.Errorf("the program needs %d bytes of %v memory", size, kind)
		}
	}
	for _, round := range p.Rounds() {
		if err := errors.Join(validateOrder(round), l.validateReads(round)); err != nil {
			return err
		}
	}
	return nil
}

func (l Limits) validateReads(round Round) error {
	commands := round.commands()
	for i, c := range commands {
		if slices.ContainsFunc(commands[:i], func(earlier Command) bool { return l.overtakes(c, earlier) }) {
			return errors.New("a command would read its source too early")
		}
	}
	return nil
}

// takes judges a command by itself.
func (l Limits) takes(c Command) bool {
	if c.Op.HasLane() && !l.hasLaneFor(c) {
		return false
	}
	switch c.Op {
	case Fill:
		width := len(c.Data)
		fits := c.Lane.Host || width <= c.Lane.Engine.LongestPattern
		return fits && l.reaches(c.To) && c.To.Offset%width == 0 && c.Count[0] > 0
	case Copy:
		return l.movesBytes(c) && c.Count[0] > 0
	case CopyRegion:
		sameDimensions := (c.To.SliceRows == 0) == (c.From.SliceRows == 0)
		return l.movesBytes(c) && sameDimensions && c.To.holds(c.Count) && c.From.holds(c.Count)
	case Launch:
		return l.launches(c)
	case Signal, Reset:
		return c.Event != 0 && len(c.Waits) == 0
	case Wait:
		return c.Event == 0 && len(c.Waits) > 0
	case Finish:
		return c.Count[0] > 0
	}
	return true
}

func (l Limits) hasLaneFor(c Command) bool {
	lane := c.Lane
	if lane.Host {
		return len(c.Waits) == 0 && (c.Op == Signal || c.Op == Fill && c.To.Kind == Host)
	}
	hasQueue := slices.Contains(l.Engines, lane.Engine) && lane.Queue < lane.Engine.Queues
	return hasQueue && slices.Contains(l.Modes, lane.Mode) && (lane.Engine.Compute || !lane.Offload)
}

// reaches reports whether fills and kernels may use the operand.
func (l Limits) reaches(o Operand) bool {
	return o.Kind != Pageable && slices.Contains(l.Kinds, o.Kind)
}

func (l Limits) movesBytes(c Command) bool {
	hasKinds := slices.Contains(l.Kinds, c.To.Kind) && slices.Contains(l.Kinds, c.From.Kind)
	return hasKinds && !c.Target().sharesLine(c.Source())
}

// holds reports whether a box fits the pitches.
func (o Operand) holds(box Dim) bool {
	if slices.Min(box[:]) < 1 || o.Origin[0]+box[0] > o.RowPitch {
		return false
	}
	if o.SliceRows == 0 {
		return box[2] == 1 && o.Origin[2] == 0
	}
	return o.Origin[1]+box[1] <= o.SliceRows
}

func (l Limits) launches(c Command) bool {
	for axis, count := range c.Count {
		size := c.Group[axis]
		if count < 1 || count > l.GroupCount[axis] || size < 1 || size > l.GroupSize[axis] {
			return false
		}
	}
	reachable := l.reaches(c.To) && (c.From.Kind == Nowhere || l.reaches(c.From))
	aligned := c.To.Offset%wordBytes == 0 && c.From.Offset%wordBytes == 0
	apart := !c.Target().sharesLine(c.Source())
	hasCall := c.Lane.Engine.Compute && (l.OneCall || !c.OneCall)
	return hasCall && c.Group.product() <= l.GroupItems && reachable && aligned && apart
}

var errRace = errors.New("two commands race")

// set holds commands of a round, by index.
type set struct{ bits big.Int }

func (s *set) add(i int)      { s.bits.SetBit(&s.bits, i, 1) }
func (s *set) join(more *set) { s.bits.Or(&s.bits, &more.bits) }
func (s *set) has(i int) bool { return s.bits.Bit(i) == 1 }

// order works out which commands of a round the specification has end before which others start.
type order struct {
	commands []Command
	// ended has, for each command, those that have surely ended once it has: itself among them.
	ended  []*set
	events map[Event]*eventHistory
}

// listOrder is what is known at the end of a list so far.
type listOrder struct {
	// all has ended once every command of the list has, and awaited before another may start.
	all, awaited set
}

// eventHistory is the commands that have used an event.
type eventHistory struct {
	// signaller and resetter are the latest, or nil. There is no signaller after a reset.
	signaller, resetter *int
	users               []int
}

// validateOrder counts on nothing but events between two lists, even on one queue.
func validateOrder(round Round) error {
	o := order{events: map[Event]*eventHistory{}}
	immediate := map[Lane]*listOrder{}
	for _, batch := range round.Batches {
		if immediate[batch.Lane] == nil {
			immediate[batch.Lane] = &listOrder{}
		}
		for _, commands := range batch.Lists {
			list := &listOrder{}
			if batch.Lane.Immediate {
				list = immediate[batch.Lane]
			}
			for _, c := range commands {
				if err := o.append(list, c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (o *order) append(list *listOrder, c Command) error {
	index := len(o.commands)
	before := &set{}
	before.join(&list.awaited)
	if c.Lane.keepsOrder() || c.Op == Barrier && len(c.Waits) == 0 {
		before.join(&list.all)
	}
	if err := o.useEvents(c, index, before); err != nil {
		return err
	}
	for i, earlier := range o.commands {
		if !before.has(i) && c.conflicts(earlier) {
			return errRace
		}
	}

	before.add(index)
	o.commands = append(o.commands, c)
	o.ended = append(o.ended, before)
	list.all.join(before)
	if c.Op == Barrier || c.Op == Wait {
		list.awaited.join(before)
	}
	return nil
}

// useEvents notes what the command does with events, and adds what it waits for to before.
func (o *order) useEvents(c Command, index int, before *set) error {
	for _, event := range append(slices.Clone(c.Waits), c.Event) {
		if o.events[event] == nil {
			o.events[event] = &eventHistory{}
		}
		if resetter := o.events[event].resetter; resetter != nil && !before.has(*resetter) {
			return errors.New("an event is used while its reset may be pending")
		}
	}
	for _, event := range c.Waits {
		history := o.events[event]
		if history.signaller == nil {
			return errors.New("no earlier command signals an awaited event")
		}
		before.join(o.ended[*history.signaller])
		history.users = append(history.users, index)
	}

	history := o.events[c.Event]
	switch {
	case c.Event == 0:
		return nil
	case c.Op == Reset:
		if slices.ContainsFunc(history.users, func(user int) bool { return !before.has(user) }) {
			return errors.New("an event is reset while it may be in use")
		}
		*history = eventHistory{resetter: &index}
	case history.signaller != nil:
		return errors.New("an event is signalled twice")
	default:
		history.signaller = &index
		history.users = append(history.users, index)
	}
	return nil
}
