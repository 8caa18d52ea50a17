// Package offload finds the SPIR-V modules in a file that holds several: a program or a library from DPC++,
// or modules laid end to end. It reads only what it needs, so the file may be of any size.
package offload

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"sync"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"
)

// The limits on one file.
const (
	// MaxModuleSize holds both before and after decompression.
	MaxModuleSize = 256 << 20
	maxImages     = 100_000
)

// ErrTooLarge is the error for a module above [MaxModuleSize].
var ErrTooLarge = fmt.Errorf(
	"larger than the limit of %s for one module: split it, with -fsycl-device-code-split if it is SYCL",
	humanize.IBytes(MaxModuleSize))

var errTooMany = fmt.Errorf("it holds more than the limit of %s modules", humanize.Comma(maxImages))

// How each kind of content starts.
const (
	ModuleMagic        = "\x03\x02\x23\x07"
	SwappedModuleMagic = "\x07\x23\x02\x03"
	BitcodeMagic       = "BC\xc0\xde"
	ELFMagic           = "\x7fELF"
	zstdMagic          = "\x28\xb5\x2f\xfd"
	magicSize          = 4
)

// Image is one piece of device code in a file.
type Image struct {
	// Offset and Size are its place in the file, where it may be compressed.
	Offset, Size int64
	// Target is what it was compiled for, such as "spir64" or "spir64_gen", or "" if the file does not say.
	Target string
	Form   Form
	// Settings are nil if the file has none for this image.
	Settings *Settings
}

// Form is the kind of code in an image.
type Form int

// The forms. An image that should be SPIR-V counts as such, however damaged it is.
const (
	SPIRV Form = iota
	Bitcode
	Native
)

// formOf goes by the target where the first bytes do not tell, as they do not for a compressed image.
func formOf(magic, target string) Form {
	justInTime := target == "" || target == "spir64" || target == "spir"
	switch {
	case magic == ModuleMagic:
		return SPIRV
	case magic == BitcodeMagic:
		return Bitcode
	case magic == ELFMagic || !justInTime:
		return Native
	}
	return SPIRV
}

// Magic gives the first bytes at an offset, or fewer at the end of the file.
func Magic(file io.ReaderAt, offset int64) string {
	var start [magicSize]byte
	n, _ := file.ReadAt(start[:], offset) // whoever reads the rest meets the same error
	return string(start[:n])
}

// Load reads an image from its file, and decompresses it if need be.
func (image Image) Load(file io.ReaderAt) ([]byte, error) {
	if image.Size > MaxModuleSize {
		return nil, ErrTooLarge
	}
	content := make([]byte, image.Size)
	if _, err := io.ReadFull(io.NewSectionReader(file, image.Offset, image.Size), content); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(content, []byte(zstdMagic)) {
		return content, nil
	}
	return decompress(content)
}

// decoder serves any number of goroutines.
var decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxModuleSize), zstd.WithDecoderConcurrency(0))
})

func decompress(frame []byte) ([]byte, error) {
	shared, err := decoder()
	if err != nil {
		return nil, err
	}
	content, err := shared.DecodeAll(frame, nil)
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, ErrTooLarge
	case err != nil:
		return nil, fmt.Errorf("compressed with zstd and damaged, to be built or copied again: %w", err)
	}
	inside, err := Split(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
	if err != nil || len(inside) > 1 {
		return nil, errors.New("several modules, compressed together with zstd: unpack them first with zstd -d")
	}
	return content, nil
}
