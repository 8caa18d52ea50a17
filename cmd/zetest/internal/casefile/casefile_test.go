package casefile_test

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"zetest/cmd/zetest/internal/array"
	"zetest/cmd/zetest/internal/casefile"
	"zetest/kernels"
	"zetest/spirv"
)

func must[V any](value V, err error) V {
	try(err)
	return value
}

func try(err error) {
	if err != nil {
		panic(err)
	}
}

const saxpy = `module = "k.spv"
kernel = "saxpy"
groups = [2]
group_size = [2]

[[argument]]
type = "float32"
values = [1, 2.5, -0, 4e0]
expect = [3, 4, 5, 6]
ulp = 2

[[argument]]
type = "float32"
count = 4
fill = "random"

[[argument]]
type = "float32"
value = 2
`

const byValue = `module = "k.spv"
kernel = "by_value"
groups = 1
group_size = 1
[[argument]]
type = "uint64"
values = [18446744073709551615]
expect = [0xffff_ffff_ffff_fffe]
[[argument]]
type = "int32"
value = [1, 2, -1]
[[argument]]
fields = [{type = "int8", value = true}, {type = "uint64", value = 2}, {type = "int16", value = 3}]
[[argument]]
[[argument.fields]]
type = "int8"
value = 4
[[argument.fields]]
type = "int32"
value = 5
align = 1
`

const reverse = `module = "k.spv"
kernel = "reverse"
groups = [1]
argument = [
  {type = "int32", count = 4, fill = "zero", expect = [4, 3, 2, 1]},
  {type = "uint32", values = [[1, 2], [3, 4]]},
  {local_bytes = 16},
]
`

const narrow = `module = "k.spv"
kernel = "narrow"
groups = [1]
group_size = [1]
argument = [
  {type = "float16", values = [0], expect = [3]},
  {type = "float32", values = [1, 2, 3, 0]},
]
`

func write(path, content string) {
	try(os.MkdirAll(filepath.Dir(path), 0o755))
	try(os.WriteFile(path, []byte(content), 0o644))
}

func writeNPY(path string, t array.Type, values ...float64) {
	numbers := array.Zeros(t, len(values))
	for i, value := range values {
		numbers.Set(i, array.Number{Type: t, Bits: uint64(value)})
		if t.IsFloat() {
			numbers.Set(i, must(t.Float(value)))
		}
	}
	write(path, string(numbers.NPY()))
}

// enterFolder goes to a new folder that has the module and a few arrays.
func enterFolder(t testing.TB) {
	t.Chdir(t.TempDir())
	write("k.spv", string(must(kernels.Module("case_file").SPIRV())))
	writeNPY("exact.npy", array.Float64, 3, 4, 5, 6)
	writeNPY("precise.npy", array.Float64, 3, 4, 5, 6.1)
	writeNPY("integers.npy", array.Int64, 3, 4, 5, 6)
}

func readAll(recording casefile.Recording, paths ...string) ([]*casefile.Case, error) {
	suite, err := casefile.Open(paths)
	if err != nil {
		return nil, err
	}
	tools := casefile.Tools{Describe: spirv.Describe, Validate: spirv.Validate}
	return suite.Read(casefile.Options{Recording: recording, Tools: tools})
}

func read(text string) (*casefile.Case, error) {
	write("c.toml", text)
	cases, err := readAll(casefile.RecordNothing, "c.toml")
	if err != nil {
		return nil, err
	}
	return cases[0], nil
}

// edit replaces the first match, which must exist.
func edit(text, old, replacement string) string {
	if !strings.Contains(text, old) {
		panic("no " + old)
	}
	return strings.Replace(text, old, replacement, 1)
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestEveryWayToSaveACaseReadsTheSame(t *testing.T) {
	enterFolder(t)
	want := must(read(saxpy))
	forms := []string{
		"\ufeff" + strings.ReplaceAll(saxpy, "\n", "\r\n"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saxpy)),
		strings.ReplaceAll(saxpy, "\n", " # a comment\n\t"),
		strings.ReplaceAll(saxpy, `"`, `'`),
		edit(saxpy, "groups = [2]", `"groups" = [2, 1, 1]`),
		edit(saxpy, "[1, 2.5, -0, 4e0]", "[\n[+1.0, 25e-1],\n[-0.0, 0.000_4e4],\n]"),
	}
	for _, form := range forms {
		got, err := read(form)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", form, err, diff)
		}
	}
}

func TestValuesAreLaidOutAsTheKernelTakesThem(t *testing.T) {
	enterFolder(t)
	arguments := must(read(byValue)).Arguments
	got := [][]byte{arguments[0].Buffer.Initial.Listed, arguments[1].Value, arguments[2].Value, arguments[3].Value}
	want := [][]byte{
		bytes.Repeat([]byte{255}, 8),
		{1, 0, 0, 0, 2, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 0},
		{1, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0},
		{4, 5, 0, 0, 0},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAWiderFileGivesWhatAListDoes(t *testing.T) {
	enterFolder(t)
	for name, list := range map[string]string{`"exact.npy"`: "[3, 4, 5, 6]", `"precise.npy"`: "[3, 4, 5, 6.1]"} {
		load := func(expect string) array.Array {
			return must(must(read(edit(saxpy, "[3, 4, 5, 6]", expect))).Arguments[0].Buffer.Expected.Load())
		}
		if diff := cmp.Diff(load(list), load(name)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRandomBuffersGoByTheirPlaceUnlessSeeded(t *testing.T) {
	enterFolder(t)
	for key, seed := range map[string]uint64{"": 1, "seed = 9\n": 9} {
		got := must(must(read(edit(saxpy, "count", key+"count"))).Arguments[1].Buffer.Initial.Load())
		if diff := cmp.Diff(array.DefaultRandom(array.Float32, seed).Draw(4), got); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestMistakesGetTheirLineAndCause(t *testing.T) {
	enterFolder(t)
	module := must(os.ReadFile("k.spv"))
	write("cut.spv", string(module[:len(module)/8*4+2]))
	write("program", elf.ELFMAG)
	write("huge.npy", "")
	try(os.Truncate("huge.npy", 512<<20+1))
	const values = "values = [1, 2.5, -0, 4e0]"
	mistakes := []struct{ text, old, replacement, want string }{
		{saxpy, `"saxpy"`, `saxpy`, ":2: not valid TOML at column 10"},
		{saxpy, `"saxpy"`, "“saxpy”", ":2: not valid TOML at column 10: unexpected character U+201C"},
		{saxpy, saxpy, "", ": it is empty"},
		{saxpy, "\n", strings.Repeat("\na = 1\n", 10000), ": it has more than the limit of 10000 keys"},
		{saxpy, "group_size", "groupsize", `:4: unknown key "groupsize"; did you mean "group_size"?`},
		{saxpy, "expect", "expected", `:9: unknown key "expected"; did you mean "expect"?`},
		{saxpy, "ulp", "rtol", `:10: unknown key "rtol"; did you mean "ulp"?`},
		{saxpy, "[[argument]]", "[[arguments]]", `:6: unknown key "arguments"; did you mean "argument"?`},
		{saxpy, "ulp = 2", "ulp = 2\nulp = 3", ":11: ulp was already given on line 10"},
		{saxpy, "ulp = 2", `build_flags = ""`, ":10: build_flags must come before the first [[argument]]"},
		{saxpy, "groups = [2]", "", ": the key groups is missing"},
		{saxpy, "group_size = [2]", "", ": the key group_size is missing"},
		{saxpy, "[2]", "[2, 0]", ":3: groups must be a whole number from 1 to 4294967295, not 0"},
		{saxpy, "[2]", "[1, 1, 1, 1]", ":3: groups must have 1 to 3 dimensions, not 4"},
		{saxpy, "k.spv", "gone.spv", `:1: cannot read "gone.spv": no such file`},
		{saxpy, "k.spv", "exact.npy", ":1: exact.npy: it is not a SPIR-V binary"},
		{saxpy, "k.spv", "program", ":1: program: it is an ELF file, not a SPIR-V binary; a SYCL program writes"},
		{saxpy, "k.spv", `data\new.spv`, `:1: module has a control character in "data\new.spv"`},
		{saxpy, "k.spv", "cut.spv", ":1: cut.spv: SPIRV-Tools cannot read it: truncated"},
		{saxpy, "k.spv", "/dev/zero", `:1: cannot read "/dev/zero": it is not a regular file`},
		{saxpy, `"saxpy"`, `"sapxy"`, `:2: k.spv has no kernel "sapxy"; did you mean "saxpy"?`},
		{saxpy, `"saxpy"`, `"narrow"`, ":17: the case has 3 arguments, and the kernel takes 2: narrow(global half"},
		{saxpy, `"saxpy"`, `"by_value"`, ":2: the case has 3 arguments, and the kernel takes 4"},
		{saxpy, `"float32"`, `"float"`, `:7: argument 0 (y): unknown type "float"; did you mean "float32"?`},
		{saxpy, `"float32"`, `"float4"`, `:7: argument 0 (y): unknown type "float4"; for a vector`},
		{saxpy, `"float32"`, `"int32"`, ":7: argument 0 (y): the type is int32, but the kernel takes global float *"},
		{saxpy, `type = "float32"`, "", ":6: argument 0 (y): the key type is missing"},
		{saxpy, values, "", ":6: argument 0 (y): it needs one of values, file, count"},
		{saxpy, "values", "value", ":8: argument 0 (y): value gives a value, but the kernel takes global float *"},
		{saxpy, "ulp", "count", ":10: argument 0 (y): count does not go with values"},
		{saxpy, "2.5", "\n\n1e39", ":10: argument 0 (y): in values, 1e+39 is too large for float32"},
		{saxpy, "2.5", `"2.5"`, `:8: argument 0 (y): in values, the string "2.5" is not a number`},
		{saxpy, "2.5", "0x3f800000", ":8: argument 0 (y): in values, 0x3f800000 could be a float32 or its bits"},
		{saxpy, values, "values = []", ":8: argument 0 (y): values has an empty list"},
		{saxpy, values, `file = "gone.npy"`, `:8: argument 0 (y): cannot read "gone.npy": no such file`},
		{saxpy, values, `file = "k.spv"`, ":8: argument 0 (y): k.spv: it is not a .npy file"},
		{saxpy, values, `file = "huge.npy"`, `:8: argument 0 (y): cannot read "huge.npy": it is larger than the limit`},
		{saxpy, values, `file = "integers.npy"`, ":8: argument 0 (y): integers.npy holds int64, and the type is"},
		{saxpy, values, `file = "precise.npy"`, ":8: argument 0 (y): precise.npy holds float64, and the type is " +
			"float32; at index 3, 6.1 would be rounded"},
		{saxpy, "[3, 4, 5, 6]\nulp = 2", `"precise.npy"`, ":9: argument 0 (y): precise.npy holds float64"},
		{saxpy, "[3, 4, 5, 6]", "[3]", ":9: argument 0 (y): expect has 1 value, and the buffer has 4"},
		{saxpy, "[3, 4, 5, 6]", `"w.npy"`, `:9: argument 0 (y): cannot read "w.npy": no such file or directory; ` +
			"--record makes it"},
		{saxpy, "expect = [3, 4, 5, 6]\nulp = 2", "", ": the case expects nothing"},
		{saxpy, "[3, 4, 5, 6]", "[1, 2.5, 0, 4.0000005]", ":9: every expect matches what its buffer starts as"},
		{reverse, "[4, 3, 2, 1]", "[0, 0, 0, 0]", ":5: every expect matches what its buffer starts as"},
		{saxpy, "expect = [3, 4, 5, 6]", "", ":10: argument 0 (y): ulp needs expect"},
		{saxpy, "ulp = 2", "ulp = 0.5", ":10: argument 0 (y): ulp must be a whole number"},
		{saxpy, `fill = "random"`, "", ":14: argument 1 (x): count needs fill"},
		{saxpy, `"random"`, `"ones"`, `:15: argument 1 (x): fill must be "zero" or "random", not the string "ones"`},
		{saxpy, `"random"`, "'zero'\nseed = 1", ":16: argument 1 (x): seed does not go with fill"},
		{saxpy, `"random"`, "'random'\nrange = [1, 0]", ":16: argument 1 (x): range must be two finite numbers"},
		{saxpy, `"random"`, "'random'\nrange = [0, inf]", ":16: argument 1 (x): range must be two finite numbers"},
		{saxpy, "count = 4", "count = 67108864", ":14: argument 1 (x): the buffers come to more than the limit"},
		{saxpy, "count = 4", "count = 4611686018427387904", ":14: argument 1 (x): count must be a whole number"},
		{saxpy, "value = 2", "values = [2]", ":19: argument 2 (a): values gives a buffer, but the kernel takes float"},
		{saxpy, "value = 2", "value = [2, 3]", ":19: argument 2 (a): it has 8 bytes, but the kernel takes float"},
		{byValue, "615]", "616]", ":7: argument 0 (out): in values, 18446744073709551616 is out of range for uint64"},
		{byValue, "-1]", "0xffffffff]", ":11: argument 1 (vector): in value, 4294967295 is out of range for int32"},
		{byValue, "-1]", "1.0]", ":11: argument 1 (vector): in value, 1.0 is not written as an integer"},
		{byValue, "fffe]", "fffe]\nulp = 1", ":9: argument 0 (out): ulp is for floating point"},
		{byValue, "align = 1", "", ":15: argument 3 (packed): it has 8 bytes, but the kernel takes struct Packed"},
		{byValue, "align = 1", "align = 3", ":21: argument 3 (packed): align must be a power of two"},
		{byValue, "value = 5", "valeu = 5", `:20: argument 3 (packed): unknown key "valeu"`},
		{reverse, "[1]", "[1]\ngroup_size = [4]", ":4: the kernel requires group_size = [2, 2, 1]"},
		{reverse, "[3, 4]]", "[3]]", ":6: argument 1 (in): the rows of values differ in length"},
		{reverse, "local_bytes = 16", "count = 4", ":7: argument 2 (scratch): count gives a buffer, but the kernel " +
			"takes local int *: give local_bytes"},
		{narrow, "3, 0]", "3]", ":7: argument 1 (in): its 12 bytes are not a whole number of elements"},
		{narrow, "[1, 2, 3, 0]", "[[1,2,3], [1,2,3], [1,2,3], [1,2,3]]", ":7: argument 1 (in): it has rows of 3"},
		{saxpy, "\n", "\n#" + strings.Repeat(" ", 4<<20), ": it is larger than the limit of 4.0 MiB"},
	}
	for _, m := range mistakes {
		_, err := read(edit(m.text, m.old, m.replacement))
		expectError(t, err, "c.toml"+m.want)
	}
}

func TestAnUnchangedBufferMayBeExpectedBesideOneThatChanges(t *testing.T) {
	enterFolder(t)
	unchangedFirst := edit(reverse, "[4, 3, 2, 1]", "[0, 0, 0, 0]")
	if _, err := read(edit(unchangedFirst, "[3, 4]]", "[3, 4]], expect = [1, 2, 3, 5]")); err != nil {
		t.Error(err)
	}
}

// changeModule rewrites k.spv by way of its assembly text.
func changeModule(old, replacement string) {
	text := must(spirv.Disassemble(must(os.ReadFile("k.spv"))))
	write("k.spv", string(must(spirv.Assemble(edit(text, old, replacement)))))
}

func TestADemangledNameLeadsToTheMangledOne(t *testing.T) {
	enterFolder(t)
	changeModule(`"saxpy"`, `"_ZTS5ScaleIfE"`)
	_, err := read(edit(saxpy, "saxpy", "Scale<float>"))
	expectError(t, err, `c.toml:2: k.spv has no kernel "Scale<float>"; give its mangled name, "_ZTS5ScaleIfE"`)
}

func TestAFileThatChangesIsNotUsed(t *testing.T) {
	enterFolder(t)
	c := must(read(edit(saxpy, "[3, 4, 5, 6]", `"exact.npy"`)))
	writeNPY("exact.npy", array.Float64, 3, 4, 5, 7)
	_, err := c.Arguments[0].Buffer.Expected.Load()
	expectError(t, err, "exact.npy has changed since the run began")
}

func TestNamesDoNotDependOnTheCurrentFolder(t *testing.T) {
	enterFolder(t)
	for _, path := range []string{"a.toml", "deep/a.toml", "B b.TOML", ".git/c.toml", "._a.toml", "notes.txt"} {
		write("suite/"+path, "")
	}
	want := []string{"case/B b", "case/a", "case/deep/a"}
	for _, paths := range [][]string{{"suite"}, {"./suite/", "suite/a.toml"}, {must(filepath.Abs("suite"))}} {
		if got := must(casefile.Open(paths)).Names(); !slices.Equal(got, want) {
			t.Errorf("%v: got %v", paths, got)
		}
	}
	_, err := casefile.Open([]string{"suite/a.toml", "suite/deep/a.toml"})
	expectError(t, err, "would both be the check case/a")
	write("odd/a\nPASSED.toml", "")
	_, err = casefile.Open([]string{"odd"})
	expectError(t, err, `"odd/a\nPASSED.toml" has a control character`)
	try(os.Mkdir("empty", 0o755))
	_, err = casefile.Open([]string{"empty"})
	expectError(t, err, "no .toml file")
}

func TestRecordingSparesWhatItMustNotWrite(t *testing.T) {
	enterFolder(t)
	try(os.Link("exact.npy", "linked.npy"))
	expecting := func(name string) string { return edit(saxpy, "[3, 4, 5, 6]", `"`+name+`"`) }
	withInput := func(text string) string { return edit(text, "count = 4\nfill = \"random\"", `file = "exact.npy"`) }
	refusals := []struct {
		recording casefile.Recording
		a, b      string
		want      string
	}{
		{casefile.RecordMissing, expecting("exact.npy"), saxpy, "a.toml:9: exact.npy exists already"},
		{casefile.RecordAll, saxpy, saxpy, "never changes a case file"},
		{casefile.RecordAll, withInput(expecting("./exact.npy")), saxpy, "is also an input"},
		{casefile.RecordAll, expecting("linked.npy"), withInput(saxpy), "is also an input"},
		{casefile.RecordMissing, expecting(`out\new.npy`), saxpy, "a.toml:9: argument 0 (y): expect has a control"},
		{casefile.RecordAll, expecting("notes.txt"), saxpy, "only files whose names end in .npy"},
		{casefile.RecordMissing, expecting("w.npy"), expecting("./w.npy"), "would also be recorded for a.toml:9"},
		{casefile.RecordMissing, expecting("gone/w.npy"), saxpy, "cannot write gone/w.npy"},
	}
	for _, r := range refusals {
		write("a.toml", r.a)
		write("b.toml", r.b)
		_, err := readAll(r.recording, "a.toml", "b.toml")
		expectError(t, err, r.want)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{saxpy, byValue, reverse, narrow} {
		f.Add(text)
	}
	folder := f.TempDir()
	code := must(kernels.Module("case_file").SPIRV())
	write(folder+"/k.spv", string(code))
	module := must(spirv.Describe(code))
	options := casefile.Options{Tools: casefile.Tools{
		Describe: func([]byte) (*spirv.Module, error) { return module, nil },
		Validate: func([]byte) error { return nil },
	}}
	path := folder + "/c.toml"
	f.Fuzz(func(t *testing.T, text string) {
		write(path, text)
		cases, err := must(casefile.Open([]string{path})).Read(options)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		judged := func(argument casefile.Argument) bool {
			buffer := argument.Buffer
			return buffer != nil && buffer.Expected != nil && must(buffer.Expected.Load()).Len() == buffer.Initial.Count
		}
		if !slices.ContainsFunc(cases[0].Arguments, judged) {
			t.Error("a case was accepted that judges nothing")
		}
	})
}
