package casefile

import (
	"errors"
	"fmt"
	"io/fs"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2/unstable"

	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/output"
	"zetest/spirv"
)

// readBuffer reads an argument whose contents are given by source, which is its values, file or count.
func (r *reader) readBuffer(table, source *value, index int, parameter spirv.Arg) (*Buffer, error) {
	typeEntry := table.entry("type")
	t, err := typeEntry.asType()
	if err != nil {
		return nil, err
	}
	if err := checkType(typeEntry, t, parameter); err != nil {
		return nil, err
	}

	buffer := &Buffer{}
	var shape []int
	switch source.key {
	case "values":
		buffer.Initial, shape, err = readList(source, t)
	case "file":
		buffer.Initial, shape, err = r.readNPY(source, t, false)
	default:
		buffer.Initial, err = readFilled(table, t, index)
	}
	if err != nil {
		return nil, err
	}
	if err := checkBufferSize(source, buffer.Initial, shape, parameter); err != nil {
		return nil, err
	}
	r.bufferBytes += buffer.Initial.Count * t.Size()
	if r.bufferBytes > mostBufferBytes {
		return nil, source.errorf("the buffers come to more than the limit of %s", humanize.IBytes(mostBufferBytes))
	}

	buffer.ULP, err = readULP(table, t)
	if err != nil {
		return nil, err
	}
	if expect := table.entry("expect"); expect != nil {
		return buffer, r.readExpected(expect, buffer)
	}
	return buffer, nil
}

func readList(list *value, t array.Type) (Data, []int, error) {
	if list.kind != unstable.Array {
		return Data{}, nil, list.mustBe("a list")
	}
	numbers, shape, err := list.asNumbers(t)
	if err != nil {
		return Data{}, nil, err
	}
	return Data{Type: t, Count: numbers.Len(), Listed: numbers.Bytes}, shape, nil
}

// readNPY takes a file of another width, such as NumPy's default of 64 bits, if its numbers fit.
func (r *reader) readNPY(name *value, t array.Type, mayRound bool) (Data, []int, error) {
	file, content, err := r.open(name)
	if err != nil {
		return Data{}, nil, err
	}
	numbers, shape, err := array.FromNPY(content)
	if err != nil {
		return Data{}, nil, name.errorf("%s: %w", file.Name, err)
	}
	mismatch := fmt.Sprintf("%s holds %s, and the type is %s", file.Name, numbers.Type, t)
	if numbers.Type.IsFloat() != t.IsFloat() { // its values might be meant, or its bits
		return Data{}, nil, name.errorf("%s: save array.astype(numpy.%s)", mismatch, t)
	}
	if _, err := numbers.Convert(t, mayRound); err != nil {
		return Data{}, nil, name.errorf("%s; %w: save array.astype(numpy.%s)", mismatch, err, t)
	}
	return Data{Type: t, Count: numbers.Len(), File: &file}, shape, nil
}

// readFilled reads a count and its fill.
func readFilled(table *value, t array.Type, index int) (Data, error) {
	countEntry := table.entry("count")
	count, err := countEntry.asWhole(1, uint64(mostBufferBytes/t.Size()))
	if err != nil {
		return Data{}, err
	}
	data := Data{Type: t, Count: int(count)}
	switch fill := table.entry("fill"); {
	case fill == nil:
		return Data{}, countEntry.errorf(`count needs fill = "zero" or fill = "random"`)
	case fill.text == "random":
		data.Random, err = readRandom(table, t, index)
		return data, err
	case fill.text != "zero":
		return Data{}, fill.mustBe(`"zero" or "random"`)
	}
	for _, key := range []string{"seed", "range"} {
		if entry := table.entry(key); entry != nil {
			return Data{}, entry.errorf(`%s does not go with fill = "zero"`, key)
		}
	}
	return data, nil
}

// readRandom seeds a buffer by its place among the arguments unless told otherwise, so that no two are alike.
func readRandom(table *value, t array.Type, index int) (*array.Random, error) {
	random := array.DefaultRandom(t, uint64(index))
	if seed := table.entry("seed"); seed != nil {
		var err error
		random.Seed, err = seed.asWhole(0, math.MaxUint64)
		if err != nil {
			return nil, err
		}
	}
	entry := table.entry("range")
	if entry == nil {
		return &random, nil
	}
	limits, _, err := entry.asNumbers(t)
	if err != nil {
		return nil, err
	}
	const advice = "range must be two finite numbers, the least and then the greatest"
	if limits.Len() != 2 {
		return nil, entry.errorf(advice)
	}
	random.Least = limits.At(0)
	random.Greatest = limits.At(1)
	if !random.Least.IsFinite() || !random.Greatest.IsFinite() || random.Greatest.Less(random.Least) {
		return nil, entry.errorf(advice)
	}
	return &random, nil
}

func readULP(table *value, t array.Type) (uint64, error) {
	entry := table.entry("ulp")
	switch {
	case entry == nil:
		return 0, nil
	case table.entry("expect") == nil:
		return 0, entry.errorf("ulp needs expect")
	case !t.IsFloat():
		return 0, entry.errorf("ulp is for floating point, and the type is %s", t)
	}
	return entry.asWhole(0, math.MaxInt64)
}

// readExpected completes a buffer.
func (r *reader) readExpected(expect *value, buffer *Buffer) (err error) {
	t := buffer.Initial.Type
	var expected Data
	switch expect.kind {
	case unstable.Array:
		expected, _, err = readList(expect, t)
	case unstable.String:
		buffer.RecordTo, err = r.recorder.claim(r, expect)
		if buffer.RecordTo != "" || err != nil {
			return err
		}
		// A reference that is more precise than the output is of use only with a tolerance.
		expected, _, err = r.readNPY(expect, t, buffer.ULP > 0)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w; --record makes it", err)
		}
	default:
		return expect.mustBe("a list, or the name of a .npy file")
	}
	if err != nil {
		return err
	}
	if expected.Count != buffer.Initial.Count {
		return expect.errorf("expect has %s, and the buffer has %s",
			output.Count(expected.Count, "value"), humanize.Comma(int64(buffer.Initial.Count)))
	}
	buffer.Expected = &expected
	return nil
}
