package bench

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"zetest/kernels"
	"zetest/spirv"
	"zetest/ze"
)

// basicBlock matches one block of a disassembly, and captures its label.
var basicBlock = regexp.MustCompile(`(?s)(%\w+) = OpLabel\n.*?Op(Branch|Return)[^\n]*\n`)

// loopOf returns the disassembly of the one block of a kernel that branches back to itself.
func loopOf(t *testing.T, module kernels.Module, kernel string) string {
	t.Helper()
	code, err := module.SPIRV()
	if err != nil {
		t.Fatal(err)
	}
	text, err := spirv.Disassemble(code)
	if err != nil {
		t.Fatal(err)
	}

	function := regexp.MustCompile(`(?s)%` + kernel + ` = OpFunction .*?OpFunctionEnd`)
	body := function.FindString(text)
	for _, match := range basicBlock.FindAllStringSubmatch(body, -1) {
		block := match[0]
		label := match[1]
		branchBack := regexp.MustCompile(`OpBranchConditional.* ` + label + `\b`)
		if branchBack.MatchString(block) {
			return block
		}
	}
	t.Fatalf("%s in %s has no loop:\n%s", kernel, module, body)
	return ""
}

// countLanes adds up the vector widths of the instructions that match, where the pattern captures the width.
func countLanes(loop, pattern string) int {
	total := 0
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(loop, -1) {
		width, _ := strconv.Atoi(match[1]) // a scalar has none
		total += max(width, 1)
	}
	return total
}

func TestOperationCountsMatchTheKernels(t *testing.T) {
	multiplyAdds := map[string]string{
		"fp16":  `OpExtInst %v?(\d*)half \S+ fma`,
		"fp32":  `OpExtInst %v?(\d*)float \S+ fma`,
		"fp64":  `OpExtInst %v?(\d*)double \S+ fma`,
		"int32": `OpIMul %v?(\d*)uint`,
	}
	stepCounter := regexp.MustCompile(`OpIAdd %uint \S+ %uint_(\d+)`)
	for name, multiplyAdd := range multiplyAdds {
		for _, shape := range peakShapes {
			loop := loopOf(t, peakModule.Variant(name), peakKernel(shape))
			counter := stepCounter.FindStringSubmatch(loop)
			if counter == nil {
				t.Fatalf("%s %v: the loop counts no steps", name, shape)
			}
			steps, _ := strconv.Atoi(counter[1])

			got := 2 * countLanes(loop, multiplyAdd)
			want := operations(chainLoop{}, shape, 1, steps)
			if got != want || stepMultiple%steps != 0 {
				t.Errorf("%s %v: a turn of %d steps holds %d operations, and %v are counted",
					name, shape, steps, got, want)
			}
		}
	}
}

func TestByteCountsMatchTheKernels(t *testing.T) {
	cases := []struct {
		kind          string
		read, written int
	}{
		{kind: "read", read: mebibyte},
		{kind: "write", written: mebibyte},
		{kind: "copy", read: mebibyte, written: mebibyte},
	}
	for _, want := range cases {
		for _, width := range []int{1, 4, 16} {
			kernel := fmt.Sprintf("%s_%d", want.kind, width)
			loop := loopOf(t, streamModule, kernel)
			wordsRead := countLanes(loop, `OpLoad %v?(\d*)uint `)
			wordsWritten := width * strings.Count(loop, "OpStore")

			// With runs of 1 an item makes one turn, so this many items must cover the buffer exactly.
			items := streamItems(tuning{Width: width, Run: 1}, mebibyte)
			read := items * wordsRead * wordBytes
			written := items * wordsWritten * wordBytes
			if read != want.read || written != want.written {
				t.Errorf("%s reads %d and writes %d bytes of 1 MiB", kernel, read, written)
			}
		}
	}
}

func TestTheoreticalPeak(t *testing.T) {
	const (
		intel  = 0x8086
		nvidia = 0x10de
	)
	a770 := ze.Properties{
		GPU:           true,
		VendorID:      intel,
		EUs:           512,
		EUWidth:       8,
		ClockMHz:      2400,
		SubgroupSizes: []int{8, 16, 32},
	}
	pvcOnOldDriver := ze.Properties{
		GPU:           true,
		VendorID:      intel,
		EUs:           512,
		EUWidth:       8,
		ClockMHz:      1600,
		SubgroupSizes: []int{16, 32},
	}
	otherVendor := a770
	otherVendor.VendorID = nvidia

	cases := []struct {
		device ze.Properties
		want   float64
	}{
		{a770, 19660.8},
		{pvcOnOldDriver, 26214.4},
		{otherVendor, 0},
	}
	for _, c := range cases {
		if got := theoreticalPeak(c.device, fp32.perLane); got != c.want {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

func TestBuffersPassTheCacheAndFitTheDevice(t *testing.T) {
	const buffers = 2
	cases := []struct {
		device ze.Properties
		want   int
	}{
		{ze.Properties{Memory: 16 * gibibyte, MaxAllocation: 4 * gibibyte, Cache: 16 * mebibyte}, 256 * mebibyte},
		{ze.Properties{Memory: 48 * gibibyte, MaxAllocation: 48 * gibibyte, Cache: 192 * mebibyte}, 2 * gibibyte},
		{ze.Properties{Memory: gibibyte, MaxAllocation: gibibyte}, 64 * mebibyte},
	}
	for _, c := range cases {
		if got := pastCache(c.device, usualBytes, buffers); got != c.want {
			t.Errorf("got %d, want %d", got, c.want)
		}
	}
}
