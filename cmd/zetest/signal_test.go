package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"zetest/cmd/zetest/internal/report"
)

const exitInterrupted = 130

// eventually waits for something that must come soon, however busy the machine.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// background is a zetest that is still running.
type background struct {
	*exec.Cmd
	log      io.ReadCloser
	logLines *bufio.Scanner
	// report is the path given to --output, alone in its folder.
	report string
	// worker is the process ID of the latest worker that the log has named.
	worker int
}

// startRun starts a command line that will write a JSON report.
func startRun(t *testing.T, env []string, commandLine ...string) *background {
	b := &background{report: filepath.Join(t.TempDir(), "report.json")}
	args := slices.Concat(commandLine[1:], []string{"--verbose", "--format", "json", "--output", b.report})
	b.Cmd = exec.Command(commandLine[0], args...)
	b.Env = append(os.Environ(), env...)
	b.log = must(b.StderrPipe())
	b.logLines = bufio.NewScanner(b.log)
	try(b.Start())
	t.Cleanup(func() { _ = b.Process.Kill() })
	// A log that never says what a test waits for then ends too.
	lastResort := time.AfterFunc(2*time.Minute, func() { _ = b.Process.Kill() })
	t.Cleanup(func() { lastResort.Stop() })
	return b
}

func (b *background) awaitLog(t *testing.T, words string) {
	t.Helper()
	for b.logLines.Scan() {
		line := b.logLines.Text()
		_, _ = fmt.Sscanf(line, "worker started pid=%d", &b.worker) // most lines are something else
		if !strings.Contains(line, words) {
			continue
		}
		if b.worker == 0 { // a signal to process 0 would reach the tests themselves
			t.Fatalf("the log named no worker before %q", words)
		}
		return
	}
	t.Fatalf("the log ended without %q", words)
}

func (b *background) signal(signal syscall.Signal) { _ = b.Process.Signal(signal) } // it may have ended

// finish waits for the end, and reads the report.
func (b *background) finish(t *testing.T) checkRun {
	t.Helper()
	log, _ := io.ReadAll(b.log) // a test may have closed it
	run := checkRun{code: exitCode(b.Wait()), stderr: string(log)}
	text, _ := os.ReadFile(b.report)
	if err := json.Unmarshal(text, &run.Checks); err != nil {
		t.Fatalf("exit code %d, and no report: %v\n%s", run.code, err, log)
	}
	return run
}

// startHung starts a run, and returns once the second of its three checks hangs in the driver.
func startHung(t *testing.T, program ...string) *background {
	env := injecting("hang", intelDriver, "ZE_FAULT_KERNEL=call_function")
	b := startRun(t, env, append(program, "run", "call", "--target", "dry:tgllp", "--driver", faultDriver)...)
	b.awaitLog(t, "injecting hang")
	return b
}

// processState is a letter of ps, or "" if there is no such process.
func processState(pid int) string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, afterName, _ := strings.Cut(string(stat), ") ")
	state, _, _ := strings.Cut(afterName, " ")
	return state
}

func expectGone(t *testing.T, pid int) {
	t.Helper()
	eventually(t, "the process is gone", func() bool { return processState(pid) == "" || processState(pid) == "Z" })
}

func TestAStoppedRunWritesItsResultsSoFar(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*background){
		"Ctrl-C":  func(b *background) { b.signal(syscall.SIGINT) },
		"hang-up": func(b *background) { b.signal(syscall.SIGHUP) },
		"SIGTERM again and again": func(b *background) {
			for processState(b.Process.Pid) != "Z" {
				b.signal(syscall.SIGTERM)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			zetest := startHung(t, "zetest")
			stop(zetest)
			run := zetest.finish(t)
			run.expect(t, exitInterrupted, report.Built, report.NotRun, report.NotRun)
			if !run.Interrupted {
				t.Error("the report does not say that it was interrupted")
			}
			expectGone(t, zetest.worker)
		})
	}
}

func TestUnderNohupARunGoesOn(t *testing.T) {
	t.Parallel()
	zetest := startHung(t, "nohup", "zetest")
	zetest.signal(syscall.SIGHUP)
	try(syscall.Kill(zetest.worker, syscall.SIGKILL))
	zetest.finish(t).expect(t, 1, report.Built, report.Error, report.Built)
}

func TestAClosedLogLosesNoReport(t *testing.T) {
	t.Parallel()
	zetest := startHung(t, "zetest")
	try(zetest.log.Close())
	try(syscall.Kill(zetest.worker, syscall.SIGKILL)) // the next worker's start is logged
	zetest.finish(t).expect(t, 1, report.Built, report.Error, report.Built)
}

func TestAnInterruptedDoctorWritesWhatItHas(t *testing.T) {
	t.Parallel()
	zetest := startRun(t, injecting("hang", intelDriver),
		"zetest", "doctor", "--target", "dry:tgllp", "--driver", faultDriver)
	zetest.awaitLog(t, "injecting hang")
	zetest.signal(syscall.SIGTERM)
	if run := zetest.finish(t); run.code != exitInterrupted || !run.Interrupted || run.Kind != report.KindDoctor {
		t.Errorf("exit code %d: %+v", run.code, run.Header)
	}
}

func TestKillLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	zetest := startHung(t, "zetest")
	zetest.signal(syscall.SIGKILL)
	_ = zetest.Wait()
	expectGone(t, zetest.worker)
	if left, _ := os.ReadDir(filepath.Dir(zetest.report)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

// startSoak starts a soak of one check, and returns once its worker is there.
func startSoak(t *testing.T, flags ...string) *background {
	b := startRun(t, nil, append([]string{"zetest", "run", "call/kernel", "--target", "dry:tgllp"}, flags...)...)
	b.awaitLog(t, "worker started")
	return b
}

func TestAKilledSoakLeavesEvidence(t *testing.T) {
	t.Parallel()
	zetest := startSoak(t, "--duration", "1h")
	eventually(t, "a checkpoint counts some runs", func() bool {
		var saved report.Checks
		text, _ := os.ReadFile(zetest.report)
		return json.Unmarshal(text, &saved) == nil && saved.Results[0].Runs > 1
	})
	zetest.signal(syscall.SIGKILL)
	run := zetest.finish(t)
	run.expect(t, -1, report.Built)
	if !run.Interrupted {
		t.Error("the checkpoint passes for a finished run")
	}
}

func TestAPipedSoakLogsItsProgress(t *testing.T) {
	t.Parallel()
	run := startSoak(t, "--duration", "1s").finish(t)
	if !strings.Contains(run.stderr, "soak at ") || run.Interrupted {
		t.Errorf("interrupted is %v, and the log says:\n%s", run.Interrupted, run.stderr)
	}
}

func TestAPausedRunIsNoHang(t *testing.T) {
	slow(t)
	const deadline = 5 * time.Second
	// Every job but the first is over in a moment, so only the pause could make one late.
	zetest := startSoak(t, "--duration", "1h", "--timeout", deadline.String())
	time.Sleep(deadline / 2)
	try(syscall.Kill(zetest.worker, syscall.SIGSTOP)) // first, so that a job is under way
	time.Sleep(100 * time.Millisecond)
	zetest.signal(syscall.SIGSTOP)
	time.Sleep(deadline + time.Second)
	zetest.signal(syscall.SIGCONT)
	time.Sleep(500 * time.Millisecond)
	_ = syscall.Kill(zetest.worker, syscall.SIGCONT) // it is gone if it was blamed
	time.Sleep(deadline / 2)
	zetest.signal(syscall.SIGINT)
	result := zetest.finish(t).Results[0]
	if result.Failures != 0 || result.Runs == 0 {
		t.Errorf("got %+v", result)
	}
}

func TestAFIFONeverBlocksASignal(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args []string
		// opensWithoutReading stands for a reader that has stalled.
		opensWithoutReading bool
	}{
		"no reader":       {args: []string{"list", "--output", "fifo"}},
		"a stalled one":   {args: []string{"list", "--output", "fifo"}, opensWithoutReading: true},
		"no input in one": {args: []string{"compare", "fifo", "fifo"}},
	} {
		t.Run(name, func(t *testing.T) {
			zetest := exec.Command("zetest", c.args...)
			zetest.Dir = t.TempDir()
			fifo := filepath.Join(zetest.Dir, "fifo")
			try(syscall.Mkfifo(fifo, 0o600))
			if c.opensWithoutReading {
				fillFIFO(t, fifo)
			}
			try(zetest.Start())
			defer func() { _ = zetest.Process.Kill() }()
			eventually(t, "it waits for the FIFO", func() bool { return waitsForPipe(zetest.Process.Pid) })
			try(zetest.Process.Signal(syscall.SIGTERM))
			expectGone(t, zetest.Process.Pid)
			if code := exitCode(zetest.Wait()); code != exitInterrupted {
				t.Errorf("exit code %d", code)
			}
		})
	}
}

// fillFIFO leaves a FIFO open for reading, and full.
func fillFIFO(t *testing.T, path string) {
	descriptor := must(syscall.Open(path, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0))
	t.Cleanup(func() { _ = syscall.Close(descriptor) })
	for {
		if _, err := syscall.Write(descriptor, make([]byte, 4096)); err != nil {
			return
		}
	}
}

// waitsForPipe reports whether a thread is opening a FIFO, or the process has one named "fifo" open.
func waitsForPipe(pid int) bool {
	for _, link := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))) {
		if target, _ := os.Readlink(link); filepath.Base(target) == "fifo" {
			return true
		}
	}
	// Nothing else that these commands do sleeps in openat.
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))) {
		call, _ := os.ReadFile(thread + "/syscall")
		stat, _ := os.ReadFile(thread + "/stat")
		if bytes.HasPrefix(call, fmt.Appendf(nil, "%d ", syscall.SYS_OPENAT)) && bytes.Contains(stat, []byte(") S ")) {
			return true
		}
	}
	return false
}

func TestARunOutlivesItsInstall(t *testing.T) {
	slow(t)
	for _, target := range []string{"cpu", "sim:tgllp"} {
		t.Run(target, func(t *testing.T) {
			prefix := t.TempDir()
			binary := must(filepath.EvalSymlinks(must(exec.LookPath("zetest"))))
			const install = `mkdir "$0/bin" && cp "$1" "$0/bin/zetest" && cp -r "$2/lib" "$0"`
			try(exec.Command("sh", "-c", install, prefix, binary, buildDir).Run())

			// Each figure takes six workers in turn, and the simulator's, which has none, takes one for each GPU.
			zetest := startRun(t, []string{"ZETEST_SIM_GPUS=2"}, filepath.Join(prefix, "bin/zetest"),
				"bench", "latency/launch/regular", "--target", target, "--time", "6ms")
			zetest.awaitLog(t, "worker started")
			try(os.RemoveAll(prefix))
			if run := zetest.finish(t); run.code != 0 || !strings.Contains(run.stderr, "worker started") {
				t.Errorf("exit code %d:\n%s", run.code, run.stderr)
			}
		})
	}
}
