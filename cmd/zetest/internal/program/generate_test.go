package program

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
)

const seeds = 12

func TestEveryProgramIsValid(t *testing.T) {
	for name, limits := range map[string]Limits{"card": card, "humble": humble, "defective": defective()} {
		for _, topic := range topics {
			for seed := range uint64(seeds / 3) {
				for _, p := range Generate(topic, limits, Usual, seeded(seed)) {
					if err := limits.Validate(p); err != nil {
						t.Fatalf("%s, topic %d, seed %d: %v\n%v", name, topic, seed, err, p)
					}
				}
			}
		}
	}
	for _, p := range Generate(Mixed, defective(), Thorough, seeded(1)) {
		if err := defective().Validate(p); err != nil {
			t.Fatalf("%v\n%v", err, p)
		}
	}
}

// defective has a copy engine that takes regions only at the start of allocations,
// and immediate lists that read early.
func defective() Limits {
	limits := card
	limits.Avoids = func(c Command) bool {
		return c.Op == CopyRegion && !c.Lane.Engine.Compute && c.To.Offset+c.From.Offset != 0
	}
	limits.ReadsEarly = func(c Command) bool { return c.Op == Copy && c.From.Kind == Pageable && c.Lane.Immediate }
	return limits
}

func TestACopyThatReadsEarlyNeedsWaitsOfItsOwn(t *testing.T) {
	pageable := Operand{Kind: Pageable}
	write := Command{Op: Copy, Lane: plainLane, To: pageable, From: Operand{Kind: Host}, Count: line(1)}.signalling(1)
	read := Command{Op: Copy, Lane: immediateLane, To: Operand{Kind: Device}, From: pageable, Count: line(1)}
	behindAWait := Program{write, Command{Op: Wait, Lane: immediateLane}.after(1), read}
	if err := card.Validate(behindAWait); err != nil {
		t.Errorf("on a sound driver: %v", err)
	}
	if defective().Validate(behindAWait) == nil {
		t.Error("a wait in front of the copy counts as enough")
	}
	if err := defective().Validate(Program{write, read.after(1)}); err != nil {
		t.Errorf("with a wait of its own: %v", err)
	}
}

func TestADefectCostsOnlyItsTrigger(t *testing.T) {
	commands := slices.Concat(Generate(Regions, defective(), Usual, seeded(1))...)
	isTall := func(c Command) bool { return c.Lane.Engine == copyEngine && c.Count[1] == 16385 }
	if !slices.ContainsFunc(commands, isTall) {
		t.Error("the copy engine gets no tall region")
	}
}

func TestTheSeedDecides(t *testing.T) {
	for _, topic := range topics {
		programs := Generate(topic, card, Usual, seeded(1))
		if !reflect.DeepEqual(programs, Generate(topic, card, Usual, seeded(1))) {
			t.Errorf("topic %d: one seed gives different programs", topic)
		}
		if reflect.DeepEqual(programs, Generate(topic, card, Usual, seeded(2))) {
			t.Errorf("topic %d: two seeds give the same programs", topic)
		}
	}
}

func TestTheUsualProgramsFitTheirMemory(t *testing.T) {
	for _, topic := range topics {
		for seed := range uint64(seeds) {
			total := 0
			for _, size := range Sizes(Generate(topic, card, Usual, seeded(seed))) {
				total += size
			}
			if total > 72*mebibyte {
				t.Errorf("topic %d, seed %d: %d MiB", topic, seed, total/mebibyte)
			}
		}
	}
}

// wishes are commands that some program must have, by name. Their numbers are written out,
// so that a slip in the generator's constants shows.
type wishes map[string]func(c Command) bool

func wishEach[T any](w wishes, name string, values []T, is func(c Command, value T) bool) {
	for _, value := range values {
		w[fmt.Sprint(name, " ", value)] = func(c Command) bool { return is(c, value) }
	}
}

func (w wishes) sizes(sizes ...int) {
	wishEach(w, "size", sizes, func(c Command, size int) bool { return c.Target().Size == size })
}

func (w wishes) operands(kinds []Kind, offsets ...int) {
	wishEach(w, "target at", offsets, func(c Command, at int) bool { return c.To.Offset%4096 == at })
	wishEach(w, "source at", offsets, func(c Command, at int) bool { return c.From.Offset%4096 == at })
	for _, from := range kinds {
		wishEach(w, fmt.Sprint(from, " to"), kinds, func(c Command, to Kind) bool {
			return c.From.Kind == from && c.To.Kind == to
		})
	}
}

func allBytes(c Command, value byte) bool { return bytes.Count(c.Data, []byte{value}) == len(c.Data) }

func fillWishes(engine Engine) wishes {
	w := wishes{}
	w.sizes(1, 2, 3, 4, 5, 15, 16, 17, 8192, 8193, 16383, 16384, 16385, 0x1ff80, 0x1ff81)
	wishEach(w, "at", []int{0, 1, 2, 3, 4, 16, 4095}, func(c Command, at int) bool { return c.To.Offset%4096 == at })
	wishEach(w, "in", []Kind{Host, Device, Shared}, func(c Command, kind Kind) bool { return c.To.Kind == kind })
	widths := []int{1, 2, 4, 8, 16}
	if engine.Compute {
		widths = append(widths, 32, 64, 128)
	}
	wishEach(w, "one pattern of", widths, func(c Command, n int) bool { return len(c.Data) == n && c.Count[0] == 1 })
	wishEach(w, "zeros of", widths, func(c Command, n int) bool { return len(c.Data) == n && allBytes(c, 0) })
	wishEach(w, "ones of", widths, func(c Command, n int) bool { return len(c.Data) == n && allBytes(c, 0xff) })
	wishEach(w, "fast path with", []int{1, 2, 4}, func(c Command, n int) bool {
		return len(c.Data) == n && c.To.Offset%16 == 0 && c.Target().Size%16384 == 0
	})
	return w
}

func copyWishes(Engine) wishes {
	w := wishes{}
	w.sizes(1, 2, 3, 4, 5, 63, 64, 65, 4095, 4096, 4097, 16384, 16385, 65535, 65536, 65537)
	w.operands(card.Kinds, 0, 1, 2, 3, 4, 16, 63, 64, 4095)
	routes := []route{{Device, Host, 128}, {Device, Host, 129}, {Host, Device, 51200}, {Pageable, Host, 1<<20 + 1}}
	wishEach(w, "immediate", routes, func(c Command, r route) bool {
		return c.Lane.Immediate && r == route{c.From.Kind, c.To.Kind, c.Count[0]}
	})
	return w
}

func regionWishes(Engine) wishes {
	w := wishes{
		"two dimensions":  func(c Command) bool { return c.To.SliceRows == 0 && c.Count[1] > 1 },
		"one later slice": func(c Command) bool { return c.Count[2] == 1 && c.To.Origin[2] > 0 },
		"no gaps":         func(c Command) bool { return c.Count[2] > 1 && c.Target().Size == c.Count.product() },
		"no zero origin":  func(c Command) bool { return c.To.Origin.product()*c.From.Origin.product() > 0 },
		"a long pitch":    func(c Command) bool { return c.To.RowPitch > 1<<18 && c.Count[1] > 1 },
	}
	w.operands(card.Kinds, 0, 1, 4095)
	wishEach(w, "width", []int{1, 16384, 16385}, func(c Command, n int) bool { return c.Count[0] == n })
	wishEach(w, "height", []int{1, 16384, 16385}, func(c Command, n int) bool { return c.Count[1] == n })
	wishEach(w, "depth", []int{1, 2, 257}, func(c Command, n int) bool { return c.Count[2] == n })
	return w
}

func launchWishes(Engine) wishes {
	w := wishes{}
	w.operands([]Kind{Host, Device, Shared}, 0, 4, 8, 4092)
	counts := []Dim{{1, 1, 1}, {65536, 1, 1}, {65537, 1, 1}, {1, 65537, 1}, {1, 1, 65537}}
	wishEach(w, "groups", counts, func(c Command, d Dim) bool { return c.Count == d })
	sizes := []Dim{{1, 1, 1}, {31, 1, 1}, {33, 1, 1}, {3, 5, 2}, {1024, 1, 1}, {1, 1024, 1}, {1, 1, 1024}}
	wishEach(w, "group size", sizes, func(c Command, d Dim) bool { return c.Group == d })
	return w
}

func argumentWishes() wishes {
	w := wishes{}
	for kernel := range Kernels {
		for name, is := range (wishes{
			"zeros": func(c Command) bool { return allBytes(c, 0) },
			"ones":  func(c Command) bool { return allBytes(c, 0xff) },
			"null":  func(c Command) bool { return c.From.Kind == Nowhere },
		}) {
			wishEach(w, fmt.Sprint(name, " for kernel ", kernel), []bool{false, true}, func(c Command, one bool) bool {
				return c.Op == Launch && c.Kernel == kernel && c.OneCall == one && is(c)
			})
		}
	}
	return w
}

func largeWishes() wishes {
	w := wishes{}
	const split = 4 << 20
	past := func(c Command, op Op) bool { return c.Op == op && c.Target().Size > split }
	wishEach(w, "24 MiB of", []Op{Fill, Copy}, func(c Command, op Op) bool {
		return c.Op == op && c.Target().Size > 24<<20
	})
	wishEach(w, "on a compute engine", workOps, func(c Command, op Op) bool {
		return past(c, op) && c.Lane.Engine.Compute
	})
	wishEach(w, "on a copy engine", []Op{Fill, Copy, CopyRegion}, func(c Command, op Op) bool {
		return past(c, op) && !c.Lane.Engine.Compute
	})
	wishEach(w, "from", card.Kinds[1:], func(c Command, kind Kind) bool { return past(c, Copy) && c.From.Kind == kind })
	w["to pageable"] = func(c Command) bool { return past(c, Copy) && c.To.Kind == Pageable }
	w["misaligned"] = func(c Command) bool { return past(c, Copy) && c.To.Offset%2 == 1 }
	w["offloaded"] = func(c Command) bool { return past(c, Copy) && c.Lane.Offload }
	w["the shortest split copy"] = func(c Command) bool {
		return c.Op == Copy && c.Count[0] == split && c.Lane.Immediate && !c.Lane.Engine.Compute
	}
	return w
}

// untouched leaves out each command whose target another writes too, since that could hide what it did.
func untouched(programs []Program) []Command {
	var commands []Command
	for _, p := range programs {
		for i, c := range p {
			overwrites := func(later Command) bool { return c.Target().sharesLine(later.Target()) }
			if !slices.ContainsFunc(p[i+1:], overwrites) {
				commands = append(commands, c)
			}
		}
	}
	return commands
}

func (w wishes) expectIn(t *testing.T, commands []Command, where string) {
	t.Helper()
	for name, is := range w {
		if !slices.ContainsFunc(commands, is) {
			t.Errorf("%s: no command for: %s", where, name)
		}
	}
}

func TestEveryBoundaryComesUpWhateverTheSeed(t *testing.T) {
	// With no programs of chance, a boundary cannot come up by luck as easily.
	effort := Usual
	effort.Programs = 0
	for seed := range uint64(seeds) {
		for topic, wishesOn := range map[Topic]func(Engine) wishes{
			Fills: fillWishes, Copies: copyWishes, Regions: regionWishes, Launches: launchWishes,
		} {
			all := untouched(Generate(topic, card, effort, seeded(seed)))
			for _, engine := range card.Engines {
				if topic == Launches && !engine.Compute {
					continue
				}
				w := wishes{}
				if engine != renderEngine {
					w = wishesOn(engine)
					w["an allocation's start"] = func(c Command) bool { return c.To.Offset == 0 }
				}
				wishEach(w, "list", card.modesOn(engine), func(c Command, m Mode) bool { return c.Lane.Mode == m })
				w["last queue"] = func(c Command) bool { return c.Lane.Queue == engine.Queues-1 }
				own := slices.DeleteFunc(slices.Clone(all), func(c Command) bool { return c.Lane.Engine != engine })
				w.expectIn(t, own, fmt.Sprintf("seed %d, topic %d, engine %d", seed, topic, engine.Ordinal))
			}
		}
		where := fmt.Sprint("seed ", seed)
		argumentWishes().expectIn(t, untouched(Generate(Launches, card, effort, seeded(seed))), where)
		largeWishes().expectIn(t, untouched(Generate(Large, card, effort, seeded(seed))), where)
	}
}

// A lie about order shows only where what it drops is all that keeps two commands apart.
func TestEveryWaitDecidesSomewhereWhateverTheSeed(t *testing.T) {
	lies := map[string]func(c *Command){
		"only the last wait":  func(c *Command) { c.Waits = c.Waits[max(len(c.Waits)-1, 0):] },
		"only 64 waits":       func(c *Command) { c.Waits = c.Waits[:min(len(c.Waits), 64)] },
		"no in-order lists":   func(c *Command) { c.Lane.InOrder = false },
		"no synchronous list": func(c *Command) { c.Lane.Synchronous = false },
		"none from pageable":  dropWaitsIf(func(c Command) bool { return c.From.Kind == Pageable }),
		"none to pageable":    dropWaitsIf(func(c Command) bool { return c.To.Kind == Pageable }),
	}
	for _, op := range []Op{Fill, Copy, CopyRegion, Launch, Barrier, Wait} {
		lies[fmt.Sprint("only the first wait of op ", op)] = func(c *Command) {
			if c.Op == op {
				c.Waits = c.Waits[:min(len(c.Waits), 1)]
			}
		}
	}
	for _, lane := range card.lanes() {
		lies[fmt.Sprint("none in ", lane)] = dropWaitsIf(func(c Command) bool { return c.Lane == lane })
	}
	for seed := range uint64(seeds / 3) {
		programs := Generate(Order, card, Usual, seeded(seed))
		for name, lie := range lies {
			if !slices.ContainsFunc(programs, func(p Program) bool { return racesUnder(p, lie) }) {
				t.Errorf("seed %d: no program would race with %s", seed, name)
			}
		}
	}
}

func dropWaitsIf(applies func(Command) bool) func(*Command) {
	return func(c *Command) {
		if applies(*c) {
			c.Waits = nil
		}
	}
}

func racesUnder(p Program, lie func(c *Command)) bool {
	altered := slices.Clone(p)
	for i := range altered {
		lie(&altered[i])
	}
	return slices.ContainsFunc(altered.Rounds(), func(r Round) bool { return errors.Is(validateOrder(r), errRace) })
}

func TestListsAndSubmissionsGetLong(t *testing.T) {
	commands, lists, runs := 0, 0, 0
	for _, p := range Generate(Order, humble, Usual, seeded(1)) {
		for _, round := range p.Rounds() {
			runs = max(runs, round.Runs)
			for _, batch := range round.Batches {
				lists = max(lists, len(batch.Lists))
				commands = max(commands, len(batch.Lists[0]))
			}
		}
	}
	if commands <= 256 || lists <= 32 || runs < 2 {
		t.Errorf("at most %d commands in a list, %d lists in a submission, and %d runs", commands, lists, runs)
	}
}
