package array_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/array"
)

// saved is a file that NumPy wrote.
func saved(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

var oneDimensional = []array.Type{
	array.Int8, array.Uint16, array.Int64, array.Uint64, array.Float16, array.Float32, array.Float64,
}

func TestEveryWayToSaveAnArrayReadsTheSame(t *testing.T) {
	const want = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23"
	names := []string{"cube", "fortran", "big-endian", "version2", "version3"}
	for _, each := range oneDimensional {
		names = append(names, string(each))
	}
	for _, name := range names {
		numbers, _, err := array.FromNPY(saved(name + ".npy"))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		zero, rest, _ := strings.Cut(spell(numbers), " ")
		if strings.TrimSuffix(zero, ".0") != "0" || rest != want {
			t.Errorf("%s: got %s", name, spell(numbers))
		}
	}
	for name, want := range map[string]string{"scalar.npy": "2.5", "bool.npy": "1 0 1"} {
		numbers, _, err := array.FromNPY(saved(name))
		if err != nil || spell(numbers) != want {
			t.Errorf("%s: got %v, %v", name, numbers, err)
		}
	}
}

func TestWeWriteTheBytesThatNumPyDoes(t *testing.T) {
	for _, each := range oneDimensional {
		want := saved(string(each) + ".npy")
		numbers, _, err := array.FromNPY(bytes.Clone(want))
		if err != nil || numbers.Type != each || !bytes.Equal(numbers.NPY(), want) {
			t.Errorf("%s: error %v, and the file is %q", each, err, numbers.NPY())
		}
	}
}

func TestOtherFilesAreRefusedWithTheCause(t *testing.T) {
	good := saved("float32.npy")
	edited := func(old, replacement string) []byte {
		return bytes.Replace(good, []byte(old), []byte(replacement), 1)
	}
	const shape = "(24,), }                    "
	cases := []struct {
		content []byte
		want    string
	}{
		{saved("archive.npz"), "numpy.savez"},
		{saved("objects.npy"), "pickled Python objects"},
		{saved("records.npy"), "records"},
		{saved("complex.npy"), "complex numbers"},
		{saved("strings.npy"), `dtype "<U1"`},
		{saved("no-elements.npy"), "no elements"},
		{nil, "empty"},
		{[]byte("1.0 2.0\n"), "not a .npy file"},
		{good[:len(good)-1], "cut short: 95 bytes"},
		{good[:40], "header is damaged"},
		{slices.Concat(good, good), "224 bytes follow"},
		{edited("NUMPY\x01", "NUMPY\x04"), "version 4"},
		{edited("NUMPY\x01", "NUMPY\x02"), "header is damaged"},
		{edited(shape, "(-24,), }                   "), "header is damaged"},
		{edited(shape, "(4611686018427387928,), }   "), "cut short"},
	}
	for _, c := range cases {
		_, _, err := array.FromNPY(bytes.Clone(c.content))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzFromNPY(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.np?")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		numbers, _, err := array.FromNPY(bytes.Clone(content))
		if err != nil {
			return
		}
		again, _, err := array.FromNPY(numbers.NPY())
		if err != nil || again.Type != numbers.Type || !bytes.Equal(again.Bytes, numbers.Bytes) {
			t.Errorf("%v came back as %v, %v", numbers, again, err)
		}
	})
}
