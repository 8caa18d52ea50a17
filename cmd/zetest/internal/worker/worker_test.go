package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"
)

// coded is an error that is plain data.
type coded struct{ Code int }

func (c *coded) Error() string { return fmt.Sprint("code ", c.Code) }

var (
	// actJob does what its input says, and gives the worker's process ID.
	actJob  = Job[string, int]{Name: "act", Errors: []ErrorKind{Sentinel(fs.ErrExist), Typed[*coded]()}}
	readJob = Job[string, []byte]{Name: "read"}
)

const dawdling Stage = "dawdling over"

func act(task *Task, what string) (int, error) {
	switch what {
	case "fail":
		return os.Getpid(), fmt.Errorf("%w, %w, %w", fs.ErrExist, &coded{Code: 7}, fs.ErrClosed)
	case "spoil":
		task.Spoil()
	case "panic":
		panic("oops")
	case "flood":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 100_000), "goodbye\n")
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "hang":
		task.Reach(dawdling, "nothing")
		time.Sleep(time.Hour)
	}
	return os.Getpid(), nil
}

func TestMain(m *testing.M) {
	zerolog.SetGlobalLevel(zerolog.InfoLevel)
	if !slices.Contains(os.Args, Command) {
		m.Run()
		return
	}
	read := func(_ *Task, path string) ([]byte, error) { return os.ReadFile(path) }
	if err := Serve(actJob.Handle(act), readJob.Handle(read)); err != nil {
		panic(err)
	}
}

var ample = Within(time.Minute)

func newClient(t *testing.T) *Client {
	client := NewClient(Setup{})
	t.Cleanup(func() {
		if err := client.Shutdown(); err != nil {
			t.Error(err)
		}
	})
	return client
}

func TestErrorsKeepTheTypesThatTheJobDeclares(t *testing.T) {
	pid, err := actJob.Call(t.Context(), newClient(t), "fail", ample)
	typed, found := errors.AsType[*coded](err)
	if !found || typed.Code != 7 || !errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %#v", err)
	}
	if pid == 0 || err.Error() != "file already exists, code 7, file already closed" {
		t.Errorf("got %d and %v", pid, err)
	}
}

func TestAWorkerIsReplacedOnlyOnceItIsUnfit(t *testing.T) {
	for what, wantNew := range map[string]bool{"": false, "fail": false, "spoil": true, "panic": true, "flood": true} {
		client := newClient(t)
		before, _ := actJob.Call(t.Context(), client, "", ample)
		_, _ = actJob.Call(t.Context(), client, what, ample)
		after, err := actJob.Call(t.Context(), client, "", ample)
		if err != nil || (after != before) != wantNew {
			t.Errorf("after %q: worker %d, then %d: %v", what, before, after, err)
		}
	}
}

func TestACrashHasItsSignalAndLastWords(t *testing.T) {
	_, err := actJob.Call(t.Context(), newClient(t), "flood", ample)
	crash, crashed := errors.AsType[*Crash](err)
	if !crashed || crash.Late() || crash.Signal != "SIGKILL" || !strings.HasSuffix(crash.LastWords, "noise\ngoodbye") {
		t.Fatalf("got %v", err)
	}
	if lines := strings.Count(crash.LastWords, "\n") + 1; lines > tailLines {
		t.Errorf("kept %d lines", lines)
	}
}

func TestAPanicBlamesZetest(t *testing.T) {
	_, err := actJob.Call(t.Context(), newClient(t), "panic", ample)
	if err == nil || !strings.HasPrefix(err.Error(), "a bug in zetest, not in the driver: oops") {
		t.Errorf("got %v", err)
	}
}

func TestEachStageHasItsOwnDeadline(t *testing.T) {
	allowance := func(stage Stage) time.Duration {
		if stage == dawdling {
			return time.Millisecond
		}
		return time.Minute
	}
	_, err := actJob.Call(t.Context(), newClient(t), "hang", Watch{Allowance: allowance})
	if err == nil || err.Error() != "no answer within the deadline of 1ms while dawdling over nothing" {
		t.Errorf("got %v", err)
	}
}

func TestEventsArriveWhileTheJobRuns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var heard Event
	watch := ample
	watch.Listen = func(event Event) {
		heard = event
		cancel()
	}
	_, err := actJob.Call(ctx, newClient(t), "hang", watch)
	if !errors.Is(err, context.Canceled) || heard != (Event{Stage: dawdling, Subject: "nothing"}) {
		t.Errorf("heard %v, and got %v", heard, err)
	}
}

func TestAPauseDoesNotUseUpADeadline(t *testing.T) {
	limit := newDeadline(time.Second)
	defer limit.stop()
	limit.lastBeat = limit.lastBeat.Add(-time.Hour)
	if limit.passed() {
		t.Error("an hour's pause counted")
	}
	for range time.Second / beat {
		limit.lastBeat = limit.lastBeat.Add(-beat)
		limit.passed()
	}
	if !limit.passed() {
		t.Error("a second of beats did not count")
	}
}

func TestAPinnedFileOutlivesItsName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "library")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	var pins Pins
	pinned, err := pins.Add(path)
	defer pins.Close()
	if err := errors.Join(err, os.Remove(path)); err != nil {
		t.Fatal(err)
	}
	content, err := readJob.Call(t.Context(), newClient(t), pinned, ample)
	if string(content) != "old" {
		t.Errorf("got %q, %v", content, err)
	}
}
