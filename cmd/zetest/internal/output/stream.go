package output

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

// Await gives up on a call when ctx ends, since a FIFO or a terminal may never answer.
// The call itself goes on, until the process ends.
func Await[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answers := make(chan answer, 1)
	go func() {
		value, err := call()
		answers <- answer{value: value, err: err}
	}()
	select {
	case a := <-answers:
		return a.value, a.err
	case <-ctx.Done():
		var nothing T
		return nothing, ctx.Err()
	}
}

// grace is how long a reader may stall once zetest has been told to stop.
const grace = 2 * time.Second

var errStalled = fmt.Errorf("its reader has stalled, and zetest was told to stop: %w", context.Canceled)

// Stream is a pipe, a terminal or a log. Once its context has ended it still writes for as
// long as the reader keeps up, so that neither a report is lost nor a signal ignored.
type Stream struct {
	ctx  context.Context
	file *os.File

	mu      sync.Mutex
	stalled bool
}

// NewStream wraps an open file.
func NewStream(ctx context.Context, file *os.File) *Stream { return &Stream{ctx: ctx, file: file} }

func (s *Stream) Write(p []byte) (int, error) {
	const pieceBytes = 4096 // small, so that a slow reader is seen to make progress
	s.mu.Lock()
	defer s.mu.Unlock()
	written := 0
	for piece := range slices.Chunk(p, pieceBytes) {
		if err := s.writePiece(slices.Clone(piece)); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, nil
}

func (s *Stream) writePiece(piece []byte) error {
	if s.stalled {
		return errStalled
	}
	done := make(chan error, 1)
	go func() {
		_, err := s.file.Write(piece)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-s.ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		s.stalled = true
		return errStalled
	}
}
