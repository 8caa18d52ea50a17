// Package spirv validates, disassembles, assembles and describes SPIR-V
// modules, through a statically linked SPIRV-Tools. It needs no driver.
//
// A module is the bytes of a .spv file, in either byte order. No function
// changes or keeps them, and all are safe for concurrent use. The error for a
// module that ends within an instruction matches [io.ErrUnexpectedEOF].
package spirv

/*
#cgo pkg-config: SPIRV-Tools
#cgo CXXFLAGS: -Wall -Wextra
#cgo LDFLAGS: -static-libstdc++ -static-libgcc
#include <stdlib.h>
#include "bridge.h"
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"
)

const wordSize = 4

// A module starts with a header, whose first word is the magic number.
const (
	magic       = 0x07230203
	versionWord = 1
	boundWord   = 3 // every ID in the module is below this word
	headerWords = 5
	headerSize  = headerWords * wordSize
)

const (
	// SPIRV-Tools takes quadratic time to make repeated names unique.
	maxWordsToName = 64 << 10
	withoutHeader  = C.SPV_BINARY_TO_TEXT_OPTION_NO_HEADER
)

// ToolsVersion names the linked release of SPIRV-Tools, such as "v2023.1".
func ToolsVersion() string {
	return C.GoString(C.spvSoftwareVersionString())
}

// Validate checks a module against the SPIR-V specification, as spirv-val
// does. An error means that the module is invalid, unless it matches
// [ErrToolsTooOld].
func Validate(module []byte) error {
	words, err := decode(module)
	if err != nil {
		return err
	}
	options := C.spvValidatorOptionsCreate()
	defer C.spvValidatorOptionsDestroy(options)
	C.spvValidatorOptionsSetFriendlyNames(options, len(words) <= maxWordsToName)

	var diagnostic C.spv_diagnostic
	result := C.spirv_validate(newest(), options, wordPointer(words), C.size_t(len(words)), &diagnostic)
	err = failure(result, diagnostic)
	if err != nil && misreadsInlineAssembly(words) {
		return tooOld("it misreads OpAsmTargetINTEL")
	}
	if err != nil && misplacedAliasScope.MatchString(err.Error()) {
		return tooOld("it does not know where alias scopes are declared")
	}
	return err
}

// Disassemble returns a module as the text that [Assemble] reads. The module
// need not be valid. IDs are shown by name in modules of up to 256 KiB, and by
// number in larger ones.
func Disassemble(module []byte) (string, error) {
	words, err := decode(module)
	if err != nil {
		return "", err
	}
	options := C.uint32_t(C.SPV_BINARY_TO_TEXT_OPTION_INDENT)
	if len(words) <= maxWordsToName {
		options |= C.SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES
	}
	return disassemble(words, options)
}

func disassemble(words []uint32, options C.uint32_t) (string, error) {
	var text C.spv_text
	var diagnostic C.spv_diagnostic
	result := C.spvBinaryToText(newest(), wordPointer(words), C.size_t(len(words)), options, &text, &diagnostic)
	if err := failure(result, diagnostic); err != nil {
		return "", err
	}
	defer C.spvTextDestroy(text)
	return C.GoString(text.str), nil
}

// versionComment matches the line in which the disassembler gives the version.
var versionComment = regexp.MustCompile(`(?m)^; Version: (\d+\.\d+)`)

// Assemble turns SPIR-V assembly into a module, without validating it. A line
// such as "; Version: 1.2" sets the module's version, which is otherwise the
// newest that SPIRV-Tools knows.
func Assemble(text string) ([]byte, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("the text holds a NUL byte: assembly must be UTF-8")
	}
	context := newest()
	versionNote := "" // tells, in an error, why a newer instruction was refused
	if match := versionComment.FindStringSubmatch(text); match != nil {
		comment := match[0]
		version := match[1]
		env, known := environment(version)
		if !known {
			return nil, tooOld("it does not know SPIR-V " + version)
		}
		own := C.spvContextCreate(env)
		defer C.spvContextDestroy(own)
		context = C.spv_const_context(own)
		versionNote = fmt.Sprintf(" (under %q)", comment)
	}
	source := C.CString(text)
	defer C.free(unsafe.Pointer(source))

	var module C.spv_binary
	var diagnostic C.spv_diagnostic
	result := C.spvTextToBinary(context, source, C.size_t(len(text)), &module, &diagnostic)
	if err := failure(result, diagnostic); err != nil {
		return nil, fmt.Errorf("%w%s", err, versionNote)
	}
	defer C.spvBinaryDestroy(module)
	words := unsafe.Slice((*uint32)(module.code), module.wordCount)
	return binary.Append(nil, binary.LittleEndian, words)
}

// decode copies a module into aligned words in the host's byte order.
// SPIRV-Tools would swap them itself, but garbles strings when it does.
func decode(module []byte) ([]uint32, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if len(module) >= wordSize {
		switch order.Uint32(module) {
		case magic:
		case bits.ReverseBytes32(magic):
			order = binary.BigEndian
		default:
			return nil, fmt.Errorf("not a SPIR-V module: it starts with % x", module[:wordSize])
		}
	}
	if len(module) < headerSize {
		return nil, truncated(fmt.Sprintf("%d bytes, and the header alone takes %d", len(module), headerSize))
	}
	if len(module)%wordSize != 0 {
		return nil, truncated(fmt.Sprintf("%d bytes is not a whole number of 4-byte words", len(module)))
	}
	words := make([]uint32, len(module)/wordSize)
	if _, err := binary.Decode(module, order, words); err != nil {
		return nil, err
	}
	version := versionOf(words[versionWord])
	if words[versionWord]&reservedVersionBits != 0 || version.Major == 0 {
		return nil, fmt.Errorf("the header's version word, %#08x, is not a SPIR-V version", words[versionWord])
	}
	if _, known := environment(version.String()); !known {
		return nil, tooOld("it does not know SPIR-V " + version.String())
	}
	return words, nil
}

// environment finds the rules for a version of SPIR-V, such as "1.2".
func environment(version string) (env C.spv_target_env, known bool) {
	name := C.CString("spv" + version)
	defer C.free(unsafe.Pointer(name))
	found := bool(C.spvParseTargetEnv(name, &env))
	// The look-up is by prefix, and would take 1.10 for 1.1.
	return env, found && len(version) == len("1.1")
}

// newest is the context for the latest SPIR-V that the linked tools know.
// They only read it, so one serves every call.
var newest = sync.OnceValue(func() C.spv_const_context {
	var latest C.spv_target_env
	for minor := 0; ; minor++ {
		version := Version{Major: 1, Minor: minor}
		env, known := environment(version.String())
		if !known {
			return C.spv_const_context(C.spvContextCreate(latest))
		}
		latest = env
	}
})

func wordPointer(words []uint32) *C.uint32_t {
	return (*C.uint32_t)(unsafe.SliceData(words))
}

// parse visits instructions up to the first that SPIRV-Tools rejects, and
// returns the words from there on.
func parse(words []uint32, visit func(instruction)) (rest []uint32, err error) {
	rest = words[headerWords:]
	visitor := cgo.NewHandle(func(in instruction) {
		rest = rest[len(in.words):]
		visit(in)
	})
	defer visitor.Delete()

	var diagnostic C.spv_diagnostic
	result := C.spirv_parse(newest(), wordPointer(words), C.size_t(len(words)), C.uintptr_t(visitor), &diagnostic)
	return rest, failure(result, diagnostic)
}

// failure turns the outcome of a call into an error, and frees the diagnostic.
func failure(result C.spv_result_t, diagnostic C.spv_diagnostic) error {
	defer C.spvDiagnosticDestroy(diagnostic)
	if result == C.SPV_SUCCESS {
		return nil
	}
	if diagnostic == nil {
		return fmt.Errorf("SPIRV-Tools failed with code %d", result)
	}
	message := strings.TrimSpace(C.GoString(diagnostic.error))
	if diagnostic.isTextSource {
		position := diagnostic.position // counts from 0
		return fmt.Errorf("line %d, column %d: %s", position.line+1, position.column+1, message)
	}
	if strings.HasPrefix(message, "End of input reached") {
		return truncated(message)
	}
	if feature, ok := newerFeature(message); ok {
		return tooOld("it does not know " + feature)
	}
	return errors.New(message)
}
