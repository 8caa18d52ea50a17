package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/offload"
)

const standardInput = "-"

var errLongStream = fmt.Errorf("larger than the limit of %s for a pipe or standard input: name the file itself",
	humanize.IBytes(offload.MaxModuleSize))

// An input is a file to read, or the reason that an argument gave none.
type input struct {
	path string
	err  error
}

// expand replaces each folder with the .spv files below it.
func expand(paths []string) []input {
	var inputs []input
	for _, path := range paths {
		if path != standardInput && isFolder(path) {
			inputs = append(inputs, modulesBelow(path)...)
		} else {
			inputs = append(inputs, input{path: path})
		}
	}
	return inputs
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// modulesBelow lists the .spv files below a folder, and what could not be read. Finding none is an error too.
func modulesBelow(folder string) []input {
	var inputs []input
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || looksLikeModule(entry) {
			inputs = append(inputs, input{path: filepath.Clean(path), err: err})
		}
		return nil
	}
	// The separator makes the walk enter a link to a folder. visit keeps the errors, and returns none.
	_ = filepath.WalkDir(folder+string(filepath.Separator), visit)
	if len(inputs) == 0 {
		err := errors.New("a folder with no .spv file in it or below it: name the modules or binaries themselves")
		return []input{{path: folder, err: err}}
	}
	return inputs
}

func looksLikeModule(entry fs.DirEntry) bool {
	isFileOrLink := entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
	return isFileOrLink && strings.EqualFold(filepath.Ext(entry.Name()), ".spv")
}

// Files names all that inspecting these paths would read.
func Files(paths []string) []string {
	var files []string
	for _, in := range expand(paths) {
		if in.path == standardInput {
			in.path = "/dev/stdin"
		}
		files = append(files, in.path)
	}
	return files
}

// A store is an input's bytes. They stay on disk if they can be read again, as a library may take gigabytes.
type store struct {
	path string
	// held are the bytes of a stream. They are nil for a file on disk.
	held []byte
}

// open reads a stream to its end. A file on disk is only looked at.
func (in input) open() (store, error) {
	if in.err != nil {
		return store{}, in.err
	}
	if in.path == standardInput {
		return hold(os.Stdin)
	}
	file, err := os.Open(in.path)
	if err != nil {
		return store{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Mode().IsRegular() {
		return store{path: in.path}, err
	}
	return hold(file)
}

func hold(stream io.Reader) (store, error) {
	// A stream has no size, so one byte more than is allowed shows whether there is more.
	held, err := io.ReadAll(io.LimitReader(stream, offload.MaxModuleSize+1))
	if len(held) > offload.MaxModuleSize {
		return store{}, errLongStream
	}
	return store{held: held}, err
}

// withContent keeps a file open only while it is used, since a folder may have more than a process can open.
func withContent[T any](s store, use func(*io.SectionReader) (T, error)) (T, error) {
	if s.held != nil {
		return use(io.NewSectionReader(bytes.NewReader(s.held), 0, int64(len(s.held))))
	}
	var nothing T
	file, err := os.Open(s.path)
	if err != nil {
		return nothing, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nothing, err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}
