package program

import (
	"encoding/binary"
	"slices"
)

// Kernel is one of kernels/program.cl. Each takes a target, a source and a number of spins, and then its values.
type Kernel struct {
	Name string
	// Sizes has the bytes of each value.
	Sizes []int
}

// Kernels differ only in their values, and the plainest is first. None passes the 1 KiB of arguments
// that every OpenCL device takes.
var Kernels = []Kernel{
	{Name: "stir", Sizes: []int{wordBytes}},
	{Name: "stir_each_size", Sizes: []int{1, 8, 2, 16, 4, 32, 1, 64, 128}},
	{Name: "stir_many", Sizes: slices.Repeat([]int{wordBytes}, 128)},
	{Name: "stir_struct", Sizes: []int{1000}},
}

// leadingArguments come before a kernel's values.
const leadingArguments = 3

func (k Kernel) valueBytes() int {
	total := 0
	for _, size := range k.Sizes {
		total += size
	}
	return total
}

// Values splits the data of a Launch into its arguments.
func (c Command) Values() [][]byte {
	var values [][]byte
	rest := c.Data
	for _, size := range Kernels[c.Kernel].Sizes {
		values = append(values, rest[:size])
		rest = rest[size:]
	}
	return values
}

// Spins is a Launch's third argument.
func (c Command) Spins() uint32 {
	// This should keep a GPU's thread for tens of microseconds, which is several times what starting a kernel takes.
	const slowSpins = 4096
	if c.Slow {
		return slowSpins
	}
	return 0
}

// key is what the kernels make of their values and spins. Its numbers are arbitrary.
func (c Command) key() uint32 {
	var key uint32
	for _, value := range c.Values() {
		for part := range slices.Chunk(value, wordBytes) {
			var word [wordBytes]byte
			copy(word[:], part)
			key = key*31 + binary.LittleEndian.Uint32(word[:])
		}
	}
	for spin := range c.Spins() {
		key = (key^key>>15)*2654435761 + spin
	}
	return key
}

// stir is the host's copy of the kernels. from is nil for a null pointer.
func stir(c Command, to, from []byte) {
	const idBits = 10
	key := c.key()
	at := 0
	for z := range c.Count[2] * c.Group[2] {
		for y := range c.Count[1] * c.Group[1] {
			rowKey := key + uint32(y%c.Group[1])<<idBits + uint32(z%c.Group[2])<<(2*idBits)
			for range c.Count[0] {
				for x := range uint32(c.Group[0]) {
					word := binary.LittleEndian.Uint32(to[at:])*3 + rowKey + x
					if from != nil {
						word += binary.LittleEndian.Uint32(from[at:])
					}
					binary.LittleEndian.PutUint32(to[at:], word)
					at += wordBytes
				}
			}
		}
	}
}
