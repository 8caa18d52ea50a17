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

// The first zeInit of a process is final, so the driver is chosen here: the strict OpenCL-backed
// one that CMake built, or Intel's with no hardware for the benchmarks and for onDry's children.
func TestMain(m *testing.M) {
	try(flag.Set("rapid.seed", "1"))
	flag.Parse()
	build, _ := filepath.Abs(cmp.Or(os.Getenv("ZETEST_BUILD"), "../build"))
	env := []string{
		"ZE_ENABLE_ALT_DRIVERS=" + filepath.Join(build, "lib/zetest/libze_opencl.so"), "ZE_OPENCL_STRICT=1",
		"ZE_OPENCL_VENDORS=" + filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), os.Getenv("HOME")+"/.local/share"), "zetest/pocl/etc/OpenCL/vendors"),
	}
	if flag.Lookup("test.bench").Value.String() != "" {
		os.Setenv(dryVariable, "tgllp 1x6x16")
		try(flag.Set("test.run", "^$"))
	}
	if product, configuration, dry := strings.Cut(os.Getenv(dryVariable), " "); dry {
		env = []string{
			"ZE_ENABLE_ALT_DRIVERS=libze_intel_gpu.so.1", "NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "NEO_CACHE_PERSISTENT=0",
			"AUBDumpCaptureFileName=/dev/null", "UseAubStream=0", "UseExternalAllocatorForSshAndDsh=0",
			"ProductFamilyOverride=" + product, "HardwareInfoOverride=" + configuration,
		}
	}
	if os.Getenv("ZETEST_SIM_GPU") != "" { // zetest exec has chosen
		env = nil
	}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		os.Setenv(name, value)
	}
	m.Run()
}

const dryVariable = "ZE_TEST_DRY"

// onDry runs the test again in a process with Intel's driver, and reports whether this is that process.
func onDry(t *testing.T) bool {
	if os.Getenv(dryVariable) != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), dryVariable+"=acm-g10 8x4x16")
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("on Intel's driver: %v\n%s", err, out)
	}
	return false
}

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
	r := &rig{ctx: must(must(ze.Devices())[0].NewContext())}
	t.Cleanup(func() {
		if err := r.ctx.Close(); err != nil {
			t.Errorf("closing the context: %v", err)
		}
	})
	r.module = must(r.ctx.NewModule(must(os.ReadFile("../kernels/spv/example.spv")), nil))
	r.scale = must(r.module.NewKernel("scale"))
	try(r.scale.SetGroupSize(ze.Dim{X: 4}))
	r.data, r.host = must(ze.AllocDevice[float32](r.ctx, 16, nil)), must(ze.AllocHost[float32](r.ctx, 16, nil))
	r.list, r.queue, r.pool = must(r.ctx.NewList(nil)), must(r.ctx.NewQueue(nil)), must(r.ctx.NewEventPool(1, nil))
	r.fence = must(r.queue.NewFence())
	return r
}

func (r *rig) launch() error { return r.list.Launch(r.scale, one, r.data, ze.Value[float32](2)) }
