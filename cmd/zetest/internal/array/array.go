// Package array holds numbers of one type as a device does: it makes, converts and compares
// them, and moves them to and from NumPy's files.
package array

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Type is a type of number, named as in NumPy.
type Type string

// The types.
const (
	Int8    Type = "int8"
	Int16   Type = "int16"
	Int32   Type = "int32"
	Int64   Type = "int64"
	Uint8   Type = "uint8"
	Uint16  Type = "uint16"
	Uint32  Type = "uint32"
	Uint64  Type = "uint64"
	Float16 Type = "float16"
	Float32 Type = "float32"
	Float64 Type = "float64"
)

// Types lists them all.
var Types = []Type{Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Float16, Float32, Float64}

// Size is the number of bytes in one number. It is 0 for what is no type.
func (t Type) Size() int {
	switch t {
	case Int8, Uint8:
		return 1
	case Int16, Uint16, Float16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// Bits is the width of one number.
func (t Type) Bits() int { return 8 * t.Size() }

// IsFloat tells floating point from integers.
func (t Type) IsFloat() bool { return t == Float16 || t == Float32 || t == Float64 }

func (t Type) isSignedInteger() bool { return t == Int8 || t == Int16 || t == Int32 || t == Int64 }

// Array is numbers in a row.
type Array struct {
	Type Type
	// Bytes are little-endian.
	Bytes []byte
}

// Zeros is n numbers that are all 0.
func Zeros(t Type, n int) Array { return Array{Type: t, Bytes: make([]byte, n*t.Size())} }

// Len is the number of numbers.
func (a Array) Len() int { return len(a.Bytes) / a.Type.Size() }

// At is the number at an index.
func (a Array) At(i int) Number {
	size := a.Type.Size()
	var word [8]byte
	copy(word[:], a.Bytes[i*size:(i+1)*size])
	return Number{Type: a.Type, Bits: binary.LittleEndian.Uint64(word[:])}
}

// Set puts a number of the array's own type at an index.
func (a Array) Set(i int, n Number) {
	size := a.Type.Size()
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], n.Bits)
	copy(a.Bytes[i*size:], word[:size])
}

// Convert gives the array in another type of its kind, integer or floating point. An error
// names the first number that would change. With round, one that only loses precision may.
func (a Array) Convert(to Type, round bool) (Array, error) {
	if a.Type == to {
		return a, nil
	}
	converted := Zeros(to, a.Len())
	for i := range a.Len() {
		number, err := a.At(i).convert(to, round)
		if err != nil {
			return Array{}, fmt.Errorf("at index %d, %w", i, err)
		}
		converted.Set(i, number)
	}
	return converted, nil
}

func (a Array) swapBytes() {
	for number := range slices.Chunk(a.Bytes, a.Type.Size()) {
		slices.Reverse(number)
	}
}
