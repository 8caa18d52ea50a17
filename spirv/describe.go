package spirv

// #include <spirv/unified1/spirv.h>
import "C"

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Module is what a module declares. Names are those of the specification.
type Module struct {
	Version Version
	// Addressing is "Physical64" in modules for Level Zero.
	Addressing string
	// ExecutionModels lists the kinds of entry point: "Kernel", or shader
	// stages such as "GLCompute".
	ExecutionModels []string
	// Capabilities has a decimal number for one that SPIRV-Tools cannot name.
	Capabilities []string
	Extensions   []string
	// Kernels are the entry points of the Kernel execution model, in order.
	Kernels []Kernel
}

// Version is a version of the SPIR-V specification.
type Version struct{ Major, Minor int }

// The bytes of a header's version word are, from the top: zero, major, minor, zero.
const (
	majorShift          = 16
	minorShift          = 8
	reservedVersionBits = 0xff0000ff
)

func versionOf(word uint32) Version {
	return Version{Major: int(uint8(word >> majorShift)), Minor: int(uint8(word >> minorShift))}
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Kernel is an entry point that Level Zero or OpenCL can launch.
type Kernel struct {
	Name string
	Args []Arg
	// RequiredSubgroupSize is 0 if the compiler may choose.
	RequiredSubgroupSize int
	// RequiredGroupSize is all zeros if the caller may choose.
	RequiredGroupSize [3]int
}

// String is the kernel's signature, such as "scale(global float *data, float by)".
func (k Kernel) String() string {
	args := make([]string, len(k.Args))
	for i, arg := range k.Args {
		args[i] = arg.String()
	}
	return k.Name + "(" + strings.Join(args, ", ") + ")"
}

// Describe reads what a module declares, without validating it. If the header
// is sound but some instruction cannot be parsed, it returns both the error
// and a description of the rest (for [ErrToolsTooOld]) or of what came before.
func Describe(module []byte) (*Module, error) {
	words, err := decode(module)
	if err != nil {
		return nil, err
	}
	d := describer{
		module:       Module{Version: versionOf(words[versionWord])},
		header:       [headerWords]uint32(words),
		types:        newTypeTable(),
		seenModels:   map[uint32]bool{},
		required:     map[uint32]Kernel{},
		groupSizeIDs: map[uint32][3]uint32{},
		args:         map[uint32][]Arg{},
	}
	err = parseAround(words, d.visit, d.skip)
	return d.finish(), err
}

// An entryPoint gives a function the name under which it is launched.
type entryPoint struct {
	name     string
	function uint32
}

// A describer gathers facts in one pass over a module's instructions.
type describer struct {
	module     Module
	header     [headerWords]uint32
	types      typeTable
	seenModels map[uint32]bool
	kernels    []entryPoint
	function   uint32 // the one whose parameters are being read

	// These go by the ID of a kernel's function.
	required     map[uint32]Kernel    // only the required sizes are set
	groupSizeIDs map[uint32][3]uint32 // the constants that give a size, whose values come later
	args         map[uint32][]Arg
}

func (d *describer) visit(in instruction) {
	switch in.opcode {
	case C.SpvOpCapability:
		d.module.Capabilities = append(d.module.Capabilities, d.firstOperand(in))
	case C.SpvOpExtension:
		d.module.Extensions = append(d.module.Extensions, in.text(1))
	case C.SpvOpMemoryModel:
		d.module.Addressing = d.firstOperand(in)
		d.types.visit(in) // for the size of a pointer
	case C.SpvOpEntryPoint:
		d.visitEntryPoint(in)
	case C.SpvOpExecutionMode, C.SpvOpExecutionModeId:
		d.visitExecutionMode(in)
	case C.SpvOpFunction:
		d.function = in.result
	case C.SpvOpFunctionParameter:
		if _, isKernel := d.required[d.function]; isKernel {
			arg := d.types.arg(in.result, in.resultType)
			d.args[d.function] = append(d.args[d.function], arg)
		}
	default:
		d.types.visit(in)
	}
}

// skip takes an instruction that SPIRV-Tools cannot parse. Only a capability is still worth reporting.
func (d *describer) skip(words []uint32) {
	if len(words) != 2 || opcodeOf(words[0]) != C.SpvOpCapability {
		return
	}
	capability := int(words[1])
	d.module.Capabilities = append(d.module.Capabilities, strconv.Itoa(capability))
}

func (d *describer) visitEntryPoint(in instruction) {
	const (
		modelWord    = 1
		functionWord = 2
		nameWord     = 3
	)
	model := in.word(modelWord)
	if !d.seenModels[model] {
		d.seenModels[model] = true
		d.module.ExecutionModels = append(d.module.ExecutionModels, d.firstOperand(in))
	}
	if model == C.SpvExecutionModelKernel {
		function := in.word(functionWord)
		d.kernels = append(d.kernels, entryPoint{name: in.text(nameWord), function: function})
		d.required[function] = Kernel{}
	}
}

func (d *describer) visitExecutionMode(in instruction) {
	const (
		functionWord = 1
		modeWord     = 2
		sizeWord     = 3 // the first of three, for a group's size
	)
	function := in.word(functionWord)
	sizes := [3]uint32{in.word(sizeWord), in.word(sizeWord + 1), in.word(sizeWord + 2)}
	kernel := d.required[function]
	switch in.word(modeWord) {
	case C.SpvExecutionModeSubgroupSize:
		kernel.RequiredSubgroupSize = int(sizes[0])
	case C.SpvExecutionModeLocalSize:
		for i, size := range sizes {
			kernel.RequiredGroupSize[i] = int(size)
		}
	case C.SpvExecutionModeLocalSizeId:
		d.groupSizeIDs[function] = sizes
	}
	d.required[function] = kernel
}

// firstOperand names an enumerant. SPIRV-Tools offers its tables of names
// only through the disassembler, so that is given the one instruction.
func (d *describer) firstOperand(in instruction) string {
	text, err := disassemble(slices.Concat(d.header[:], in.words), withoutHeader)
	fields := strings.Fields(text) // the name of the opcode, and then its operands
	if err == nil && len(fields) > 1 {
		return fields[1]
	}
	return strconv.Itoa(int(in.word(1)))
}

// finish puts together what was gathered about each kernel.
func (d *describer) finish() *Module {
	module := d.module
	for _, entry := range d.kernels {
		kernel := d.required[entry.function]
		kernel.Name = entry.name
		kernel.Args = d.args[entry.function]
		if ids, ok := d.groupSizeIDs[entry.function]; ok {
			for i, id := range ids {
				kernel.RequiredGroupSize[i] = int(d.types.constants[id])
			}
		}
		module.Kernels = append(module.Kernels, kernel)
	}
	return &module
}
