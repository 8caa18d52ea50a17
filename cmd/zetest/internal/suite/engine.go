package suite

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func engineChecks() []check.Check {
	return onEachEngine(check.Check{
		Name:    "engine/every-queue",
		Summary: "each queue of each engine completes a small job",
		Level:   report.Quick,
		Module:  core,
	}, everyQueue)
}

// everyQueue gives each queue a copy, and then a kernel if the engine can run one.
func everyQueue(t *check.T, engine *ze.Engine) {
	const items = 256
	for index := range engine.Queues {
		in := check.Random[uint32](t, items)
		src := check.Place(t, check.Host, in)
		dst := check.Output[uint32](t, items)
		q := t.Queue(&ze.QueueOptions{Engine: engine, Index: index})
		q.Do(func(l check.List) {
			l.Copy(dst, src)
			if engine.Compute {
				l.Barrier()
				advance(l, dst, 1)
			}
		})

		want := in
		if engine.Compute {
			want = advanced(in, 1)
		}
		name := fmt.Sprintf("engine %d, queue %d", engine.Ordinal, index)
		check.Equal(t, dst.Named(name), check.At(want))
	}
}

// queueOn makes a queue at the engine's first index.
func queueOn(t *check.T, engine *ze.Engine) *check.Queue {
	return t.Queue(&ze.QueueOptions{Engine: engine})
}
