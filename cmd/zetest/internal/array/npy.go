package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// A .npy file starts with a magic string, a major and a minor version, and the length of the header that follows.
const (
	majorVersionAt = len(npy.Magic)
	headerLengthAt = majorVersionAt + 2
	// NumPy itself refuses a header of over 10,000 bytes.
	mostHeaderBytes = 1 << 16
)

// typeCodes are how a header names the types, after a character for the byte order.
var typeCodes = map[string]Type{
	"i1": Int8, "i2": Int16, "i4": Int32, "i8": Int64,
	"u1": Uint8, "u2": Uint16, "u4": Uint32, "u8": Uint64,
	"f2": Float16, "f4": Float32, "f8": Float64,
	"b1": Uint8, // bool
}

const pickleAdvice = "it is a Python pickle: save the array with numpy.save"

// lookalikes are what people pass in place of a .npy file, by how the file starts.
var lookalikes = []struct{ start, advice string }{
	{"PK\x03\x04", "it is a ZIP archive, as numpy.savez and torch.save write: save one array with numpy.save"},
	{"\x80\x04\x95", pickleAdvice},
	{"\x80\x05\x95", pickleAdvice},
	{"version https://git-lfs", "it is a Git LFS pointer: fetch the real file with git lfs pull"},
}

var errDamagedHeader = errors.New("its header is damaged or cut short")

// FromNPY decodes a .npy file, whose bytes it takes over. The numbers come in the
// order of numpy.ravel, whatever their order in the file. The shape is the file's own.
func FromNPY(content []byte) (numbers Array, shape []int, err error) {
	header, data, err := splitNPY(content)
	if err != nil {
		return Array{}, nil, err
	}
	t, bigEndian, err := typeOf(header.Descr.Type)
	if err != nil {
		return Array{}, nil, err
	}
	shape = header.Descr.Shape
	if err := checkLength(shape, t, len(data)); err != nil {
		return Array{}, nil, err
	}
	numbers = Array{Type: t, Bytes: data}
	if bigEndian {
		numbers.swapBytes()
	}
	if header.Descr.Fortran {
		numbers = numbers.fromFortranOrder(shape)
	}
	return numbers, shape, nil
}

func splitNPY(content []byte) (header npy.Header, data []byte, err error) {
	if !bytes.HasPrefix(content, npy.Magic[:]) {
		return header, nil, identify(content)
	}
	if len(content) < headerLengthAt+4 {
		return header, nil, errDamagedHeader
	}
	switch major := content[majorVersionAt]; major {
	case 1:
	case 2, 3:
		// The library allocates whatever length it is told.
		if binary.LittleEndian.Uint32(content[headerLengthAt:]) > mostHeaderBytes {
			return header, nil, errDamagedHeader
		}
		// It does not know version 3, which differs only in allowing UTF-8 in the names of fields.
		content[majorVersionAt] = 2
	default:
		return header, nil, fmt.Errorf("it is in version %d of the .npy format, and only 1 to 3 are known", major)
	}
	rest := bytes.NewBuffer(content)
	header, err = readHeader(rest)
	return header, rest.Bytes(), err
}

func identify(content []byte) error {
	if len(content) == 0 {
		return errors.New("it is empty")
	}
	for _, other := range lookalikes {
		if bytes.HasPrefix(content, []byte(other.start)) {
			return errors.New(other.advice)
		}
	}
	return errors.New("it is not a .npy file: write it with numpy.save, not with tofile or savetxt")
}

func readHeader(r io.Reader) (header npy.Header, err error) {
	// The library slices a header without checking its bounds.
	defer func() {
		if recover() != nil {
			err = errDamagedHeader
		}
	}()
	reader, err := npy.NewReader(r)
	if err != nil {
		return header, errDamagedHeader
	}
	return reader.Header, nil
}

// typeOf reads a header's "descr", which is a Python string or list.
func typeOf(descr string) (t Type, bigEndian bool, err error) {
	const asBytes = "save array.view(numpy.uint8)"
	descr = strings.Trim(descr, "'")
	code := strings.TrimLeft(descr, "<>|=")
	t, known := typeCodes[code]
	switch {
	case known:
		return t, strings.HasPrefix(descr, ">"), nil
	case code == "O":
		err = errors.New("it holds pickled Python objects, not numbers: make the array with a numeric dtype")
	case strings.HasPrefix(code, "["):
		err = errors.New("it holds records, not numbers of one type: " + asBytes)
	case code == "c8" || code == "c16":
		err = errors.New("it holds complex numbers: save array.view(array.real.dtype)")
	default:
		err = fmt.Errorf("it holds the dtype %.40q, which no kernel has: convert it, or %s", descr, asBytes)
	}
	return "", false, err
}

// checkLength holds the bytes after the header against the shape.
func checkLength(shape []int, t Type, length int) error {
	if slices.Contains(shape, 0) {
		return errors.New("its array has no elements")
	}
	want := t.Size()
	for _, extent := range shape {
		if extent < 0 {
			return errDamagedHeader
		}
		if extent > length/want { // a product could overflow
			want = length + 1
			break
		}
		want *= extent
	}
	switch {
	case length < want:
		return fmt.Errorf("it is cut short: %d bytes of data are too few for %s of shape %v", length, t, shape)
	case length > want:
		return fmt.Errorf("%d bytes follow its array: save one array to a file", length-want)
	}
	return nil
}

// fromFortranOrder takes numbers whose first index runs fastest, and makes that the last.
func (a Array) fromFortranOrder(shape []int) Array {
	shape = slices.DeleteFunc(slices.Clone(shape), func(extent int) bool { return extent == 1 })
	ordered := Zeros(a.Type, a.Len())
	for from := range a.Len() {
		to := 0
		rest := from
		for _, extent := range shape {
			to = to*extent + rest%extent
			rest /= extent
		}
		ordered.Set(to, a.At(from))
	}
	return ordered
}

// NPY encodes the array as numpy.save does one of one dimension. The library's writer
// is of no use here: it panics on float16, and takes seconds for a few megabytes.
func (a Array) NPY() []byte {
	const (
		headerAt      = headerLengthAt + 2
		dataAlignment = 64
	)
	order := "<"
	if a.Type.Size() == 1 {
		order = "|"
	}
	kind := a.Type[:1] // the first letter of NumPy's name is that of its code
	header := fmt.Sprintf("{'descr': '%s%s%d', 'fortran_order': False, 'shape': (%d,), }",
		order, kind, a.Type.Size(), a.Len())
	padding := dataAlignment - (headerAt+len(header)+1)%dataAlignment
	header += strings.Repeat(" ", padding) + "\n"

	version := []byte{1, 0}
	headerLength := binary.LittleEndian.AppendUint16(nil, uint16(len(header)))
	return slices.Concat(npy.Magic[:], version, headerLength, []byte(header), a.Bytes)
}
