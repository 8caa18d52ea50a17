package spirv_test

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/spirv"
)

//go:embed testdata/signatures.spvasm
var signatures string

func assemble(t testing.TB, text string) []byte {
	t.Helper()
	module, err := spirv.Assemble(text)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

const (
	wordSize   = 4
	headerSize = 5 * wordSize
)

const (
	opSource         = 3
	opCapability     = 17
	opStore          = 62
	opAsmTargetINTEL = 5609
)

// vendorNumber is in the range that Khronos gives to extensions, and has not been given to one.
const vendorNumber = 8000

// firstWord is how an instruction starts. Its length is in words, and counts this one.
func firstWord(opcode uint32, length int) uint32 { return uint32(length)<<16 | opcode }

// insert puts an instruction, given as an opcode and operands, first in a module.
func insert(module []byte, opcode uint32, operands ...uint32) []byte {
	instruction := binary.LittleEndian.AppendUint32(nil, firstWord(opcode, 1+len(operands)))
	for _, operand := range operands {
		instruction = binary.LittleEndian.AppendUint32(instruction, operand)
	}
	return slices.Concat(module[:headerSize], instruction, module[headerSize:])
}

// withVersion returns a copy of a module with another second word.
func withVersion(module []byte, word uint32) []byte {
	changed := bytes.Clone(module)
	binary.LittleEndian.PutUint32(changed[wordSize:], word)
	return changed
}

var float4 = spirv.Element{Size: 16, Lanes: 4, Bits: 32, Float: true}

func pointerArg(name, spelling string, space spirv.AddressSpace, to spirv.Element) spirv.Arg {
	return spirv.Arg{Name: name, Type: spelling, Kind: spirv.PointerArg, Size: 8, AddressSpace: space, Element: to}
}

// signaturesModule is what testdata/signatures.spvasm declares.
var signaturesModule = spirv.Module{
	Version:         spirv.Version{Major: 1, Minor: 2},
	Addressing:      "Physical64",
	ExecutionModels: []string{"Kernel"},
	Capabilities: []string{
		"Addresses", "Kernel", "Int8", "Int64", "ImageBasic", "SubgroupDispatch", "SubgroupBufferBlockIOINTEL",
	},
	Extensions: []string{"SPV_INTEL_subgroups"},
	Kernels: []spirv.Kernel{{
		Name: "buffers",
		Args: []spirv.Arg{
			pointerArg("in", "global const float4 *", spirv.GlobalSpace, float4),
			pointerArg("out", "global float4 *restrict", spirv.GlobalSpace, float4),
			pointerArg("", "local long *", spirv.LocalSpace, spirv.Element{Size: 8, Lanes: 1, Bits: 64}),
			pointerArg("", "constant int *", spirv.ConstantSpace, spirv.Element{Size: 4, Lanes: 1, Bits: 32}),
			pointerArg("", "global float4 *global *", spirv.GlobalSpace, spirv.Element{Size: 8}),
		},
		RequiredSubgroupSize: 16,
		RequiredGroupSize:    [3]int{64, 2, 1},
	}, {
		Name: "values",
		Args: []spirv.Arg{
			{Name: "p", Type: "struct pair", Kind: spirv.ValueArg, Size: 8, Element: spirv.Element{Size: 8}},
			{Type: "uchar", Kind: spirv.ValueArg, Size: 1, Element: spirv.Element{Size: 1, Lanes: 1, Bits: 8}},
			{Type: "write_only image2d_array_t", Kind: spirv.ImageArg},
			{Type: "sampler_t", Kind: spirv.SamplerArg},
		},
		RequiredGroupSize: [3]int{4, 1, 1},
	}},
}

func TestEveryFormOfAModuleReadsTheSame(t *testing.T) {
	module := assemble(t, signatures)
	swapped := bytes.Clone(module)
	for word := range slices.Chunk(swapped, wordSize) {
		slices.Reverse(word)
	}
	text, err := spirv.Disassemble(module)
	if err != nil {
		t.Fatal(err)
	}
	forms := map[string][]byte{
		"plain":        module,
		"byte-swapped": swapped,
		"unaligned":    append([]byte{0}, module...)[1:],
		"reassembled":  assemble(t, text),
		"from Windows": assemble(t, "\ufeff"+strings.ReplaceAll(signatures, "\n", "\r\n")),
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if err := spirv.Validate(form); err != nil {
				t.Error(err)
			}
			got, err := spirv.Describe(form)
			diff := cmp.Diff(&signaturesModule, got)
			if err != nil || diff != "" {
				t.Errorf("error %v, difference (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestValidateSaysWhoseFaultItIs(t *testing.T) {
	module := assemble(t, signatures)
	withoutInt8 := assemble(t, strings.Replace(signatures, "OpCapability Int8", "", 1))
	cases := []struct {
		module []byte
		want   string
		tooOld bool
	}{
		{module: nil, want: "truncated (unexpected EOF): 0 bytes"},
		{module: module[:12], want: "truncated (unexpected EOF): 12 bytes"},
		{module: module[:41], want: "not a whole number"},
		{module: module[:headerSize+wordSize], want: "truncated (unexpected EOF): End of input"},
		{module: []byte("kernel void k() {}"), want: "not a SPIR-V module"},
		{module: withVersion(module, 0x12345678), want: "not a SPIR-V version"},
		{module: withoutInt8, want: "Int8"},
		{module: insert(module, opCapability, 999), want: "Invalid capability operand: 999"},
		{module: insert(module, 60000), want: "Invalid opcode: 60000"},
		{module: withVersion(module, 0x00010900), want: "SPIR-V 1.9", tooOld: true},
		{module: withVersion(module, 0x00010a00), want: "SPIR-V 1.10", tooOld: true},
		{module: insert(module, opCapability, vendorNumber), want: "capability 8000", tooOld: true},
		{module: insert(module, opSource, 99, 1), want: "source language 99", tooOld: true},
		{module: insert(module, vendorNumber), want: "opcode 8000", tooOld: true},
		{module: insert(module, opStore, 1, 2, 1<<30), want: "bit 0x40000000", tooOld: true},
	}
	for _, c := range cases {
		err := spirv.Validate(c.module)
		tooOld := errors.Is(err, spirv.ErrToolsTooOld)
		if err == nil || !strings.Contains(err.Error(), c.want) || tooOld != c.tooOld {
			t.Errorf("got %v; want %q, too old: %v", err, c.want, c.tooOld)
		}
	}
}

func TestInlineAssemblyIsNeverBlamed(t *testing.T) {
	// Written as numbers, since old assemblers have the same wrong grammar.
	target := fmt.Sprintf("!%#x %%target \"spir64-unknown-unknown\"\n", firstWord(opAsmTargetINTEL, 8))
	text := strings.NewReplacer(
		"OpMemoryModel", "OpExtension \"SPV_INTEL_inline_assembly\"\nOpMemoryModel",
		"OpCapability Kernel\n", "OpCapability Kernel\nOpCapability AsmINTEL\n",
		"OpTypeVoid\n", "OpTypeVoid\n"+target,
	).Replace(scale)
	module := assemble(t, text)
	if err := spirv.Validate(module); err != nil && !errors.Is(err, spirv.ErrToolsTooOld) {
		t.Error(err)
	}
	if got, err := spirv.Describe(module); err != nil || len(got.Kernels) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDescribeStepsOverWhatTheToolsDoNotKnow(t *testing.T) {
	module := assemble(t, signatures)
	module = insert(module, vendorNumber+1, 1, 2, 3)
	module = insert(module, opCapability, vendorNumber)
	want := signaturesModule
	want.Capabilities = append([]string{"8000"}, want.Capabilities...)
	got, err := spirv.Describe(module)
	diff := cmp.Diff(&want, got)
	if !errors.Is(err, spirv.ErrToolsTooOld) || diff != "" {
		t.Errorf("error %v, difference (-want +got):\n%s", err, diff)
	}
}

func TestShaderHasNoKernels(t *testing.T) {
	got, err := spirv.Describe(assemble(t, `OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %a "a"
		OpEntryPoint GLCompute %b "b"`))
	if err != nil {
		t.Fatal(err)
	}
	if got.Addressing != "Logical" || !slices.Equal(got.ExecutionModels, []string{"GLCompute"}) || got.Kernels != nil {
		t.Errorf("got %+v", got)
	}
}

func TestChainOfTypesHasAShortSpelling(t *testing.T) {
	var text strings.Builder
	text.WriteString("OpEntryPoint Kernel %k \"k\"\n%t0 = OpTypeFloat 32\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "%%t%d = OpTypePointer CrossWorkgroup %%t%d\n", i+1, i)
	}
	text.WriteString("%k = OpFunction %void None %type\n%a = OpFunctionParameter %t1000")
	got, err := spirv.Describe(assemble(t, text.String()))
	if err != nil {
		t.Fatal(err)
	}
	spelling := got.Kernels[0].Args[0].Type
	if len(spelling) > 300 || !strings.HasPrefix(spelling, "global float *global *") {
		t.Errorf("got %q", spelling)
	}
}

func TestAssembleErrors(t *testing.T) {
	complaints := map[string]string{
		"OpCapability Kernel\nOpNonsense": "line 2, column 1: Invalid Opcode name 'OpNonsense'",
		"O\x00p\x00":                      "must be UTF-8",
		"; Version: 1.3\n%1 = OpNonsense": `(under "; Version: 1.3")`,
		"; Version: 1.9":                  "does not know SPIR-V 1.9",
	}
	for text, want := range complaints {
		if _, err := spirv.Assemble(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	module := assemble(f, signatures)
	f.Add(module)
	f.Add(assemble(f, scale))
	f.Add(insert(module, opCapability, vendorNumber))
	f.Fuzz(func(t *testing.T, input []byte) {
		before := bytes.Clone(input)
		got, err := spirv.Describe(input)
		if !bytes.Equal(input, before) {
			t.Error("the input changed")
		}
		if got == nil {
			if err == nil {
				t.Error("neither a description nor an error")
			}
			return
		}
		for _, kernel := range got.Kernels {
			if slices.ContainsFunc(kernel.Args, func(arg spirv.Arg) bool { return arg.Type == "" }) {
				t.Errorf("an argument of %s has no type", kernel)
			}
		}
	})
}
