package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/family"
	"zetest/cmd/zetest/internal/report"
	"zetest/cmd/zetest/internal/stack"
	"zetest/kernels"
	"zetest/ze"
)

// An encoding is a module of hand-encoded messages, and the subgroup size that it requires.
type encoding struct {
	module kernels.Module
	size   int
}

var (
	oword   = encoding{module: "raw_send_oword", size: 8}
	lsc     = encoding{module: "raw_send_lsc", size: 8}
	lscWide = encoding{module: "raw_send_lsc_wide", size: 16}
)

// The compiler takes any message for any GPU, and a wrong one can hang it. So a
// generation is listed only once it has been compared as docs/raw-send.md says.
var encodings = map[family.Generation]encoding{
	family.Gen9:  oword,
	family.Gen11: oword,
	family.XeLP:  oword,
	family.XeHPG: lsc,
	family.XeHPC: lscWide,
	family.XeLPG: lsc,
	family.Xe2:   lscWide,
	family.Xe3:   lscWide,
}

// chooseEncoding returns what to run, or why to skip.
func chooseEncoding(device ze.Properties, settings check.Settings) (chosen encoding, skip string) {
	intelsDriver := settings.Target.OnPCI() || settings.Target.Dry()
	if !stack.IsIntelGPU(device) || !intelsDriver {
		return encoding{}, "hand-encoded messages need an Intel GPU and Intel's own driver"
	}
	generation := family.Of(device.IPVersion, device.DeviceID).Generation
	chosen, verified := encodings[generation]
	if !verified {
		return encoding{}, "no hand-encoded messages have been verified for this GPU generation"
	}
	askedFor := settings.Named || settings.Level == report.Full
	if settings.Target == report.TargetGPU && !generation.Simulated() && !askedFor {
		return encoding{}, "these messages have never executed and could hang the GPU, " +
			"so this runs only by its full name or with --level full"
	}
	return chosen, ""
}

func rawSendChecks() []check.Check {
	return []check.Check{{
		Name:    "block/vadd-raw-send",
		Summary: "a vector add by hand-encoded send messages",
		Run:     addByRawSend,
	}}
}

func addByRawSend(t *check.T) {
	chosen, skip := chooseEncoding(t.Device.Properties, t.Settings)
	if skip != "" {
		t.Skip(skip)
	}
	kernel := t.Use(t.Module(chosen.module), "vadd")
	// At another width the operands would not fill the registers that the messages name.
	if kernel.SubgroupSize != chosen.size {
		t.Failf("the kernel requires subgroup size %d and was compiled at %d, so it was not launched",
			chosen.size, kernel.SubgroupSize)
		return
	}
	t.Notef("%s", chosen.module)
	blockAdd(t, chosen.size)
}
