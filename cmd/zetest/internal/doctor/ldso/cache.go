package ldso

import (
	"bytes"
	"encoding/binary"
	"strings"
)

const cacheMagic = "glibc-ld.so.cache1.1"

// cacheHeader starts the table in ld.so.cache. The entries follow it.
type cacheHeader struct {
	Magic   [len(cacheMagic)]byte
	Entries uint32
	_       [24]byte
}

// cacheEntry is one library in the table. Its offsets lead to strings, and count from the start of the header.
type cacheEntry struct {
	_            uint32 // flags
	SonameOffset uint32
	PathOffset   uint32
	_            uint32 // the least version of the kernel
	// HardwareCaps is not 0 in a build for particular CPUs.
	HardwareCaps uint64
}

// parseCache maps each soname in glibc's ld.so.cache to its paths, best first.
// It returns nil for anything else.
func parseCache(data []byte) map[string][]string {
	// Before glibc 2.32, a table in an older format comes first.
	start := bytes.Index(data, []byte(cacheMagic))
	if start < 0 {
		return nil
	}
	data = data[start:]
	entries, ok := decodeEntries(data)
	if !ok {
		return nil
	}

	table := string(data)
	cache := map[string][]string{}
	for _, entry := range entries {
		if entry.HardwareCaps != 0 {
			continue
		}
		soname := stringAt(table, entry.SonameOffset)
		cache[soname] = append(cache[soname], stringAt(table, entry.PathOffset))
	}
	return cache
}

// decodeEntries reads the table that data starts with, unless it is cut short.
func decodeEntries(data []byte) (entries []cacheEntry, ok bool) {
	var header cacheHeader
	headerSize, err := binary.Decode(data, binary.LittleEndian, &header)
	if err != nil {
		return nil, false
	}
	data = data[headerSize:]

	// A damaged count must not decide how much is allocated.
	room := len(data) / binary.Size(cacheEntry{})
	if int(header.Entries) > room {
		return nil, false
	}
	entries = make([]cacheEntry, header.Entries)
	_, err = binary.Decode(data, binary.LittleEndian, entries)
	return entries, err == nil
}

// stringAt reads a C string. A damaged table may give any offset, and may never end the string.
func stringAt(table string, offset uint32) string {
	const maxLength = 16 << 10 // room for a long list of folders
	start := min(int(offset), len(table))
	end := min(start+maxLength, len(table))
	text, _, _ := strings.Cut(table[start:end], "\x00")
	return text
}
