package spirv

import "strings"

// Arg is one argument of a kernel.
type Arg struct {
	// Name is empty if the compiler dropped it.
	Name string
	// Type is spelled as in OpenCL C, such as "global const float4 *". Kernel
	// modules keep no typedefs and no signs, so a uint reads "int". A type
	// that the module does not define reads "?".
	Type string
	// Kind says what a caller passes. It is empty for any other type, such as a pipe or an undefined one.
	Kind ArgKind
	// Size is the number of bytes in a value or in a pointer itself, by the rules of OpenCL C: it
	// includes a struct's padding, and a vector of 3 is as large as one of 4. It is 0 for other
	// kinds, and where the module does not tell.
	Size int
	// AddressSpace is where a pointer points. It is empty for other kinds.
	AddressSpace AddressSpace
	// Element is the value, or what the pointer points at.
	Element Element
}

// String is the argument's declaration.
func (a Arg) String() string {
	if a.Name == "" || strings.HasSuffix(a.Type, "*") {
		return a.Type + a.Name
	}
	return a.Type + " " + a.Name
}

// ArgKind is the way in which an argument is passed.
type ArgKind string

// The kinds of argument.
const (
	// ValueArg is a number, a vector, or a struct or array that is passed by value.
	ValueArg   ArgKind = "value"
	PointerArg ArgKind = "pointer"
	ImageArg   ArgKind = "image"
	SamplerArg ArgKind = "sampler"
)

// AddressSpace is a kind of memory, named as in OpenCL C.
type AddressSpace string

// The address spaces. Intel's device-only and host-only memory are both [GlobalSpace].
const (
	GlobalSpace   AddressSpace = "global"
	ConstantSpace AddressSpace = "constant"
	LocalSpace    AddressSpace = "local"
	PrivateSpace  AddressSpace = "private"
	GenericSpace  AddressSpace = "generic"
)

// Element describes data in memory. All but Size is set only for a number or a vector of numbers.
// A module cannot tell "void *" from "char *", so both point at integers of 8 bits.
type Element struct {
	// Size is the number of bytes from one element to the next, or 0 where the module does not tell.
	Size int
	// Lanes is 1 for a number, and the number of components for a vector.
	Lanes int
	// Bits is the width of each number.
	Bits int
	// Float tells floating point from integers, whose sign a module does not keep.
	Float bool
}
