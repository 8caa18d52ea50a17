package stack

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func at(address, uuid string) ze.Properties {
	return ze.Properties{Name: "GPU", PCIAddress: address, UUID: uuid, GPU: true, VendorID: family.IntelVendor}
}

func TestADeviceIsFoundAgainWhenAnotherVanishes(t *testing.T) {
	for name, devices := range map[string][]ze.Properties{
		"by address":            {at("03", "a"), at("07", "b"), at("0b", "c")},
		"tiles of one GPU":      {at("03", "a"), at("03", "b"), at("03", "c")},
		"with no address":       {at("", "a"), at("", "b"), at("", "c")},
		"listed by two drivers": {at("00", "a"), at("03", "b"), at("03", "b")},
	} {
		for position := range devices {
			got, found := refTo(position, devices).position(devices[1:])
			if found != (position > 0) || found && got != position-1 {
				t.Errorf("%s: device %d: got %d, %v", name, position, got, found)
			}
		}
	}
}

func TestAnInheritedUUIDDoesNotMislead(t *testing.T) {
	before := []ze.Properties{at("03", "first"), at("07", "second")}
	after := []ze.Properties{at("07", "first")}
	_, firstFound := refTo(0, before).position(after)
	_, secondFound := refTo(1, before).position(after)
	if firstFound || !secondFound {
		t.Errorf("the first is found: %v; the second: %v", firstFound, secondFound)
	}
}

// busWith has an Arc card at each address.
func busWith(addresses ...string) fstest.MapFS {
	bus := fstest.MapFS{}
	for _, address := range addresses {
		bus["sys/bus/pci/devices/"+address+"/vendor"] = &fstest.MapFile{Data: []byte("0x8086")}
		bus["sys/bus/pci/devices/"+address+"/device"] = &fstest.MapFile{Data: []byte("0x56a0")}
	}
	return bus
}

func outline(candidates []candidate) []string {
	var lines []string
	for _, c := range candidates {
		state := "usable"
		if !c.Usable() {
			state = c.Failure().Name
		}
		lines = append(lines, fmt.Sprint(c.Index, " ", c.PCIAddress, " ", state))
	}
	return lines
}

func TestEveryGPUIsAccountedForOnce(t *testing.T) {
	sound := foundDevice{Properties: at("03", "a"), DriverVersion: "1"}
	undescribed := foundDevice{Properties: at("07", "b"), DriverVersion: "1", QueryError: "no"}
	nameless := foundDevice{QueryError: "no"}
	found := []foundDevice{nameless, undescribed, sound}

	// The nameless one is an NPU, or else the GPU that the bus shows missing.
	want := []string{"0 07 " + report.DeviceQuery, "1 03 usable", "2 0b " + report.DeviceListed}
	if diff := cmp.Diff(want, outline(number(found, busWith("03", "07", "0b")))); diff != "" {
		t.Error(diff)
	}
	want = []string{"0  " + report.DeviceQuery, "1 07 " + report.DeviceQuery, "2 03 usable"}
	if diff := cmp.Diff(want, outline(number(found, nil))); diff != "" {
		t.Errorf("with no bus to go by: %s", diff)
	}
}

func TestABrokenNPUIsNotTheGPUsFault(t *testing.T) {
	npu := &ze.SurveyError{Properties: ze.Properties{VendorID: family.IntelVendor}, Err: errRefused}
	gpu := &ze.SurveyError{Properties: at("03", "a"), Err: errRefused}
	onGPUs := surveyRequest{Target: report.TargetGPU}
	if onGPUs.concerns(npu) || !onGPUs.concerns(gpu) || !(surveyRequest{Target: report.TargetCPU}).concerns(npu) {
		t.Error("the wrong devices count")
	}
}

func TestPickTakesIndexesUUIDsAndAddresses(t *testing.T) {
	candidates := number([]foundDevice{
		{Properties: at("0000:03:00.0", "ab-cd")},
		{Properties: at("0000:0b:00.0", "ef-01")},
	}, nil)
	for selectors, want := range map[string][]int{
		"1": {1}, "ABCD": {0}, "1, 0B:00.0": {1}, "0000:0b:00.0,0,1": {0, 1}, "0,2": nil, "": nil,
	} {
		picked, err := pick(candidates, strings.Split(selectors, ","))
		var got []int
		for _, c := range picked {
			got = append(got, c.Index)
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v", selectors, got, err)
		}
	}
}
