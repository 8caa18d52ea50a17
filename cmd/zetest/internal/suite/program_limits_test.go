package suite

import (
	"math/rand/v2"
	"slices"
	"testing"

	"zetest/cmd/zetest/internal/defect"
	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/cmd/zetest/internal/program"
	"zetest/ze"
)

func TestOnlyTheFirstEngineGetsALongImmediateListThatADriverWouldSpoil(t *testing.T) {
	meteorLake := familytest.IntelGPU(0x7d55, 12, 71)
	meteorLake.Engines = []ze.Engine{{Ordinal: 0, Compute: true}, {Ordinal: 1, Compute: true}}
	for version, want := range map[string][]int{"1.15.39122": {0}, "1.15.39395": {0, 1}} {
		detour := newDetour(&ze.Device{Properties: meteorLake, Driver: &ze.Driver{Version: version}})
		limits := program.Limits{
			Engines: []program.Engine{
				{Ordinal: 0, Compute: true, Queues: 1, LongestPattern: 128},
				{Ordinal: 1, Compute: true, Queues: 1, LongestPattern: 128},
			},
			Modes:          []program.Mode{{}, {Immediate: true}},
			Kinds:          []program.Kind{program.Host, program.Device, program.Pageable},
			GroupItems:     1024,
			GroupSize:      program.Dim{1024, 1024, 1024},
			GroupCount:     program.Dim{1 << 30, 1 << 30, 1 << 30},
			SpoilsLongList: detour.spoilsLongList,
		}
		var got []int
		for _, p := range program.Generate(program.Order, limits, program.Usual, rand.New(rand.NewPCG(1, 1))) {
			if len(p) >= program.Usual.LongList && p[0].Lane.Immediate {
				got = append(got, p[0].Lane.Engine.Ordinal)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("driver %s: long immediate lists on engines %v, want %v", version, got, want)
		}
		if named := detour.taken[defect.ArgumentsOverwritten.ID]; named != (len(want) == 1) {
			t.Errorf("driver %s: the note names the defect: %v", version, named)
		}
	}
}
