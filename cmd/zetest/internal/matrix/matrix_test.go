package matrix

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/family/familytest"
	"zetest/ze"
)

func TestTheEngineIsUsedOnlyWhereItIsCertain(t *testing.T) {
	gpu := func(id uint32, advertises bool, subgroupSizes ...int) ze.Properties {
		device := familytest.IntelGPU(id, 0, 0)
		device.Matrix = advertises
		device.SubgroupSizes = subgroupSizes
		return device
	}
	const (
		arc           = 0x56a0
		tigerLake     = 0x9a49
		arrowLake     = 0x7d51
		vectorOnlyMax = 0x0bd4
	)
	tooOld := errors.New("needs 23.48")
	otherVendor := gpu(arc, false, 8)
	otherVendor.VendorID++

	for name, c := range map[string]struct {
		device    ze.Properties
		queryLack error
		named     bool
		// want is how the reason ends.
		want string
	}{
		"advertised":              {gpu(arrowLake, true, 8, 16), nil, false, ""},
		"denied, though named":    {gpu(arc, false, 8), nil, true, "does not advertise a matrix engine"},
		"an old driver":           {gpu(arc, false, 8), tooOld, false, "give the full name to run it"},
		"an old driver, named":    {gpu(arc, false, 8), tooOld, true, ""},
		"no engine in the family": {gpu(tigerLake, false, 8), tooOld, true, "needs 23.48"},
		"a mixed family":          {gpu(arrowLake, false, 8), tooOld, true, "needs 23.48"},
		"the family's exception":  {gpu(vectorOnlyMax, false, 16), tooOld, true, "needs 23.48"},
		"another vendor's ID":     {otherVendor, tooOld, true, "needs 23.48"},
		"a wider engine":          {gpu(arc, true, 32), nil, false, "is 8 or 16"},
		"no subgroups":            {gpu(arc, true), nil, false, "is 8 or 16"},
	} {
		got := whyNot(c.device, c.queryLack, c.named)
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOperandsArePackedAsTheExtensionSays(t *testing.T) {
	square := Dense{Rows: 2, Columns: 2, Values: []float64{1, -2, 0.5, 4}}
	tall := Dense{Rows: 4, Columns: 2, Values: []float64{1, 2, 3, 4, 5, 6, -1, 255}}
	for name, c := range map[string]struct{ got, want []uint32 }{
		"fp16 A": {FP16.PackA(square), []uint32{0xc000_3c00, 0x4400_3800}},
		"fp16 B": {FP16.PackB(square), []uint32{0x3800_3c00, 0x4400_c000}},
		"bf16 A": {BF16.PackA(square), []uint32{0xc000_3f80, 0x4080_3f00}},
		"int8 A": {Int8.PackA(tall), []uint32{0x04030201, 0xffff0605}},
		"int8 B": {Int8.PackB(tall), []uint32{0xff050301, 0xff060402}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %#x, want %#x", name, c.got, c.want)
		}
	}
}
