package offload

import "testing"

// The flags are those that the runtime of DPC++ 2025.3 was seen to pass, with SYCL_UR_TRACE=2.
func TestFlagsAreTheRuntimes(t *testing.T) {
	const (
		pvc, dg2  = 0x0bd5, 0x56a0
		automatic = "-ze-intel-enable-auto-large-GRF-mode"
		onPVC     = "-ftarget-register-alloc-mode=pvc:" + automatic
	)
	cases := []struct {
		options string
		numbers map[string]uint32
		device  uint32
		want    string
	}{
		{onPVC, map[string]uint32{"optLevel": 2}, pvc, automatic + " -ze-opt-level=2"},
		{onPVC + " -g", map[string]uint32{"optLevel": 3}, dg2, "-g -ze-opt-level=2"},
		{"", map[string]uint32{"sycl-grf-size": 256}, dg2, "-ze-opt-large-register-file"},
		{"", map[string]uint32{"isEsimdImage": 1, "optLevel": 2}, dg2, "-vc-codegen -disable-finalizer-msg"},
		{"-foffload-fp32-prec-div", nil, dg2, "-ze-fp32-correctly-rounded-divide-sqrt"},
		{"-ftarget-compile-fast", nil, dg2, "-igc_opts 'PartitionUnit=1,SubroutineThreshold=50000'"},
	}
	for _, c := range cases {
		settings := Settings{Options: c.options}
		for name, number := range c.numbers {
			settings.setNumber(name, number)
		}
		if got := settings.Flags(c.device); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
