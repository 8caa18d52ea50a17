package ze_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"zetest/ze"
)

// faultOver is the environment for the fault driver over another library.
func faultOver(library, fault string) []string {
	return []string{"ZE_ENABLE_ALT_DRIVERS=" + faultLibrary, "ZE_FAULT_DRIVER=" + library, "ZE_FAULT=" + fault}
}

func faultOverIntel(fault string) []string {
	return slices.Concat(dryDriver("acm-g10", "8x4x16"), faultOver("libze_intel_gpu.so.1", fault))
}

func TestBrokenDeviceDoesNotHideTheOthers(t *testing.T) {
	if !inChild(t, slices.Concat(strictDriver(), faultOver(openCLLibrary, "fail-query"))...) {
		return
	}
	devices, failures, err := ze.Survey()
	if err != nil || len(devices) == 0 || len(failures) != 1 {
		t.Fatalf("got %d devices, failures %v and error %v", len(devices), failures, err)
	}
	failure := failures[0]
	if failure.Position != 0 || failure.Driver != devices[0].Driver {
		t.Errorf("the failure is not the first driver's first device: %+v", *failure)
	}
	read := failure.Properties
	if read.Name == "" || read.Memory != 0 || !read.HostAccess.ReadWrite {
		t.Errorf("want all but the size of memory, got %+v", read)
	}
	if call, ok := errors.AsType[*ze.CallError](failure); !ok || call.Call != "zeDeviceGetMemoryProperties" {
		t.Errorf("the cause: got %v", failure)
	}
	if !strings.Contains(failure.Error(), strings.TrimSpace(read.Name)) {
		t.Errorf("%q does not name the device", failure)
	}
	if got := len(must(ze.Devices())); got != len(devices) {
		t.Errorf("Devices: got %d, want %d", got, len(devices))
	}
	if got := len(must(failure.Driver.Devices())); got != 1 {
		t.Errorf("Driver.Devices: got %d, want 1", got)
	}
}

func TestListingFailsWhenNothingIsLeft(t *testing.T) {
	if !inChild(t, faultOverIntel("fail-query")...) {
		return
	}
	devices, failures, err := ze.Survey()
	if err != nil || len(devices) != 0 || len(failures) != 1 {
		t.Fatalf("got %d devices, failures %v and error %v", len(devices), failures, err)
	}
	const intel = 0x8086
	if got := failures[0].Properties.VendorID; got != intel {
		t.Errorf("got vendor %#x", got)
	}
	for _, list := range []func() ([]*ze.Device, error){ze.Devices, failures[0].Driver.Devices} {
		_, err := list()
		if _, ok := errors.AsType[*ze.SurveyError](err); !ok {
			t.Errorf("got %v, want a SurveyError", err)
		}
	}
}

func TestBrokenDriverDoesNotHideTheOthers(t *testing.T) {
	if !inChild(t, slices.Concat(strictDriver(), validationLayer)...) {
		return
	}
	devices, failures := ze.SurveyWithBrokenDrivers(must(ze.Drivers())[0])
	if len(devices) != 6 || len(failures) != 2 {
		t.Fatalf("got %d devices and failures %v", len(devices), failures)
	}
	if undescribed := failures[0]; undescribed.Driver != nil || undescribed.Position != 2 {
		t.Errorf("a driver that cannot be described: got %+v", *undescribed)
	}
	if unlisted := failures[1]; unlisted.Driver == nil || unlisted.Position != 4 {
		t.Errorf("a driver that cannot list its devices: got %+v", *unlisted)
	}
	for i, want := range []string{"a driver: zeDriverGetApiVersion", "driver 0.1: zeDeviceGet"} {
		if !strings.Contains(failures[i].Error(), want) {
			t.Errorf("got %q, want it to hold %q", failures[i], want)
		}
	}
}

func TestDriverWithNoDeviceIsNotAFailure(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "mark")
	try(os.WriteFile(mark, nil, 0o644))
	if !inChild(t, append(faultOverIntel("vanish"), "ZE_FAULT_MARK="+mark)...) {
		return
	}
	if devices, failures, err := ze.Survey(); err != nil || len(devices) != 0 || len(failures) != 0 {
		t.Errorf("got %d devices, failures %v and error %v", len(devices), failures, err)
	}
	t.Log(expectNoDevice(t))
}

func TestMissingDriverPointsToDoctor(t *testing.T) {
	if inChild(t, "ZE_ENABLE_ALT_DRIVERS=libze_absent.so") {
		err := expectNoDevice(t)
		if call, ok := errors.AsType[*ze.CallError](err); !ok || call.Call != "zeInit" {
			t.Errorf("got %v, want the cause to be kept", err)
		}
	}
}

func expectNoDevice(t *testing.T) error {
	t.Helper()
	_, err := ze.Devices()
	if !errors.Is(err, ze.ErrNoDevice) || !says(err, "zetest doctor") {
		t.Errorf("got %v, want ErrNoDevice and a pointer to doctor", err)
	}
	return err
}
