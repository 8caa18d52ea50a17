package casefile

import (
	"math"
	"slices"

	"zetest/spirv"
)

// A form is one way to give an argument. Its key tells it from the others.
type form struct {
	key  string
	role role
	// others are the keys that may go with it.
	others []string
}

var forms = []form{
	{key: "values", role: bufferRole, others: []string{"type", "expect", "ulp"}},
	{key: "file", role: bufferRole, others: []string{"type", "expect", "ulp"}},
	{key: "count", role: bufferRole, others: []string{"type", "expect", "ulp", "fill", "seed", "range"}},
	{key: "value", role: valueRole, others: []string{"type"}},
	{key: "fields", role: valueRole},
	{key: "local_bytes", role: localRole},
}

var argumentKeys = []string{
	"type", "values", "file", "count", "fill", "seed", "range", "expect", "ulp", "value", "fields", "local_bytes",
}

func formOf(table *value) (form, error) {
	i := slices.IndexFunc(forms, func(f form) bool { return table.entry(f.key) != nil })
	if i < 0 {
		return form{}, table.errorf("it needs one of values, file, count, value, fields and local_bytes")
	}
	return forms[i], nil
}

// checkKeys refuses a key that would have no effect.
func (f form) checkKeys(table *value) error {
	for _, entry := range table.items {
		if entry.key != f.key && !slices.Contains(f.others, entry.key) {
			return entry.errorf("%s does not go with %s", entry.key, f.key)
		}
	}
	if slices.Contains(f.others, "type") && table.entry("type") == nil {
		return table.errorf("the key type is missing")
	}
	return nil
}

func (r *reader) readArgument(table *value, index int, parameter spirv.Arg) (Argument, error) {
	given, err := formOf(table)
	if err != nil {
		return Argument{}, err
	}
	entry := table.entry(given.key)
	if err := checkRole(entry, given.role, parameter); err != nil {
		return Argument{}, err
	}
	if err := given.checkKeys(table); err != nil {
		return Argument{}, err
	}

	argument := Argument{Label: label(index, parameter)}
	switch {
	case given.role == bufferRole:
		argument.Buffer, err = r.readBuffer(table, entry, index, parameter)
	case given.role == localRole:
		var size uint64
		size, err = entry.asWhole(1, math.MaxInt32)
		argument.LocalBytes = int(size)
	case given.key == "fields":
		argument.Value, err = readStruct(entry, parameter)
	default:
		argument.Value, err = readValue(table, parameter)
	}
	return argument, err
}
