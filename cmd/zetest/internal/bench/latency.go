package bench

import (
	"time"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
	"zetest/ze"
)

const latencyModule kernels.Module = "latency"

var one = ze.Dim{X: 1}

func latencyBenchmarks() []Benchmark {
	const us = report.Microseconds
	return []Benchmark{
		{Name: "latency/launch/regular", Summary: "from submitting a recorded launch to seeing its fence", Unit: us, run: launchRegular},
		{Name: "latency/launch/immediate", Summary: "from appending a launch to an immediate list to seeing its event", Unit: us, run: launchImmediate},
		{Name: "latency/launch-rate", Summary: "independent launches, back to back in one list", Unit: report.LaunchesPerSecond, run: launchRate},
		{Name: "latency/event", Summary: "from the host signalling an event to seeing the one that a waiting list signals back", Unit: us, run: eventRoundTrip},
		{Name: "latency/append/1-argument", Summary: "the host's cost of setting an argument and appending a launch", Unit: us, run: func(b *B) { appendCost(b, "count", 0) }},
		{Name: "latency/append/16-arguments", Summary: "the same with 16 arguments", Unit: us, run: func(b *B) { appendCost(b, "count_by", 15) }},
		{Name: "latency/allocate/host", Summary: "allocating and freeing 1 MiB of host memory", Unit: us, run: allocation(ze.AllocHost[uint32])},
		{Name: "latency/allocate/device", Summary: "the same for device memory", Unit: us, run: allocation(ze.AllocDevice[uint32])},
		{Name: "latency/allocate/shared", Summary: "the same for shared memory", Unit: us, needs: []check.Need{check.SharedMemory}, run: allocation(ze.AllocShared[uint32])},
	}
}

// sampleMicroseconds takes each sample as the mean of as many calls as fill the pace.
func (b *B) sampleMicroseconds(op func() time.Duration) {
	b.sample(func() float64 {
		var total time.Duration
		calls := 0
		for start := time.Now(); calls == 0 || !b.rehearses() && time.Since(start) < b.pace(); calls++ {
			total += op()
		}
		return total.Seconds() * 1e6 / float64(calls)
	})
}

// counters are zeroed cells for a counting kernel, one for each launch that may run at once.
type counters struct {
	*check.Buffer[uint32]
	kernel *ze.Kernel
	want   uint32
}

func (b *B) counters(kernel string, n int) *counters {
	c := &counters{Buffer: check.Upload(b.T, make([]uint32, n)), kernel: b.Use(b.Module(latencyModule), kernel)}
	check.Try(c.kernel.SetGroupSize(one))
	return c
}

func (c *counters) verify(b *B) { check.Equal(b.T, c.Buffer, func(int) uint32 { return c.want }) }

func launchRegular(b *B) {
	c, q := b.counters("count", 1), b.Queue(nil)
	l := q.List()
	check.Try(l.Raw.Launch(c.kernel, one, c))
	b.sampleMicroseconds(func() time.Duration {
		c.want++
		return timed(func() { q.Run(l) })
	})
	c.verify(b)
}

func launchImmediate(b *B) {
	c, l, done := b.counters("count", 1), b.Immediate(nil), b.Events(1, nil)[0]
	b.sampleMicroseconds(func() time.Duration {
		c.want++
		check.Try(done.Reset())
		return timed(func() {
			check.Try(l.Raw.Signaling(done).Launch(c.kernel, one, c))
			check.Try(done.Wait(ze.Forever))
		})
	})
	c.verify(b)
}

const batch = 256

// batchOf returns the arguments of a batch of launches, each with its own counter.
func (c *counters) batchOf(values int) (launches [][]ze.Arg) {
	for i := range batch {
		args := []ze.Arg{c.Part("", i, i+1).Span()}
		for range values {
			args = append(args, ze.Value[uint32](1))
		}
		launches = append(launches, args)
	}
	return launches
}

func (c *counters) record(l check.List, launches [][]ze.Arg) {
	for _, args := range launches {
		check.Try(l.Raw.Launch(c.kernel, one, args...))
	}
}

func launchRate(b *B) {
	c, q := b.counters("count", batch), b.Queue(nil)
	l := q.List()
	c.record(l, c.batchOf(0))
	b.sample(func() float64 {
		c.want++
		return batch / timed(func() { q.Run(l) }).Seconds()
	})
	c.verify(b)
}

func appendCost(b *B, kernel string, values int) {
	c, q := b.counters(kernel, batch), b.Queue(nil)
	l, launches := q.List(), c.batchOf(values)
	b.sampleMicroseconds(func() time.Duration {
		check.Try(l.Raw.Reset())
		return timed(func() { c.record(l, launches) }) / batch
	})
	q.Run(l)
	c.want = uint32(max(values, 1))
	c.verify(b)
}

func eventRoundTrip(b *B) {
	events, q := b.Events(2, nil), b.Queue(nil)
	ping, pong, l := events[0], events[1], q.List()
	l.After(ping).Signal(pong).Barrier()
	b.sampleMicroseconds(func() time.Duration {
		q.Submit(l)
		// This also gives the device time to reach its wait.
		b.Expect(check.Pending(pong.Wait(200*time.Microsecond)), "the list answered before the host had signalled")
		elapsed := timed(func() {
			check.Try(ping.Signal())
			check.Try(pong.Wait(ze.Forever))
		})
		q.Wait()
		check.Try(ping.Reset())
		check.Try(pong.Reset())
		return elapsed
	})
}

type closableMemory interface {
	ze.Memory
	Close() error
}

func allocation[M closableMemory](alloc func(*ze.Context, int, *ze.AllocOptions) (M, error)) func(*B) {
	return func(b *B) {
		const n = mebibyte / 4
		b.sampleMicroseconds(func() time.Duration {
			return timed(func() { check.Try(check.Must(alloc(b.Context, n, nil)).Close()) })
		})
		// After all that churn, the allocator must still give memory that works.
		last, in := check.Own(b.T, check.Must(alloc(b.Context, n, nil))), check.Random[uint32](b.T, n)
		src, back := check.Upload(b.T, in), check.Output[uint32](b.T, n)
		b.Do(func(l check.List) {
			l.Copy(last, src)
			l.Barrier()
			l.Copy(back, last)
		})
		check.Equal(b.T, back, check.At(in))
	}
}
