package offload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"zetest/cmd/zetest/internal/offload/offloadtest"
)

// module has one instruction, with the given operands.
func module(operands ...uint32) []byte {
	const magic, version, opConstant = 0x07230203, 0x10200, 43
	first := uint32(len(operands)+1)<<16 | opConstant
	words := append([]uint32{magic, version, 0, 9, 0, first}, operands...)
	content, _ := binary.Append(nil, binary.LittleEndian, words)
	return content
}

func reader(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func loadAll(t *testing.T, file []byte, images []Image) [][]byte {
	t.Helper()
	var contents [][]byte
	for _, image := range images {
		content, err := image.Load(reader(file))
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, content)
	}
	return contents
}

func splitAndLoad(t *testing.T, file []byte) [][]byte {
	t.Helper()
	images, err := Split(reader(file))
	if err != nil {
		t.Fatal(err)
	}
	return loadAll(t, file, images)
}

func TestSplitFindsEveryModuleHoweverItIsPackedAndPadded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Operands that look like the start of an image, like padding, and like nothing.
	lookalikes := []uint32{0x07230203, 0xfd2fb528, 0, 0x12345678}
	for range 100 {
		var file []byte
		var want [][]byte
		for range 2 + random.IntN(4) {
			operands := make([]uint32, random.IntN(1<<random.IntN(17)))
			repeated := random.IntN(4) == 0 // so that zstd writes blocks of one repeated byte
			for i := range operands {
				if !repeated {
					operands[i] = lookalikes[random.IntN(len(lookalikes))]
				}
			}
			content := module(operands[:min(len(operands), 1<<16-2)]...)
			want = append(want, content)
			padding := 4 * random.IntN(4)
			if random.IntN(2) == 0 {
				content = offloadtest.Compress(t, content)
				padding += random.IntN(4)
			}
			file = slices.Concat(file, content, make([]byte, padding))
		}
		if got := splitAndLoad(t, file); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("%d modules came back as %d, or changed", len(want), len(got))
		}
	}
}

func TestSplitLosesNoByteOfADamagedFile(t *testing.T) {
	first, second := module(1), module(2, 3)
	zeros, junk := make([]byte, 8), []byte("junk")
	cut := second[:len(second)-4]
	cases := map[string][][]byte{
		"nothing":                   {{}},
		"no module":                 {junk},
		"zeros after a lone module": {slices.Concat(first, zeros)},
		"junk after the last":       {first, slices.Concat(second, zeros, junk)},
		"the last cut short":        {first, cut},
	}
	for name, want := range cases {
		if diff := cmp.Diff(want, splitAndLoad(t, slices.Concat(want...))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLimits(t *testing.T) {
	if _, err := Split(reader(bytes.Repeat(module(), maxImages+1))); !errors.Is(err, errTooMany) {
		t.Errorf("too many modules: %v", err)
	}
	if _, err := (Image{Size: MaxModuleSize + 1}).Load(reader(nil)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large module: %v", err)
	}
	const fourByteSizeAndOneSegment = "\xa0"
	bomb := binary.LittleEndian.AppendUint32([]byte(zstdMagic+fourByteSizeAndOneSegment), MaxModuleSize+1)
	if _, err := (Image{Size: int64(len(bomb))}).Load(reader(bomb)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a frame that would be large: %v", err)
	}
	frame := offloadtest.Compress(t, module(1))
	_, err := Image{Size: int64(len(frame) - 1)}.Load(reader(frame))
	if err == nil || !strings.Contains(err.Error(), "zstd and damaged") {
		t.Errorf("a frame that is cut short: %v", err)
	}
	frame = offloadtest.Compress(t, slices.Concat(module(1), module(2)))
	_, err = Image{Size: int64(len(frame))}.Load(reader(frame))
	if err == nil || !strings.Contains(err.Error(), "several modules") {
		t.Errorf("a frame of two modules: %v", err)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(slices.Concat(module(1), make([]byte, 4), offloadtest.Compress(f, module(2)), module(3)))
	f.Fuzz(func(t *testing.T, file []byte) {
		images, err := Split(reader(file))
		if err != nil {
			return
		}
		// The images are in order, and only zeros lie outside them.
		var end int64
		for _, image := range append(images, Image{Offset: int64(len(file))}) {
			if gap := file[end:image.Offset]; len(bytes.Trim(gap, "\x00")) > 0 {
				t.Fatalf("bytes %d to %d are lost", end, image.Offset)
			}
			end = image.Offset + image.Size
			_, _ = image.Load(reader(file)) // it must only not panic
		}
	})
}
