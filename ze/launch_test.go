package ze_test

import (
	"slices"
	"testing"
	"time"

	"zetest/ze"
	"zetest/ze/internal/baseline"
)

// A list is reset after this many launches, or it would grow without end.
const launchesPerList = 1000

func (r *rig) launchesInGo(factor ze.Arg, n int) {
	for range n {
		try(r.list.Launch(r.scale, one, r.data, factor))
	}
}

func (r *rig) launchesInC(_ ze.Arg, n int) {
	list := r.list.Handle()
	kernel := r.scale.Handle()
	result := baseline.Launches(list, kernel, r.data.Span().Address(), 2, n)
	if result != 0 {
		panic(ze.Result(result))
	}
}

// launchesByBareCgo is the floor for any binding that crosses into C once a launch.
func (r *rig) launchesByBareCgo(_ ze.Arg, n int) {
	list := r.list.Handle()
	kernel := r.scale.Handle()
	address := r.data.Span().Address()
	for range n {
		baseline.Launches(list, kernel, address, 2, 1)
	}
}

func benchmarkLaunches(b *testing.B, launches func(*rig, ze.Arg, int)) {
	r := newRig(b)
	factor := ze.Value[float32](2)
	b.ReportAllocs()
	b.ResetTimer()
	for left := b.N; left > 0; left -= launchesPerList {
		launches(r, factor, min(left, launchesPerList))
		try(r.list.Reset())
	}
}

func BenchmarkLaunch(b *testing.B)  { benchmarkLaunches(b, (*rig).launchesInGo) }
func BenchmarkLaunchC(b *testing.B) { benchmarkLaunches(b, (*rig).launchesInC) }

// BenchmarkLaunchRatio takes turns between the loops, so that the machine's drift cancels,
// and gives the median over the turns, so that one preemption does not decide it.
func BenchmarkLaunchRatio(b *testing.B) {
	r := newRig(b)
	factor := ze.Value[float32](2)
	turn := func(launches func(ze.Arg, int)) float64 {
		start := time.Now()
		launches(factor, launchesPerList)
		try(r.list.Reset())
		return time.Since(start).Seconds()
	}
	var binding, bare, overBare []float64
	for b.Loop() {
		inGo := turn(r.launchesInGo)
		inC := turn(r.launchesInC)
		byBareCgo := turn(r.launchesByBareCgo)
		binding = append(binding, inGo/inC)
		bare = append(bare, byBareCgo/inC)
		overBare = append(overBare, inGo/byBareCgo)
	}
	for unit, ratios := range map[string][]float64{"Go/C": binding, "bare-cgo/C": bare, "Go/bare-cgo": overBare} {
		slices.Sort(ratios)
		b.ReportMetric(ratios[len(ratios)/2], unit)
	}
}

func TestLaunchAllocatesNothing(t *testing.T) {
	r := newRig(t)
	factor := ze.Value[float32](2)
	allocations := testing.AllocsPerRun(100, func() { r.launchesInGo(factor, 1) })
	if allocations != 0 {
		t.Errorf("%v allocations a launch", allocations)
	}
}
