package spirv

// #include <spirv/unified1/spirv.h>
import "C"

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrToolsTooOld matches errors that say nothing against the module: it uses a
// SPIR-V version or a vendor's extension that the linked SPIRV-Tools does not
// know or reads wrongly.
var ErrToolsTooOld = errors.New("SPIRV-Tools is too old for this module")

// tooOld makes an [ErrToolsTooOld] that names the release.
func tooOld(why string) error {
	return fmt.Errorf("%w (%s: %s)", ErrToolsTooOld, ToolsVersion(), why)
}

// truncated makes the error for a module that ends too soon.
func truncated(detail string) error {
	return fmt.Errorf("truncated (%w): %s", io.ErrUnexpectedEOF, detail)
}

// unknownNumber matches the parser's complaint about a number that it has no name for. Its groups are
// what kind of number that is, the word "component" if it is one bit of a mask, and the number.
var unknownNumber = regexp.MustCompile(
	`^Invalid (opcode|[\w -]+? operand): (?:\d+ has invalid mask (component) )?(\d+)`)

// misplacedAliasScope matches the complaint of a validator that takes the declarations of
// SPV_INTEL_memory_access_aliasing for code. They rightly stand outside functions.
var misplacedAliasScope = regexp.MustCompile(`Alias\w+DeclINTEL must appear in a block`)

// newerFeature tells whether the parser stopped at a number that Khronos may
// have given to an extension since, rather than at one that is simply wrong.
func newerFeature(message string) (feature string, ok bool) {
	const (
		firstVendorNumber = 4096
		lastVendorNumber  = 1<<13 - 1 // well past the last one registered
		firstVendorBit    = 1 << 16
	)
	match := unknownNumber.FindStringSubmatch(message)
	if match == nil {
		return "", false
	}
	kind := strings.TrimSuffix(match[1], " operand")
	isMaskBit := match[2] != ""
	number, err := strconv.ParseUint(match[3], 10, 32)
	if err != nil {
		return "", false
	}
	if isMaskBit {
		return fmt.Sprintf("%s bit %#x", kind, number), number >= firstVendorBit
	}
	// Source languages are numbered as they come, outside the vendors' range.
	couldBeNew := number >= firstVendorNumber || kind == "source language"
	return fmt.Sprintf("%s %d", kind, number), couldBeNew && number <= lastVendorNumber
}

// misreadsInlineAssembly detects the grammar in which OpAsmTargetINTEL has a
// result type, so that the start of its string is taken for an ID.
func misreadsInlineAssembly(words []uint32) bool {
	// Most modules have no word that could start the instruction, and are spared a second parse.
	couldStartIt := func(word uint32) bool { return opcodeOf(word) == C.SpvOpAsmTargetINTEL }
	if !slices.ContainsFunc(words, couldStartIt) {
		return false
	}
	idBound := words[boundWord]
	misreads := false
	// A later parse error does not undo what was seen before it.
	_, _ = parse(words, func(in instruction) {
		if in.opcode == C.SpvOpAsmTargetINTEL && in.resultType != 0 && in.result >= idBound {
			misreads = true
		}
	})
	return misreads
}
