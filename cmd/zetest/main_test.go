package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
)

// The tests run this binary as "zetest", with the drivers that CMake built in ZETEST_BUILD (default: build).
var (
	buildDir, _  = filepath.Abs(cmp.Or(os.Getenv("ZETEST_BUILD"), "../../build"))
	openCLDriver = filepath.Join(buildDir, "lib/zetest/libze_opencl.so")
	faultDriver  = filepath.Join(buildDir, "test/libze_fault.so")
	dataDir      = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local/share")), "zetest")
	dryGPUs      = strings.Split(cmp.Or(os.Getenv("ZETEST_DRY_GPUS"), "skl,tgllp,dg2,pvc"), ",")
	simGPUs      = strings.Split(cmp.Or(os.Getenv("ZETEST_SIM_TEST_GPUS"), "tgllp,dg2"), ",")
)

// installed runs the tests once lib lies beside testscript's bin folder, as in an install.
type installed struct{ *testing.M }

func (m installed) Run() int {
	zetest, err := exec.LookPath("zetest")
	if err == nil {
		err = os.Symlink(filepath.Join(buildDir, "lib"), filepath.Join(zetest, "../../lib"))
	}
	if err != nil {
		panic(err)
	}
	return m.M.Run()
}

func TestMain(m *testing.M) {
	testscript.Main(installed{m}, map[string]func(){"zetest": main, "run-kernels": runKernels})
}

func TestScripts(t *testing.T) {
	root, _ := filepath.Abs("../..")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH"} { // the runtime and its cache
				if value := os.Getenv(name); value != "" {
					env.Setenv(name, value)
				}
			}
			env.Setenv("ROOT", root)
			env.Setenv("FAULT", faultDriver)
			env.Setenv("POCL", filepath.Join(dataDir, "pocl/etc/OpenCL/vendors"))
			env.Setenv("ZE_FAULT_DRIVER", openCLDriver)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARG...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func exitCode(err error) int {
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		return exited.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// checkRun is a finished "zetest all" or "zetest run".
type checkRun struct {
	report.Checks
	code   int
	stderr string
}

// runJSON runs zetest in an empty folder, with more variables in its environment.
func runJSON(t *testing.T, env []string, args ...string) checkRun {
	t.Helper()
	return runBinary(t, "zetest", env, args...)
}

// runBinary is runJSON for a given copy of zetest.
func runBinary(t *testing.T, zetest string, env []string, args ...string) checkRun {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(zetest, append(args, "--format", "json")...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), t.TempDir(), &stdout, &stderr
	run := checkRun{code: exitCode(cmd.Run()), stderr: stderr.String()}
	if err := json.Unmarshal(stdout.Bytes(), &run.Checks); err != nil || run.Error != "" {
		t.Fatalf("zetest %v: %v\n%s", args, err, run.stderr)
	}
	if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
		t.Errorf("zetest %v left %v behind", args, left)
	}
	return run
}

// with returns the names of the results that have the status.
func (r checkRun) with(status check.Status) (names []string) {
	for _, result := range r.Results {
		if result.Status == status {
			names = append(names, result.Name)
		}
	}
	return names
}
