package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

const small kernels.Module = "build"

func rebuild(t *check.T, options *ze.ModuleOptions) *ze.Module {
	return check.Own(t, check.Must(check.Build(t.Context, small, options)))
}

// scrambles checks the module's kernel "scramble".
func scrambles(t *check.T, module *ze.Module, name string) {
	const n, rounds = 4096, 20
	in, out := check.Random[uint32](t, n), check.Output[uint32](t, n)
	t.Use(module, "scramble")
	t.Launch("scramble", check.Items(n), check.Upload(t, in), out, ze.Value[uint32](rounds))
	check.Equal(t, out.Named(name), func(i int) uint32 {
		x := in[i]
		for round := range uint32(rounds) {
			if x%3 != 0 {
				x = x/7 + rounds*5
			} else {
				x = x*9 + round
			}
		}
		return x
	})
}

func buildChecks() []check.Check {
	return []check.Check{check.Check{
		Name:    "kernel/specialization-constants",
		Summary: "constants take the values given at the build, or else their defaults",
		Run: func(t *check.T) {
			narrow, wide := t.Rand.Uint32(), t.Rand.Uint64()
			t.Use(rebuild(t, &ze.ModuleOptions{Constants: map[uint32]*ze.Constant{1: ze.Value(narrow), 2: ze.Value(wide)}}), "constants")
			echoes(t, "constants", []uint64{uint64(narrow), wide, 33})
		},
	}, check.Check{
		Name:    "kernel/native-binary",
		Summary: "a module's native binary loads again, and runs",
		Module:  small,
		Run: func(t *check.T) {
			binary := check.Must(t.Module(small).NativeBinary())
			scrambles(t, check.Own(t, check.Must(t.Context.NewModule(binary, &ze.ModuleOptions{Native: true}))), "")
		},
	}, check.Check{
		Name:    "kernel/unoptimised",
		Summary: "a kernel gives the same right answer built with and without optimisation",
		Module:  small,
		Run: func(t *check.T) {
			scrambles(t, t.Module(small), "optimised")
			scrambles(t, rebuild(t, &ze.ModuleOptions{Flags: "-ze-opt-disable"}), "unoptimised")
		},
	}}
}
