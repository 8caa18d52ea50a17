package spirv_test

import (
	"errors"
	"fmt"
	"log"

	"zetest/spirv"
)

const scale = `; Version: 1.2
           OpCapability Addresses
           OpCapability Kernel
           OpMemoryModel Physical64 OpenCL
           OpEntryPoint Kernel %scale "scale"
           OpExecutionMode %scale LocalSize 64 1 1
           OpName %data "data"
           OpName %by "by"
   %void = OpTypeVoid
  %float = OpTypeFloat 32
%pointer = OpTypePointer CrossWorkgroup %float
   %type = OpTypeFunction %void %pointer %float
  %scale = OpFunction %void None %type
   %data = OpFunctionParameter %pointer
     %by = OpFunctionParameter %float
   %body = OpLabel
           OpReturn
           OpFunctionEnd
`

func ExampleDescribe() {
	binary, err := spirv.Assemble(scale) // or os.ReadFile("scale.spv")
	if err != nil {
		log.Fatal(err)
	}
	module, err := spirv.Describe(binary)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("SPIR-V", module.Version, module.Capabilities)
	for _, kernel := range module.Kernels {
		fmt.Println(kernel, kernel.RequiredGroupSize)
	}
	// Output:
	// SPIR-V 1.2 [Addresses Kernel]
	// scale(global float *data, float by) [64 1 1]
}

func ExampleValidate() {
	binary, err := spirv.Assemble("OpCapability Kernel\nOpCapability Linkage")
	if err != nil {
		log.Fatal(err)
	}
	err = spirv.Validate(binary)
	switch {
	case errors.Is(err, spirv.ErrToolsTooOld):
		fmt.Println("cannot tell:", err)
	case err != nil:
		fmt.Println("invalid:", err)
	}
	// Output: invalid: Missing required OpMemoryModel instruction.
}
