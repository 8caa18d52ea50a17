package inspect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"zetest/cmd/zetest/internal/output"
)

const (
	maxSize       = 256 << 20
	standardInput = "-"
)

var errTooLarge = fmt.Errorf(
	"larger than the limit of %s: split the module, with -fsycl-device-code-split if it is SYCL",
	humanize.IBytes(maxSize))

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
		err := errors.New("a folder with no .spv file in it or below it: name the modules themselves")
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

// read gives up on an interrupt, since a pipe or a terminal may never end.
func (in input) read(ctx context.Context) ([]byte, error) {
	var content []byte
	err := in.err
	if err == nil {
		content, err = output.Await(ctx, func() ([]byte, error) { return readLimited(in.path) })
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err // the report gives the path
	}
	return content, err
}

// readLimited reads a file or standard input, unless it holds more than maxSize.
func readLimited(path string) ([]byte, error) {
	file := os.Stdin
	if path != standardInput {
		opened, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		file = opened
	}
	if info, err := file.Stat(); err == nil && info.Size() > maxSize {
		return nil, errTooLarge
	}

	// A pipe has no size, so one byte more than is allowed shows whether there is more.
	var buffer bytes.Buffer
	if _, err := buffer.ReadFrom(io.LimitReader(file, maxSize+1)); err != nil {
		return nil, err
	}
	if buffer.Len() > maxSize {
		return nil, errTooLarge
	}
	return buffer.Bytes(), nil
}
