package ze_test

import (
	"errors"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"zetest/ze"
)

// errOf keeps only the error of a call, so that the call fits in a table.
func errOf[T any](_ T, err error) error { return err }

// says reports whether there is an error and it holds the text.
func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

// expectMisuse takes errors by the text that each must hold.
func expectMisuse(t *testing.T, refusals map[string]error) {
	t.Helper()
	for want, err := range refusals {
		if !errors.Is(err, ze.ErrInvalidArgument) || !says(err, want) {
			t.Errorf("got %v, want an invalid argument with %q", err, want)
		}
	}
}

func TestMissingLoaderKeepsTheLinkersText(t *testing.T) {
	err := ze.Load("libze_absent.so.1")
	if !errors.Is(err, ze.ErrNoLoader) || !says(err, "libze_absent.so.1: cannot open shared object") {
		t.Errorf("got %v", err)
	}
}

func TestMissingSymbolIsAnError(t *testing.T) {
	if !onDry(t) { // a failed load spoils the table of calls, so it gets a process of its own
		return
	}
	err := ze.Load("libm.so.6")
	if !errors.Is(err, ze.ErrNoLoader) || !says(err, "undefined symbol: zeInit") {
		t.Errorf("got %v", err)
	}
}

func TestNilDereferenceStaysRecoverable(t *testing.T) {
	if !onDry(t) {
		return
	}
	// Intel's driver installs its handler for SIGSEGV with the first shared allocation.
	must(ze.AllocShared[byte](newRig(t).ctx, 4096, nil))
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("no run-time panic")
		}
	}()
	// Through a slice, so that no compiler or linter sees that the pointer is nil.
	nowhere := make([]*int, 1)
	t.Log(*nowhere[0])
}

func TestUseAfterCloseIsAnError(t *testing.T) {
	// A step is one thing that a test does with its rig.
	type step = func(*rig) error
	var (
		launch = (*rig).launch
		submit = func(r *rig) error { return r.queue.Run(r.list) }

		closeBuffer  = func(r *rig) error { return r.data.Close() }
		closeKernel  = func(r *rig) error { return r.scale.Close() }
		closeModule  = func(r *rig) error { return r.module.Close() }
		closeList    = func(r *rig) error { return r.list.Close() }
		closeQueue   = func(r *rig) error { return r.queue.Close() }
		closePool    = func(r *rig) error { return r.pool.Close() }
		closeContext = func(r *rig) error { return r.ctx.Close() }

		pollFence   = func(r *rig) error { return r.fence.Wait(0) }
		awaitEvents = func(r *rig) error { return r.list.After(r.pool.Events...).Barrier() }
		writeMemory = func(r *rig) error { return r.host.Write(0, []float32{1}) }
		makeList    = func(r *rig) error { return errOf(r.ctx.NewList(nil)) }
	)
	cases := map[string]struct {
		before []step
		use    step
	}{
		"buffer as an argument":   {before: []step{closeBuffer}, use: launch},
		"kernel of a module":      {before: []step{closeModule}, use: launch},
		"list":                    {before: []step{closeList}, use: launch},
		"buffer in a closed list": {before: []step{launch, closeBuffer}, use: submit},
		"kernel in a closed list": {before: []step{launch, closeKernel}, use: submit},
		"queue":                   {before: []step{closeQueue}, use: submit},
		"fence of a queue":        {before: []step{closeQueue}, use: pollFence},
		"event of a pool":         {before: []step{closePool}, use: awaitEvents},
		"memory of a context":     {before: []step{closeContext}, use: writeMemory},
		"context":                 {before: []step{closeContext}, use: makeList},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for _, do := range c.before {
				try(do(r))
			}
			if err := c.use(r); !errors.Is(err, ze.ErrClosed) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestCloseIsSafeOnNilAndTwice(t *testing.T) {
	empty := &rig{}
	live := newRig(t)
	for _, r := range []*rig{empty, live, live} {
		for _, thing := range []io.Closer{r.fence, r.queue, r.list, r.pool, r.scale, r.module, r.data, r.host, r.ctx} {
			if err := thing.Close(); err != nil {
				t.Errorf("%T: %v", thing, err)
			}
		}
	}
}

func TestRawHandlesEndWithTheirObjects(t *testing.T) {
	r := newRig(t)
	handles := func() []unsafe.Pointer {
		return []unsafe.Pointer{
			r.ctx.Handle(), r.module.Handle(), r.scale.Handle(), r.list.Handle(), r.queue.Handle(),
			r.fence.Handle(), r.pool.Handle(), r.pool.Events[0].Handle(), r.data.Span().Pointer(),
		}
	}
	seen := map[unsafe.Pointer]bool{nil: true}
	for i, handle := range append(handles(), r.ctx.Device().Handle(), r.ctx.Device().Driver.Handle()) {
		if seen[handle] {
			t.Errorf("handle %d is nil, or another object's", i)
		}
		seen[handle] = true
	}
	try(r.ctx.Close())
	for i, handle := range handles() {
		if handle != nil {
			t.Errorf("handle %d outlives its context", i)
		}
	}
}

func TestMisuseIsRefusedBeforeTheDriver(t *testing.T) {
	r := newRig(t)
	copyEngine := &r.ctx.Device().Engines[1]
	copyList := must(r.ctx.NewList(copyEngine))
	pageable := must(ze.AllocPageable[float32](r.ctx, 16))
	row := func(x, y int) ze.Region { return ze.Region{Memory: r.data, X: x, Y: y, RowPitch: 16} }
	expectMisuse(t, map[string]error{
		"takes 2 arguments, not 1":       r.list.Launch(r.scale, one, r.data),
		"dimensions 0×0×0":               r.list.Launch(r.scale, ze.Dim{}, r.data, ze.Value[float32](2)),
		"cannot reach pageable":          r.list.Launch(r.scale, one, pageable, ze.Value[float32](2)),
		"copy engine cannot launch":      copyList.Launch(r.scale, one, r.data, ze.Value[float32](2)),
		"cannot copy 8 bytes to 64":      r.list.Copy(r.data, r.host.Slice(0, 2)),
		"zero value":                     r.list.Copy(r.data, ze.Span{}),
		"not a power of two up to":       r.list.Fill(r.data, []byte{1, 2, 3}),
		"does not tile":                  r.list.Fill(r.data.Slice(1, 3), make([]byte, 8)),
		"16×1×1 at 1,0,0 does not fit":   r.list.CopyRegion(row(1, 0), row(0, 1), ze.Dim{X: 16}),
		"16×2×1 at 0,3,0 does not fit":   r.list.CopyRegion(row(0, 0), row(0, 3), ze.Dim{X: 16, Y: 2}),
		"2 elements at 15 do not fit":    r.host.Write(15, []float32{1, 2}),
		"cannot allocate 0":              errOf(ze.AllocHost[byte](r.ctx, 0, nil)),
		"cannot allocate 92233720368547": errOf(ze.AllocHost[uint64](r.ctx, math.MaxInt, nil)),
		"alignment 24":                   errOf(ze.AllocHost[byte](r.ctx, 1, &ze.AllocOptions{Align: 24})),
		"no queue 99":                    errOf(r.ctx.NewQueue(&ze.QueueOptions{Index: 99})),
		"different engines":              r.queue.Run(copyList),
		"immediate list":                 r.queue.Run(must(r.ctx.NewImmediateList(nil))),
		"another queue":                  must(r.ctx.NewQueue(nil)).Submit(r.fence, r.list),
		"without Timestamps":             errOf(r.pool.Events[0].Timestamp()),
	})
	try(r.queue.Run(r.list))
	if err := r.launch(); !says(err, "Reset it") {
		t.Errorf("appending to a submitted list: got %v", err)
	}
}

func TestDriverErrorsNameTheirCause(t *testing.T) {
	r := newRig(t)
	_, err := r.module.NewKernel("absent")
	if !errors.Is(err, ze.ErrInvalidKernelName) || !says(err, `"absent": zeKernelCreate`) {
		t.Errorf("an absent kernel: got %v", err)
	}
	err = r.list.Launch(r.scale, one, r.data, ze.Value[float64](2))
	if !says(err, "argument 1: zeKernelSetArgumentValue") {
		t.Errorf("an argument of the wrong size: got %v", err)
	}
	_, err = r.ctx.NewModule([]byte("this is not SPIR-V at all..."), nil)
	if build, ok := errors.AsType[*ze.BuildError](err); !ok || build.Log == "" {
		t.Errorf("a bad module: got %v", err)
	}
	err = r.pool.Events[0].Wait(time.Millisecond)
	if !errors.Is(err, ze.ErrNotReady) {
		t.Errorf("a wait that times out: got %v", err)
	}
}

func TestModuleListsItsKernels(t *testing.T) {
	names := must(newRig(t).module.KernelNames())
	slices.Sort(names)
	if !slices.Equal(names, []string{"scale", "vadd"}) {
		t.Errorf("got %v", names)
	}
}

// Each goroutine scales by its own factor, so an argument that leaked between them would show.
func TestGoroutinesShareAKernel(t *testing.T) {
	const launches = 8
	r := newRig(t)
	var running sync.WaitGroup
	for _, factor := range []float32{2, 3, 4, 5} {
		running.Go(func() {
			data := must(ze.AllocHost[float32](r.ctx, 4, nil))
			try(data.Write(0, []float32{1, 1, 1, 1}))
			list := must(r.ctx.NewList(nil))
			for range launches {
				try(list.Launch(r.scale, one, data, ze.Value(factor)))
				try(list.Barrier())
			}
			queue := must(r.ctx.NewQueue(nil))
			try(queue.Run(list))

			last := make([]float32, 1)
			try(data.Read(data.Len()-1, last))
			want := float32(math.Pow(float64(factor), launches))
			if last[0] != want {
				t.Errorf("factor %v: got %v, want %v", factor, last[0], want)
			}
		})
	}
	running.Wait()
}

func TestTimerSurvivesAWrap(t *testing.T) {
	const hz = 12_000_000
	someTicks := rapid.Uint64Range(0, 1<<31)
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom([]int{32, 36, 64}).Draw(t, "bits")
		mask := uint64(math.MaxUint64) >> (64 - bits)
		start := mask - someTicks.Draw(t, "before the wrap")
		ticks := someTicks.Draw(t, "ticks")
		end := (start + ticks) & mask

		got := ze.Timer{Hz: hz, KernelBits: bits}.Kernel(start, end)
		want := time.Duration(ticks) * time.Second / hz
		if (got - want).Abs() > time.Nanosecond {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
