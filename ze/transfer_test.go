package ze_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"zetest/ze"
)

type particle struct {
	Position [3]float32
	Charge   int8
	ID       uint64
}

var memoryKinds = []ze.MemoryKind{ze.DeviceMemory, ze.HostMemory, ze.SharedMemory, ze.PageableMemory}

func TestStructsSurviveEveryKindOfMemory(t *testing.T) {
	r := newRig(t)
	want := []particle{{[3]float32{1, 2, 3}, -1, 7}, {[3]float32{4, 5, 6}, 1, 1 << 40}}
	for _, kind := range memoryKinds {
		buffer := must(ze.Alloc[particle](r.ctx, kind, len(want), nil))
		try(ze.CopyIn(r.ctx, buffer, want))
		if got := must(buffer.Download()); !slices.Equal(got, want) {
			t.Errorf("%v memory: got %v", kind, got)
		}
		last := make([]particle, 1)
		try(ze.CopyOut(r.ctx, last, buffer.Slice(1, 2)))
		if last[0] != want[1] {
			t.Errorf("%v memory, in part: got %v", kind, last)
		}
	}
}

// The goroutines share the context's one staging buffer, and each length is at an edge of it.
func TestTransfersSpanTheStagingBuffer(t *testing.T) {
	const wordBytes = 4
	const edge = ze.StagingBytes / wordBytes
	r := newRig(t)
	var running sync.WaitGroup
	for _, length := range []int{1, edge - 1, edge, edge + 1, 2*edge + 3} {
		running.Go(func() {
			want := make([]uint32, length)
			for i := range want {
				want[i] = uint32(length + i)
			}
			if got := must(must(ze.Upload(r.ctx, want)).Download()); !slices.Equal(got, want) {
				t.Errorf("%d words came back changed", length)
			}
		})
	}
	running.Wait()
}

func TestTransfersRefuseWhatADeviceCannotShare(t *testing.T) {
	type named struct{ Name string }
	type linked struct{ Next [1]*int32 }
	r := newRig(t)
	expectMisuse(t, map[string]error{
		"string is not a number":       errOf(ze.Upload(r.ctx, []named{{}})),
		"*int32 is not a number":       errOf(ze.Alloc[linked](r.ctx, ze.HostMemory, 1, nil)),
		"int is not a number":          ze.CopyOut(r.ctx, make([]int, 8), r.data),
		"bool is not a number":         errOf(ze.Struct(true)),
		"which is empty":               errOf(ze.Struct(struct{}{})),
		"cannot allocate 0":            errOf(ze.Upload[byte](r.ctx, nil)),
		"has 4 bytes and the memory 6": ze.CopyIn(r.ctx, r.data, []float32{1}),
	})

	closed := must(ze.Upload(r.ctx, []byte{1}))
	try(closed.Close())
	if _, err := closed.Download(); !errors.Is(err, ze.ErrClosed) {
		t.Errorf("after Close: got %v", err)
	}
}

func TestAllocationOfFindsTheWholeFromAPart(t *testing.T) {
	const size = 5000
	r := newRig(t)
	for _, kind := range memoryKinds {
		buffer := must(ze.Alloc[byte](r.ctx, kind, size, nil))
		got := must(r.ctx.AllocationOf(buffer.Slice(size-1, size)))
		isWhole := got.Address == buffer.Span().Address() && got.Size >= size
		if got.Kind != kind || isWhole == (kind == ze.PageableMemory) {
			t.Errorf("%v memory at %#x: got %+v", kind, buffer.Span().Address(), got)
		}
	}
}
