package ldso

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
)

// stringTags are the entries of the dynamic table whose values lead into its strings.
var stringTags = []elf.DynTag{elf.DT_SONAME, elf.DT_NEEDED, elf.DT_RPATH, elf.DT_RUNPATH}

// dynamicStrings returns the strings in a 64-bit file's dynamic table, by tag. Like the linker it goes by
// segments, where debug/elf goes by sections, and so finds nothing in a file stripped of their headers.
func dynamicStrings(file *elf.File) (map[elf.DynTag][]string, error) {
	entries := dynamicEntries(file)
	if len(entries) == 0 {
		return nil, errNotShared // such as a file of debugging symbols
	}
	var address, size uint64
	for _, entry := range entries {
		switch elf.DynTag(entry.Tag) {
		case elf.DT_STRTAB:
			address = entry.Val
		case elf.DT_STRSZ:
			size = entry.Val
		}
	}
	table := string(readLoaded(file, address, size))

	texts := map[elf.DynTag][]string{}
	for _, entry := range entries {
		tag := elf.DynTag(entry.Tag)
		if !slices.Contains(stringTags, tag) {
			continue
		}
		if entry.Val >= uint64(len(table)) {
			return nil, errMalformed
		}
		texts[tag] = append(texts[tag], stringAt(table, uint32(entry.Val)))
	}
	return texts, nil
}

// dynamicEntries reads the dynamic table up to the entry that ends it.
func dynamicEntries(file *elf.File) []elf.Dyn64 {
	const mostEntries = 4096 // a library has a few dozen
	index := slices.IndexFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_DYNAMIC })
	if index < 0 {
		return nil
	}
	table := file.Progs[index].Open()
	var entries []elf.Dyn64
	for range mostEntries {
		var entry elf.Dyn64
		err := binary.Read(table, file.ByteOrder, &entry)
		if err != nil || elf.DynTag(entry.Tag) == elf.DT_NULL {
			break
		}
		entries = append(entries, entry)
	}
	return entries
}

// readLoaded reads the table that would be at an address once the file is loaded, or gives nil.
func readLoaded(file *elf.File, address, size uint64) []byte {
	for _, segment := range file.Progs {
		offset := address - segment.Vaddr
		holdsAddress := address >= segment.Vaddr && offset < segment.Filesz
		if segment.Type == elf.PT_LOAD && holdsAddress {
			return readAtMost(io.NewSectionReader(segment, int64(offset), int64(size)), size, maxTableSize)
		}
	}
	return nil
}
