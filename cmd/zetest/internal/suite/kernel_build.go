package suite

import (
	"zetest/cmd/zetest/internal/check"
	"zetest/kernels"
	"zetest/ze"
)

// smallModule is quick to build, for the checks that build a module in their own way.
const smallModule kernels.Module = "build"

func buildChecks() []check.Check {
	return []check.Check{
		{
			Name:    "kernel/specialization-constants",
			Summary: "constants take the values given at the build, or else their defaults",
			Run:     specializationConstants,
		},
		{
			Name:    "kernel/native-binary",
			Summary: "a module's native binary loads again, and runs",
			Module:  smallModule,
			Run:     nativeBinary,
		},
		{
			Name:    "kernel/unoptimised",
			Summary: "a kernel gives the same right answer built with and without optimisation",
			Module:  smallModule,
			Run:     withAndWithoutOptimisation,
		},
	}
}

func specializationConstants(t *check.T) {
	// These are as in kernels/build.cl, which has a third constant that is left unset.
	const (
		narrowID     = 1
		wideID       = 2
		unsetDefault = 33
	)
	narrow := t.Rand.Uint32()
	wide := t.Rand.Uint64()
	constants := map[uint32]*ze.Constant{
		narrowID: ze.Value(narrow),
		wideID:   ze.Value(wide),
	}
	module := t.Rebuild(smallModule, &ze.ModuleOptions{Constants: constants})
	t.Use(module, "constants")
	newEcho("constants", []uint64{uint64(narrow), wide, unsetDefault}).expect(t, t.Launch)
}

func nativeBinary(t *check.T) {
	binary := check.Must(t.Module(smallModule).NativeBinary())
	reloaded := check.Must(t.Context.NewModule(binary, &ze.ModuleOptions{Native: true}))
	check.Own(t, reloaded)
	runScramble(t, reloaded, "")
}

func withAndWithoutOptimisation(t *check.T) {
	runScramble(t, t.Module(smallModule), "optimised")

	unoptimised := t.Rebuild(smallModule, &ze.ModuleOptions{Flags: "-ze-opt-disable"})
	runScramble(t, unoptimised, "unoptimised")
}

// runScramble checks the module's kernel "scramble". A mismatch is reported under the name.
func runScramble(t *check.T, module *ze.Module, name string) {
	const (
		items  = 4096
		rounds = 20
	)
	in := check.Random[uint32](t, items)
	out := check.Output[uint32](t, items)
	t.Use(module, "scramble")
	t.Launch("scramble", check.Items(items), check.Upload(t, in), out, ze.Value[uint32](rounds))
	check.Equal(t, out.Named(name), func(i int) uint32 { return scrambled(in[i], rounds) })
}

// scrambled is the host's copy of the kernel "scramble". Its numbers are arbitrary.
func scrambled(x, rounds uint32) uint32 {
	for round := range rounds {
		if x%3 != 0 {
			x = x/7 + rounds*5
		} else {
			x = x*9 + round
		}
	}
	return x
}
