package offload

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/offload/offloadtest"
)

var sampleImages = []offloadtest.Image{
	{Content: module(1), CompileOptions: "-g", LinkOptions: "-x", Numbers: map[string]int{"optLevel": 0}},
	{Content: module(make([]uint32, 500)...), Compressed: true, Aspects: []int{6, 28, 53}, Imports: "f"},
	{Content: module(2, 3)},
	{Content: []byte("!<arch>\n"), Compressed: true, Target: "spir64_gen"},
}

var shared = []string{"-shared", "-fPIC", "-nostdlib"}

func link(t testing.TB, b offloadtest.Binary) []byte {
	t.Helper()
	b.Images = sampleImages
	file, err := os.ReadFile(b.Link(t))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// blankPointers zeroes every word that the dynamic linker fills in, as lld leaves them.
func blankPointers(t *testing.T, file []byte) {
	parsed, _ := elf.NewFile(bytes.NewReader(file))
	loaded, err := newMemory(reader(file), parsed)
	if err != nil || len(loaded.pointers) == 0 {
		t.Fatalf("no pointers to blank: %v", err)
	}
	for _, p := range loaded.pointers {
		_, rest, _ := loaded.from(p.address)
		_, offset, _ := rest.Outer()
		clear(file[offset : offset+pointerSize])
	}
}

// checkImages expects the sample's images, with or without their settings.
func checkImages(t *testing.T, file []byte, described bool) {
	t.Helper()
	found, err := ReadBinary(reader(file))
	if err != nil || len(found.Images) != len(sampleImages) {
		t.Fatalf("%+v, %v", found, err)
	}
	settings := []*Settings{
		{Options: "-g -x", optimization: "-ze-opt-disable"},
		{Needs: Needs{FP64: true, Int64Atomics: true}, Linked: true},
		{},
		{},
	}
	forms := []Form{SPIRV, SPIRV, SPIRV, Native}
	for i, content := range loadAll(t, file, found.Images) {
		image := found.Images[i]
		if !described {
			settings[i] = nil
		}
		if !bytes.Equal(content, sampleImages[i].Content) || image.Form != forms[i] {
			t.Errorf("image %d is %+v, and holds % x", i, image, content)
		}
		if diff := cmp.Diff(settings[i], image.Settings, cmp.AllowUnexported(Settings{})); diff != "" {
			t.Errorf("image %d: %s", i, diff)
		}
	}
}

func TestEveryLayoutGivesTheSameImages(t *testing.T) {
	layouts := map[string]offloadtest.Binary{
		"program":            {Flags: []string{"-no-pie", "-fno-pie"}},
		"stripped library":   {Flags: append([]string{"-s"}, shared...)},
		"packed relocations": {Flags: append([]string{"-Wl,-z,pack-relative-relocs"}, shared...)},
		"new driver":         {NewDriver: true, Flags: shared},
		"version 3":          {NoManifest: true, Flags: shared},
		"no table":           {NoTable: true, Flags: shared},
		"no descriptors":     {NoDescriptors: true, Flags: shared},
		"object":             {NoDescriptors: true, Flags: []string{"-c"}},
	}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) { checkImages(t, link(t, layout), !layout.NoDescriptors) })
	}
	t.Run("pointers only in relocations", func(t *testing.T) {
		file := link(t, offloadtest.Binary{Flags: shared})
		blankPointers(t, file)
		checkImages(t, file, true)
	})
}

// gapped is a file with gigabytes of zeros before all but its header. It counts the bytes that are read.
type gapped struct {
	content []byte
	read    int
}

const gap, elfHeaderSize = 5 << 30, 64

func (g *gapped) ReadAt(p []byte, offset int64) (int, error) {
	g.read += len(p)
	if offset >= gap {
		offset -= gap
	} else if offset >= elfHeaderSize {
		clear(p)
		return len(p), nil
	}
	return bytes.NewReader(g.content).ReadAt(p, offset)
}

func TestALibraryOfGigabytesIsNotReadWhole(t *testing.T) {
	const tableOffsetField, sectionHeaderSize, offsetField = 40, 64, 24
	file := link(t, offloadtest.Binary{Flags: shared})
	moveBack := func(field []byte) { binary.LittleEndian.PutUint64(field, binary.LittleEndian.Uint64(field)+gap) }
	headers := file[binary.LittleEndian.Uint64(file[tableOffsetField:]):]
	for header := range slices.Chunk(headers, sectionHeaderSize) {
		moveBack(header[offsetField:])
	}
	moveBack(file[tableOffsetField:])

	large := &gapped{content: file}
	found, err := ReadBinary(io.NewSectionReader(large, 0, gap+int64(len(file))))
	if err != nil {
		t.Fatal(err)
	}
	content, err := found.Images[1].Load(large)
	if !bytes.Equal(content, sampleImages[1].Content) || large.read > 1<<20 {
		t.Errorf("got %d bytes, by reading %d: %v", len(content), large.read, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	file := link(t, offloadtest.Binary{Flags: []string{"-no-pie", "-fno-pie"}})
	parsed, _ := elf.NewFile(bytes.NewReader(file))
	table := parsed.Section(tableSection).Offset
	withWord := func(offset uint64) []byte {
		changed := slices.Clone(file)
		binary.LittleEndian.PutUint64(changed[offset:], 1<<40)
		return changed
	}
	debug := offloadtest.Binary{Images: sampleImages}.Link(t)
	if err := exec.Command("objcopy", "--only-keep-debug", debug).Run(); err != nil {
		t.Fatal(err)
	}
	debugOnly, _ := os.ReadFile(debug)
	cases := map[string][]byte{
		"only the debug information": debugOnly,
		"truncated":                  file[:len(file)/2],
		"entry 0 of section .tgtimg: address 0x10000000000 is in no section": withWord(table),
		"entry 0 of section .tgtimg: its 1099511627776 bytes run past":       withWord(table + pointerSize),
	}
	for want, damaged := range cases {
		if _, err := ReadBinary(reader(damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadBinary(f *testing.F) {
	small := append([]string{"-s", "-Wl,-z,noseparate-code,-z,norelro,-z,max-page-size=16"}, shared...)
	f.Add(link(f, offloadtest.Binary{Flags: small}))
	f.Add(link(f, offloadtest.Binary{Flags: small, NewDriver: true, NoManifest: true}))
	f.Add(link(f, offloadtest.Binary{Flags: small, NoTable: true}))
	f.Add(link(f, offloadtest.Binary{Flags: []string{"-c"}}))
	f.Fuzz(func(t *testing.T, file []byte) {
		found, _ := ReadBinary(reader(file))
		for _, image := range found.Images {
			if image.Offset < 0 || image.Size < 0 || image.Offset+image.Size > int64(len(file)) {
				t.Fatalf("%+v lies outside the file", image)
			}
			_, _ = image.Load(reader(file)) // it must only not panic
		}
	})
}
