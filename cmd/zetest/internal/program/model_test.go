package program

import (
	"bytes"
	"strings"
	"testing"
)

func TestTheModelGivesAnswersWorkedOutByHand(t *testing.T) {
	host := func(offset int) Operand { return Operand{Kind: Host, Offset: offset} }
	cases := map[string]struct {
		command Command
		want    []byte
	}{
		"fill": {
			Command{Op: Fill, To: host(2), Count: line(2), Data: []byte{90, 91}},
			[]byte{0, 1, 90, 91, 90, 91, 6},
		},
		"copy": {Command{Op: Copy, To: host(1), From: host(100), Count: line(2)}, []byte{0, 100, 101, 3}},
		"region": {
			Command{
				Op: CopyRegion, Count: Dim{1, 2, 2},
				To:   Operand{Kind: Host, Origin: Dim{1, 0, 0}, RowPitch: 2, SliceRows: 2},
				From: Operand{Kind: Host, Offset: 100, Origin: Dim{2, 1, 1}, RowPitch: 10, SliceRows: 3},
			},
			[]byte{0, 142, 2, 152, 4, 172, 6, 182, 8},
		},
		"launch": { // three times the word, plus the value, plus the item's place in its group
			Command{Op: Launch, To: host(0), Count: line(1), Group: Dim{1, 2, 1}, Data: []byte{5, 0, 0, 0}},
			[]byte{5, 3, 6, 9, 17, 19, 18, 21, 8},
		},
	}
	for name, c := range cases {
		var m image
		m.cover([]Range{{Kind: Host, Size: 256}})
		for i := range m.data {
			m.data[i] = byte(i)
		}
		m.run(Program{c.command})
		if got := m.data[:len(c.want)]; !bytes.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheModelAgreesWithASlowMachine(t *testing.T) {
	for _, topic := range []Topic{Fills, Copies, Regions, Launches, Order, Mixed} {
		programs := Generate(topic, card, Usual, seeded(1))
		judge := judgeOf(programs, nil)
		for _, p := range programs {
			if wrong := judge.Try(p); wrong != "" {
				t.Fatalf("%s\n%v", wrong, p)
			}
		}
	}
}

func TestTheJudgeSaysWhatIsWrong(t *testing.T) {
	p := Program{fillOf(plainLane, Device, 1000, 10).signalling(2)}
	dropEvent := func(c *Command) { c.Event = 0 }
	cutShort := func(c *Command) { c.Count[0] -= 2 }
	for want, lie := range map[string]func(c *Command){
		"2 bytes wrong, first at device+1008, byte 8 of the target of command 1":    cutShort,
		"1 byte wrong, first at device+1010, 1 byte past the target of command 1":   func(c *Command) { c.Count[0]++ },
		"2 bytes wrong, first at device+999, 1 byte before the target of command 1": func(c *Command) { c.To.Offset-- },
		"e2 is not signalled at the end, and must be signalled":                     dropEvent,
	} {
		if got := judgeOf([]Program{p}, lie).Try(p); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestValidityFollowsTheSpecification(t *testing.T) {
	fill := func(lane Lane) Command { return fillOf(lane, Device, 0, 8) }
	one, other := fill(plainLane), fillOf(plainLane, Host, 0, 8)
	barrier := Command{Op: Barrier, Lane: plainLane}
	reset := Command{Op: Reset, Lane: plainLane, Event: 1}
	wide := fill(copyLane)
	wide.Data = make([]byte, 32)
	cases := []struct {
		name    string
		program Program
		valid   bool
	}{
		{"nothing between two writes", Program{one, one}, false},
		{"two writes to one cache line", Program{one, fillOf(plainLane, Device, 8, 8)}, false},
		{"a barrier", Program{one, barrier, one}, true},
		{"a barrier that waits for something else", Program{one, other.signalling(1), barrier.after(1), one}, false},
		{"a barrier in the next list", Program{one, {Op: NextList}, barrier, one}, false},
		{"the next submission", Program{one, {Op: Submit}, one}, false},
		{"the next round", Program{one, {Op: Finish, Count: line(1)}, one}, true},
		{"an in-order list", Program{fill(inOrderLane), fill(inOrderLane)}, true},
		{"an immediate list", Program{fill(immediateLane), fill(immediateLane)}, false},
		{"an event between engines", Program{one.signalling(1), fill(copyLane).after(1)}, true},
		{"a signal after the write", Program{one, {Op: Signal, Lane: plainLane, Event: 1}, one.after(1)}, false},
		{"a wait for a later signal", Program{one.after(1), other.signalling(1)}, false},
		{"two signals", Program{one.signalling(1), other.signalling(1)}, false},
		{"a reset beside the signal", Program{one.signalling(1), reset}, false},
		{"a reset between barriers", Program{one.signalling(1), barrier, reset, barrier, one.signalling(1)}, true},
		{"a fill of pageable memory", Program{fillOf(plainLane, Pageable, 0, 8)}, false},
		{"too long a pattern", Program{wide}, false},
	}
	for _, c := range cases {
		if err := card.Validate(c.program); (err == nil) != c.valid {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
