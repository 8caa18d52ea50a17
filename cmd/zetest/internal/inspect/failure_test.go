package inspect

import (
	"errors"
	"strings"
	"testing"
	"time"

	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/worker"
	"zetest/spirv"
	"zetest/ze"
)

var building = worker.Event{Stage: stack.Building}

func refusal(log string) error { return &ze.BuildError{Log: log, Err: errors.New("refused")} }

func TestOnlyACrashInTheBuildIsTheCompilers(t *testing.T) {
	cases := []struct {
		err  error
		want string
	}{
		{&worker.Crash{Signal: "SIGSEGV", During: building}, "Intel's compiler crashed: the worker died of SIGSEGV"},
		{refusal("IGC: Internal Compiler Error: Segmentation violation"), "Intel's compiler crashed: refused"},
		{refusal("error: undefined reference"), "refused"},
		{&worker.Crash{Signal: "SIGKILL", During: building}, "the build was killed"},
		{&worker.Crash{Deadline: time.Second, During: building}, "the driver did not finish"},
		{&worker.Crash{Signal: "SIGSEGV", During: worker.Event{Stage: stack.Starting}}, "the driver did not finish"},
	}
	for _, c := range cases {
		got := settle(built{}, c.err)
		if !strings.HasPrefix(got.Error, c.want) || got.Crashed != strings.HasPrefix(c.want, compilerCrashed) {
			t.Errorf("%v: got %+v", c.err, got)
		}
	}
}

func TestALackExcusesOnlyWhatTheCompilerRefused(t *testing.T) {
	double := order{description: &spirv.Module{Capabilities: []string{"Float64"}}}
	cases := []struct {
		name    string
		result  built
		hasFP64 bool
		skipped bool
	}{
		{"refused without fp64", settle(built{}, refusal("no double")), false, true},
		{"refused with fp64", settle(built{}, refusal("no double")), true, false},
		{"built, as it never uses a double", built{}, false, false},
		{"late", settle(built{}, &worker.Crash{Deadline: time.Second, During: building}), false, false},
		{"killed", settle(built{}, &worker.Crash{Signal: "SIGKILL", During: building}), false, false},
		{"crashed", settle(built{}, refusal(caughtCrash)), false, false},
	}
	for _, c := range cases {
		excuse(&c.result, double, ze.Properties{FP64: c.hasFP64})
		if skipped := c.result.Skipped == "needs fp64" && c.result.Error == ""; skipped != c.skipped {
			t.Errorf("%s: %+v", c.name, c.result)
		}
	}
}

func TestALackDoesNotExcuseAKernelOfAModuleThatBuilt(t *testing.T) {
	double := order{description: &spirv.Module{Capabilities: []string{"Float64"}}}
	result := built{Kernels: []builtKernel{{Error: ze.ErrOutOfDeviceMemory.Error()}}}
	excuse(&result, double, ze.Properties{})
	if kernel := result.Kernels[0]; kernel.Error == "" || kernel.Skipped != "" {
		t.Errorf("%+v", kernel)
	}
}
