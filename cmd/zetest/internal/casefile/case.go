// Package casefile reads the files in which people describe a launch of their own kernel, and what it must give.
// It finds all that is wrong with one before any driver is loaded. docs/cases.md has the format.
package casefile

import (
	"fmt"

	"zetest/cmd/zetest/internal/array"
	"zetest/spirv"
	"zetest/ze"
)

// The limits on a case.
const (
	mostCaseBytes = 4 << 20
	mostKeys      = 10000
	// mostFileBytes is for a module or a .npy file, which may be in a wider type than its buffer.
	mostFileBytes = 512 << 20
	// mostBufferBytes is for all of a case's buffers together.
	mostBufferBytes = 256 << 20
)

// Case is one launch. It is plain data that travels to a worker, and holds the names
// of its files and not their contents, so that a suite takes the memory of one case.
type Case struct {
	// Name is that of its check.
	Name string
	// Path is the case file, as the user would type it.
	Path string

	Module     File
	BuildFlags string
	Kernel     string
	Groups     ze.Dim
	GroupSize  ze.Dim
	Arguments  []Argument

	// Capabilities and SubgroupSizes are those that the module requires, for any of its kernels.
	Capabilities  []string
	SubgroupSizes []int
	// Invalid is the first rule of SPIR-V that the module breaks, or "". Drivers take many such modules.
	Invalid string
}

// Argument is a buffer, a value or local memory. The field of its kind is set, and no other.
type Argument struct {
	// Label is how messages call it, such as "argument 2 (out)".
	Label      string
	Buffer     *Buffer
	Value      []byte
	LocalBytes int
}

func label(index int, parameter spirv.Arg) string {
	if parameter.Name == "" {
		return fmt.Sprintf("argument %d", index)
	}
	return fmt.Sprintf("argument %d (%.60s)", index, parameter.Name)
}

// Buffer is global memory.
type Buffer struct {
	Initial Data
	// Expected is nil if nothing is, and while it is to be recorded.
	Expected *Data
	ULP      uint64
	// RecordTo is the file that this run's output goes to, or "".
	RecordTo string
}

// expectsChange reports whether the buffer would fail if it were left as it starts.
func (b *Buffer) expectsChange() (bool, error) {
	if b.Expected == nil {
		return false, nil
	}
	initial, err := b.Initial.Load()
	if err != nil {
		return false, err
	}
	expected, err := b.Expected.Load()
	if err != nil {
		return false, err
	}
	return array.Differ(initial, expected, b.ULP), nil
}

// Data is the contents of a buffer. It comes from Listed, File or Random, and with none of them is all zeros.
type Data struct {
	Type   array.Type
	Count  int
	Listed []byte
	File   *File
	Random *array.Random
}

// Load gives the numbers. It fails only if their file has changed since the case was read.
func (d Data) Load() (array.Array, error) {
	switch {
	case d.Listed != nil:
		return array.Array{Type: d.Type, Bytes: d.Listed}, nil
	case d.Random != nil:
		return d.Random.Draw(d.Count), nil
	case d.File == nil:
		return array.Zeros(d.Type, d.Count), nil
	}
	content, err := d.File.Read()
	if err != nil {
		return array.Array{}, err
	}
	numbers, _, err := array.FromNPY(content)
	if err != nil {
		return array.Array{}, err
	}
	// Whether they may be rounded was settled when the case was read.
	return numbers.Convert(d.Type, true)
}
