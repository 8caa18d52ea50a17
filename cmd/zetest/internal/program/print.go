package program

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"zetest/cmd/zetest/internal/output"
)

func (k Kind) String() string { return [...]string{"null", "host", "device", "shared", "pageable"}[k] }

func (e Event) String() string { return fmt.Sprintf("e%d", int(e)) }

func (d Dim) String() string { return fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2]) }

func (o Operand) String() string {
	if o.Kind == Nowhere {
		return o.Kind.String()
	}
	pointer := fmt.Sprintf("%v+%d", o.Kind, o.Offset)
	switch {
	case o.RowPitch == 0:
		return pointer
	case o.SliceRows == 0:
		return fmt.Sprintf("%s (origin %d,%d, pitch %d)", pointer, o.Origin[0], o.Origin[1], o.RowPitch)
	}
	return fmt.Sprintf("%s (origin %d,%d,%d, pitches %d and %d)",
		pointer, o.Origin[0], o.Origin[1], o.Origin[2], o.RowPitch, o.SlicePitch())
}

func (l Lane) String() string {
	if l.Host {
		return "the host"
	}
	kind := "regular"
	if l.Immediate {
		kind = "immediate"
	}
	if l.InOrder {
		kind = "in-order " + kind
	}
	if l.Synchronous {
		kind = "synchronous " + kind
	}
	engine := "copy"
	if l.Engine.Compute {
		engine = "compute"
	}
	text := fmt.Sprintf("%s list, %s engine %d, queue %d", kind, engine, l.Engine.Ordinal, l.Queue)
	if l.Offload {
		text += ", with copy offload"
	}
	return text
}

func (c Command) String() string {
	text := c.action()
	if c.Slow && c.Lane.Host {
		text = "a moment later, " + text
	}
	if len(c.Waits) > 0 && c.Op != Wait {
		text += ", after " + eventList(c.Waits)
	}
	if c.Event != 0 && c.Op != Signal && c.Op != Reset {
		text += ", then signal " + c.Event.String()
	}
	return text
}

func (c Command) action() string {
	switch c.Op {
	case Fill:
		return fmt.Sprintf("fill %s at %v with %s", output.Bytes(c.Target().Size), c.To, hexOf(c.Data))
	case Copy:
		return fmt.Sprintf("copy %s from %v to %v", output.Bytes(c.Count[0]), c.From, c.To)
	case CopyRegion:
		return fmt.Sprintf("copy a region of %v bytes from %v to %v", c.Count, c.From, c.To)
	case Launch:
		return c.launchText()
	case Barrier:
		return "barrier"
	case Signal:
		return "signal " + c.Event.String()
	case Wait:
		return "wait for " + eventList(c.Waits)
	case Reset:
		return "reset " + c.Event.String()
	case NextList:
		return "start another list of the same submission"
	case Submit:
		return "submit"
	}
	text := "wait for everything, and reset the events and the lists"
	if runs := c.Count[0]; runs > 1 {
		text = fmt.Sprintf("run these lists %d times; then %s", runs, text)
	}
	return text
}

func (c Command) launchText() string {
	kernel := Kernels[c.Kernel]
	values := hexOf(c.Data)
	if len(kernel.Sizes) > 1 {
		values += fmt.Sprintf(" as arguments %d to %d", leadingArguments, leadingArguments+len(kernel.Sizes)-1)
	}
	verb := "launch"
	if c.OneCall {
		verb = "launch with arguments"
	}
	return fmt.Sprintf("%s %v groups of %v: %s(%v, %v, %d, %s)",
		verb, c.Count, c.Group, kernel.Name, c.To, c.From, c.Spins(), values)
}

// hexOf shows bytes in the order of their addresses, and only the start of many.
func hexOf(data []byte) string {
	const mostShown = 16
	switch {
	case len(data) <= mostShown:
		return fmt.Sprintf("[% x]", data)
	case bytes.Count(data, data[:1]) == len(data):
		return fmt.Sprintf("[%d bytes of %02x]", len(data), data[0])
	}
	return fmt.Sprintf("[%d bytes: % x ...]", len(data), data[:mostShown/2])
}

func eventList(events []Event) string {
	names := make([]string, len(events))
	for i, event := range events {
		names[i] = event.String()
	}
	return strings.Join(names, " ")
}

// String numbers the commands, under the lane that each goes to. It leaves out the middle of a long program.
func (p Program) String() string {
	var lines []string
	var lane Lane
	for i, c := range p {
		if c.Op.HasLane() && c.Lane != lane {
			lane = c.Lane
			lines = append(lines, fmt.Sprintf("  %v:", lane))
		}
		lines = append(lines, fmt.Sprintf("  %3d. %v", i+1, c))
	}
	const shownAtEachEnd = 20
	if hidden := len(lines) - 2*shownAtEachEnd; hidden > 1 {
		lines = slices.Replace(lines, shownAtEachEnd, shownAtEachEnd+hidden, fmt.Sprintf("  (%d more lines)", hidden))
	}
	return strings.Join(lines, "\n")
}

// locate names a byte, and says where it lies from the nearest target. Of several that hold it, the last counts.
func (p Program) locate(place Range) string {
	text := Operand{Kind: place.Kind, Offset: place.Offset}.String()
	relation := "which no command writes"
	nearest := margin
	for i, c := range p {
		target := c.Target()
		early := target.Offset - place.Offset
		late := place.End() - target.End()
		distance := max(early, late, 0)
		if target.Kind != place.Kind || distance > nearest {
			continue
		}
		nearest = distance
		switch {
		case early > 0:
			relation = fmt.Sprintf("%s before", output.Bytes(early))
		case late > 0:
			relation = fmt.Sprintf("%s past", output.Bytes(late))
		default:
			relation = fmt.Sprintf("byte %d of", -early)
		}
		relation += fmt.Sprintf(" the target of command %d", i+1)
	}
	return text + ", " + relation
}
