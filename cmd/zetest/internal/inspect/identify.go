package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"zetest/cmd/zetest/internal/offload"
)

// form is one of the ways in which a file can hold a SPIR-V module.
type form int

const (
	binaryModule  form = iota
	swappedModule      // a binary module in big-endian byte order
	assemblyText
)

const (
	toSPIRV      = "llvm-spirv FILE.bc -o FILE.spv"
	nativeAdvice = "a native GPU binary, not SPIR-V: pass the .spv that it was built from"
)

// lookalikes are what people pass in place of a module, by how the file starts.
var lookalikes = []struct{ start, advice string }{
	{offload.BitcodeMagic, "LLVM bitcode, not SPIR-V: translate it with " + toSPIRV},
	{"CTNI", nativeAdvice},
	{"!<arch>\n", "an archive, such as a static library or ocloc's binary for several GPUs: " +
		"inspect a program that is linked with it, or unpack it with ar x FILE and pass the .spv files"},
	// One that is not compressed has been taken apart before it comes here.
	{offload.ELFMagic, "an ELF file, compressed with zstd: unpack it first with zstd -d"},
	{"MZ", "a program or a library for Windows, and zetest reads only Linux's: " +
		"run it with SYCL_DUMP_IMAGES=1 to get its modules"},
	{"PK\x03\x04", "a zip archive, such as a Python wheel: unpack it, and pass the libraries in it"},
	{"\x1f\x8b", "compressed with gzip: unpack it first, or pipe zcat FILE into zetest inspect -"},
	{"\xff\xfe", "UTF-16 text, as PowerShell's > writes: " +
		"save assembly as UTF-8, and write a module with the tool's own -o"},
	{"\xfe\xff", "UTF-16 text: save assembly as UTF-8"},
	{"version https://git-lfs", "a Git LFS pointer: fetch the real file with git lfs pull"},
}

// assemblySign matches an instruction that every module has near its start.
var assemblySign = regexp.MustCompile(`(?m)^[\x{feff}\s]*(OpCapability|OpMemoryModel)\s`)

// sourceLanguages are the kinds of text that people pass in place of a module.
var sourceLanguages = []struct {
	sign   *regexp.Regexp
	advice string
}{
	{
		sign:   regexp.MustCompile(`(?m)^(target triple =|; ModuleID =)`),
		advice: "LLVM IR text, not SPIR-V: run llvm-as FILE.ll, then " + toSPIRV,
	},
	{
		sign: regexp.MustCompile(`\b(__kernel|kernel\s+(void|__attribute__))\b`),
		advice: "OpenCL C source, not SPIR-V: " +
			"compile it with clang -c -target spir64 -O2 -emit-llvm FILE.cl, then " + toSPIRV,
	},
	{
		sign:   regexp.MustCompile(`(?m)^[\x{feff}\s]*#version \d`),
		advice: "a GLSL shader's source: Level Zero runs only kernels, such as those of OpenCL C or SYCL",
	},
}

// identify says what form a module is in, or what the file is instead and what to do.
func identify(content []byte) (form, error) {
	const (
		searchedBytes = 1 << 20 // enough to get past any licence or preamble
		quotedBytes   = 16
	)
	startsWith := func(start string) bool { return bytes.HasPrefix(content, []byte(start)) }
	switch {
	case len(content) == 0:
		return 0, errors.New("empty: the step that should have written the module probably failed")
	case startsWith(offload.ModuleMagic):
		return binaryModule, nil
	case startsWith(offload.SwappedModuleMagic):
		return swappedModule, nil
	}
	for _, other := range lookalikes {
		if startsWith(other.start) {
			return 0, errors.New(other.advice)
		}
	}

	head := content[:min(len(content), searchedBytes)]
	if assemblySign.Match(head) {
		return assemblyText, nil
	}
	for _, language := range sourceLanguages {
		if language.sign.Match(head) {
			return 0, errors.New(language.advice)
		}
	}
	start := content[:min(len(content), quotedBytes)]
	return 0, fmt.Errorf("neither a SPIR-V module nor its assembly text: "+
		"it starts with %q, and a module starts with the bytes 03 02 23 07", start)
}
