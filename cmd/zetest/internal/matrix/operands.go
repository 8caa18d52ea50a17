package matrix

import (
	"math"

	"github.com/x448/float16"
)

const (
	// Rows is the most rows of A that one instruction takes.
	Rows = 8
	// depthWords is how many words of a row of A, and of a column of B, one instruction takes.
	depthWords = 8
	wordBits   = 32
)

// Format is a type of the factors' elements.
type Format struct {
	Name string
	bits int
	// encode gives the bits of a value that the format holds exactly.
	encode func(value float64) uint32
}

// The formats. Int8 encodes both signed and unsigned bytes.
var (
	FP16 = Format{
		Name:   "fp16",
		bits:   16,
		encode: func(value float64) uint32 { return uint32(float16.Fromfloat32(float32(value)).Bits()) },
	}
	BF16 = Format{
		Name:   "bf16",
		bits:   16,
		encode: func(value float64) uint32 { return math.Float32bits(float32(value)) >> 16 },
	}
	Int8 = Format{
		Name:   "int8",
		bits:   8,
		encode: func(value float64) uint32 { return uint32(uint8(int(value))) },
	}
)

func (f Format) perWord() int { return wordBits / f.bits }

// Depth is how many products one instruction adds to each element of its result.
func (f Format) Depth() int { return depthWords * f.perWord() }

// PackA lays out a left factor, row after row.
func (f Format) PackA(a Dense) []uint32 {
	words := make([]uint32, len(a.Values)/f.perWord())
	for i, value := range a.Values {
		words[i/f.perWord()] |= f.inPlace(value, i)
	}
	return words
}

// PackB lays out a right factor, in which each word holds one column's elements from neighbouring rows.
func (f Format) PackB(b Dense) []uint32 {
	words := make([]uint32, len(b.Values)/f.perWord())
	for row := range b.Rows {
		for column := range b.Columns {
			words[row/f.perWord()*b.Columns+column] |= f.inPlace(b.At(row, column), row)
		}
	}
	return words
}

// inPlace is the bits of the element at this index of a string, where they lie in their word.
func (f Format) inPlace(value float64, index int) uint32 {
	return f.encode(value) << (index % f.perWord() * f.bits)
}

// Dense is a matrix on the host.
type Dense struct {
	Rows, Columns int
	// Values holds row after row.
	Values []float64
}

// New makes a matrix of the elements that a function gives.
func New(rows, columns int, element func(row, column int) float64) Dense {
	values := make([]float64, rows*columns)
	for i := range values {
		values[i] = element(i/columns, i%columns)
	}
	return Dense{Rows: rows, Columns: columns, Values: values}
}

// At is one element.
func (m Dense) At(row, column int) float64 { return m.Values[row*m.Columns+column] }

// Abs is the matrix of the elements' magnitudes.
func (m Dense) Abs() Dense {
	return New(m.Rows, m.Columns, func(row, column int) float64 { return math.Abs(m.At(row, column)) })
}

// Times is the product of m and b.
func (m Dense) Times(b Dense) Dense {
	return New(m.Rows, b.Columns, func(row, column int) float64 {
		sum := 0.0
		for term := range m.Columns {
			sum += m.At(row, term) * b.At(term, column)
		}
		return sum
	})
}

// Plus is the sum of m and c.
func (m Dense) Plus(c Dense) Dense {
	return New(m.Rows, m.Columns, func(row, column int) float64 { return m.At(row, column) + c.At(row, column) })
}
