package defect

import (
	"os"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/ze"
)

func TestADefectNeedsItsGPUAndItsVersion(t *testing.T) {
	intel := familytest.IntelGPU
	arc := intel(0x56a0, 12, 55)
	pvc := intel(0x0bda, 12, 60)
	nvidiaGPU := ze.Properties{GPU: true, VendorID: 0x10de}
	intelCPU := ze.Properties{VendorID: family.IntelVendor}
	const openCLVersion = "1.4.0 (Intel(R) OpenCL Graphics 22.43.24595)"
	cases := map[string]struct {
		defect  *Defect
		gpu     ze.Properties
		version string
		want    bool
	}{
		"Arc, on a driver with no IP version": {SignedDivide, intel(0x56a0, 0, 0), "1.3.24595", true},
		"Battlemage":                          {SignedDivide, intel(0xe20b, 20, 1), "1.15.39122+14", true},
		"Tiger Lake":                          {SignedDivide, intel(0x9a49, 12, 0), "1.15.39122", false},
		"Ponte Vecchio":                       {SignedDivide, intel(0x0bda, 12, 60), "1.15.39122", false},
		"a GPU of the future":                 {SignedDivide, intel(0x1234, 40, 0), "1.15.39122", false},
		"another vendor":                      {FloorZero, nvidiaGPU, "1.3.24595", false},
		"Intel's CPU":                         {FloorZero, intelCPU, "1.3.24595", false},
		"fill on 23.17":                       {FillHalfWord, arc, "1.3.26241", true},
		"fill on 23.22":                       {FillHalfWord, arc, "1.3.26516", false},
		"region on 23.13":                     {RegionInterior, arc, "1.3.26032", true},
		"region on 23.17":                     {RegionInterior, arc, "1.3.26241", false},
		"a build from source":                 {RegionInterior, arc, "1.3.0", false},
		"a build with six digits":             {RegionInterior, arc, "1.20.100000", false},
		"SYCL on 23.48":                       {BuiltinCast, arc, "1.3.27912", true},
		"SYCL on 23.52":                       {BuiltinCast, arc, "1.3.28202", false},
		"shuffle on 22.53":                    {ShuffleInPlace, pvc, "1.3.25242", false},
		"shuffle on 23.05":                    {ShuffleInPlace, pvc, "1.3.25593", true},
		"shuffle on 24.35":                    {ShuffleInPlace, pvc, "1.3.30872", true},
		"shuffle on 24.39":                    {ShuffleInPlace, pvc, "1.6.31294", false},
		"shuffle on Arc":                      {ShuffleInPlace, arc, "1.3.30872", false},
		"dot products on 23.05":               {DotSaturation, arc, "1.3.25593", true},
		"dot products on 23.09":               {DotSaturation, arc, "1.3.25812", false},
		"event reset on 24.17":                {EventReset, pvc, "1.3.29377", false},
		"event reset on 26.27":                {EventReset, pvc, "1.15.39122", true},
		"event reset on 26.31":                {EventReset, pvc, "1.15.39395", false},
		"early read on 25.27":                 {PageableReadEarly, intel(0xe20b, 20, 1), "1.6.34303", false},
		"early read on 25.31":                 {PageableReadEarly, intel(0xe20b, 20, 1), "1.6.34666", true},
		"arguments on 22.41":                  {ArgumentsOverwritten, arc, "1.3.24420", false},
		"arguments on 26.27":                  {ArgumentsOverwritten, arc, "1.15.39122", true},
		"arguments on 26.31":                  {ArgumentsOverwritten, arc, "1.15.39395", false},
		"through OpenCL":                      {RegionInterior, arc, openCLVersion, false},
	}
	for name, c := range cases {
		if got := c.defect.Affects(c.gpu, c.version); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestEachDefectIsDocumentedAndHasAdvice(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/known-defects.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range all {
		if !strings.Contains(string(manual), "\n### "+d.ID+"\n") {
			t.Errorf("docs/known-defects.md has no section for %s", d.ID)
		}
		text := d.Explain()
		if !strings.Contains(text, d.ID) || !strings.Contains(strings.ToLower(text), "upgrade") {
			t.Errorf("got %q", text)
		}
	}
}
