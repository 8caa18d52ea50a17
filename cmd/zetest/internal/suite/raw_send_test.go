package suite

import (
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func TestRawSendRunsOnlyWhereItMay(t *testing.T) {
	gpu := func(id uint32, architecture, release int) ze.Properties {
		return ze.Properties{GPU: true, VendorID: 0x8086, DeviceID: id, IPVersion: ze.IPVersion(architecture<<22 | release<<14)}
	}
	named := check.Settings{Target: report.TargetGPU, Named: true}
	arc, pantherLake := gpu(0x56a0, 12, 55), gpu(0xb080, 30, 0)
	for name, c := range map[string]struct {
		device   ze.Properties
		settings check.Settings
		want     encoding
		skip     string
	}{
		"named":                    {arc, named, lsc, ""},
		"full":                     {arc, check.Settings{Target: report.TargetGPU, Level: report.Full}, lsc, ""},
		"dry":                      {arc, check.Settings{Target: "dry:dg2"}, lsc, ""},
		"old driver on Alder Lake": {gpu(0x46a6, 0, 0), named, oword, ""},
		"Battlemage":               {gpu(0xe20b, 20, 1), named, lscWide, ""},
		"by default":               {arc, check.Settings{Target: report.TargetGPU}, lsc, ""},
		"simulated":                {arc, check.Settings{Target: "sim:dg2"}, lsc, ""},
		"never executed, named":    {pantherLake, named, lscWide, ""},
		"never executed, full":     {pantherLake, check.Settings{Target: report.TargetGPU, Level: report.Full}, lscWide, ""},
		"never executed":           {device: pantherLake, settings: check.Settings{Target: report.TargetGPU}, skip: "--level full"},
		"through OpenCL":           {device: arc, settings: check.Settings{Target: report.TargetOpenCL, Named: true}, skip: "own driver"},
		"another vendor":           {device: ze.Properties{GPU: true, VendorID: 0x10de, DeviceID: 0x1901}, settings: named, skip: "Intel GPU"},
		"new GPU with a reused ID": {device: gpu(0x4600, 35, 10), settings: named, skip: "generation"},
		"between listed releases":  {device: gpu(0x0201, 12, 50), settings: named, skip: "generation"},
	} {
		got, skip := chooseEncoding(c.device, c.settings)
		if (skip == "") != (c.skip == "") || !strings.Contains(skip, c.skip) || skip == "" && got != c.want {
			t.Errorf("%s: got %v, skip %q; want %v, skip %q", name, got, skip, c.want, c.skip)
		}
	}
}
