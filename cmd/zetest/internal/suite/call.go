package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const callModule kernels.Module = "call"

const callItems = 256

func callChecks() []check.Check {
	return []check.Check{
		{
			Name:    "call/kernel",
			Summary: "a kernel calls another kernel",
			Module:  callModule.Variant("kernel"),
			Run:     func(t *check.T) { launchCaller(t, "call_kernel") },
		},
		{
			Name:    "call/function",
			Summary: "a kernel calls a function that is defined after its use",
			Module:  callModule.Variant("function"),
			Run:     func(t *check.T) { launchCaller(t, "call_function") },
		},
		{
			Name:    "call/callee-direct",
			Summary: "a kernel that another one calls can also be launched",
			Module:  callModule.Variant("kernel"),
			Run:     launchCallee,
		},
	}
}

// launchCaller checks a kernel that sets its output to 1, and then calls the callee with its own ID as the count.
func launchCaller(t *check.T, kernel string) {
	const calls = 4
	in := check.Random[int32](t, callItems)
	out := check.Output[int32](t, callItems)
	t.Launch(kernel, check.Items(callItems), check.Upload(t, in), out, ze.Value[int32](calls))
	check.Equal(t, out, func(i int) int32 {
		want := int32(1)
		for range calls {
			want = callee(want, in, i)
		}
		return want
	})
}

func launchCallee(t *check.T) {
	const count = 4
	in := check.Random[int32](t, callItems)
	before := check.Random[int32](t, callItems)
	out := check.Upload(t, before)
	t.Launch("callee_kernel", check.Items(callItems), check.Upload(t, in), out, ze.Value[int32](count))
	check.Equal(t, out, func(i int) int32 { return callee(before[i], in, count) })
}

// callee is what the called code in kernels/call.cl does to one output.
func callee(out int32, in []int32, count int) int32 {
	if count == 0 {
		out = 0
	}
	for _, v := range in[:count] {
		out += v
	}
	return out
}
