package suite

import (
	"slices"

	"zetest/cmd/zetest/internal/check"
	"zetest/cmd/zetest/internal/stack"
	"zetest/cmd/zetest/internal/target"
	"zetest/kernels"
	"zetest/ze"
)

// An encoding is a module of hand-encoded messages, and the subgroup size that it requires.
type encoding struct {
	module kernels.Module
	size   int
}

var (
	oword   = encoding{"raw_send_oword", 8}
	lsc     = encoding{"raw_send_lsc", 8}
	lscWide = encoding{"raw_send_lsc_wide", 16}
)

// The compiler takes any message for any GPU, and a wrong one can hang it. So a
// generation is listed only once it has been compared as docs/raw-send.md says.
var rawSendGenerations = []rawSendGeneration{
	{target.Gen9, oword, false},
	{target.Gen11, oword, false},
	{target.XeLP, oword, true},
	{target.DG2, lsc, true},
	{target.PVC, lscWide, true},
	{target.MeteorLake, lsc, true},
	{target.Xe2, lscWide, true},
	{target.Xe3, lscWide, false},
}

type rawSendGeneration struct {
	target.Generation
	encoding
	// simulated says that the messages have executed on the simulator, and so run by default.
	simulated bool
}

// chooseEncoding returns what to run, or why to skip.
func chooseEncoding(d ze.Properties, s check.Settings) (e encoding, skip string) {
	if !stack.IsIntelGPU(d) || !s.Target.OnPCI() && !s.Target.Dry() {
		return e, "hand-encoded messages need an Intel GPU and Intel's own driver"
	}
	i := slices.IndexFunc(rawSendGenerations, func(g rawSendGeneration) bool { return g.Includes(d) })
	if i < 0 {
		return e, "no hand-encoded messages have been verified for this GPU generation"
	}
	generation := rawSendGenerations[i]
	if s.Target == target.GPU && !generation.simulated && !s.Named && s.Level < check.Full {
		return e, "these messages have never executed and could hang the GPU, so this runs only by its full name or with --level full"
	}
	return generation.encoding, ""
}

func rawSendChecks() []check.Check {
	return []check.Check{{
		Name:    "block/vadd-raw-send",
		Summary: "a vector add by hand-encoded send messages",
		Run: func(t *check.T) {
			e, skip := chooseEncoding(t.Device.Properties, t.Settings)
			if skip != "" {
				t.Skip(skip)
			}
			// At another width the operands would not fill the registers that the messages name.
			if got := t.Use(t.Module(e.module), "vadd").SubgroupSize; got != e.size {
				t.Failf("the kernel requires subgroup size %d and was compiled at %d, so it was not launched", e.size, got)
				return
			}
			t.Notef("%s", e.module)
			blockAdd(t, e.size)
		},
	}}
}
