package main

import (
	"encoding/json"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"zetest/ze"
)

// These mirror kernels/differential.cl.
const (
	differentialSlots = 16
	differentialGroup = 64
	differentialItems = 8 * differentialGroup
)

// kernelOutputs is what each kernel of a module wrote.
type kernelOutputs map[string][]uint64

func must[T any](value T, err error) T {
	try(err)
	return value
}

func try(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// runKernels is the program "run-kernels [-flags FLAGS] MODULE", a Level Zero program for zetest exec to run.
// It prints its kernelOutputs.
func runKernels() {
	flags := flag.NewFlagSet("run-kernels", flag.ExitOnError)
	buildFlags := flags.String("flags", "", "for the compiler")
	try(flags.Parse(os.Args[1:]))
	ctx := must(must(ze.Devices())[0].NewContext())
	module := must(ctx.NewModule(must(os.ReadFile(flags.Arg(0))), &ze.ModuleOptions{Flags: *buildFlags}))
	outputs := kernelOutputs{}
	for _, name := range must(module.KernelNames()) {
		if name != "Intel_Symbol_Table_Void_Program" { // where Intel's compiler keeps the functions that kernels call
			outputs[name] = runKernel(ctx, must(module.NewKernel(name)))
		}
	}
	try(ctx.Close())
	try(json.NewEncoder(os.Stdout).Encode(outputs))
}

func runKernel(ctx *ze.Context, kernel *ze.Kernel) []uint64 {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]uint64, differentialItems*differentialSlots)
	in := must(ze.AllocHost[uint64](ctx, len(values), nil))
	out := must(ze.AllocHost[uint64](ctx, len(values), nil))
	try(out.Write(0, values))
	for i := range values {
		values[i] = random.Uint64()
		if random.IntN(2) == 0 { // numbers of every length and both signs
			values[i] = uint64(int64(values[i]) >> random.IntN(64))
		}
	}
	try(in.Write(0, values))

	try(kernel.SetGroupSize(ze.Dim{X: differentialGroup}))
	list := must(ctx.NewList(nil))
	try(list.Launch(kernel, ze.Dim{X: differentialItems / differentialGroup}, in, out))
	try(must(ctx.NewQueue(nil)).Run(list))
	try(out.Read(0, values))
	return values
}

func outputsOn(t *testing.T, target string, args ...string) kernelOutputs {
	t.Helper()
	cmd := exec.Command("zetest", append([]string{"exec", "--target", target, "--", "run-kernels"}, args...)...)
	cmd.Stderr = t.Output()
	printed, err := cmd.Output()
	var outputs kernelOutputs
	if err != nil || json.Unmarshal(printed, &outputs) != nil {
		t.Fatalf("%v: %v\n%.200s", cmd, err, printed)
	}
	return outputs
}

func expectSameOutputs(t *testing.T, got, want kernelOutputs) {
	t.Helper()
	for name, wanted := range want {
		if len(got[name]) != len(wanted) {
			t.Fatalf("%s gave %d values, and %d on the CPU", name, len(got[name]), len(wanted))
		}
		for i, value := range got[name] {
			if value != wanted[i] {
				t.Errorf("%s, item %d, slot %d: %#x, and %#x on the CPU", name, i/differentialSlots, i%differentialSlots, value, wanted[i])
				break
			}
		}
	}
}

func TestSimulatorAgreesWithTheCPU(t *testing.T) {
	slow(t)
	for _, variant := range []string{"integer", "fp32", "fp64"} {
		module := must(filepath.Abs("../../kernels/spv/differential." + variant + ".spv"))
		want := outputsOn(t, "cpu", module)
		if len(want) < 5 {
			t.Fatalf("%s has only %d kernels", module, len(want))
		}
		for _, gpu := range simGPUs {
			if variant == "fp64" && (gpu == "tgllp" || gpu == "dg2") {
				continue // they have none
			}
			// Unoptimised code makes real calls, with a stack.
			for _, flags := range []string{"", "-ze-opt-disable"} {
				t.Run(variant+"/"+gpu+flags, func(t *testing.T) {
					expectSameOutputs(t, outputsOn(t, "sim:"+gpu, "-flags", flags, module), want)
				})
			}
		}
	}
}
