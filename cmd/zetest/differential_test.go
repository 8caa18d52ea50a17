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

// must is [try] for a call that also gives a value.
func must[T any](value T, err error) T {
	try(err)
	return value
}

// try ends the process on an error, for code that has no test to fail.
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
	spirv := must(os.ReadFile(flags.Arg(0)))

	device := must(ze.Devices())[0]
	ctx := must(device.NewContext())
	module := must(ctx.NewModule(spirv, &ze.ModuleOptions{Flags: *buildFlags}))

	// Intel's compiler adds this one, to hold the functions that kernels call.
	const symbolTable = "Intel_Symbol_Table_Void_Program"
	outputs := kernelOutputs{}
	for _, name := range must(module.KernelNames()) {
		if name != symbolTable {
			outputs[name] = runKernel(ctx, must(module.NewKernel(name)))
		}
	}
	try(ctx.Close())
	try(json.NewEncoder(os.Stdout).Encode(outputs))
}

// differentialInput is the same in every process, and has numbers of every length and both signs.
func differentialInput() []uint64 {
	const bits = 64
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]uint64, differentialItems*differentialSlots)
	for i := range values {
		values[i] = random.Uint64()
		shorten := random.IntN(2) == 0
		if shorten {
			values[i] = uint64(int64(values[i]) >> random.IntN(bits))
		}
	}
	return values
}

// runKernel gives what a kernel makes of differentialInput. A slot that it leaves alone is 0.
func runKernel(ctx *ze.Context, kernel *ze.Kernel) []uint64 {
	input := differentialInput()
	in := must(ze.AllocHost[uint64](ctx, len(input), nil))
	try(in.Write(0, input))
	output := make([]uint64, len(input))
	out := must(ze.AllocHost[uint64](ctx, len(output), nil))
	try(out.Write(0, output))

	try(kernel.SetGroupSize(ze.Dim{X: differentialGroup}))
	list := must(ctx.NewList(nil))
	try(list.Launch(kernel, ze.Dim{X: differentialItems / differentialGroup}, in, out))
	queue := must(ctx.NewQueue(nil))
	try(queue.Run(list))
	try(out.Read(0, output))
	return output
}

// outputsOn runs run-kernels with the arguments on a target.
func outputsOn(t *testing.T, target string, args ...string) kernelOutputs {
	t.Helper()
	cmd := exec.Command("zetest", append([]string{"exec", "--target", target, "--", "run-kernels"}, args...)...)
	cmd.Stderr = t.Output()
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%.200s", cmd, err, printed)
	}
	var outputs kernelOutputs
	if err := json.Unmarshal(printed, &outputs); err != nil {
		t.Fatalf("%v: %v\n%.200s", cmd, err, printed)
	}
	return outputs
}

// expectSameOutputs reports the first difference of each kernel.
func expectSameOutputs(t *testing.T, got, want kernelOutputs) {
	t.Helper()
	for name, wanted := range want {
		if len(got[name]) != len(wanted) {
			t.Fatalf("%s gave %d values, and %d on the CPU", name, len(got[name]), len(wanted))
		}
		for i, value := range got[name] {
			if value != wanted[i] {
				item := i / differentialSlots
				slot := i % differentialSlots
				t.Errorf("%s, item %d, slot %d: %#x, and %#x on the CPU", name, item, slot, value, wanted[i])
				break
			}
		}
	}
}

func TestSimulatorAgreesWithTheCPU(t *testing.T) {
	slow(t)
	const fewestKernels = 5
	for _, variant := range []string{"integer", "fp32", "fp64"} {
		module := must(filepath.Abs("../../kernels/spv/differential." + variant + ".spv"))
		want := outputsOn(t, "cpu", module)
		if len(want) < fewestKernels {
			t.Fatalf("%s has only %d kernels", module, len(want))
		}
		for _, gpu := range simGPUs {
			lacksFP64 := gpu == "tgllp" || gpu == "dg2"
			if variant == "fp64" && lacksFP64 {
				continue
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
