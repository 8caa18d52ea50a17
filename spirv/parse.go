package spirv

// #include <stdint.h>
import "C"

import (
	"encoding/binary"
	"errors"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// An instruction is valid only during the visit that receives it.
type instruction struct {
	opcode             uint16
	resultType, result uint32
	words              []uint32 // the first holds the opcode and the length
}

// An instruction's first word has its length in words in the upper half, and its opcode in the lower.
const lengthShift = 16

func opcodeOf(firstWord uint32) uint16 { return uint16(firstWord) }
func lengthOf(firstWord uint32) int    { return int(firstWord >> lengthShift) }

// word is 0, which is never an ID, for an optional operand that is absent.
func (in instruction) word(i int) uint32 {
	if i >= len(in.words) {
		return 0
	}
	return in.words[i]
}

// text reads the string operand that starts at word i.
func (in instruction) text(i int) string {
	var packed []byte
	for _, word := range in.words[i:] {
		packed = binary.LittleEndian.AppendUint32(packed, word)
	}
	text, _, _ := strings.Cut(string(packed), "\x00")
	return text
}

// spirvVisit is how the parser in bridge.cc calls the function behind a handle.
//
//export spirvVisit
func spirvVisit(visitor C.uintptr_t, words *C.uint32_t, count, opcode C.uint16_t, resultType, result C.uint32_t) {
	visit := cgo.Handle(visitor).Value().(func(instruction))
	visit(instruction{
		opcode:     uint16(opcode),
		resultType: uint32(resultType),
		result:     uint32(result),
		words:      unsafe.Slice((*uint32)(words), count),
	})
}

// parseAround is parse, but steps over what the tools are too old for, since
// that is often the very first instruction. It overwrites words, and returns
// the first error.
func parseAround(words []uint32, visit func(instruction), skip func(words []uint32)) error {
	header := [headerWords]uint32(words)
	rest, err := parse(words, visit)
	for errors.Is(err, ErrToolsTooOld) && len(rest) > 0 {
		length := lengthOf(rest[0])
		if length == 0 || length > len(rest) {
			break
		}
		skip(rest[:length])
		// Make a new module of what follows, by writing the header just before it.
		next := len(words) - len(rest) + length
		words = words[next-headerWords:]
		copy(words, header[:])
		// A fresh parser has forgotten earlier IDs, so its errors mean nothing.
		rest, _ = parse(words, visit)
	}
	return err
}
