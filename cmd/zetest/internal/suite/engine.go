package suite

import (
	"fmt"
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

// onEachEngine makes two variants of c: one runs on every compute engine, the other on every copy-only engine.
func onEachEngine(c check.Check, run func(t *check.T, engine *ze.Engine)) (variants []check.Check) {
	for _, kind := range check.EngineKinds {
		v := c
		v.Name, v.Needs = c.Name+"/"+kind.Name, append(slices.Clone(c.Needs), kind.Need())
		v.Run = func(t *check.T) {
			for _, engine := range kind.Of(t.Device) {
				run(t, &engine)
			}
		}
		variants = append(variants, v)
	}
	return variants
}

func queueOn(t *check.T, engine *ze.Engine) *check.Queue {
	return t.Queue(&ze.QueueOptions{Engine: engine})
}

func engineChecks() []check.Check {
	return onEachEngine(check.Check{
		Name:    "engine/every-queue",
		Summary: "each queue of each engine completes a small job",
		Level:   check.Quick,
		Module:  core,
	}, func(t *check.T, engine *ze.Engine) {
		const n = 256
		for index := range engine.Queues {
			in := check.Random[uint32](t, n)
			src, dst := check.Place(t, check.Host, in), check.Output[uint32](t, n)
			t.Queue(&ze.QueueOptions{Engine: engine, Index: index}).Do(func(l check.List) {
				l.Copy(dst, src)
				if engine.Compute {
					l.Barrier()
					advance(l, dst, 1)
				}
			})
			if engine.Compute {
				in = advanced(in, 1)
			}
			check.Equal(t, dst.Named(fmt.Sprintf("engine %d, queue %d", engine.Ordinal, index)), check.At(in))
		}
	})
}

// advance appends one step of the kernel whose result tells the order of its steps.
func advance(l check.List, data *check.Buffer[uint32], addend uint32) {
	l.Launch("advance", check.Items(data.Len()), data, ze.Value(addend))
}

// advanced is the host's answer for steps with these addends.
func advanced(in []uint32, addends ...uint32) []uint32 {
	return check.Generate(len(in), func(i int) uint32 {
		x := in[i]
		for _, addend := range addends {
			x = x*3 + addend
		}
		return x
	})
}
