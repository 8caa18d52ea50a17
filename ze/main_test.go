package ze_test

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"zetest/ze"
)

// childVariable marks a process that inChild started, whose environment is already chosen.
const childVariable = "ZE_TEST_CHILD"

var (
	buildFolder   = must(filepath.Abs(cmp.Or(os.Getenv("ZETEST_BUILD"), "../build")))
	openCLLibrary = filepath.Join(buildFolder, "lib/zetest/libze_opencl.so")
	faultLibrary  = filepath.Join(buildFolder, "test/libze_fault.so")

	dataHome = cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(os.Getenv("HOME"), ".local/share"))
	// setupFolder holds what scripts/setup installs.
	setupFolder = filepath.Join(dataHome, "zetest")

	newLoaderFolder = filepath.Join(setupFolder, "loader/lib")
	// newLoader is the environment for a loader that has every newer call.
	newLoader = []string{"LD_LIBRARY_PATH=" + newLoaderFolder}
)

// The first zeInit of a process is final, so the driver is chosen here: the strict OpenCL-backed
// one that CMake built, or Intel's with no hardware for the benchmarks.
func TestMain(m *testing.M) {
	try(flag.Set("rapid.seed", "1"))
	flag.Parse()

	environment := strictDriver()
	if flag.Lookup("test.bench").Value.String() != "" {
		environment = dryDriver("tgllp", "1x6x16")
		try(flag.Set("test.run", "^$"))
	}
	chosenByExec := os.Getenv("ZETEST_SIM_GPU") != ""
	if !chosenByExec && !isChild() {
		for _, pair := range environment {
			name, value, _ := strings.Cut(pair, "=")
			try(os.Setenv(name, value))
		}
	}
	m.Run()
}

// strictDriver is the environment for the OpenCL-backed driver in strict mode, where it has two devices.
func strictDriver() []string {
	return []string{
		"ZE_ENABLE_ALT_DRIVERS=" + openCLLibrary,
		"ZE_OPENCL_STRICT=1",
		"ZE_OPENCL_VENDORS=" + filepath.Join(setupFolder, "pocl/etc/OpenCL/vendors"),
	}
}

// dryDriver is the environment for Intel's driver with no hardware, where it accepts work but runs none.
func dryDriver(product, configuration string) []string {
	return []string{
		"ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1",
		"NEOReadDebugKeys=1",
		"SetCommandStreamReceiver=1",
		"NEO_CACHE_PERSISTENT=0",
		"AUBDumpCaptureFileName=/dev/null",
		"UseAubStream=0",
		"UseExternalAllocatorForSshAndDsh=0",
		"ProductFamilyOverride=" + product,
		"HardwareInfoOverride=" + configuration,
	}
}

func isChild() bool { return os.Getenv(childVariable) != "" }

// inChild runs the test again in a process with more variables, and reports whether this is that process.
// Of two values for one variable, the later wins.
func inChild(t *testing.T, environment ...string) bool {
	t.Helper()
	if isChild() {
		return true
	}
	pattern := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	child := exec.Command(os.Args[0], "-test.v", "-test.run="+pattern)
	child.Env = append(os.Environ(), childVariable+"=1")
	child.Env = append(child.Env, environment...)
	output, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("in a process of its own: %v\n%s", err, output)
	}
	return false
}

// onDry is inChild with Intel's driver and no hardware.
func onDry(t *testing.T) bool {
	t.Helper()
	if os.Getenv("ZETEST_SIM_GPU") != "" { // zetest exec has chosen Intel's driver already
		return inChild(t)
	}
	return inChild(t, dryDriver("acm-g10", "8x4x16")...)
}

// onBothDrivers runs a test on our OpenCL driver, and on Intel's with no hardware.
func onBothDrivers(t *testing.T, test func(t *testing.T, ctx *ze.Context)) {
	t.Run("OpenCL", func(t *testing.T) { test(t, newRig(t).ctx) })
	t.Run("Intel", func(t *testing.T) {
		if onDry(t) {
			test(t, newRig(t).ctx)
		}
	})
}

// spirvOf reads one of zetest's own modules.
func spirvOf(name string) []byte { return must(os.ReadFile("../kernels/spv/" + name + ".spv")) }

// rig is one of each thing.
type rig struct {
	ctx    *ze.Context
	module *ze.Module
	scale  *ze.Kernel
	data   *ze.DeviceBuffer[float32]
	host   *ze.HostBuffer[float32]
	list   *ze.List
	queue  *ze.Queue
	fence  *ze.Fence
	pool   *ze.EventPool
}

var one = ze.Dim{X: 1}

func newRig(t testing.TB) *rig {
	device := must(ze.Devices())[0]
	r := &rig{ctx: must(device.NewContext())}
	t.Cleanup(func() {
		if err := r.ctx.Close(); err != nil {
			t.Errorf("closing the context: %v", err)
		}
	})
	code := must(os.ReadFile("../kernels/spv/example.spv"))
	r.module = must(r.ctx.NewModule(code, nil))
	r.scale = must(r.module.NewKernel("scale"))
	try(r.scale.SetGroupSize(ze.Dim{X: 4}))
	r.data = must(ze.AllocDevice[float32](r.ctx, 16, nil))
	r.host = must(ze.AllocHost[float32](r.ctx, 16, nil))
	r.list = must(r.ctx.NewList(nil))
	r.queue = must(r.ctx.NewQueue(nil))
	r.fence = must(r.queue.NewFence())
	r.pool = must(r.ctx.NewEventPool(1, nil))
	return r
}

// launch appends a valid launch to the rig's list.
func (r *rig) launch() error { return r.list.Launch(r.scale, one, r.data, ze.Value[float32](2)) }
