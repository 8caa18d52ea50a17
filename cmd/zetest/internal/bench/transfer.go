package bench

import (
	"fmt"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

// sweepSizes go up by fours. A sweep ends with the size that runs without it.
var sweepSizes = []int{4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20}

type direction struct {
	name, summary string
	up, down      bool
}

func transferBenchmarks() (all []Benchmark) {
	for _, d := range []direction{
		{"host-to-device", "copies from %s memory to the device", true, false},
		{"device-to-host", "copies from the device to %s memory", false, true},
		{"both", "copies to and from %s memory at once, on two queues; both count", true, true},
	} {
		for _, memory := range []struct {
			name  string
			kind  check.Kind
			needs []check.Need
		}{{"pinned", check.Host, nil}, {"pageable", check.Pageable, nil}, {"shared", check.Shared, []check.Need{check.SharedMemory}}} {
			for _, engine := range check.EngineKinds {
				all = append(all, Benchmark{
					Name: fmt.Sprintf("transfer/%s/%s/%s", d.name, memory.name, engine.Name), Summary: fmt.Sprintf(d.summary, memory.name),
					Unit: report.GBPerSecond, needs: append(memory.needs, engine.Need()), sweeps: true,
					run: func(b *B) { transfer(b, d, memory.kind, engine.Of(b.Device)) },
				})
			}
		}
	}
	return all
}

// lane is the copies in one direction.
type lane struct {
	queue    *check.Queue
	list     check.List
	dst, src *check.Buffer[uint64]
	up       bool
}

func (l *lane) record(copies int) {
	check.Try(l.list.Raw.Reset())
	for range copies {
		l.list.Copy(l.dst, l.src)
		l.list.Barrier()
	}
}

// transfer is timed on the host, since a driver may do part of a copy there.
func transfer(b *B, d direction, kind check.Kind, engines []ze.Engine) {
	if b.Bytes == 0 {
		b.Bytes = pastCache(b.Device.Properties, 256*mebibyte, 2)
		if b.rehearses() {
			b.Bytes = mebibyte
		}
	}
	var lanes []*lane
	first := &ze.QueueOptions{Engine: &engines[0]}
	if d.up {
		lanes = append(lanes, &lane{queue: b.Queue(first), dst: sink(b, check.Device, b.Bytes), src: source(b, kind, b.Bytes), up: true})
	}
	if d.down {
		options := first
		if last := engines[len(engines)-1]; d.up { // as far from the other lane as the device allows
			options = &ze.QueueOptions{Engine: &last, Index: last.Queues - 1}
		}
		lanes = append(lanes, &lane{queue: b.Queue(options), dst: sink(b, kind, b.Bytes), src: source(b, check.Device, b.Bytes)})
	}

	// Small copies go in a batch, to hide the submission. Other memory pays its real price only in the first copy of one.
	copies := 1
	if kind == check.Host && !b.Target.Sim() {
		copies = min(max(16*mebibyte/b.Bytes, 1), 256)
	}
	for _, l := range lanes {
		l.list = l.queue.List()
		l.record(copies)
	}
	b.sample(func() float64 {
		// Shared memory crosses the bus only by migrating, so it must start on the far side.
		for _, l := range lanes {
			if kind == check.Shared && l.up {
				l.src.Touch()
			} else if kind == check.Shared {
				l.queue.Run(l.list)
			}
		}
		return giga(float64(len(lanes)*copies*b.Bytes), timed(func() { cross(lanes, kind) }))
	})
	for _, l := range lanes {
		check.Holds(b.T, l.dst, noise)
	}
}

func cross(lanes []*lane, kind check.Kind) {
	for _, l := range lanes {
		if kind == check.Pageable { // the driver pins the pages at the append, which is what sets this memory apart
			l.record(1)
		}
		l.queue.Submit(l.list)
	}
	for _, l := range lanes {
		l.queue.Wait()
		if kind == check.Shared && !l.up {
			l.dst.Touch()
		}
	}
}
