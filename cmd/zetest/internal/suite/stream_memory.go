package suite

import (
	"errors"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/check"
	"zetest/ze"
)

func streamMemoryChecks() []check.Check {
	return []check.Check{
		{
			Name:    "stream/memory/resident",
			Summary: "a kernel follows pointers into resident allocations, and eviction keeps their contents",
			Module:  core,
			Run:     residentAllocations,
		},
		{
			Name:    "stream/memory/query",
			Summary: "the driver tells the kind and the range of the allocation that a pointer is in",
			Run:     allocationQuery,
		},
		{
			Name:    "stream/memory/recycle",
			Summary: "temporary buffers are allocated, made resident, used and freed as SYCL does it",
			Needs:   []check.Need{check.Feature(ze.BlockingFree)},
			Module:  core,
			Run:     recycleBuffers,
		},
		{
			Name:    "stream/memory/free",
			Summary: "Sysman tells how much device memory is free, as PyTorch asks for it",
			Needs:   []check.Need{check.Feature(ze.MemoryStateQuery), check.UntrackedHandles},
			Run:     freeMemory,
		},
	}
}

func needsKernelDriver(t *check.T, what string) {
	if t.Target.Dry() {
		t.Skip(what + " needs a kernel driver, which a dry target lacks")
	}
}

// residentAllocations leaves out shared memory, which only indirect access is sure to migrate.
func residentAllocations(t *check.T) {
	needsKernelDriver(t, "residency")
	var resident []*check.Buffer[uint32]
	followPointers(t, []check.Kind{check.Device, check.Host, check.Device}, func(buffer *check.Buffer[uint32]) {
		whole, _ := buffer.Allocation()
		check.Try(t.Context.MakeResident(whole))
		resident = append(resident, buffer)
	})
	for _, buffer := range resident {
		before := buffer.Get()
		whole, _ := buffer.Allocation()
		check.Try(t.Context.Evict(whole))
		check.Equal(t, buffer.Named("after its eviction"), check.At(before))
	}
}

func allocationQuery(t *check.T) {
	const words = 5000
	for _, kind := range append(memoryKinds(t), check.Pageable) {
		buffer := check.Blank[uint32](t, kind, words)
		whole, _ := buffer.Allocation()
		for _, pointer := range []ze.Memory{whole, buffer.Part("", words-1, words)} {
			got := check.Must(t.Context.AllocationOf(pointer))
			t.Require(got.Kind.String() == string(kind), "%s memory is said to be %v memory", kind, got.Kind)
			if kind == check.Pageable {
				continue
			}
			t.Require(got.OnDevice || kind != check.Device, "device memory is said to be another device's")
			// A driver that pools small allocations may give the pool's range.
			covers := got.Address <= whole.Address() &&
				got.Address+uint64(got.Size) >= whole.Address()+uint64(whole.Size())
			t.Require(covers, "%d bytes of %s memory at %#x are said to be in %d bytes at %#x",
				whole.Size(), kind, whole.Address(), got.Size, got.Address)
		}
	}
}

// recycleBuffers waits before it frees. A free that failed to block would fault the GPU, and risk the desktop.
func recycleBuffers(t *check.T) {
	const rounds = 3
	needsKernelDriver(t, "residency")
	kinds := []ze.MemoryKind{ze.DeviceMemory}
	if t.Device.HostAccess.ReadWrite {
		kinds = append(kinds, ze.HostMemory)
	}
	buffer := newTracked(t, fewItems)
	l := t.Immediate(nil)
	options := &ze.AllocOptions{BlockingFree: true}
	for round := range uint32(rounds) {
		for _, kind := range kinds {
			temporary := check.Own(t, check.Must(ze.Alloc[uint32](t.Context, kind, fewItems, options)))
			check.Try(t.Context.MakeResident(temporary))
			l.Copy(temporary, buffer.data)
			l.Barrier()
			l.Launch("advance", check.Items(fewItems), temporary, ze.Value(round))
			buffer.want = advanced(buffer.want, round)
			l.Barrier()
			l.Copy(buffer.data, temporary)
			l.Wait()
			check.Try(temporary.Close())
		}
	}
	buffer.verify(t)
}

func freeMemory(t *check.T) {
	needsKernelDriver(t, "Sysman")
	state, err := t.Device.MemoryState()
	if t.Device.Integrated && errors.Is(err, ze.ErrUnsupportedFeature) {
		t.Skip("the device does not advertise memory of its own to Sysman")
	}
	// Sysman reads files that a container or WSL may not show, where all else works.
	t.Prefer(err == nil, "Sysman cannot tell the free memory, so torch.xpu.mem_get_info will fail: %v", err)
	if err != nil {
		return
	}
	t.Require(state.Size > 0 && state.Free <= state.Size, "%d bytes of %d are said to be free", state.Free, state.Size)
	if t.Device.Integrated { // its memory is the host's, which changes all the time
		return
	}
	// The driver keeps a few percent back, and a tile may be told the size of its card.
	t.Require(state.Size >= t.Device.Memory/2, "Sysman gives the memory as %s, and the device as %s",
		humanize.IBytes(uint64(state.Size)), humanize.IBytes(uint64(t.Device.Memory)))
	expectFreeMemoryToFall(t)
}

func expectFreeMemoryToFall(t *check.T) {
	const (
		// Intel's driver serves up to 256 MiB from its cache of freed memory, which already counts as used.
		taken    = 260 * mebibyte
		attempts = 3 // another program may free as much at the same moment
	)
	var before, after ze.MemoryState
	fell := false
	for attempt := 0; attempt < attempts && !fell; attempt++ {
		before = check.Must(t.Device.MemoryState())
		buffer := check.Own(t, check.Must(ze.AllocDevice[byte](t.Context, taken, nil)))
		check.Try(t.Context.MakeResident(buffer))
		t.Do(func(l check.List) { l.Fill(buffer.Slice(0, kibibyte), []byte{0}) })
		after = check.Must(t.Device.MemoryState())
		check.Try(buffer.Close())
		fell = after.Free <= before.Free-taken/2
		if after.Free == after.Size {
			t.Notef("all memory shows as free, as the kernel shows it to a process without CAP_PERFMON")
			return
		}
	}
	t.Prefer(fell, "the free memory went from %d MiB to %d MiB when %d MiB was allocated",
		before.Free/mebibyte, after.Free/mebibyte, taken/mebibyte)
}
