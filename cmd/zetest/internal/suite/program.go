package suite

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/program"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
)

const programModule kernels.Module = "program"

func programChecks() []check.Check {
	about := func(topic program.Topic, name, summary string) check.Check {
		c := check.Check{Name: "program/" + name, Summary: summary}
		if topic.Launches() {
			c.Module = programModule
		}
		c.Run = func(t *check.T) { runPrograms(t, topic) }
		return c
	}
	return []check.Check{
		about(program.Fills, "fill", "seeded fills of every size, pattern and alignment, in each kind of list"),
		about(program.Copies, "copy", "seeded copies of every size and alignment, between all kinds of memory"),
		about(program.Regions, "region", "seeded region copies of every shape, between all kinds of memory"),
		about(program.Launches, "launch", "seeded launches of every shape, with few arguments and with many"),
		about(program.Order, "order", "each command waits for few events and for many, in each kind of list"),
		about(program.Large, "large", "fills, copies and launches of megabytes, up to tens of them"),
		about(program.Mixed, "mixed", "random commands work on each other's results, across lists and engines"),
	}
}

// runPrograms stops at the first program that fails.
func runPrograms(t *check.T, topic program.Topic) {
	effort := program.Usual
	if t.Level == report.Full {
		effort = program.Thorough
	}
	limits := programLimits(t, topic)
	detour := newDetour(t.Device)
	limits.Avoids = detour.avoids
	limits.ReadsEarly = detour.readsEarly
	limits.SpoilsLongList = detour.spoilsLongList
	programs := program.Generate(topic, limits, effort, t.Rand)
	limits.Memory = program.Sizes(programs)
	judge := program.NewJudge(newMachine(t, limits.Memory, detour), t.Rand, programs)

	commands := 0
	for i, p := range programs {
		name := fmt.Sprintf("program %d of %d", i+1, len(programs))
		t.Step(fmt.Sprintf("running %s:\n%v", name, p))
		wrong := judge.Try(p)
		failed := wrong != "" && !t.Target.Dry()
		if failed {
			wrong = explainFailure(t, judge, limits, name, program.Failure{Program: p, Wrong: wrong})
		}
		t.Require(!failed, "%s", wrong)
		if failed {
			return
		}
		commands += len(p)
	}
	t.Step("")
	t.Notef("%d programs, %d commands", len(programs), commands)
	if len(detour.taken) > 0 {
		t.Notef("they keep clear of known defects: %s", strings.Join(slices.Sorted(maps.Keys(detour.taken)), ", "))
	}
}

// explainFailure shrinks a program, and describes what is left of it.
func explainFailure(
	t *check.T, judge *program.Judge, limits program.Limits, name string, first program.Failure,
) string {
	t.Step(fmt.Sprintf("shrinking %s, which left %s:\n%v", name, first.Wrong, first.Program))
	// The other half of the time is for the last try, and for the clean-up.
	const longest = 10 * time.Second
	deadline := time.Now().Add(min(t.Timeout/2, longest))

	outcome := "shrinks"
	least := program.Shrink(first, limits, judge.Try, func() bool {
		late := time.Now().After(deadline)
		if late {
			outcome = "shrinks, in the time that there was,"
		}
		return late
	})
	if !judge.CanSee(least.Program) {
		return "plain copies to the device and back change the data, so its memory cannot be judged"
	}
	return fmt.Sprintf("%s\n%s %s to this:\n%v", least.Wrong, name, outcome, least.Program)
}
