package spirv

// #include <spirv/unified1/spirv.h>
import "C"

import "math"

// maxSize keeps the arithmetic on sizes from overflowing. A larger type counts as one of unknown size.
const maxSize = math.MaxInt32

// A layout is how a type is passed, and how it lies in memory.
type layout struct {
	kind    ArgKind
	element Element
	// align is 0 if the size is not known.
	align int
}

// A layoutTable lays types out as OpenCL C does. A module gives the addressing
// model, decorations, constants and types before their uses.
type layoutTable struct {
	pointerSize int

	// All of these go by ID.
	packed  map[uint32]bool
	lengths map[uint32]int // the constants that are small enough to be an array's length
	layouts map[uint32]layout
}

var pointerSizes = map[uint32]int{C.SpvAddressingModelPhysical32: 4, C.SpvAddressingModelPhysical64: 8}

func newLayoutTable() *layoutTable {
	return &layoutTable{packed: map[uint32]bool{}, lengths: map[uint32]int{}, layouts: map[uint32]layout{}}
}

// visit notes what an instruction says about the layout of types.
func (t *layoutTable) visit(in instruction) {
	// A type's operands follow the opcode and the type's own ID.
	const (
		first  = 2
		second = 3
	)
	switch in.opcode {
	case C.SpvOpMemoryModel:
		addressing := in.word(1)
		t.pointerSize = pointerSizes[addressing]
	case C.SpvOpDecorate:
		target := in.word(1)
		if in.word(2) == C.SpvDecorationCPacked {
			t.packed[target] = true
		}
	case C.SpvOpGroupDecorate:
		if group := in.word(1); t.packed[group] {
			for _, target := range in.words[2:] {
				t.packed[target] = true
			}
		}
	case C.SpvOpConstant, C.SpvOpSpecConstant:
		lowWord := in.word(3)
		highWord := in.word(4)
		if highWord == 0 && lowWord <= maxSize {
			t.lengths[in.result] = int(lowWord)
		}
	case C.SpvOpTypeBool: // SPIR-V gives it no size
		t.layouts[in.result] = layout{kind: ValueArg}
	case C.SpvOpTypeInt, C.SpvOpTypeFloat:
		t.layouts[in.result] = numberLayout(in.word(first), in.opcode == C.SpvOpTypeFloat)
	case C.SpvOpTypeVector:
		t.layouts[in.result] = vectorLayout(t.layouts[in.word(first)], in.word(second))
	case C.SpvOpTypeArray:
		t.layouts[in.result] = arrayLayout(t.layouts[in.word(first)], t.lengths[in.word(second)])
	case C.SpvOpTypeStruct:
		t.layouts[in.result] = t.structLayout(in.words[first:], t.packed[in.result])
	case C.SpvOpTypePointer:
		t.layouts[in.result] = sized(PointerArg, t.pointerSize, t.pointerSize)
	case C.SpvOpTypeForwardPointer: // a struct may hold a pointer to its own type
		t.layouts[in.word(1)] = sized(PointerArg, t.pointerSize, t.pointerSize)
	case C.SpvOpTypeImage:
		t.layouts[in.result] = layout{kind: ImageArg}
	case C.SpvOpTypeSampler:
		t.layouts[in.result] = layout{kind: SamplerArg}
	}
}

// sized is the layout of a type that is no number and no vector.
func sized(kind ArgKind, size, align int) layout {
	if size == 0 || size > maxSize {
		return layout{kind: kind}
	}
	return layout{kind: kind, element: Element{Size: size}, align: align}
}

func numberLayout(bits uint32, isFloat bool) layout {
	number := layout{kind: ValueArg, element: Element{Lanes: 1, Bits: int(bits), Float: isFloat}}
	if _, isStandard := integers[bits]; isStandard {
		number.element.Size = int(bits) / 8
		number.align = number.element.Size
	}
	return number
}

func vectorLayout(component layout, lanes uint32) layout {
	if component.element.Lanes != 1 {
		return layout{kind: ValueArg}
	}
	vector := component
	vector.element.Lanes = int(lanes)
	switch lanes {
	case 2, 4, 8, 16:
		vector.element.Size *= int(lanes)
	case 3:
		vector.element.Size *= 4
	default: // OpenCL C has no such vector, and so no rule for it
		vector.element.Size = 0
	}
	vector.align = vector.element.Size
	return vector
}

func arrayLayout(item layout, length int) layout {
	return sized(ValueArg, item.element.Size*length, item.align)
}

func (t *layoutTable) structLayout(members []uint32, packed bool) layout {
	size := 0
	align := 1
	for _, id := range members {
		member := t.layouts[id]
		if member.align == 0 {
			return layout{kind: ValueArg}
		}
		if !packed {
			size = roundUp(size, member.align)
			align = max(align, member.align)
		}
		size += member.element.Size
	}
	return sized(ValueArg, roundUp(size, align), align)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// argOf is an argument of that type, with no name and no spelling. That of a pointer says nothing of its target.
func (t *layoutTable) argOf(typeID uint32) Arg {
	passed := t.layouts[typeID]
	return Arg{Kind: passed.kind, Size: passed.element.Size, Element: passed.element}
}

// elementOf describes data of that type.
func (t *layoutTable) elementOf(typeID uint32) Element { return t.layouts[typeID].element }
