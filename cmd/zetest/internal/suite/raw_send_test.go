package suite

import (
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/cmd/zetest/internal/report"
	"zetest/ze"
)

func TestRawSendRunsOnlyWhereItMay(t *testing.T) {
	gpu := familytest.IntelGPU
	arc := gpu(0x56a0, 12, 55)
	pantherLake := gpu(0xb080, 30, 0)
	nvidia := ze.Properties{GPU: true, VendorID: 0x10de, DeviceID: 0x1901}

	byDefault := check.Settings{Target: report.TargetGPU}
	named := check.Settings{Target: report.TargetGPU, Named: true}
	full := check.Settings{Target: report.TargetGPU, Level: report.Full}

	runs := map[string]struct {
		device   ze.Properties
		settings check.Settings
		want     encoding
	}{
		"named":                    {arc, named, lsc},
		"full":                     {arc, full, lsc},
		"dry":                      {arc, check.Settings{Target: "dry:dg2"}, lsc},
		"old driver on Alder Lake": {gpu(0x46a6, 0, 0), named, oword},
		"Battlemage":               {gpu(0xe20b, 20, 1), named, lscWide},
		"by default":               {arc, byDefault, lsc},
		"simulated":                {arc, check.Settings{Target: "sim:dg2"}, lsc},
		"never executed, named":    {pantherLake, named, lscWide},
		"never executed, full":     {pantherLake, full, lscWide},
	}
	for name, c := range runs {
		got, skip := chooseEncoding(c.device, c.settings)
		if skip != "" || got != c.want {
			t.Errorf("%s: got %v, skip %q; want %v", name, got, skip, c.want)
		}
	}

	skips := map[string]struct {
		device   ze.Properties
		settings check.Settings
		reason   string
	}{
		"never executed":           {pantherLake, byDefault, "--level full"},
		"through OpenCL":           {arc, check.Settings{Target: report.TargetOpenCL, Named: true}, "own driver"},
		"another vendor":           {nvidia, named, "Intel GPU"},
		"new GPU with a reused ID": {gpu(0x4600, 35, 10), named, "generation"},
		"between listed releases":  {gpu(0x0201, 12, 50), named, "generation"},
	}
	for name, c := range skips {
		if _, skip := chooseEncoding(c.device, c.settings); !strings.Contains(skip, c.reason) {
			t.Errorf("%s: got skip %q, want %q", name, skip, c.reason)
		}
	}
}
