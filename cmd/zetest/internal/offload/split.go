package offload

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"
)

// mostPadding is the run of zeros that may lie between two images. DPC++ aligns them to 16 bytes.
const mostPadding = 4096

// Split finds the modules and zstd frames that lie end to end in a file. Whatever it cannot make sense of stays
// with the image before it, so that no byte goes unseen. A file that starts with neither is one image.
func Split(file *io.SectionReader) ([]Image, error) {
	c := newCursor(file)
	var images []Image
	for len(images) < maxImages {
		start := c.offset
		whole := c.skipImage()
		image := Image{Offset: start, Size: c.offset - start}
		c.skipPadding()
		if whole && startsImage(c.peek(magicSize)) {
			images = append(images, image)
			continue
		}
		// Zeros after a lone module are its own fault, since a driver would be given them.
		lone := len(images) == 0 && Magic(file, 0) != zstdMagic
		if !whole || lone || c.offset < file.Size() {
			image.Size = file.Size() - start
		}
		return append(images, image), nil
	}
	return nil, errTooMany
}

func startsImage(start []byte) bool {
	magic := string(start)
	return magic == ModuleMagic || magic == SwappedModuleMagic || magic == zstdMagic
}

// A cursor steps through images without keeping them.
// It takes an error for the end of the file, and leaves it to [Image.Load] to report.
type cursor struct {
	reader *bufio.Reader
	offset int64
}

func newCursor(r io.Reader) *cursor { return &cursor{reader: bufio.NewReader(r)} }

func (c *cursor) peek(n int) []byte {
	next, _ := c.reader.Peek(n)
	return next
}

// skip reports whether there were that many bytes.
func (c *cursor) skip(n int) bool {
	skipped, _ := c.reader.Discard(n)
	c.offset += int64(skipped)
	return skipped == n
}

func (c *cursor) skipPadding() {
	for range mostPadding {
		if string(c.peek(1)) != "\x00" {
			return
		}
		c.skip(1)
	}
}

// skipImage reports whether it found the image's end within the limit on size.
func (c *cursor) skipImage() bool {
	switch string(c.peek(magicSize)) {
	case ModuleMagic:
		return c.skipModule(binary.LittleEndian)
	case SwappedModuleMagic:
		return c.skipModule(binary.BigEndian)
	case zstdMagic:
		return c.skipFrame()
	}
	return false
}

// skipModule goes from one instruction to the next, since a module does not state its length and
// its data may hold the magic number. No opcode is the lower half of a magic number.
func (c *cursor) skipModule(order binary.ByteOrder) bool {
	const (
		wordSize    = 4
		headerSize  = 5 * wordSize
		lengthShift = 16 // an instruction's first word has its length in words in the upper half
	)
	limit := c.offset + MaxModuleSize
	for length := headerSize; c.skip(length) && c.offset <= limit; {
		next := c.peek(wordSize)
		if len(next) < wordSize || startsImage(next) {
			return true
		}
		length = wordSize * int(order.Uint32(next)>>lengthShift)
		if length == 0 {
			return true
		}
	}
	return false
}

// skipFrame goes from one block of a zstd frame to the next, as RFC 8878 lays them out.
// The library's decoder would run on into the padding, and does not tell where a frame ended.
func (c *cursor) skipFrame() bool {
	const checksumSize = 4
	var header zstd.Header
	if header.Decode(c.peek(zstd.HeaderMaxSize)) != nil {
		return false
	}
	limit := c.offset + MaxModuleSize
	c.skip(header.HeaderSize)
	for last := false; !last; {
		var size int
		size, last = blockOf(c.peek(blockHeaderSize))
		if !c.skip(size) || c.offset > limit {
			return false
		}
	}
	return !header.HasCheckSum || c.skip(checksumSize)
}

const blockHeaderSize = 3

// blockOf gives the bytes that a block takes, with its header, and whether it ends its frame.
func blockOf(header []byte) (size int, last bool) {
	const (
		lastBit      = 1
		typeBits     = 0b110
		repeatedByte = 0b010
		sizeShift    = 3
	)
	var padded [4]byte
	copy(padded[:], header)
	bits := binary.LittleEndian.Uint32(padded[:])
	stored := int(bits >> sizeShift)
	if bits&typeBits == repeatedByte {
		stored = 1
	}
	return blockHeaderSize + stored, bits&lastBit != 0
}
