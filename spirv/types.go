package spirv

// #include <spirv/unified1/spirv.h>
import "C"

import (
	"cmp"
	"fmt"
	"strings"
)

// A spelling is built from those of its parts, so without a limit a chain of
// types would take quadratic memory.
const maxSpelling = 256

// A typeTable spells types as OpenCL C does. A module gives names, decorations
// and types before their uses, so each is spelled as it arrives.
type typeTable struct {
	// All of these go by ID.
	names      map[uint32]string
	attributes map[uint32]attribute
	constants  map[uint32]uint32
	spellings  map[uint32]string
	pointers   map[uint32]pointer

	layouts *layoutTable
}

// A pointer is the operands of an OpTypePointer.
type pointer struct{ storageClass, pointee uint32 }

// An attribute is a set of the decorations on a parameter that change how it is spelled.
type attribute uint8

const (
	zeroExtended attribute = 1 << iota
	byValue
	noAlias
	noWrite
)

var (
	parameterAttributes = map[uint32]attribute{
		C.SpvFunctionParameterAttributeZext:    zeroExtended,
		C.SpvFunctionParameterAttributeByVal:   byValue,
		C.SpvFunctionParameterAttributeNoAlias: noAlias,
		C.SpvFunctionParameterAttributeNoWrite: noWrite,
	}
	plainTypes = map[uint16]string{
		C.SpvOpTypeVoid:        "void",
		C.SpvOpTypeBool:        "bool",
		C.SpvOpTypeSampler:     "sampler_t",
		C.SpvOpTypeEvent:       "event_t",
		C.SpvOpTypeDeviceEvent: "clk_event_t",
		C.SpvOpTypeReserveId:   "reserve_id_t",
		C.SpvOpTypeQueue:       "queue_t",
	}
	integers      = map[uint32]string{8: "char", 16: "short", 32: "int", 64: "long"}
	floats        = map[uint32]string{16: "half", 32: "float", 64: "double"}
	addressSpaces = map[uint32]AddressSpace{
		C.SpvStorageClassCrossWorkgroup:  GlobalSpace,
		C.SpvStorageClassDeviceOnlyINTEL: GlobalSpace,
		C.SpvStorageClassHostOnlyINTEL:   GlobalSpace,
		C.SpvStorageClassWorkgroup:       LocalSpace,
		C.SpvStorageClassUniformConstant: ConstantSpace,
		C.SpvStorageClassFunction:        PrivateSpace,
		C.SpvStorageClassGeneric:         GenericSpace,
	}
	accessQualifiers = map[uint32]string{
		C.SpvAccessQualifierReadOnly:  "read_only ",
		C.SpvAccessQualifierWriteOnly: "write_only ",
		C.SpvAccessQualifierReadWrite: "read_write ",
	}
	dimensions = map[uint32]string{
		C.SpvDim1D:     "1d",
		C.SpvDim2D:     "2d",
		C.SpvDim3D:     "3d",
		C.SpvDimBuffer: "1d_buffer",
	}
)

func newTypeTable() typeTable {
	return typeTable{
		names:      map[uint32]string{},
		attributes: map[uint32]attribute{},
		constants:  map[uint32]uint32{},
		spellings:  map[uint32]string{},
		pointers:   map[uint32]pointer{},
		layouts:    newLayoutTable(),
	}
}

// visit notes what an instruction says about names, constants or types.
func (t typeTable) visit(in instruction) {
	t.layouts.visit(in)
	switch in.opcode {
	case C.SpvOpName:
		target := in.word(1)
		t.names[target] = in.text(2)
	case C.SpvOpDecorate:
		target := in.word(1)
		decoration := in.word(2)
		if decoration == C.SpvDecorationFuncParamAttr {
			t.attributes[target] |= parameterAttributes[in.word(3)]
		}
	case C.SpvOpGroupDecorate:
		group := in.word(1)
		for _, target := range in.words[2:] {
			t.attributes[target] |= t.attributes[group]
		}
	case C.SpvOpConstant, C.SpvOpSpecConstant:
		lowWord := in.word(3)
		t.constants[in.result] = lowWord
	case C.SpvOpTypePointer:
		p := pointer{storageClass: in.word(2), pointee: in.word(3)}
		t.pointers[in.result] = p
		t.define(in.result, t.spellPointer(p, ""))
	default:
		t.define(in.result, t.spellDefinition(in))
	}
}

// define keeps the spelling of a type, unless it is empty.
func (t typeTable) define(id uint32, spelling string) {
	if len(spelling) > maxSpelling {
		spelling = strings.ToValidUTF8(spelling[:maxSpelling], "") + "..."
	}
	if spelling != "" {
		t.spellings[id] = spelling
	}
}

// spell gives "?" for a type that the module has not defined.
func (t typeTable) spell(id uint32) string { return cmp.Or(t.spellings[id], "?") }

// spellDefinition is empty for an instruction that defines no type of OpenCL C.
func (t typeTable) spellDefinition(in instruction) string {
	// A type's operands follow the opcode and the type's own ID.
	const (
		first  = 2
		second = 3
	)
	switch in.opcode {
	case C.SpvOpTypeInt:
		width := in.word(first)
		return cmp.Or(integers[width], fmt.Sprintf("_BitInt(%d)", width))
	case C.SpvOpTypeFloat:
		width := in.word(first)
		return floats[width]
	case C.SpvOpTypeVector:
		component := t.spell(in.word(first))
		count := in.word(second)
		return fmt.Sprintf("%s%d", component, count)
	case C.SpvOpTypeArray:
		element := t.spell(in.word(first))
		length := t.constants[in.word(second)]
		return fmt.Sprintf("%s[%d]", element, length)
	case C.SpvOpTypeStruct:
		return spellRecord(t.names[in.result])
	case C.SpvOpTypeOpaque:
		return spellRecord(in.text(first))
	case C.SpvOpTypeImage:
		return spellImage(in)
	case C.SpvOpTypePipe:
		return accessQualifiers[in.word(first)] + "pipe"
	}
	return plainTypes[in.opcode]
}

// spellRecord undoes LLVM's naming, such as "union.pixel".
func spellRecord(name string) string {
	name = name[:min(len(name), maxSpelling)]
	for _, keyword := range []string{"struct", "union", "class"} {
		if tag, ok := strings.CutPrefix(name, keyword+"."); ok {
			return keyword + " " + tag
		}
	}
	return strings.TrimSpace("struct " + name)
}

func spellImage(in instruction) string {
	const (
		dimensionWord    = 3
		depthWord        = 4
		arrayedWord      = 5
		multisampledWord = 6
		accessWord       = 9
	)
	name := "image" + dimensions[in.word(dimensionWord)]
	if in.word(arrayedWord) == 1 {
		name += "_array"
	}
	if in.word(multisampledWord) == 1 {
		name += "_msaa"
	}
	if in.word(depthWord) == 1 {
		name += "_depth"
	}
	return accessQualifiers[in.word(accessWord)] + name + "_t"
}

// spellPointer applies the qualifier, which is empty or ends in a space, to what p points at.
func (t typeTable) spellPointer(p pointer, qualifier string) string {
	qualifiers := qualifier
	if space := addressSpaces[p.storageClass]; space != "" && space != GenericSpace {
		qualifiers = string(space) + " " + qualifier
	}
	if _, nested := t.pointers[p.pointee]; nested {
		return t.spell(p.pointee) + qualifiers + "*"
	}
	return qualifiers + t.spell(p.pointee) + " *"
}

// arg describes a kernel's parameter.
func (t typeTable) arg(id, typeID uint32) Arg {
	arg := t.layouts.argOf(typeID)
	p, isPointer := t.pointers[typeID]
	switch {
	case isPointer && t.attributes[id]&byValue != 0:
		arg = t.layouts.argOf(p.pointee)
	case isPointer:
		arg.AddressSpace = addressSpaces[p.storageClass]
		arg.Element = t.layouts.elementOf(p.pointee)
	}
	arg.Name = t.names[id]
	arg.Type = t.spellParameter(id, typeID)
	return arg
}

// spellParameter lets a parameter's attributes bring back some of what its type has lost.
func (t typeTable) spellParameter(id, typeID uint32) string {
	has := func(a attribute) bool { return t.attributes[id]&a != 0 }
	spelling := t.spell(typeID)
	p, isPointer := t.pointers[typeID]
	if !isPointer {
		isNarrow := spelling == "char" || spelling == "short"
		if isNarrow && has(zeroExtended) {
			return "u" + spelling
		}
		return spelling
	}
	if has(byValue) {
		return t.spell(p.pointee)
	}
	if has(noWrite) && p.storageClass != C.SpvStorageClassUniformConstant {
		spelling = t.spellPointer(p, "const ")
	}
	if has(noAlias) {
		spelling += "restrict"
	}
	return spelling
}
