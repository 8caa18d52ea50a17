package ze_test

import (
	"slices"
	"sync"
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
	launches := map[string]func(){
		"Launch":      func() { r.launchesInGo(factor, 1) },
		"LaunchSized": func() { try(r.list.LaunchSized(r.scale, one, one, r.data, factor)) },
	}
	for name, launch := range launches {
		if allocations := testing.AllocsPerRun(100, launch); allocations != 0 {
			t.Errorf("%s: %v allocations a launch", name, allocations)
		}
	}
}

// doubledBy returns how many of 8 items one launch doubles, which is its group size.
func (r *rig) doubledBy(launch func(list *ze.List, args ...ze.Arg) error) int {
	data := must(ze.Upload(r.ctx, slices.Repeat([]float32{1}, 8)))
	list := must(r.ctx.NewImmediateList(&ze.QueueOptions{Synchronous: true}))
	try(launch(list, data, ze.Value[float32](2)))
	return slices.Index(must(data.Download()), 1)
}

// The rig has set the kernel's size to 4, and no goroutine's size may reach another's launch.
func TestGoroutinesKeepTheirGroupSizes(t *testing.T) {
	const launches = 20
	if !inChild(t, newLoader...) {
		return
	}
	r := newRig(t)
	bySize := map[int]func(*ze.List, ...ze.Arg) error{
		1: func(l *ze.List, args ...ze.Arg) error { return l.LaunchSized(r.scale, one, one, args...) },
		2: func(l *ze.List, args ...ze.Arg) error { return l.LaunchSized(r.scale, one, ze.Dim{X: 2}, args...) },
		3: func(l *ze.List, args ...ze.Arg) error {
			return l.LaunchWithArguments(r.scale, one, ze.Dim{X: 3}, args...)
		},
		4: func(l *ze.List, args ...ze.Arg) error { return l.Launch(r.scale, one, args...) },
	}
	var running sync.WaitGroup
	for want, launch := range bySize {
		running.Go(func() {
			for range launches {
				if got := r.doubledBy(launch); got != want {
					t.Errorf("a launch of size %d ran %d items", want, got)
				}
			}
		})
	}
	running.Wait()
}

func TestRefusedSizeLeavesTheKernelsOwn(t *testing.T) {
	r := newRig(t)
	tooLarge := ze.Dim{X: 1 << 20}
	err := r.list.LaunchSized(r.scale, one, tooLarge, r.data, ze.Value[float32](2))
	if !says(err, "zeKernelSetGroupSize") {
		t.Errorf("got %v", err)
	}
	plain := func(l *ze.List, args ...ze.Arg) error { return l.Launch(r.scale, one, args...) }
	if got := r.doubledBy(plain); got != 4 {
		t.Errorf("the next launch ran %d items, want 4", got)
	}
}
