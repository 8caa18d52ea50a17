package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/report"
)

// A message is a send instruction, as Intel's disassembler decodes it.
type message struct {
	Unit, Meaning   string
	Lanes           int
	IgnoresMask     bool
	Src0, Src1, Dst int    // in registers
	Function        uint64 // the descriptor, less its lengths
}

// sendLine matches a message to a 64-bit address, such as this, which is on one line:
//
//	(W) send.dc1 (8|M0) null r34 r29 0x40 0x020D42FF {@2,$2}
//	// wr:1h+1, rd:0; a64 unaligned oword block write x2
var sendLine = regexp.MustCompile(`(?m)^(?P<noMask>\(W\))?\s*sends?(?:\.(?P<unit>\w+))?\s+\((?P<lanes>\d+)\|M0\)` +
	`.*\s(?P<descriptor>0x\w+)\s` +
	`.*// wr:(?P<src0>\d+)h?\+(?P<src1>\d+), rd:(?P<dst>\d+); ` +
	`(?:hdc\.(?P<commentUnit>\w+); )?(?P<meaning>.*a64.*?)\s*$`)

// rawSendCacheHints matches the hints that end the meaning of a message.
var rawSendCacheHints = regexp.MustCompile(`(\.(df|uc|ca|wb|wt|st|cc))+$`)

// rawSendDecode makes a message of a match of sendLine.
func rawSendDecode(match []string) message {
	// These are fields of the descriptor.
	const (
		lengthBits    = 0x1ff << 20
		cacheHintBits = 0xf << 16
	)
	text := func(group string) string { return match[sendLine.SubexpIndex(group)] }
	number := func(group string) int {
		n, _ := strconv.ParseInt(text(group), 0, 64) // the pattern took only numbers
		return int(n)
	}
	function := uint64(number("descriptor")) &^ lengthBits
	if text("unit") == "ugm" {
		function &^= cacheHintBits // the compiler picks them by GPU; ours leave them to the driver
	}
	return message{
		Unit:        text("unit") + text("commentUnit"),
		Meaning:     rawSendCacheHints.ReplaceAllString(text("meaning"), ""),
		Lanes:       number("lanes"),
		IgnoresMask: text("noMask") != "",
		Src0:        number("src0"),
		Src1:        number("src1"),
		Dst:         number("dst"),
		Function:    function,
	}
}

// a64Messages compiles a module for a GPU and returns its messages to 64-bit addresses, in order.
func a64Messages(t *testing.T, gpu, module string, flags ...string) []message {
	t.Helper()
	assembly := disassemble(t, gpu, module, flags...).of(t, "vadd")
	var messages []message
	for _, match := range sendLine.FindAllStringSubmatch(assembly, -1) {
		messages = append(messages, rawSendDecode(match))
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

			lanes := 8
			sends := 4
			if !slices.Contains(run.Devices[0].SubgroupSizes, lanes) {
				lanes = 16
				sends = 3
			}
			reference := fmt.Sprintf("block.simd%d", lanes)
			want := a64Messages(t, gpu, reference, "-options", "-cl-intel-greater-than-4GB-buffer-required")
			if len(want) != sends {
				t.Fatalf("block/vadd has %d messages to compare with, not %d: %+v", len(want), sends, want)
			}
			if chosen == "raw_send_oword" { // the compiler always splits a write; our second has a single payload
				last := &want[sends-1]
				last.Src0 += last.Src1
				last.Src1 = 0
			}
			if diff := cmp.Diff(want, a64Messages(t, gpu, chosen)); diff != "" {
				t.Errorf("messages (-compiler +%s):\n%s", chosen, diff)
			}
		})
	}
}
