package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const calls kernels.Module = "call"

const callItems = 256

// callee is what kernels/call.cl does to one output.
func callee(out int32, in []int32, count int) int32 {
	if count == 0 {
		out = 0
	}
	for _, v := range in[:count] {
		out += v
	}
	return out
}

func callsFourTimes(kernel string) func(*check.T) {
	return func(t *check.T) {
		in, out := check.Random[int32](t, callItems), check.Output[int32](t, callItems)
		t.Launch(kernel, check.Items(callItems), check.Upload(t, in), out, ze.Value[int32](4))
		check.Equal(t, out, func(i int) int32 {
			want := int32(1)
			for range 4 {
				want = callee(want, in, i)
			}
			return want
		})
	}
}

func callChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "call/kernel",
		Summary: "a kernel calls another kernel",
		Module:  calls.Variant("kernel"),
		Run:     callsFourTimes("call_kernel"),
	}, check.Check{
		Name:    "call/function",
		Summary: "a kernel calls a function that is defined after its use",
		Module:  calls.Variant("function"),
		Run:     callsFourTimes("call_function"),
	}, check.Check{
		Name:    "call/callee-direct",
		Summary: "a kernel that another one calls can also be launched",
		Module:  calls.Variant("kernel"),
		Run: func(t *check.T) {
			in, before := check.Random[int32](t, callItems), check.Random[int32](t, callItems)
			out := check.Upload(t, before)
			t.Launch("callee_kernel", check.Items(callItems), check.Upload(t, in), out, ze.Value[int32](4))
			check.Equal(t, out, func(i int) int32 { return callee(before[i], in, 4) })
		},
	}}
}
