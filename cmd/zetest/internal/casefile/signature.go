package casefile

import (
	"fmt"
	"strings"

	"zetest/cmd/zetest/internal/array"
	"zetest/spirv"
)

// This file holds an argument against the kernel's parameter. Where the module does not tell, anything goes.

// A role is what an argument is to a kernel.
type role struct {
	noun string
	// keys say how a case gives one.
	keys string
}

var (
	bufferRole = role{noun: "a buffer", keys: "values, file or count"}
	valueRole  = role{noun: "a value", keys: "value, or fields for a struct"}
	localRole  = role{noun: "local memory", keys: "local_bytes"}
)

// roleOf is the zero role for what no case can give.
func roleOf(parameter spirv.Arg) role {
	if parameter.Kind == spirv.ValueArg {
		return valueRole
	}
	switch parameter.AddressSpace {
	case spirv.GlobalSpace, spirv.ConstantSpace, spirv.GenericSpace:
		return bufferRole
	case spirv.LocalSpace:
		return localRole
	}
	return role{}
}

func checkRole(at *value, given role, parameter spirv.Arg) error {
	const undefinedType = "?"
	switch wanted := roleOf(parameter); {
	case wanted == given || parameter.Type == undefinedType:
		return nil
	case wanted == role{}:
		return at.errorf("the kernel takes %s, which a case cannot give", parameter.Type)
	default:
		return at.errorf("%s gives %s, but the kernel takes %s: give %s",
			at.key, given.noun, parameter.Type, wanted.keys)
	}
}

func checkType(at *value, t array.Type, parameter spirv.Arg) error {
	element := parameter.Element
	mayBeVoid := parameter.Kind == spirv.PointerArg && element.Lanes == 1 && element.Bits == 8
	if element.Lanes == 0 || mayBeVoid {
		return nil
	}
	var fitting []string
	for _, candidate := range array.Types {
		if candidate.Bits() != element.Bits || candidate.IsFloat() != element.Float {
			continue
		}
		if candidate == t {
			return nil
		}
		fitting = append(fitting, fmt.Sprintf("%q", candidate))
	}
	if len(fitting) == 0 {
		return nil
	}
	return at.errorf("the type is %s, but the kernel takes %s: use %s",
		t, parameter.Type, strings.Join(fitting, " or "))
}

func checkValueSize(at *value, size int, parameter spirv.Arg) error {
	if parameter.Size == 0 || parameter.Size == size {
		return nil
	}
	return at.errorf("it has %d bytes, but the kernel takes %s, which has %d", size, parameter.Type, parameter.Size)
}

// checkBufferSize refuses data that is not a whole number of the vectors or structs that the kernel sees.
func checkBufferSize(at *value, data Data, shape []int, parameter spirv.Arg) error {
	element := parameter.Element
	inRowsOfThree := len(shape) > 1 && shape[len(shape)-1] == 3
	if element.Lanes == 3 && inRowsOfThree {
		return at.errorf("it has rows of 3, but the kernel takes %s, whose vectors take the room of 4: "+
			"add a fourth number to each row", parameter.Type)
	}
	size := data.Count * data.Type.Size()
	if element.Size == 0 || size%element.Size == 0 {
		return nil
	}
	return at.errorf("its %d bytes are not a whole number of elements: the kernel takes %s, and each has %d",
		size, parameter.Type, element.Size)
}
