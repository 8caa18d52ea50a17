package casefile

import (
	"math/bits"

	"zetest/cmd/zetest/internal/array"
	"zetest/spirv"
)

// readValue gives the bytes of a number, a vector, or a struct whose numbers are all of one type.
func readValue(table *value, parameter spirv.Arg) ([]byte, error) {
	numbers, err := readTypedValue(table)
	if err != nil {
		return nil, err
	}
	if err := checkType(table.entry("type"), numbers.Type, parameter); err != nil {
		return nil, err
	}
	content := numbers.Bytes
	if parameter.Element.Lanes == 3 && numbers.Len() == 3 { // it takes the room of 4
		content = padded(content, 4*numbers.Type.Size())
	}
	return content, checkValueSize(table.entry("value"), len(content), parameter)
}

// readTypedValue reads a table that has both a type and a value.
func readTypedValue(table *value) (array.Array, error) {
	t, err := table.entry("type").asType()
	if err != nil {
		return array.Array{}, err
	}
	numbers, _, err := table.entry("value").asNumbers(t)
	return numbers, err
}

// readStruct lays fields out as C does.
func readStruct(fields *value, parameter spirv.Arg) ([]byte, error) {
	tables, err := fields.asTables()
	if err != nil {
		return nil, err
	}
	if len(tables) == 0 {
		return nil, fields.errorf("fields has an empty list")
	}
	var content []byte
	widestAlign := 1
	for _, table := range tables {
		field, align, err := readField(table)
		if err != nil {
			return nil, err
		}
		content = append(padded(content, align), field...)
		widestAlign = max(widestAlign, align)
	}
	content = padded(content, widestAlign)
	return content, checkValueSize(fields, len(content), parameter)
}

func readField(table *value) (content []byte, align int, err error) {
	const widestVector = 128
	if err := table.allowOnly([]string{"type", "value", "align"}); err != nil {
		return nil, 0, err
	}
	if table.entry("type") == nil || table.entry("value") == nil {
		return nil, 0, table.errorf("a field needs a type and a value")
	}
	numbers, err := readTypedValue(table)
	if err != nil {
		return nil, 0, err
	}
	entry := table.entry("align")
	if entry == nil {
		return numbers.Bytes, numbers.Type.Size(), nil
	}
	given, err := entry.asWhole(1, widestVector)
	if err == nil && bits.OnesCount64(given) != 1 {
		err = entry.mustBe("a power of two")
	}
	return numbers.Bytes, int(given), err
}

// padded adds zeros up to a multiple of align.
func padded(content []byte, align int) []byte {
	missing := (align - len(content)%align) % align
	return append(content, make([]byte, missing)...)
}
