package ze

// #include "loader.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A wait that a context can end is made of short waits in the driver, which nothing can interrupt.
const (
	longestSlice = 10 * time.Millisecond
	// Before 24.09, Intel's driver waits on a queue 1000 times as long as asked. So slices
	// start that much shorter, and grow only while the driver returns sooner than intended.
	firstSlice = longestSlice / 1000
)

// waitContext repeats a timed wait until it ends otherwise than by its timeout, or ctx ends.
func waitContext(ctx context.Context, wait func(timeout time.Duration) error) error {
	if ctx.Done() == nil {
		return wait(Forever)
	}
	slice := firstSlice
	for {
		start := time.Now()
		err := wait(slice)
		if !errors.Is(err, ErrNotReady) {
			return err
		}
		if ctx.Err() != nil {
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		}
		took := time.Since(start)
		time.Sleep(slice - took) // a fence that was never submitted may not wait at all
		if took < longestSlice/2 {
			slice = min(2*slice, longestSlice)
		}
	}
}

// WaitContext waits for the event. If ctx ends first, the error is both ctx's and [ErrNotReady].
// The work then goes on, since Level Zero cannot cancel it: keep what it uses.
func (e *Event) WaitContext(ctx context.Context) error { return waitContext(ctx, e.Wait) }

// WaitContext waits for the fence, or until ctx ends: see [Event.WaitContext].
func (f *Fence) WaitContext(ctx context.Context) error { return waitContext(ctx, f.Wait) }

// WaitContext waits for all submitted work, or until ctx ends: see [Event.WaitContext].
func (q *Queue) WaitContext(ctx context.Context) error { return waitContext(ctx, q.synchronize) }

// Wait returns when all that was appended to an immediate list is done.
func (l *List) Wait() error { return l.WaitContext(context.Background()) }

// WaitContext is [List.Wait] until ctx ends: see [Event.WaitContext]. It works on every stack: without
// [ListWait], it appends a barrier and waits for that.
func (l *List) WaitContext(ctx context.Context) error {
	if err := l.life.alive(); err != nil {
		return err
	}
	if !l.immediate {
		return misuse("only an immediate list can be waited for: wait for its queue")
	}
	if l.context.supports(ListWait) != nil {
		return l.waitForBarrier(ctx)
	}
	return waitContext(ctx, func(timeout time.Duration) error {
		result := C.dl_zeCommandListHostSynchronize(l.handle, nanoseconds(timeout))
		return status("zeCommandListHostSynchronize", result)
	})
}

// waitForBarrier keeps one event for all of the list's waits.
func (l *List) waitForBarrier(ctx context.Context) error {
	if err := l.readyMarker(ctx); err != nil {
		return err
	}
	if err := l.Signaling(l.marker).Barrier(); err != nil {
		return err
	}
	l.markerUsed = true
	return l.marker.WaitContext(ctx)
}

// readyMarker leaves the list with an event that is neither signalled nor about to be.
func (l *List) readyMarker(ctx context.Context) error {
	if l.marker == nil {
		pool, err := l.context.newEventPool(l.life, 1, EventOptions{})
		if err != nil {
			return err
		}
		l.marker = pool.Events[0]
	}
	if !l.markerUsed {
		return nil
	}
	// The last wait may have been given up, with its barrier still to come.
	if err := l.marker.WaitContext(ctx); err != nil {
		return err
	}
	l.markerUsed = false
	return l.marker.Reset()
}
