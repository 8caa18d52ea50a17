package sim

import (
	"io/fs"
	"slices"
	"strings"
	"testing/fstest"
)

// Tree is the simulated part of /dev and /sys, as the simulator describes it: a kind, a path and
// a content for each entry, each ended by a NUL. Go's own system calls go past the simulator's hooks.
type Tree string

// modes has the mode of each kind of entry: a folder, a file, a link and a character device.
var modes = map[string]fs.FileMode{
	"d": fs.ModeDir | 0o555,
	"f": 0o444,
	"l": fs.ModeSymlink | 0o777,
	"c": fs.ModeDevice | fs.ModeCharDevice | 0o666,
}

// FS gives the tree as the root of a machine.
func (t Tree) FS() fs.FS {
	const fieldsPerEntry = 3
	files := fstest.MapFS{}
	fields := strings.Split(string(t), "\x00")
	for entry := range slices.Chunk(fields, fieldsPerEntry) {
		if len(entry) < fieldsPerEntry {
			break
		}
		kind := entry[0]
		path := entry[1]
		content := entry[2]
		if path == "/" {
			continue
		}
		files[strings.TrimPrefix(path, "/")] = &fstest.MapFile{Mode: modes[kind], Data: []byte(content)}
	}
	return files
}
