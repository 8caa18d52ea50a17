package program

import (
	"bytes"
	"slices"
)

// Failure is a program, and what was wrong after it.
type Failure struct {
	Program Program
	Wrong   string
}

// Shrink returns the simplest valid program that it can reach and that still fails: the fewest commands first,
// and then the plainest kinds and the smallest numbers. judge is as [Judge.Try]. Shrink asks spent before each
// try, and stops on true.
func Shrink(first Failure, limits Limits, judge func(Program) string, spent func() bool) Failure {
	s := &shrinker{best: first.Program, wrong: first.Wrong, limits: limits, judge: judge, spent: spent}
	for {
		before := s.gains
		s.simplifyOnce()
		if s.gains == before {
			break
		}
	}
	s.try(renumbered(s.best))
	return Failure{Program: s.best, Wrong: s.wrong}
}

type shrinker struct {
	best   Program
	limits Limits
	wrong  string
	judge  func(Program) string
	spent  func() bool
	// gains counts the candidates that have been kept.
	gains int
}

// simplifyOnce tries each way to a simpler program. What one gains may open the way for another.
func (s *shrinker) simplifyOnce() {
	s.dropCommands()
	s.simplifyLanes()
	s.simplifyKinds()
	for i := range s.best {
		s.simplifyCommand(i)
		s.reduceNumbers(i)
	}
}

// try keeps a candidate that is valid and fails. Each must be simpler than the best, or Shrink would not end.
func (s *shrinker) try(candidate Program) bool {
	if len(candidate) == 0 || s.spent() || s.limits.Validate(candidate) != nil {
		return false
	}
	wrong := s.judge(candidate)
	if wrong == "" {
		return false
	}
	s.best, s.wrong = candidate, wrong
	s.gains++
	return true
}

// edit tries a change to one command. The change must not write through the command's slices.
func (s *shrinker) edit(i int, change func(c *Command)) bool {
	candidate := slices.Clone(s.best)
	change(&candidate[i])
	return s.try(candidate)
}

// editAll tries the same change to every command.
func (s *shrinker) editAll(change func(c *Command)) {
	candidate := slices.Clone(s.best)
	for i := range candidate {
		change(&candidate[i])
	}
	s.try(candidate)
}

// dropCommands tries to do without each half, then each quarter, and so on down to each command.
func (s *shrinker) dropCommands() {
	for length := len(s.best); length > 1; {
		length = (length + 1) / 2
		for start := 0; start < len(s.best); {
			if !s.drop(start, min(start+length, len(s.best))) {
				start += length
			}
		}
	}
}

// drop tries to do without some commands. If they passed on an order, their waiters wait for what they did.
func (s *shrinker) drop(start, end int) bool {
	candidate := without(s.best, start, end, false)
	if s.limits.Validate(candidate) != nil {
		candidate = without(s.best, start, end, true)
	}
	return s.try(candidate)
}

func without(p Program, start, end int, inherit bool) Program {
	var kept Program
	// standIns has, for each event that has lost its signaller, the events to wait for instead.
	standIns := map[Event][]Event{}
	for i, c := range p {
		c.Waits = substitute(c.Waits, standIns)
		dropped := start <= i && i < end
		switch {
		case dropped && inherit:
			standIns[c.Event] = c.Waits
		case dropped:
			standIns[c.Event] = nil
		case c.Op != Wait || len(c.Waits) > 0:
			delete(standIns, c.Event)
			kept = append(kept, c)
		}
	}
	return kept
}

func substitute(waits []Event, standIns map[Event][]Event) []Event {
	var result []Event
	for _, event := range waits {
		events, lost := standIns[event]
		if !lost {
			events = []Event{event}
		}
		for _, e := range events {
			if !slices.Contains(result, e) {
				result = append(result, e)
			}
		}
	}
	return result
}

// simplifyLanes moves all the commands of a lane at once, which keeps their order.
func (s *shrinker) simplifyLanes() {
	plain := Lane{Engine: s.limits.Engines[0]}
	steps := []func(*Lane){
		func(l *Lane) { *l = plain },
		func(l *Lane) { l.Mode = Mode{} },
		func(l *Lane) { l.Offload = false },
		func(l *Lane) { l.InOrder = false },
		func(l *Lane) { l.Synchronous = false },
		func(l *Lane) { l.Immediate = false },
		func(l *Lane) { l.Queue = 0 },
		func(l *Lane) { l.Engine = plain.Engine },
	}
	tried := map[Lane]bool{}
	for i := range s.best {
		if !s.best[i].Op.HasLane() || tried[s.best[i].Lane] {
			continue
		}
		for _, step := range steps {
			old := s.best[i].Lane
			simpler := old
			step(&simpler)
			if simpler != old && (!old.Host || simpler == plain) {
				s.editAll(func(c *Command) { replace(&c.Lane, old, simpler) })
			}
		}
		tried[s.best[i].Lane] = true
	}
}

func replace[T comparable](place *T, old, with T) {
	if *place == old {
		*place = with
	}
}

// simplifyKinds moves all the operands in a kind of memory at once, which keeps what they share.
func (s *shrinker) simplifyKinds() {
	for _, kind := range []Kind{Pageable, Shared, Device} {
		uses := func(c Command) bool { return c.To.Kind == kind || c.From.Kind == kind }
		if !slices.ContainsFunc(s.best, uses) {
			continue
		}
		s.editAll(func(c *Command) {
			replace(&c.To.Kind, kind, Host)
			replace(&c.From.Kind, kind, Host)
		})
	}
}

// simplifyCommand tries everything about a command but its numbers.
func (s *shrinker) simplifyCommand(i int) {
	when := func(applies bool, change func(c *Command)) {
		if applies {
			s.edit(i, change)
		}
	}
	c := &s.best[i]
	when(c.Op != Signal && c.Event != 0, func(c *Command) { *c = Command{Op: Signal, Lane: c.Lane, Event: c.Event} })
	for w := len(s.best[i].Waits) - 1; w >= 0; w-- {
		s.edit(i, func(c *Command) { c.Waits = slices.Delete(slices.Clone(c.Waits), w, w+1) })
	}

	c = &s.best[i]
	when(c.Event != 0, func(c *Command) { c.Event = 0 })
	when(c.OneCall, func(c *Command) { c.OneCall = false })
	when(c.Slow, func(c *Command) { c.Slow = false })
	when(c.Op == Launch && c.From.Kind != Nowhere, func(c *Command) { c.From = Operand{} })
	when(c.Kernel != 0, func(c *Command) { c.Kernel, c.Data = 0, c.Data[:Kernels[0].valueBytes()] })
	when(c.To.SliceRows != 0, func(c *Command) { c.To.SliceRows, c.From.SliceRows = 0, 0 })
	when(c.To.Kind > Host, func(c *Command) { c.To.Kind = Host })
	when(s.best[i].From.Kind > Host, func(c *Command) { c.From.Kind = Host })
	when(s.best[i].From.Kind > Host, func(c *Command) { // where it is clear of the target
		c.From.Kind = Host
		c.From.Offset = pageAfter(c.Target()) + c.From.Offset%Alignment
	})

	for width := 1; c.Op == Fill && width < len(s.best[i].Data); width *= 2 {
		s.edit(i, func(c *Command) {
			c.Count[0] *= len(c.Data) / width
			c.Data = c.Data[:width]
		})
	}
	// Neither zeros nor all ones, so that if those stay, they matter.
	plainData := bytes.Repeat([]byte{1}, len(s.best[i].Data))
	when(!bytes.Equal(s.best[i].Data, plainData), func(c *Command) { c.Data = plainData })
}

// reduceNumbers makes each size, count and place of a command as small as it can.
func (s *shrinker) reduceNumbers(i int) {
	for axis := range len(Dim{}) {
		s.reduce(i, 1, func(c *Command) *int { return &c.Count[axis] })
		s.reduce(i, 1, func(c *Command) *int { return &c.Group[axis] })
	}
	for _, operand := range []func(*Command) *Operand{
		func(c *Command) *Operand { return &c.To },
		func(c *Command) *Operand { return &c.From },
	} {
		for axis := range len(Dim{}) {
			s.reduce(i, 0, func(c *Command) *int { return &operand(c).Origin[axis] })
		}
		s.reduce(i, 1, func(c *Command) *int { return &operand(c).RowPitch })
		s.reduce(i, 1, func(c *Command) *int { return &operand(c).SliceRows })
		s.keepLowBits(i, 0, func(c *Command) *int { return &operand(c).Offset })
	}
}

// field finds a number in a command.
type field func(*Command) *int

// reduce bisects, which finds a threshold exactly.
func (s *shrinker) reduce(i, least int, number field) {
	s.keepLowBits(i, least, number)
	passes := least
	for fails := *number(&s.best[i]); passes+1 < fails; {
		middle := (passes + fails) / 2
		if s.edit(i, func(c *Command) { *number(c) = middle }) {
			fails = middle
		} else {
			passes = middle
		}
	}
}

// keepLowBits tries the least, and then ever more of a number's low bits, which finds a fault of alignment.
func (s *shrinker) keepLowBits(i, least int, number field) {
	value := *number(&s.best[i])
	previous := -1
	for modulus := 1; modulus <= value; modulus *= 2 {
		smaller := max(value%modulus, least)
		isNew := smaller != previous && smaller < value
		if isNew && s.edit(i, func(c *Command) { *number(c) = smaller }) {
			return
		}
		previous = smaller
	}
}

// renumbered counts the events in the order of their first use.
func renumbered(p Program) Program {
	numbers := map[Event]Event{0: 0}
	result := slices.Clone(p)
	for i, c := range p {
		if _, known := numbers[c.Event]; !known {
			numbers[c.Event] = Event(len(numbers))
		}
		result[i].Event = numbers[c.Event]
		result[i].Waits = nil
		for _, event := range c.Waits {
			result[i].Waits = append(result[i].Waits, numbers[event])
		}
	}
	return result
}
