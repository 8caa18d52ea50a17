package main

// Nobody has timed the peak kernels on an Intel GPU, so these tests hold them to Intel's machine code.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

// instruction is a line of assembly.
type instruction struct {
	opcode string
	// registers are those of the operands, with the destination's first.
	registers []string
}

// isDummy recognises the dpas with no accumulator by which new compilers work around a fault of DG2. It is overhead.
func (i instruction) isDummy() bool {
	return i.opcode == "dpas" && len(i.registers) == 3 && i.registers[1] == i.registers[2]
}

var (
	labelLine       = regexp.MustCompile(`^(L\d+):`)
	labelUse        = regexp.MustCompile(`\bL\d+\b`)
	instructionLine = regexp.MustCompile(`^(?:\(\S+\))?\s+([a-z]\w*)([^{/]*)`)
	registerName    = regexp.MustCompile(`\b(?:r|acc)\d+`)
)

// longestLoop gives the most instructions that lie between a label and a branch back to it.
func longestLoop(assembly string) (loop []instruction) {
	var program []instruction
	labels := map[string]int{}
	for line := range strings.Lines(assembly) {
		if label := labelLine.FindStringSubmatch(line); label != nil {
			labels[label[1]] = len(program)
			continue
		}
		match := instructionLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		operands := match[2]
		program = append(program, instruction{opcode: match[1], registers: registerName.FindAllString(operands, -1)})
		for _, target := range labelUse.FindAllString(operands, -1) {
			if start, behind := labels[target]; behind && len(program)-start > len(loop) {
				loop = program[start:]
			}
		}
	}
	return loop
}

// loopProfile is what decides whether a loop can keep one unit busy.
type loopProfile struct {
	// share is that of the unit's instructions among all.
	share float64
	// chains is how many of the unit's instructions could be under way at once: their
	// number, over that of the longest run in which each needs the result of another.
	chains float64
	// messages counts loads and stores, which in these loops can only be spills.
	messages int
}

func (p loopProfile) String() string {
	return fmt.Sprintf("%.1f%% of the loop, in %.1f chains, with %d messages", 100*p.share, p.chains, p.messages)
}

func profileOf(loop []instruction, opcode string) (profile loopProfile) {
	depthOf := map[string]int{} // how many of the unit's instructions lead up to a register's value
	count := 0
	deepest := 1
	for _, i := range loop {
		if strings.HasPrefix(i.opcode, "send") {
			profile.messages++
		}
		if len(i.registers) == 0 || i.isDummy() {
			continue
		}
		depth := 0
		for _, source := range i.registers[1:] {
			depth = max(depth, depthOf[source])
		}
		if i.opcode == opcode {
			count++
			depth++
		}
		depthOf[i.registers[0]] = depth
		deepest = max(deepest, depth)
	}
	profile.share = float64(count) / float64(max(len(loop), 1))
	profile.chains = float64(count) / float64(deepest)
	return profile
}

func TestAProfileSeesDependenceAndSpills(t *testing.T) {
	const assembly = `
        mad (8|M0)    r9.0<1>:f   r1.0<1;0>:f  r2.0<1;0>:f  r9.0<1>:f
L16:
        mad (8|M0)    r3.0<1>:f   r1.0<1;0>:f  r2.0<1;0>:f  r3.0<1>:f  {Compacted}
        mov (8|M0)    r4.0<1>:f   r3.0<1;1,0>:f
        mad (8|M0)    r5.0<1>:f   r1.0<1;0>:f  r2.0<1;0>:f  r4.0<1>:f
        mad (8|M0)    r6.0<1>:f   r1.0<1;0>:f  r2.0<1;0>:f  r6.0<1>:f  // not r5
(W)     send.dc0 (8|M0)  null  r75  r6:1  0x0  0x020F0021
(W&f0.1) jmpi  L16
L112:
        mad (8|M0)    r9.0<1>:f   r1.0<1;0>:f  r2.0<1;0>:f  r9.0<1>:f
`
	want := loopProfile{share: 0.5, chains: 1.5, messages: 1}
	if got := profileOf(longestLoop(assembly), "mad"); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func expectHotLoop(t *testing.T, code disassembly, kernel, opcode string) {
	t.Helper()
	const (
		leastShare  = 0.9
		leastChains = 8
	)
	profile := profileOf(longestLoop(code.of(t, kernel)), opcode)
	t.Logf("%s: %s is %v", kernel, opcode, profile)
	if profile.share < leastShare || profile.chains < leastChains || profile.messages > 0 {
		t.Errorf("%s cannot reach the peak", kernel)
	}
}

func TestPeakLoopsAreNearlyAllArithmetic(t *testing.T) {
	slow(t)
	for _, gpu := range dryGPUs {
		if !slices.Contains(matrixGPUs, gpu) {
			continue
		}
		t.Run(gpu, func(t *testing.T) {
			t.Parallel()
			doc := benchJSON(t, nil, append([]string{"--target", "dry:" + gpu}, matrixBenchmarks...)...)
			code := disassemble(t, gpu, fmt.Sprintf("matrix_peak.simd%d", slices.Min(doc.Devices[0].SubgroupSizes)))
			for _, b := range doc.Results {
				if b.Status != report.Built || b.SpillBytes == nil || *b.SpillBytes != 0 {
					t.Errorf("want it built with no spill, got %+v", b)
				}
				expectHotLoop(t, code, strings.Replace(b.Name, "matrix/", "peak_", 1), "dpas")
			}
			// The search of compute/fp32 starts from this form, and leaves it only for a faster one.
			expectHotLoop(t, disassemble(t, gpu, "peak.fp32"), "peak_1x8", "mad")
		})
	}
}
