package offload

import (
	"bufio"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const pointerSize = 8

// memory is a linked file as it would be once loaded at address 0.
type memory struct {
	file *io.SectionReader
	// sections are those that are loaded from the file.
	sections []*elf.Section
	// pointers are those that the dynamic linker fills in, sorted by address. Some linkers leave zeros in their place.
	pointers []pointer
}

type pointer struct{ address, value uint64 }

func byAddress(p pointer, address uint64) int { return cmp.Compare(p.address, address) }

func newMemory(file *io.SectionReader, parsed *elf.File) (*memory, error) {
	m := &memory{file: file}
	var total uint64
	for _, section := range parsed.Sections {
		if section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOBITS {
			continue
		}
		content, err := contentOf(file, section)
		if err != nil {
			return nil, err
		}
		total += section.FileSize
		if total > uint64(file.Size()) { // each would be read again
			return nil, errors.New("its sections overlap")
		}
		m.sections = append(m.sections, section)
		if section.Type != elf.SHT_RELA { //nolint:misspell // ELF's name
			continue
		}
		if err := m.addPointers(content); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.pointers, func(a, b pointer) int { return byAddress(a, b.address) })
	return m, nil
}

func (m *memory) addPointers(relocations *io.SectionReader) error {
	const relocationWords = 3
	return scan(relocations, relocationWords, func(_ uint64, words []uint64) {
		address, info, addend := words[0], words[1], words[2]
		if elf.R_X86_64(elf.R_TYPE64(info)) == elf.R_X86_64_RELATIVE {
			m.pointers = append(m.pointers, pointer{address: address, value: addend})
		}
	})
}

// scan visits each record of a number of words, with its offset. The words last only for the visit.
func scan(content *io.SectionReader, recordWords int, visit func(offset uint64, words []uint64)) error {
	const bufferSize = 64 << 10
	reader := bufio.NewReaderSize(content, bufferSize)
	record := make([]byte, recordWords*pointerSize)
	words := make([]uint64, recordWords)
	for i := range uint64(content.Size()) / uint64(len(record)) {
		if _, err := io.ReadFull(reader, record); err != nil {
			return err
		}
		decodeWords(words, record)
		visit(i*uint64(len(record)), words)
	}
	return nil
}

func decodeWords(words []uint64, raw []byte) {
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(raw[i*pointerSize:])
	}
}

// from finds the section that holds an address, and the part of the file from there to that section's end.
func (m *memory) from(address uint64) (*elf.Section, *io.SectionReader, error) {
	for _, section := range m.sections {
		within := address - section.Addr
		if address >= section.Addr && within < section.FileSize {
			rest := io.NewSectionReader(m.file, int64(section.Offset+within), int64(section.FileSize-within))
			return section, rest, nil
		}
	}
	return nil, nil, fmt.Errorf("address %#x is in no section that has content", address)
}

func (m *memory) bytes(address, size uint64) ([]byte, error) {
	section, rest, err := m.from(address)
	if err != nil {
		return nil, err
	}
	if size > uint64(rest.Size()) {
		return nil, fmt.Errorf("%d bytes at address %#x run past the end of section %s", size, address, section.Name)
	}
	raw := make([]byte, size)
	_, err = io.ReadFull(rest, raw)
	return raw, err
}

// words reads numbers and pointers.
func (m *memory) words(address, count uint64) ([]uint64, error) {
	raw, err := m.bytes(address, count*pointerSize)
	if err != nil {
		return nil, err
	}
	words := make([]uint64, count)
	decodeWords(words, raw)
	for i := range count {
		found, relocated := slices.BinarySearchFunc(m.pointers, address+i*pointerSize, byAddress)
		if relocated {
			words[i] = m.pointers[found].value
		}
	}
	return words, nil
}

// text reads a C string. A null pointer gives "".
func (m *memory) text(address uint64) (string, error) {
	const usualLength, mostLength = 128, 16 << 10
	if address == 0 {
		return "", nil
	}
	_, rest, err := m.from(address)
	if err != nil {
		return "", err
	}
	text, err := bufio.NewReaderSize(io.LimitReader(rest, mostLength), usualLength).ReadString(0)
	if errors.Is(err, io.EOF) {
		return "", fmt.Errorf("the text at address %#x has no end", address)
	}
	return strings.TrimSuffix(text, "\x00"), err
}

// records reads an array that is given by its start and its end.
func (m *memory) records(start, end, recordWords uint64) ([][]uint64, error) {
	const mostRecords = 256
	if start == end {
		return nil, nil
	}
	count := (end - start) / (recordWords * pointerSize)
	if count > mostRecords {
		return nil, fmt.Errorf("the array at address %#x has %d entries", start, count)
	}
	words, err := m.words(start, count*recordWords)
	return slices.Collect(slices.Chunk(words, int(recordWords))), err
}
