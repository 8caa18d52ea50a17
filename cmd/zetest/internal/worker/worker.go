// Package worker runs jobs in a child process. Broken drivers abort, crash and
// hang, and the first zeInit of a process is final, so the main process never loads one.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog/log"
)

const (
	marker = "ZETEST_WORKER"
	// patience bounds each wait for a process to go: one stuck in a kernel driver ignores even SIGKILL.
	patience = 5 * time.Second
)

// Setup is the surroundings of a worker. The zero value is those of this process.
type Setup struct {
	Env []string
	Dir string
}

// Without gives the same surroundings, less a variable.
func (s Setup) Without(name string) Setup {
	s.Env = slices.DeleteFunc(slices.Clone(s.Env), func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
	return s
}

// With gives the same surroundings, with a variable set.
func (s Setup) With(name, value string) Setup {
	s = s.Without(name)
	s.Env = append(s.Env, name+"="+value)
	return s
}

// Worker is a running child. It serves one goroutine at a time.
type Worker struct {
	cmd      *exec.Cmd
	requests *os.File
	replies  *os.File
	decoder  *json.Decoder
	words    tail
	exited   chan struct{}
	gone     bool
}

// Start starts this program again, as a worker.
func Start(setup Setup) (*Worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		requests.Close()
		return nil, err
	}
	defer theirReplies.Close()

	w := &Worker{requests: requests, replies: replies, decoder: json.NewDecoder(replies), exited: make(chan struct{})}
	if setup.Env == nil {
		setup.Env = os.Environ()
	}
	w.cmd = exec.Command(self, Command)
	// Go's goroutine dump would bury the driver's last words.
	w.cmd.Env = slices.Concat(setup.Env, []string{marker + "=1", "GOTRACEBACK=none"})
	w.cmd.Dir = setup.Dir
	w.cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	printed := io.MultiWriter(&w.words, &lineLog{})
	w.cmd.Stdout, w.cmd.Stderr = printed, printed
	w.cmd.WaitDelay = time.Second
	// Its own process group keeps Ctrl-C for the parent to handle.
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := w.cmd.Start(); err != nil {
		requests.Close()
		replies.Close()
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	log.Debug().Int("pid", w.cmd.Process.Pid).Msg("worker started")
	go func() {
		_ = w.cmd.Wait() // crash reads the state
		close(w.exited)
	}()
	return w, nil
}

// Alive reports whether w can take another job. A nil worker cannot.
func (w *Worker) Alive() bool { return w != nil && !w.gone }

// LastWords is the end of what the worker printed during its latest job. It is
// complete once the worker is gone.
func (w *Worker) LastWords() string { return lastLines(w.words.String()) }

func (w *Worker) exchange(ctx context.Context, timeout time.Duration, r request) (reply, error) {
	w.words.Reset()
	answers := make(chan reply, 1)
	go func() {
		defer close(answers)
		var answer reply
		if json.NewEncoder(w.requests).Encode(r) == nil && w.decoder.Decode(&answer) == nil {
			answers <- answer
		}
	}()
	select {
	case answer, ok := <-answers:
		if ok {
			return answer, nil
		}
		w.await()
		w.Kill()
		return reply{}, w.crash()
	case <-time.After(timeout):
		w.Kill()
		return reply{}, &Crash{Deadline: timeout, LastWords: w.LastWords()}
	case <-ctx.Done():
		w.Kill()
		return reply{}, ctx.Err()
	}
}

// Close lets the worker free what it holds and exit, and returns a [*Crash] if it does not.
// It is safe on nil and safe twice.
func (w *Worker) Close() error {
	if !w.Alive() {
		return nil
	}
	w.requests.Close()
	exited := w.await()
	w.Kill()
	if !exited {
		return &Crash{Deadline: patience, LastWords: w.LastWords()}
	} else if !w.cmd.ProcessState.Success() {
		return w.crash()
	}
	return nil
}

// Kill ends the worker, and any process that it started, at once.
func (w *Worker) Kill() {
	if w.Alive() {
		w.gone = true
		_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL) // it may be gone already
		w.await()
		w.requests.Close()
		w.replies.Close()
	}
}

func (w *Worker) await() bool {
	select {
	case <-w.exited:
		return true
	case <-time.After(patience):
		return false
	}
}
