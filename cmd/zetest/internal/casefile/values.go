package casefile

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"zetest/cmd/zetest/internal/array"
	"zetest/ze"
)

// This file takes the values of a document for what a key needs them to be.

// describe is how a message quotes the value.
func (v *value) describe() string {
	switch v.kind {
	case unstable.String:
		return fmt.Sprintf("the string %.60q", v.text)
	case unstable.Array:
		return "a list"
	case unstable.InlineTable:
		return "a table"
	}
	return fmt.Sprintf("%.60s", v.text)
}

func (v *value) mustBe(what string) error {
	return v.errorf("%s must be %s, not %s", v.key, what, v.describe())
}

// allowOnly refuses a table with any other key, or with one key twice.
func (v *value) allowOnly(keys []string) error {
	for _, entry := range v.items {
		if !slices.Contains(keys, entry.key) {
			return entry.errorf("unknown key %.60q; %s", entry.key, suggest(entry.key, keys))
		}
		if first := v.entry(entry.key); first != entry {
			return entry.errorf("%s was already given on line %d", entry.key, first.line)
		}
	}
	return nil
}

func (v *value) asText() (string, error) {
	if v.kind != unstable.String {
		return "", v.mustBe("a string in quotes")
	}
	if strings.ContainsRune(v.text, 0) {
		return "", v.errorf("%s holds a NUL character", v.key)
	}
	return v.text, nil
}

// asPath refuses what TOML makes of a path such as "data\new.npy".
func (v *value) asPath() (string, error) {
	path, err := v.asText()
	if err == nil && strings.ContainsFunc(path, unicode.IsControl) {
		err = v.errorf("%s has a control character in %.60q; write a path with forward slashes", v.key, path)
	}
	return path, err
}

func (v *value) asTables() ([]*value, error) {
	if v.kind == unstable.InlineTable {
		return nil, v.errorf("%s must be a list of tables, which in a heading takes double brackets", v.key)
	}
	if v.kind != unstable.Array {
		return nil, v.mustBe("a list of tables")
	}
	for _, item := range v.items {
		if item.kind != unstable.InlineTable {
			return nil, item.errorf("%s must hold tables, not %s", v.key, item.describe())
		}
	}
	return v.items, nil
}

// integer is nil for any other value.
func (v *value) integer() *big.Int {
	const mostDigits = 400 // more than a float64 has, and few enough to be read at once
	if v.kind != unstable.Integer || len(v.text) > mostDigits {
		return nil
	}
	integer, _ := new(big.Int).SetString(v.text, 0) // Go spells integers as TOML does
	return integer
}

func (v *value) asWhole(least, most uint64) (uint64, error) {
	integer := v.integer()
	if integer == nil || !integer.IsUint64() || integer.Uint64() < least || integer.Uint64() > most {
		return 0, v.mustBe(fmt.Sprintf("a whole number from %d to %d", least, most))
	}
	return integer.Uint64(), nil
}

// asDim takes one to three sizes, and makes the missing ones 1.
func (v *value) asDim() (ze.Dim, error) {
	items := v.items
	if v.kind != unstable.Array {
		items = []*value{v}
	}
	sizes := [3]int{1, 1, 1}
	if len(items) == 0 || len(items) > len(sizes) {
		return ze.Dim{}, v.errorf("%s must have 1 to 3 dimensions, not %d", v.key, len(items))
	}
	for i, item := range items {
		size, err := item.asWhole(1, math.MaxUint32)
		if err != nil {
			return ze.Dim{}, err
		}
		sizes[i] = int(size)
	}
	return dimOf(sizes), nil
}

func dimOf(sizes [3]int) ze.Dim { return ze.Dim{X: sizes[0], Y: sizes[1], Z: sizes[2]} }

func (v *value) asType() (array.Type, error) {
	name, err := v.asText()
	if err != nil {
		return "", err
	}
	if !slices.Contains(array.Types, array.Type(name)) {
		return "", v.errorf("unknown type %.60q; %s", name, suggestType(name))
	}
	return array.Type(name), nil
}

// asNumbers takes a number, a list of them, or lists of lists of one length. The shape is as in NumPy.
func (v *value) asNumbers(t array.Type) (numbers array.Array, shape []int, err error) {
	for level := v; level.kind == unstable.Array; level = level.items[0] {
		if len(level.items) == 0 {
			return array.Array{}, nil, level.errorf("%s has an empty list", v.key)
		}
		shape = append(shape, len(level.items))
	}
	leaves, err := v.appendLeaves(nil, shape)
	if err != nil {
		return array.Array{}, nil, err
	}
	numbers = array.Zeros(t, len(leaves))
	for i, leaf := range leaves {
		number, err := leaf.number(t)
		if err != nil {
			return array.Array{}, nil, leaf.errorf("in %s, %w", v.key, err)
		}
		numbers.Set(i, number)
	}
	return numbers, shape, nil
}

func (v *value) appendLeaves(leaves []*value, shape []int) ([]*value, error) {
	if len(shape) == 0 {
		return append(leaves, v), nil
	}
	if v.kind != unstable.Array || len(v.items) != shape[0] {
		return nil, v.errorf("the rows of %s differ in length, and the first has %d", v.key, shape[0])
	}
	for _, item := range v.items {
		var err error
		leaves, err = item.appendLeaves(leaves, shape[1:])
		if err != nil {
			return nil, err
		}
	}
	return leaves, nil
}

func (v *value) number(t array.Type) (array.Number, error) {
	integer := v.integer()
	switch {
	case t.IsFloat() && integer != nil && strings.ContainsAny(v.text, "xob"):
		return array.Number{}, fmt.Errorf("%s could be a %s or its bits: write it in decimal", v.describe(), t)
	case t.IsFloat() && (integer != nil || v.kind == unstable.Float):
		return parseFloat(v.text, t)
	case integer != nil:
		return t.Integer(integer)
	case !t.IsFloat() && v.kind == unstable.Bool && v.text == "true":
		return t.Integer(big.NewInt(1))
	case !t.IsFloat() && v.kind == unstable.Bool:
		return t.Integer(big.NewInt(0))
	case v.kind == unstable.Float:
		return array.Number{}, fmt.Errorf("%s is not written as an integer, and the type is %s", v.describe(), t)
	}
	return array.Number{}, fmt.Errorf("%s is not a number of type %s", v.describe(), t)
}

// parseFloat also takes an integer's text, so that "-0" keeps its sign.
func parseFloat(text string, t array.Type) (array.Number, error) {
	if strings.HasSuffix(text, "nan") {
		// Go's own NaN has another payload than that of C and NumPy.
		const quietNaN = 0x7ff8 << 48
		return t.Float(math.Float64frombits(quietNaN))
	}
	parsed, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil { // the parser has seen to the syntax
		return array.Number{}, fmt.Errorf("%.60s is too large for %s", text, t)
	}
	return t.Float(parsed)
}
