package suite

import (
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/ze"
)

func TestAnUnadvertisedFeatureIsUsedOnlyByNameWhereItIsKnown(t *testing.T) {
	const (
		old    = "1.3.24595"
		recent = "1.3.26032"
	)
	arc := familytest.IntelGPU(0x56a0, 12, 55)
	tigerLake := familytest.IntelGPU(0x9a49, 12, 0)
	advertising := ze.Properties{DotProduct: true}
	for name, c := range map[string]struct {
		device  ze.Properties
		version string
		named   bool
		// ending is how the reason to skip ends; empty if the check runs.
		ending string
	}{
		"advertised":            {advertising, old, false, ""},
		"an old driver":         {arc, old, false, "from 23.13; give the full name to run it"},
		"an old driver by name": {arc, old, true, ""},
		"another GPU by name":   {tigerLake, old, true, "from 23.13"},
		"a driver that knows":   {arc, recent, true, "does not advertise dot products"},
		"a build from source":   {arc, "1.3.0", true, "does not advertise dot products"},
		"another vendor":        {ze.Properties{GPU: true}, old, true, "does not advertise dot products"},
	} {
		device := &ze.Device{Properties: c.device, Driver: &ze.Driver{Version: c.version}}
		got := dotProductInstruction.whyNot(device, c.named)
		if !strings.HasSuffix(got, c.ending) || (got == "") != (c.ending == "") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
