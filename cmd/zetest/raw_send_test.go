package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
	"zetest/kernels"
)

// A message is a send instruction, as Intel's disassembler decodes it.
type message struct {
	Unit, Meaning   string
	Lanes           int
	IgnoresMask     bool
	Src0, Src1, Dst int    // in registers
	Function        uint64 // the descriptor, less its lengths
}

// Such as: (W) send.dc1 (8|M0) null r34 r29 0x40 0x020D42FF {@2,$2} // wr:1h+1, rd:0; a64 unaligned oword block write x2
var (
	sendLine = regexp.MustCompile(`(?m)^(\(W\))?\s*sends?(?:\.(\w+))?\s+\((\d+)\|M0\).*\s(0x\w+)\s.*// wr:(\d+)h?\+(\d+), rd:(\d+); (?:hdc\.(\w+); )?(.*a64.*?)\s*$`)
	hints    = regexp.MustCompile(`(\.(df|uc|ca|wb|wt|st|cc))+$`)
)

// a64Messages compiles for a GPU and returns its messages to 64-bit addresses, in order.
func a64Messages(t *testing.T, gpu string, code []byte, flags ...string) (messages []message) {
	t.Helper()
	dir := t.TempDir()
	ocloc := func(args ...string) {
		cmd := exec.Command("ocloc", append(args, "-device", gpu)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
	only := func(pattern string) string {
		found, _ := filepath.Glob(filepath.Join(dir, pattern))
		if len(found) != 1 {
			t.Fatalf("ocloc wrote %q for %s; it prints instructions only with libigc-dev installed", found, pattern)
		}
		return found[0]
	}
	if err := os.WriteFile(filepath.Join(dir, "input"), code, 0o600); err != nil {
		t.Fatal(err)
	}
	ocloc(append([]string{"compile", "-spirv_input", "-file", "input", "-out_dir", "out", "-output", "binary", "-output_no_suffix"}, flags...)...)
	ocloc("disasm", "-file", only("out/binary*"), "-dump", "dump")
	text, err := os.ReadFile(only("dump/*vadd*.asm"))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range sendLine.FindAllStringSubmatch(string(text), -1) {
		number := func(i int) int {
			n, _ := strconv.ParseInt(m[i], 0, 64) // the pattern took only numbers
			return int(n)
		}
		function := uint64(number(4)) &^ (0x1ff << 20)
		if m[2] == "ugm" {
			function &^= 0xf << 16 // the compiler picks cache hints by GPU; ours leave them to the driver
		}
		messages = append(messages, message{
			Unit: m[2] + m[8], Meaning: hints.ReplaceAllString(m[9], ""), Lanes: number(3), IgnoresMask: m[1] != "",
			Src0: number(5), Src1: number(6), Dst: number(7), Function: function,
		})
	}
	return messages
}

func TestRawSendMatchesTheCompilersBlockMessages(t *testing.T) {
	for _, gpu := range dryGPUs {
		t.Run(gpu, func(t *testing.T) {
			t.Parallel()
			run := runJSON(t, nil, "run", "block/vadd-raw-send", "--target", "dry:"+gpu)
			result := run.Results[0]
			if result.Status != report.Built {
				t.Fatalf("got %+v", result)
			}
			chosen := regexp.MustCompile(`raw_send_\w+`).FindString(result.Detail)
			size, sends := 8, 4
			if !slices.Contains(run.Devices[0].SubgroupSizes, size) {
				size, sends = 16, 3
			}
			code := func(name string) []byte {
				code, err := kernels.Module(name).SPIRV()
				if err != nil {
					t.Fatal(err)
				}
				return code
			}
			// To an old ocloc, dg2 is a stepping that was never sold and has no LSC at SIMD8.
			device := strings.Replace(gpu, "dg2", "acm-g10", 1)
			want := a64Messages(t, device, code(fmt.Sprintf("block.simd%d", size)), "-options", "-cl-intel-greater-than-4GB-buffer-required")
			if len(want) != sends {
				t.Fatalf("block/vadd has %d messages to compare with, not %d: %+v", len(want), sends, want)
			}
			if chosen == "raw_send_oword" { // the compiler always splits a write; our second has a single payload
				last := &want[sends-1]
				last.Src0, last.Src1 = last.Src0+last.Src1, 0
			}
			if diff := cmp.Diff(want, a64Messages(t, device, code(chosen))); diff != "" {
				t.Errorf("messages (-compiler +%s):\n%s", chosen, diff)
			}
		})
	}
}
