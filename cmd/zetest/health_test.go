package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
)

// These tests are about what one device's trouble does to the rest of a run.

func TestRunSurvivesItsWorker(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]string{
		"abort": "SIGABRT", "segfault": "SIGSEGV", "flood": "SIGABRT", "hang": "deadline",
	} {
		t.Run(fault, func(t *testing.T) {
			args := []string{"run", "call", "--target", "dry:tgllp", "--driver", faultDriver}
			if fault == "hang" {
				args = append(args, "--timeout", "8s")
			}
			run := runJSON(t, injecting(fault, intelDriver, "ZE_FAULT_KERNEL=call_function"), args...)
			run.expect(t, 1, report.Built, report.Error, report.Built)
			detail := run.Results[1].Detail
			lastWords := "injecting " + fault + " at a launch of call_function"
			if !strings.Contains(detail, want) || !strings.Contains(detail, lastWords) || len(detail) > 4096 {
				t.Errorf("want %s and the driver's last words, got:\n%s", want, detail)
			}
		})
	}
}

func TestALostDeviceIsNeverExpected(t *testing.T) {
	t.Parallel()
	env := injecting("lose-device", intelDriver, "ZE_FAULT_KERNEL=call_function")
	// It is the last check, so no later one is left not run to give the loss away.
	run := runJSON(t, env, "run", "call/kernel", "call/function", "--target", "dry:tgllp", "--driver", faultDriver,
		"--repeat", "3", "--expect-fail", "call/function")
	run.expect(t, 1, report.Built, report.Error)
	lost := run.Results[1]
	if lost.Runs != 1 || !strings.Contains(lost.Detail, "this was in round 1") || lost.Ailment.Persists() {
		t.Errorf("got %+v", lost)
	}
}

func TestWhereNoKernelRunsCopiesAreStillChecked(t *testing.T) {
	t.Parallel()
	run := runJSON(t, injecting("error", intelDriver), "run", "usm", "memory/copy/host-to-device/compute-engine",
		"call/kernel", "block/vadd", "--target", "dry:tgllp", "--driver", faultDriver, "--expect-fail", "usm")
	run.expect(t, 1, report.Fail, report.Built, report.NotRun, report.NotRun)
}

// A hang costs its deadline and a short look, so one failure is what keeps such a run to two minutes.
func TestASickGPUIsBlamedOnce(t *testing.T) {
	slow(t)
	const first, firstCopy = "usm/round-trip", "engine/every-queue/copy-engine"
	// One GPU for each kernel driver, if the installed driver knows one.
	others := func(gpu string) bool { return gpu != "dg2" && gpu != "bmg" }
	for _, gpu := range slices.DeleteFunc(slices.Clone(simGPUs), others) {
		for fault, want := range map[string]struct {
			blamed      string
			symptom     report.Symptom
			part        report.Part
			leastPasses int
		}{
			"hang":      {blamed: first, symptom: report.Hang, part: report.WholeDevice},
			"hang-copy": {blamed: firstCopy, symptom: report.Hang, part: report.CopyEngine, leastPasses: 25},
			"reset":     {blamed: first, symptom: report.Reset, part: report.WholeDevice},
			"refuse":    {blamed: first, symptom: report.Refusal, part: report.WholeDevice},
		} {
			t.Run(gpu+"/"+fault, func(t *testing.T) {
				t.Parallel()
				run := runJSON(t, []string{"ZETEST_SIM_FAULT=" + fault},
					"run", "usm", "engine", "memory", "sync", "kernel", "stream", "program",
					"--skip", "memory/pattern", "--target", "sim:"+gpu, "--timeout", "10s")
				failed := slices.DeleteFunc(slices.Clone(run.Results), func(r report.Result) bool {
					return !r.Status.Broken()
				})
				if len(failed) != 1 || failed[0].Name != want.blamed || !failed[0].Ailment.Serious() || run.code != 1 {
					t.Fatalf("exit code %d, failures %+v", run.code, failed)
				}
				if got := failed[0].Ailment; got.Symptom != want.symptom || got.Parts[0] != want.part {
					t.Errorf("got %+v", got)
				}
				if len(run.with(report.Pass)) < want.leastPasses || len(run.with(report.NotRun)) == 0 {
					t.Errorf("%v pass, and %v were not run", run.with(report.Pass), run.with(report.NotRun))
				}
			})
		}
	}
}

func TestBenchBlamesAHungCopyEngineOnce(t *testing.T) {
	slow(t)
	var failed, notRun []string
	env := []string{"ZETEST_SIM_FAULT=hang-copy"}
	for _, b := range benchJSON(t, env, "--target", "sim:dg2", "--timeout", "10s", "transfer", "latency").Results {
		switch {
		case b.Status.Broken():
			failed = append(failed, b.Name)
		case b.Status == report.NotRun:
			notRun = append(notRun, b.Name)
		}
	}
	if len(failed) != 1 || !slices.Contains(notRun, "latency/allocate/shared") {
		t.Errorf("%v failed, and %v were not run", failed, notRun)
	}
}

func TestBenchLooksAtTheOtherGPUsOnceOneIsSick(t *testing.T) {
	t.Parallel()
	got := map[string][]report.Status{}
	env := []string{"ZETEST_SIM_FAULT=refuse", "ZETEST_SIM_GPUS=2"}
	for _, b := range benchJSON(t, env, "--target", "sim:dg2", "latency/launch").Results {
		got[b.Name] = append(got[b.Name], b.Status)
	}
	want := map[string][]report.Status{
		"latency/launch/regular":   {report.Fail, report.NotRun},
		"latency/launch/immediate": {report.NotRun, report.NotRun},
		report.DeviceHealth:        {report.Error},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDoctorTellsAHangFromAResetFromAWedgedGPU(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]struct {
		code   report.Code
		advice string
	}{
		"hang":      {code: "gpu-hang", advice: "if it still hangs, reboot"},
		"hang-copy": {code: "gpu-hang", advice: "if it still hangs, reboot"},
		"reset":     {code: "gpu-reset", advice: "# Reboot"},
		"refuse":    {code: "gpu-wedged", advice: "# Reboot"},
	} {
		t.Run(fault, func(t *testing.T) {
			if want.code == "gpu-hang" {
				slow(t)
			} else {
				t.Parallel()
			}
			doctor := exec.Command("zetest", "doctor", "--target", "sim:dg2", "--timeout", "10s", "--format", "json")
			doctor.Env = append(os.Environ(), "ZETEST_SIM_FAULT="+fault)
			text, err := doctor.Output()
			var diagnosis report.Diagnosis
			try(json.Unmarshal(text, &diagnosis))
			causes := report.Causes(diagnosis.Findings)
			if exitCode(err) != doctorExitBroken || len(causes) != 1 || causes[0].Code != want.code {
				t.Fatalf("%v: %+v", err, causes)
			}
			if !strings.Contains(causes[0].Fix, want.advice) {
				t.Errorf("the fix does not say when to reboot: %s", causes[0].Fix)
			}
		})
	}
}

func TestDeadReadBackIsNotBlamedOnGuardBytes(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]string{"drop-read-back": "bring nothing back", "flip-bit": "change the data"} {
		run := runJSON(t, injecting(fault, openCLDriver),
			"run", "call/kernel", "memory/copy/device-to-host/compute-engine",
			"--target", "cpu", "--driver", faultDriver)
		run.expect(t, 1, report.Fail, report.Fail)
		for _, result := range run.Results {
			if strings.Contains(result.Detail, "guard") || !strings.Contains(result.Detail, want) {
				t.Errorf("with %s, %s says:\n%s", fault, result.Name, result.Detail)
			}
		}
	}
}

func TestOverwrittenGuardBytesAreStillNamed(t *testing.T) {
	t.Parallel()
	run := runJSON(t, injecting("overrun", openCLDriver),
		"run", "call/kernel", "--target", "cpu", "--driver", faultDriver)
	if detail := run.Results[0].Detail; !strings.HasPrefix(detail, "guard after device buffer") {
		t.Errorf("got %s", detail)
	}
}

func TestADeviceThatCannotBeQueriedHidesNoOther(t *testing.T) {
	t.Parallel()
	run := runJSON(t, injecting("fail-query", openCLDriver, strict...),
		"run", "call/kernel", "--target", "cpu", "--driver", faultDriver, "--expect-fail", "stack/*")
	run.expect(t, 1, report.Fail, report.Pass)
	broken, sound := run.Results[0], run.Results[1]
	if broken.Name != report.DeviceQuery || !strings.Contains(broken.Detail, "zeDeviceGetMemoryProperties") {
		t.Errorf("got %+v", broken)
	}
	if sound.Device != 1 {
		t.Errorf("the sound device lost its index: %+v", sound)
	}
}

func TestAVanishedDeviceCondemnsNoOther(t *testing.T) {
	t.Parallel()
	mark := "ZE_FAULT_MARK=" + filepath.Join(t.TempDir(), "mark")
	run := runJSON(t, injecting("vanish", openCLDriver, append(strict, mark)...),
		"run", "call/kernel", "call/function", "--target", "cpu", "--driver", faultDriver)
	run.expect(t, 1, report.Error, report.NotRun, report.Pass, report.Pass)
	if ailment := run.Results[0].Ailment; ailment == nil || ailment.Symptom != report.Gone {
		t.Errorf("got %+v", run.Results[0])
	}
}

// Our own driver stands in for an NPU's, which an old loader opens, and for legacy1, which a new one opens.
func TestASecondDriverIsNoFault(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, name := range []string{"libze_intel_vpu.so.1", "libze_intel_gpu_legacy1.so.1"} {
		try(os.Symlink(openCLDriver, filepath.Join(folder, name)))
	}
	env := []string{
		"LD_LIBRARY_PATH=" + folder, "ZE_OPENCL_VENDORS=" + filepath.Join(dataDir, "pocl/etc/OpenCL/vendors"),
		"LD_DEBUG=files",
	}
	run := runJSON(t, env, "run", "call/kernel", "--target", "dry:dg2", "--verbose")
	run.expect(t, 0, report.Built)
	if !strings.Contains(run.stderr, "calling init: "+folder) {
		t.Error("the second driver was not loaded")
	}
	if _, complaint, complained := strings.Cut(run.stderr, "libze_opencl: "); complained {
		t.Errorf("it complained: %.200s", complaint)
	}
}
