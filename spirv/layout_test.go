package spirv_test

import (
	"fmt"
	"testing"

	"zetest/spirv"
)

// byValue is a module whose kernel takes a %T by value. It needs decorations, and the definition of %T.
const byValue = `OpMemoryModel Physical64 OpenCL
	OpEntryPoint Kernel %%k "k"
	OpDecorate %%a FuncParamAttr ByVal
	%s
	%%bool = OpTypeBool
	%%char = OpTypeInt 8 0
	%%int = OpTypeInt 32 0
	%%long = OpTypeInt 64 0
	%%float = OpTypeFloat 32
	%%float3 = OpTypeVector %%float 3
	%%three = OpConstant %%int 3
	%%billion = OpConstant %%int 1000000000
	%%past32Bits = OpConstant %%long 4294967297
	%s
	%%pointer = OpTypePointer Function %%T
	%%k = OpFunction %%void None %%type
	%%a = OpFunctionParameter %%pointer`

func TestSizesFollowOpenCLC(t *testing.T) {
	const inGroup = "OpDecorate %g CPacked\n%g = OpDecorationGroup\nOpGroupDecorate %g %T"
	cases := []struct {
		decorations, definition string
		want                    int
	}{
		{definition: "%T = OpTypeVector %char 3", want: 4},
		{definition: "%T = OpTypeVector %long 16", want: 128},
		{definition: "%T = OpTypeArray %float3 %three", want: 48},
		{definition: "%T = OpTypeStruct %char %long %char", want: 24},
		{definition: "%T = OpTypeStruct %char %float3", want: 32},
		{definition: "%A = OpTypeArray %char %three\n%T = OpTypeStruct %char %A %char", want: 5},
		{definition: "%S = OpTypeStruct %int %char\n%T = OpTypeStruct %S %char", want: 12},
		{decorations: "OpDecorate %T CPacked", definition: "%T = OpTypeStruct %char %long %char", want: 10},
		{decorations: inGroup, definition: "%T = OpTypeStruct %char %float3", want: 17},
		{
			decorations: "OpDecorate %S CPacked",
			definition:  "%S = OpTypeStruct %long %char\n%T = OpTypeStruct %char %S",
			want:        10,
		},
		{definition: "OpTypeForwardPointer %next CrossWorkgroup\n%T = OpTypeStruct %int %next", want: 16},

		// These have no size that the module tells, or none that an argument could have.
		{definition: "%T = OpTypeStruct %int %bool"},
		{definition: "%T = OpTypeStruct %int %undefined"},
		{definition: "%T = OpTypeInt 13 0"},
		{definition: "%T = OpTypeVector %float 5"},
		{definition: "%T = OpTypeArray %char %past32Bits"},
		{definition: "%T = OpTypeArray %long %billion"},
	}
	for _, c := range cases {
		module, err := spirv.Describe(assemble(t, fmt.Sprintf(byValue, c.decorations, c.definition)))
		if err != nil {
			t.Fatal(err)
		}
		arg := module.Kernels[0].Args[0]
		if arg.Kind != spirv.ValueArg || arg.Size != c.want || arg.AddressSpace != "" {
			t.Errorf("%s: got %#v, want a value of %d bytes", c.definition, arg, c.want)
		}
	}
}

func TestPointerHasTheSizeOfItsAddressingModel(t *testing.T) {
	for model, want := range map[string]int{"Physical32": 4, "Physical64": 8, "Logical": 0} {
		module, err := spirv.Describe(assemble(t, "OpMemoryModel "+model+` OpenCL
			OpEntryPoint Kernel %k "k"
			%half = OpTypeFloat 16
			%half3 = OpTypeVector %half 3
			%pointer = OpTypePointer Generic %half3
			%k = OpFunction %void None %type
			%a = OpFunctionParameter %pointer`))
		if err != nil {
			t.Fatal(err)
		}
		wanted := pointerArg("", "half3 *", spirv.GenericSpace, spirv.Element{Size: 8, Lanes: 3, Bits: 16, Float: true})
		wanted.Size = want
		if got := module.Kernels[0].Args[0]; got != wanted {
			t.Errorf("%s: got %#v", model, got)
		}
	}
}
