package program

import (
	"slices"
	"strings"
	"testing"
)

func never() bool { return false }

func firstFailure(t *testing.T, programs []Program, judge func(Program) string) Failure {
	t.Helper()
	for _, p := range programs {
		if wrong := judge(p); wrong != "" {
			return Failure{Program: p, Wrong: wrong}
		}
	}
	t.Fatal("no program fails")
	return Failure{}
}

// onlyValid fails the test if the shrinker runs a program that a healthy device could get wrong.
func onlyValid(t *testing.T, judge func(Program) string) func(Program) string {
	return func(p Program) string {
		if err := card.Validate(p); err != nil {
			t.Fatalf("%v\n%v", err, p)
		}
		return judge(p)
	}
}

func TestALieShrinksToItsBoundary(t *testing.T) {
	cases := []struct {
		topic Topic
		lie   func(c *Command)
		want  []string
	}{
		{Copies, func(c *Command) { c.Count[0] = min(c.Count[0], 5000) }, []string{
			"  regular list, compute engine 0, queue 0:", "copy 5001 bytes from host+",
		}},
		{Fills, func(c *Command) {
			if c.Lane.Immediate && !c.Lane.Engine.Compute && c.To.Kind == Shared {
				c.Count[0]--
			}
		}, []string{"  immediate list, copy engine 2, queue 0:", "fill 1 byte at shared+0 with [01]"}},
		{Fills, func(c *Command) {
			if c.To.Offset%4 == 3 {
				c.Count[0]--
			}
		}, []string{"fill 1 byte at host+3 with [01]"}},
		{Regions, func(c *Command) { c.Count[2] = min(c.Count[2], 2) }, []string{"a region of 1x1x3 bytes"}},
		{Launches, func(c *Command) { c.Count[1] = min(c.Count[1], 300) }, []string{
			"launch 1x301x1 groups of 1x1x1: stir(host+0, null, 0, [01 01 01 01])",
		}},
	}
	for _, c := range cases {
		for seed := range uint64(2) {
			programs := Generate(c.topic, card, Usual, seeded(seed))
			judge := onlyValid(t, judgeOf(programs, c.lie).Try)
			limits := card
			limits.Memory = Sizes(programs)
			least := Shrink(firstFailure(t, programs, judge), limits, judge, never)
			text := least.Program.String()
			isMissing := func(part string) bool { return !strings.Contains(text, part) }
			isRepeatable := least.Wrong == judge(least.Program)
			if len(least.Program) != 1 || slices.ContainsFunc(c.want, isMissing) || !isRepeatable {
				t.Errorf("seed %d: want %q, got %s\n%s", seed, c.want, least.Wrong, text)
			}
		}
	}
}

func TestALostWaitShrinksToThreeCommands(t *testing.T) {
	firstWaitOnly := func(c *Command) { c.Waits = c.Waits[:min(len(c.Waits), 1)] }
	judge := onlyValid(t, func(p Program) string {
		if racesUnder(p, firstWaitOnly) {
			return "a race"
		}
		return ""
	})
	for seed := range uint64(seeds / 3) {
		first := firstFailure(t, Generate(Mixed, card, Usual, seeded(seed)), judge)
		// Two signal an event each, and the third waits for both. A Wait or a Barrier may do that for it.
		least := Shrink(first, card, judge, never).Program
		if len(least) > 4 || least.Events() != 2 {
			t.Errorf("seed %d:\n%v", seed, least)
		}
	}
}

func TestShrinkingStopsWhenTheTimeIsSpent(t *testing.T) {
	first := Failure{Program: Generate(Mixed, card, Usual, seeded(1))[0], Wrong: "everything"}
	tries := 0
	judge := func(Program) string {
		tries++
		return "still"
	}
	least := Shrink(first, card, judge, func() bool { return tries == 2 })
	if tries != 2 || least.Wrong != "still" || len(least.Program) >= len(first.Program) {
		t.Errorf("after %d tries, %s:\n%v", tries, least.Wrong, least.Program)
	}
}
