package array

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/x448/float16"
)

// Number is one number of a type.
type Number struct {
	Type Type
	// Bits are as in memory. Those above the type's width are 0.
	Bits uint64
}

// mask has all of the type's bits set.
func (t Type) mask() uint64 { return math.MaxUint64 >> (64 - t.Bits()) }

func (t Type) signBit() uint64 { return 1 << (t.Bits() - 1) }

// Limits are the least and the greatest number of an integer type.
func (t Type) Limits() (least, greatest Number) {
	if t.isSignedInteger() {
		return Number{Type: t, Bits: t.signBit()}, Number{Type: t, Bits: t.signBit() - 1}
	}
	return Number{Type: t}, Number{Type: t, Bits: t.mask()}
}

// Integer gives a whole number in an integer type.
func (t Type) Integer(value *big.Int) (Number, error) {
	switch {
	case value.IsInt64():
		return Number{Type: Int64, Bits: uint64(value.Int64())}.convert(t, false)
	case value.IsUint64():
		return Number{Type: Uint64, Bits: value.Uint64()}.convert(t, false)
	}
	return Number{}, t.outOfRange(value.String())
}

// Float gives the nearest number in a floating-point type. A finite one may not become infinite.
func (t Type) Float(value float64) (Number, error) {
	nearest := t.nearest(value)
	if math.IsInf(nearest.float(), 0) && !math.IsInf(value, 0) {
		return Number{}, t.outOfRange(fmt.Sprint(value))
	}
	return nearest, nil
}

func (t Type) outOfRange(value string) error {
	if t.IsFloat() {
		return fmt.Errorf("%s is too large for %s", value, t)
	}
	least, greatest := t.Limits()
	return fmt.Errorf("%s is out of range for %s, which goes from %s to %s", value, t, least, greatest)
}

func (t Type) nearest(value float64) Number {
	switch t {
	case Float16:
		return Number{Type: t, Bits: uint64(float16.Fromfloat32(roundToOdd(value)).Bits())}
	case Float32:
		return Number{Type: t, Bits: uint64(math.Float32bits(float32(value)))}
	}
	return Number{Type: t, Bits: math.Float64bits(value)}
}

// roundToOdd narrows a value so that rounding it again gives what one rounding would. An inexact
// result has its last bit set, and so is never taken for a tie.
func roundToOdd(value float64) float32 {
	narrow := float32(value)
	if float64(narrow) == value || math.IsNaN(value) {
		return narrow
	}
	bits := math.Float32bits(narrow)
	if math.Abs(float64(narrow)) > math.Abs(value) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}

// float is the value of a floating-point number.
func (n Number) float() float64 {
	switch n.Type {
	case Float16:
		return float64(float16.Frombits(uint16(n.Bits)).Float32())
	case Float32:
		return float64(math.Float32frombits(uint32(n.Bits)))
	}
	return math.Float64frombits(n.Bits)
}

// IsFinite is false for an infinity and for a NaN.
func (n Number) IsFinite() bool {
	return !n.Type.IsFloat() || math.Abs(n.float()) <= math.MaxFloat64
}

func (n Number) isNegativeInteger() bool {
	return n.Type.isSignedInteger() && n.Bits&n.Type.signBit() != 0
}

// widened is an integer's bits in 64, with its sign.
func (n Number) widened() uint64 {
	if n.isNegativeInteger() {
		return n.Bits | ^n.Type.mask()
	}
	return n.Bits
}

// Less orders two numbers of one type.
func (n Number) Less(other Number) bool {
	switch {
	case n.Type.IsFloat():
		return n.float() < other.float()
	case n.Type.isSignedInteger():
		return int64(n.widened()) < int64(other.widened())
	}
	return n.Bits < other.Bits
}

func (n Number) convert(to Type, round bool) (Number, error) {
	if !to.IsFloat() {
		converted := Number{Type: to, Bits: n.widened() & to.mask()}
		if converted.widened() != n.widened() || converted.isNegativeInteger() != n.isNegativeInteger() {
			return Number{}, to.outOfRange(n.String())
		}
		return converted, nil
	}
	value := n.float()
	converted, err := to.Float(value)
	if err == nil && !round && converted.float() != value && !math.IsNaN(value) {
		return Number{}, fmt.Errorf("%s would be rounded in %s", n, to)
	}
	return converted, err
}

// String spells the number as TOML does, with enough digits to tell it from its neighbours.
func (n Number) String() string {
	if n.isNegativeInteger() {
		return strconv.FormatInt(int64(n.widened()), 10)
	}
	if !n.Type.IsFloat() {
		return strconv.FormatUint(n.Bits, 10)
	}
	switch value := n.float(); {
	case math.IsNaN(value):
		return "nan"
	case math.IsInf(value, 1):
		return "inf"
	case math.IsInf(value, -1):
		return "-inf"
	case value == 0: // a bare -0 would be an integer, and lose its sign
		return strconv.FormatFloat(value, 'f', 1, 64)
	default:
		return strconv.FormatFloat(value, 'g', -1, max(n.Type.Bits(), 32))
	}
}
